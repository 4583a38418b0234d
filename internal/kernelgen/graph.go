package main

import (
	"math"
	"slices"
)

// field locates a setting or a plane within a kernel's struct.
type field struct {
	path string // as Go spells it
	// pointer is the offset of the pointer that leads to the field, or -1 if it lies in the kernel itself.
	pointer, offset int
}

// Offsets in plane.Ref and plane.Region.
const (
	refOrigin, refRows, refLastX, refLastY, refPitch                = 0, 8, 16, 20, 24
	regionX0, regionX1, regionY0, regionY1, regionLeft, regionRight = 0, 8, 16, 24, 32, 40
)

// planeUse is a plane of a kernel.
type planeUse struct {
	field
	access         string // the name of the method that reads or writes it
	bytes          bool
	reachX, reachY int
	// warps says that pixels are gathered side by side.
	warps bool
}

// node is one operation on a vector of 32-bit lanes. Equal nodes are the same node.
//
// A traced graph has these operations:
//
//	leaves       const, setting, x, y
//	planes       read, gather, write
//	float32      add, sub, mul, min, max, rcp, rsqrt, floor, less
//	int32        iadd, isub, imul, imin, imax, and, or, xor, shl, shr, iless, byteDistance, weighPair
//	conversions  toFloat, truncate, round, bits, fromBits
//	either       pick
type node struct {
	op      string
	args    [3]*node
	integer bool
	imm     int // a constant's bits, a shift, or a variant
	field   field
	plane   *planeUse
	dx, dy  int
}

func (n *node) inputs() []*node {
	if i := slices.Index(n.args[:], nil); i >= 0 {
		return n.args[:i]
	}
	return n.args[:]
}

// graph lists nodes with each after its inputs.
type graph struct {
	nodes []*node
	known map[node]*node
}

type kernel struct {
	graph
	name   string
	planes []*planeUse
}

func (g *graph) intern(n node) *node {
	if g.known == nil {
		g.known = map[node]*node{}
	}
	if g.known[n] == nil {
		g.known[n] = &n
		g.nodes = append(g.nodes, &n)
	}
	return g.known[n]
}

// apply adds an operation, with the type of its last argument.
func (g *graph) apply(op string, args ...*node) *node { return g.applyWith(op, 0, args...) }

func (g *graph) applyWith(op string, imm int, args ...*node) *node {
	if neutral, has := neutralOperands[op]; has {
		for i, arg := range args {
			if arg.op == "const" && arg.imm == neutral {
				return args[1-i]
			}
		}
	}
	n := node{op: op, imm: imm, integer: args[len(args)-1].integer}
	if integer, converts := conversions[op]; converts {
		n.integer = integer
	}
	copy(n.args[:], args)
	return g.intern(n)
}

var (
	neutralOperands = map[string]int{"add": 0, "iadd": 0, "or": 0, "mul": int(math.Float32bits(1)), "imul": 1}
	conversions     = map[string]bool{"toFloat": false, "fromBits": false, "truncate": true, "round": true, "bits": true}
)

func (g *graph) float(v float32) *node {
	return g.intern(node{op: "const", imm: int(math.Float32bits(v))})
}

func (g *graph) int(v int32) *node {
	return g.intern(node{op: "const", integer: true, imm: int(uint32(v))})
}

// prune drops the nodes that lead to no write, and returns how often each of the rest is used.
func (g *graph) prune() map[*node]int {
	uses := map[*node]int{}
	dead := func(n *node) bool { return n.op != "write" && uses[n] == 0 }
	for _, n := range slices.Backward(g.nodes) {
		if !dead(n) {
			for _, input := range n.inputs() {
				uses[input]++
			}
		}
	}
	g.nodes = slices.DeleteFunc(g.nodes, dead)
	return uses
}
