package main

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"log"
	"slices"
)

// value is what an expression gives while tracing:
//
//	*node          a float32, int32 or bool that differs between pixels or runs
//	int            known now: an offset, an index or a loop counter
//	[]value        a struct, an array or several results; never changed in place
//	place          a part of the kernel's struct
//	closure        a function literal
//	nil            the plane.Pixel
type value any

type closure struct {
	*ast.FuncLit
	variables map[types.Object]value
}

type place struct {
	field
	typ types.Type
}

// tracer runs a kernel's Go source symbolically, inlining calls and unrolling loops.
type tracer struct {
	*source
	kernel    *kernel
	variables map[types.Object]value
}

func (t *tracer) unsupported(at ast.Node) value {
	log.Fatalf("%s: a kernel cannot contain this (%T)", t.fset.Position(at.Pos()), at)
	return nil
}

func (t *tracer) inline(f *ast.FuncDecl, receiver value, args []value) value {
	defer func(outer map[types.Object]value) { t.variables = outer }(t.variables)
	t.variables = map[types.Object]value{}
	if f.Recv != nil && len(f.Recv.List[0].Names) > 0 {
		t.assign(f.Recv.List[0].Names[0], receiver)
	}
	return t.enter(f.Type, f.Body, args)
}

func (t *tracer) enter(signature *ast.FuncType, body *ast.BlockStmt, args []value) value {
	for _, parameter := range signature.Params.List {
		for _, name := range parameter.Names {
			t.assign(name, args[0])
			args = args[1:]
		}
	}
	for _, statement := range body.List {
		if r, ok := statement.(*ast.ReturnStmt); ok {
			if results := t.list(r.Results); len(results) > 1 {
				return results
			} else if len(results) == 1 {
				return results[0]
			}
		}
		t.run(statement)
	}
	return nil
}

func (t *tracer) run(statement ast.Stmt) {
	switch s := statement.(type) {
	case *ast.ExprStmt:
		t.eval(s.X)
	case *ast.AssignStmt:
		values := t.list(s.Rhs)
		if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
			values[0] = t.binary(s, s.Tok-token.ADD_ASSIGN+token.ADD, t.eval(s.Lhs[0]), values[0])
		}
		for i, target := range s.Lhs {
			t.assign(target, values[i])
		}
	case *ast.DeclStmt:
		for _, spec := range s.Decl.(*ast.GenDecl).Specs {
			if v := spec.(*ast.ValueSpec); len(v.Values) == 0 {
				for _, name := range v.Names {
					t.assign(name, t.zero(t.info.TypeOf(v.Type)))
				}
			} else if s.Decl.(*ast.GenDecl).Tok != token.CONST {
				t.unsupported(s)
			}
		}
	case *ast.RangeStmt:
		t.unroll(s)
	default:
		t.unsupported(s)
	}
}

func (t *tracer) unroll(loop *ast.RangeStmt) {
	over := t.eval(loop.X)
	elements, _ := over.([]value)
	if count, ok := over.(int); ok {
		elements = make([]value, count)
	} else if elements == nil {
		t.unsupported(loop.X)
	}
	for i, element := range elements {
		t.assign(loop.Key, i)
		t.assign(loop.Value, element)
		for _, statement := range loop.Body.List {
			t.run(statement)
		}
	}
}

func (t *tracer) assign(target ast.Expr, v value) {
	replace := func(whole ast.Expr, i int) {
		parts := slices.Clone(t.eval(whole).([]value))
		parts[i] = v
		t.assign(whole, parts)
	}
	switch e := target.(type) {
	case nil:
	case *ast.Ident:
		t.variables[t.info.ObjectOf(e)] = v
	case *ast.IndexExpr:
		replace(e.X, t.eval(e.Index).(int))
	case *ast.SelectorExpr:
		replace(e.X, t.info.Selections[e].Index()[0])
	default:
		t.unsupported(e)
	}
}

func (t *tracer) zero(typ types.Type) value {
	var parts []value
	switch u := typ.Underlying().(type) {
	case *types.Array:
		return slices.Repeat([]value{t.zero(u.Elem())}, int(u.Len()))
	case *types.Struct:
		for f := range u.Fields() {
			parts = append(parts, t.zero(f.Type()))
		}
		return parts
	}
	return t.constant(constant.MakeInt64(0), typ)
}

func (t *tracer) constant(c constant.Value, typ types.Type) value {
	var whole int64
	if exact := constant.ToInt(c); exact.Kind() == constant.Int {
		whole, _ = constant.Int64Val(exact)
	}
	switch basicKind(typ) {
	case types.Float32:
		f, _ := constant.Float32Val(c)
		return t.kernel.float(f)
	case types.Int32:
		return t.kernel.int(int32(whole))
	}
	return int(whole)
}

func basicKind(typ types.Type) types.BasicKind {
	if basic, ok := typ.Underlying().(*types.Basic); ok {
		return basic.Kind()
	}
	return types.Invalid
}

// list evaluates expressions, spreading a call that has several results.
func (t *tracer) list(expressions []ast.Expr) (values []value) {
	for _, e := range expressions {
		if _, several := t.info.TypeOf(e).(*types.Tuple); several {
			return slices.Clone(t.eval(e).([]value))
		}
		values = append(values, t.eval(e))
	}
	return values
}

func (t *tracer) eval(expression ast.Expr) value {
	if known := t.info.Types[expression]; known.Value != nil {
		return t.constant(known.Value, known.Type)
	}
	switch e := expression.(type) {
	case *ast.Ident:
		if v, ok := t.variables[t.info.ObjectOf(e)]; ok {
			return v
		}
	case *ast.ParenExpr:
		return t.eval(e.X)
	case *ast.FuncLit:
		return closure{e, t.variables}
	case *ast.BinaryExpr:
		return t.binary(e, e.Op, t.eval(e.X), t.eval(e.Y))
	case *ast.UnaryExpr:
		switch e.Op {
		case token.AND:
			return t.eval(e.X)
		case token.SUB:
			return t.binary(e, token.SUB, t.zero(t.info.TypeOf(e)), t.eval(e.X))
		}
	case *ast.CompositeLit:
		if !slices.ContainsFunc(e.Elts, func(e ast.Expr) bool { _, keyed := e.(*ast.KeyValueExpr); return keyed }) {
			parts := t.zero(t.info.TypeOf(e)).([]value)
			copy(parts, t.list(e.Elts))
			return parts
		}
	case *ast.IndexExpr:
		return t.part(t.eval(e.X), t.eval(e.Index).(int))
	case *ast.SelectorExpr:
		return t.follow(t.eval(e.X), t.info.Selections[e].Index())
	case *ast.CallExpr:
		return t.call(e)
	}
	return t.unsupported(expression)
}
