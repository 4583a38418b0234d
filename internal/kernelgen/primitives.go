package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"log"
	"slices"
)

// primitives are the functions of the kernel package that are operations of the graph, not inlined.
var primitives = []string{"rcp", "rsqrt", "floor", "round", "pick", "bits", "fromBits", "byteDistance", "weighPair"}

var (
	floatOperators = map[token.Token]string{token.ADD: "add", token.SUB: "sub", token.MUL: "mul", token.LSS: "less"}
	intOperators   = map[token.Token]string{
		token.ADD: "iadd", token.SUB: "isub", token.MUL: "imul", token.LSS: "iless",
		token.AND: "and", token.OR: "or", token.XOR: "xor", token.SHL: "shl", token.SHR: "shr",
	}
)

func (t *tracer) binary(at ast.Node, operator token.Token, left, right value) value {
	if operator == token.GTR {
		operator, left, right = token.LSS, right, left
	}
	if a, known := left.(int); known {
		b := right.(int)
		results := map[token.Token]int{token.ADD: a + b, token.SUB: a - b, token.MUL: a * b, token.AND: a & b, token.SHR: a >> uint(b)}
		if result, ok := results[operator]; ok {
			return result
		}
		return t.unsupported(at)
	}
	a, operators := left.(*node), floatOperators
	if a.integer {
		operators = intOperators
	}
	op := operators[operator]
	shift, known := right.(int)
	switch {
	case op == "" || known != (op == "shl" || op == "shr"):
		return t.unsupported(at)
	case known && shift == 0:
		return a
	case known:
		return t.kernel.applyWith(op, shift, a)
	}
	return t.kernel.apply(op, a, right.(*node))
}

func (t *tracer) call(e *ast.CallExpr) value {
	args := t.list(e.Args)
	if callee := t.info.Types[e.Fun]; callee.IsType() {
		return t.convert(e, args[0], basicKind(callee.Type))
	}
	switch fun := e.Fun.(type) {
	case *ast.SelectorExpr:
		method := t.info.Selections[fun]
		if method == nil {
			break
		}
		path := method.Index()
		receiver := t.follow(t.eval(fun.X), path[:len(path)-1])
		if f := t.funcs[method.Obj()]; f != nil {
			return t.inline(f, receiver, args)
		}
		return t.planeMethod(fun.Sel.Name, receiver, args)
	case *ast.Ident:
		object := t.info.ObjectOf(fun)
		if c, ok := t.variables[object].(closure); ok {
			defer func(outer map[types.Object]value) { t.variables = outer }(t.variables)
			t.variables = c.variables
			return t.enter(c.Type, c.Body, args)
		}
		switch name := fun.Name; {
		case name == "min" || name == "max":
			result := args[0].(*node)
			if result.integer {
				name = "i" + name
			}
			for _, arg := range args[1:] {
				result = t.kernel.apply(name, result, arg.(*node))
			}
			return result
		case slices.Contains(primitives, name):
			return t.kernel.apply(name, asNodes(args)...)
		case t.funcs[object] != nil:
			return t.inline(t.funcs[object], nil, args)
		}
	}
	return t.unsupported(e)
}

func asNodes(values []value) (nodes []*node) {
	for _, v := range values {
		nodes = append(nodes, v.(*node))
	}
	return nodes
}

func (t *tracer) convert(at ast.Node, v value, to types.BasicKind) value {
	known, isKnown := v.(int)
	n, _ := v.(*node)
	switch {
	case to == types.Float32 && isKnown:
		return t.kernel.float(float32(known))
	case to == types.Int32 && isKnown:
		return t.kernel.int(int32(known))
	case to == types.Float32 && n.integer:
		return t.kernel.apply("toFloat", n)
	case to == types.Int32 && !n.integer:
		return t.kernel.apply("truncate", n)
	}
	return t.unsupported(at)
}

func (t *tracer) follow(v value, path []int) value {
	for _, i := range path {
		v = t.part(v, i)
	}
	return v
}

// part returns a field or an element. Within the kernel's struct, a number is a setting.
func (t *tracer) part(whole value, i int) value {
	p, inKernel := whole.(place)
	if !inKernel {
		return whole.([]value)[i]
	}
	if pointer, ok := p.typ.Underlying().(*types.Pointer); ok {
		if p.pointer >= 0 {
			log.Fatalf("%s: %s lies behind two pointers", t.kernel.name, p.path)
		}
		p.pointer, p.offset, p.typ = p.offset, 0, pointer.Elem()
	}
	switch u := p.typ.Underlying().(type) {
	case *types.Struct:
		p.offset += int(sizes.Offsetsof(slices.Collect(u.Fields()))[i])
		p.path, p.typ = p.path+"."+u.Field(i).Name(), u.Field(i).Type()
	case *types.Array:
		p.offset += i * int(sizes.Sizeof(u.Elem()))
		p.path, p.typ = fmt.Sprintf("%s[%d]", p.path, i), u.Elem()
	}
	if kind := basicKind(p.typ); kind == types.Float32 || kind == types.Int32 {
		return t.kernel.intern(node{op: "setting", integer: kind == types.Int32, field: p.field})
	}
	return p
}

// planeMethod traces a method of plane.Pixel, plane.Floats, plane.Ints or plane.Bytes.
func (t *tracer) planeMethod(method string, receiver value, args []value) value {
	k := t.kernel
	if receiver == nil {
		return k.intern(node{op: map[string]string{"X": "x", "Y": "y"}[method], integer: true})
	}
	p := receiver.(place)
	typeName := p.typ.(*types.Named).Obj().Name()
	i := slices.IndexFunc(k.planes, func(u *planeUse) bool { return u.field == p.field })
	if i < 0 {
		i, k.planes = len(k.planes), append(k.planes, &planeUse{field: p.field, access: method, bytes: typeName == "Bytes"})
	}
	use := k.planes[i]
	if use.access != method || p.pointer >= 0 {
		log.Fatalf("%s: %s must lie in the kernel's own struct, and be used by one method only", k.name, p.path)
	}
	n := node{plane: use, integer: typeName != "Floats"}
	switch method {
	case "Set":
		n.op, n.args[0] = "write", args[1].(*node)
	case "Gather":
		n.op, n.args[0], n.args[1], n.dx = "gather", args[0].(*node), args[1].(*node), args[2].(int)
		use.warps = use.warps || n.dx > 0
	default:
		n.op, n.dx, n.dy = "read", args[1].(int), args[2].(int)
		use.reachX, use.reachY = max(use.reachX, n.dx, -n.dx), max(use.reachY, n.dy, -n.dy)
	}
	return k.intern(n)
}
