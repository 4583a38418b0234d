package main

import "slices"

// lowerReads turns each read into loads. Where a plane is of another size, an operation "coarse" or "fine" then
// picks the lanes for column dx. It is put off past sums down a column, so that neighbouring columns share those.
func lowerReads(k *kernel, t target) *graph {
	g := &graph{}
	lowered := map[*node]*node{}
	for _, n := range k.nodes {
		if m := n.withInputs(lowered); n.op == "read" {
			lowered[n] = lowerRead(g, t, m)
		} else {
			lowered[n] = beforePicking(g, m)
		}
	}
	return g
}

func lowerRead(g *graph, t target, n node) *node {
	load := func(dx int) *node { return g.intern(node{op: "load", plane: n.plane, dx: dx, dy: n.dy}) }
	switch {
	case n.plane.access == "Coarse":
		return g.intern(node{op: "coarse", dx: n.dx, args: [3]*node{load(-1)}})
	case n.plane.access == "Fine" && !n.plane.bytes:
		first := n.dx - (n.dx+1)&1 // so that columns 2x−1 and 2x share their loads, as do 2x+1 and 2x+2
		return g.intern(node{op: "fine", dx: n.dx, args: [3]*node{load(first), load(first + t.lanes())}})
	}
	return load(n.dx)
}

// beforePicking adds a node. A sum or product of constants and one column's lanes is done on the loads instead.
func beforePicking(g *graph, n node) *node {
	varying := slices.DeleteFunc(slices.Clone(n.inputs()), (*node).isInvariant)
	unlike := func(m *node) bool {
		return m.op != "coarse" && m.op != "fine" || m.op != varying[0].op || m.dx != varying[0].dx
	}
	if n.op != "add" && n.op != "mul" || len(varying) == 0 || slices.ContainsFunc(varying, unlike) {
		return g.intern(n)
	}
	picked := *varying[0]
	for part := range picked.inputs() {
		early := n
		for i, input := range n.inputs() {
			if !input.isInvariant() {
				early.args[i] = input.args[part]
			}
		}
		picked.args[part] = g.intern(early)
	}
	return g.intern(picked)
}
