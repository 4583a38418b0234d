package main

import (
	"log"
	"slices"
)

// form is one way to write an operation. In text, {a}, {b} and {c} are its inputs, {d} its result, {i} its imm.
type form struct {
	text string
	// tied is the input whose register becomes the result's, and memory the one that may be an address:
	// 'a', 'b', 'c' or 0.
	tied, memory byte
	// word is the encoding of an instruction that the assembler lacks.
	word uint32
}

// allocator gives registers to a straight line of nodes. It evicts the value whose next use is furthest off.
type allocator struct {
	*function
	// pending has the positions at which each node is still to be used.
	pending  map[*node][]int
	holders  [2][]*node // by register, for vectors and for masks
	register map[*node]int
	slot     map[*node]int
	free     []int // slots
	// needed is the most vector registers that held anything but invariants at once.
	needed int
}

// allocate emits the body of the loop, with the pinned invariants in the highest registers throughout.
func allocate(f *function, g *graph, pinned []*node) *allocator {
	a := &allocator{function: f, pending: map[*node][]int{}, register: map[*node]int{}, slot: map[*node]int{}}
	a.holders = [2][]*node{make([]*node, f.target.registers()-len(pinned)), make([]*node, 7)}
	for i, n := range pinned {
		a.register[n] = len(a.holders[0]) + i
	}
	for position, n := range g.nodes {
		for _, input := range n.inputs() {
			a.pending[input] = append(a.pending[input], position)
		}
	}
	for _, n := range g.nodes {
		if !n.isLeaf() {
			a.emitNode(n)
		}
	}
	return a
}

func (a *allocator) emitNode(n *node) {
	inputs := n.inputs()
	switch n.op {
	case "write":
		a.fetch(inputs[0], inputs)
		a.target.write(a.function, n, a.register[inputs[0]])
		a.release(inputs)
		return
	case "runs":
		slot := a.spill(inputs[0])
		a.release(inputs)
		a.target.runs(a.function, n, slot, a.take(n, nil))
		return
	}
	f := a.choose(n)
	folded := -1
	for i, input := range inputs {
		if a.folds(f, inputs, i) {
			folded = i
		} else {
			a.fetch(input, inputs)
		}
	}
	operands := make([]operand, len(inputs))
	for i, input := range inputs {
		operands[i] = operand{node: input, register: a.register[input], slot: a.slot[input], inMemory: i == folded}
	}
	var result int
	if tied := int(f.tied) - 'a'; tied >= 0 && !a.dies(inputs[tied], inputs) {
		result = a.take(n, inputs)
		a.target.move(a.function, operands[tied].register, result)
		a.release(inputs)
	} else if a.release(inputs); tied >= 0 {
		result = operands[tied].register
		a.holders[0][result], a.register[n] = n, result
	} else {
		result = a.take(n, inputs)
	}
	a.target.instruction(a.function, f, n, operands, result)
}

// choose returns the form that needs the fewest extra moves and loads.
func (a *allocator) choose(n *node) form {
	forms, inputs := a.target.forms(n), n.inputs()
	if len(forms) == 0 {
		log.Fatalf("%s has no %s", a.target.name(), n.op)
	}
	cost := func(f form) (extra int) {
		if f.tied != 0 && !a.dies(inputs[f.tied-'a'], inputs) {
			extra++
		}
		if f.memory != 0 && a.folds(f, inputs, int(f.memory-'a')) {
			extra--
		}
		return extra
	}
	return slices.MinFunc(forms, func(p, q form) int { return cost(p) - cost(q) })
}

// folds reports whether the instruction should take input i straight from memory.
func (a *allocator) folds(f form, inputs []*node, i int) bool {
	n := inputs[i]
	_, held := a.register[n]
	plainLoad := n.op == "load" && !n.plane.bytes && len(a.pending[n]) == 1
	return int(f.memory)-'a' == i && !held && count(inputs, n) == 1 && (plainLoad || !n.isLeaf())
}

func count(nodes []*node, n *node) (times int) {
	for _, m := range nodes {
		if m == n {
			times++
		}
	}
	return times
}

// dies reports whether this is the last use of a value that is not pinned.
func (a *allocator) dies(n *node, inputs []*node) bool {
	r, held := a.register[n]
	return len(a.pending[n]) == count(inputs, n) && (!held || r < len(a.holders[0]))
}

func (a *allocator) class(n *node) []*node {
	if a.target.isMask(n) {
		return a.holders[1]
	}
	return a.holders[0]
}

func (a *allocator) fetch(n *node, keep []*node) {
	if _, held := a.register[n]; held {
		return
	}
	if r := a.take(n, keep); n.isLeaf() {
		a.target.leaf(a.function, n, r)
	} else {
		a.target.reload(a.function, a.slot[n], r)
	}
}

// take finds a register for n, evicting a value that is not in keep if it must.
func (a *allocator) take(n *node, keep []*node) int {
	holders := a.class(n)
	r := slices.Index(holders, nil)
	if r < 0 {
		furthest := -1
		for i, holder := range holders {
			if next := a.pending[holder][0]; next > furthest && !slices.Contains(keep, holder) {
				r, furthest = i, next
			}
		}
		if !holders[r].isLeaf() {
			a.spill(holders[r])
		}
		delete(a.register, holders[r])
	}
	holders[r], a.register[n] = n, r
	live := 0
	for _, holder := range a.holders[0] {
		if holder != nil && !holder.isInvariant() {
			live++
		}
	}
	a.needed = max(a.needed, live)
	return r
}

// spill makes sure that a value is on the stack, and returns its slot.
func (a *allocator) spill(n *node) int {
	if a.target.isMask(n) {
		log.Fatalf("%s: too many comparisons are alive at once", a.name)
	}
	if _, stored := a.slot[n]; !stored {
		if last := len(a.free) - 1; last >= 0 {
			a.slot[n], a.free = a.free[last], a.free[:last]
		} else {
			a.slot[n] = a.reserve(4 * a.target.lanes())
		}
		a.target.spill(a.function, a.register[n], a.slot[n])
	}
	return a.slot[n]
}

// release counts one use of each input, and frees what held those that have no more.
func (a *allocator) release(inputs []*node) {
	for _, n := range inputs {
		if a.pending[n] = a.pending[n][1:]; len(a.pending[n]) > 0 {
			continue
		}
		if r, held := a.register[n]; held && r < len(a.class(n)) {
			a.class(n)[r] = nil
			delete(a.register, n)
		}
		if slot, stored := a.slot[n]; stored {
			a.free = append(a.free, slot)
		}
	}
}
