package main

// lower rewrites a traced graph so that each node is one entry of the target's table, or a leaf.
//
// It adds these operations:
//
//	fma, fms, fnma        a·b + c, a·b − c, c − a·b
//	load                  a vector as it lies in memory
//	table                 a constant vector with lane i = (i·dx + dy) / 2, less imm if i is even and plus imm if odd
//	lane0                 the column of the vector's first pixel, in every lane
//	permute, deinterleave lanes by a table; the even (imm 0) or odd (1) lanes of two vectors
//	runs                  four pixels side by side from the address in lane imm of each 128 bits
//	zip32, zip64          the low (imm 0) or high (1) halves of each 128 bits of two vectors, interleaved
func lower(k *kernel, t target) *graph {
	g, loaded := &graph{}, lowerReads(k, t)
	uses := loaded.prune()
	lowered := map[*node]*node{}
	product := func(n *node) bool { return n.op == "mul" && uses[n] == 1 }
	for _, n := range loaded.nodes {
		m := n.withInputs(lowered)
		a, b := m.args[0], m.args[1]
		switch {
		case n.op == "bits" || n.op == "fromBits":
			lowered[n] = a
		case n.op == "add" && product(n.args[1]):
			lowered[n] = g.apply("fma", b.args[0], b.args[1], a)
		case n.op == "add" && product(n.args[0]):
			lowered[n] = g.apply("fma", a.args[0], a.args[1], b)
		case n.op == "sub" && product(n.args[1]):
			lowered[n] = g.apply("fnma", b.args[0], b.args[1], a)
		case n.op == "sub" && product(n.args[0]):
			lowered[n] = t.expand(g, node{op: "fms", args: [3]*node{a.args[0], a.args[1], b}})
		case n.op == "x":
			lowered[n] = g.apply("iadd", g.intern(node{op: "lane0"}), g.intern(node{op: "table", dx: 2}))
		case n.op == "coarse":
			lowered[n] = g.apply("permute", a, g.intern(node{op: "table", dx: 1, dy: 2, imm: n.dx}))
		case n.op == "fine":
			lowered[n] = t.expand(g, node{op: "deinterleave", imm: (n.dx + 1) & 1, args: m.args})
		case n.op == "gather":
			lowered[n] = lowerGather(g, m)
		default:
			lowered[n] = t.expand(g, m)
		}
	}
	g.prune()
	return g
}

// withInputs returns a copy of the node whose inputs are their counterparts in another graph.
func (n *node) withInputs(counterparts map[*node]*node) node {
	m := *n
	for i, input := range n.inputs() {
		m.args[i] = counterparts[input]
	}
	return m
}

// lowerGather loads 16 bytes for each lane and transposes them. That is quicker than the gather
// instructions of many processors, and brings three neighbours for nothing.
func lowerGather(g *graph, n node) *node {
	setting := func(offset int) *node {
		return g.intern(node{op: "setting", field: field{pointer: -1, offset: n.plane.offset + offset}})
	}
	x := g.apply("imin", g.apply("imax", n.args[0], g.int(-3)), setting(refLastX))
	y := g.apply("imin", g.apply("imax", n.args[1], g.int(0)), setting(refLastY))
	index := g.apply("iadd", g.apply("imul", y, setting(refPitch)), x)
	runs := func(lane int) *node {
		return g.intern(node{op: "runs", imm: lane, plane: n.plane, args: [3]*node{index}})
	}
	low := g.applyWith("zip32", n.dx>>1, runs(0), runs(1))
	return g.applyWith("zip64", n.dx&1, low, g.applyWith("zip32", n.dx>>1, runs(2), runs(3)))
}

// isLeaf reports whether a node can be made again at any time, so that it never needs spilling.
func (n *node) isLeaf() bool { return n.args[0] == nil }

// isInvariant reports whether a node is the same for every pixel.
func (n *node) isInvariant() bool { return n.op == "const" || n.op == "setting" || n.op == "table" }

// columnShift is log2 of the bytes that a plane's address moves for each pixel of the kernel.
func (u *planeUse) columnShift() int {
	shift := map[string]int{"Fine": 1, "Coarse": -1}[u.access]
	if u.bytes {
		return shift
	}
	return shift + 2
}

// displacement is the bytes from the kernel's own column to the one that a load or write uses.
func (n *node) displacement() int {
	if n.plane.bytes {
		return n.dx
	}
	return 4 * n.dx
}

// words returns the lanes of a constant or a table.
func (n *node) words(lanes int) []uint32 {
	if n.op == "const" {
		return []uint32{uint32(n.imm)}
	}
	words := make([]uint32, lanes)
	for i := range words {
		words[i] = uint32((i*n.dx+n.dy)/2 + n.imm*(i&1*2-1))
	}
	return words
}
