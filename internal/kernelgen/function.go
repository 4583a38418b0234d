package main

import (
	"fmt"
	"slices"
	"strings"
)

// target is an instruction set. Its methods that take a function append to it.
type target interface {
	name() string
	lanes() int
	registers() int
	// rowRegisters are the general registers that may hold row addresses, in a loop that works out these nodes.
	rowRegisters(loop []*node) []string
	isMask(n *node) bool
	// expand adds a node, or the nodes that do its work here.
	expand(g *graph, n node) *node
	forms(n *node) []form

	instruction(f *function, how form, n *node, inputs []operand, result int)
	leaf(f *function, n *node, register int)
	runs(f *function, n *node, slot, register int)
	write(f *function, n *node, register int)
	move(f *function, from, to int)
	spill(f *function, register, slot int)
	reload(f *function, slot, register int)

	// The frame of loops: begin, then for each row findRow…, beginRow, the body, endRow, fillMargins…, end.
	begin(f *function)
	findRow(f *function, r *row)
	beginRow(f *function)
	endRow(f *function)
	fillMargins(f *function, outputs []*row)
	end(f *function)
}

type operand struct {
	node           *node
	register, slot int
	inMemory       bool
}

// row is the address of one row of a plane, held in a register or else in a stack slot.
type row struct {
	plane    *planeUse
	dy       int
	uses     int
	register string
	slot     int
}

// function is the assembly of one kernel for one target.
type function struct {
	name   string
	target target
	data   *dataPool
	rows   []*row
	frame  int
	lines  []string
}

func (f *function) emit(format string, args ...any) {
	f.lines = append(f.lines, "\t"+fmt.Sprintf(format, args...))
}

func (f *function) label(name string) { f.lines = append(f.lines, "", name+":") }

// reserve returns the offset of a new stack slot, aligned to its size.
func (f *function) reserve(size int) int {
	offset := (f.frame + size - 1) / size * size
	f.frame = offset + size
	return offset
}

func (f *function) row(n *node) *row {
	for _, r := range f.rows {
		if r.plane == n.plane && r.dy == n.dy {
			return r
		}
	}
	f.rows = append(f.rows, &row{plane: n.plane, dy: n.dy})
	return f.rows[len(f.rows)-1]
}

func (f *function) placeRows(g *graph, pinned []*node) {
	for _, n := range g.nodes {
		if n.op == "load" || n.op == "write" {
			f.row(n).uses++
		}
	}
	slices.SortStableFunc(f.rows, func(p, q *row) int { return q.uses - p.uses })
	registers := f.target.rowRegisters(slices.DeleteFunc(slices.Clone(g.nodes), func(n *node) bool { return slices.Contains(pinned, n) }))
	for i, r := range f.rows {
		if r.slot = f.reserve(8); i < len(registers) {
			r.register = registers[i]
		}
	}
}

// invariantsToPin returns the most used invariants, as many as the loop has registers to spare.
func invariantsToPin(g *graph, t target) []*node {
	trial := &function{target: t, data: &dataPool{}}
	spare := t.registers() - allocate(trial, g, nil).needed
	uses := g.prune()
	invariants := slices.DeleteFunc(slices.Clone(g.nodes), func(n *node) bool { return !n.isInvariant() })
	slices.SortStableFunc(invariants, func(p, q *node) int { return uses[q] - uses[p] })
	if len(invariants) >= spare {
		return invariants[:max(spare-3, 0)] // the rest pass through three registers
	}
	return invariants
}

func compile(k *kernel, t target, data *dataPool) string {
	g := lower(k, t)
	f := &function{name: assemblyName(k, t), target: t, data: data, frame: loopSlots}
	pinned := invariantsToPin(g, t)
	f.placeRows(g, pinned)
	t.begin(f)
	for i, n := range pinned {
		t.leaf(f, n, t.registers()-len(pinned)+i)
	}
	f.label("row")
	var outputs []*row
	for _, r := range f.rows {
		t.findRow(f, r)
		if r.plane.access == "Set" {
			outputs = append(outputs, r)
		}
	}
	t.beginRow(f)
	f.label("vector")
	allocate(f, g, pinned)
	t.endRow(f)
	t.fillMargins(f, outputs)
	t.end(f)
	const alignment = 64
	return fmt.Sprintf("TEXT ·%s(SB), 0, $%d-16\n%s\n", f.name, (f.frame+15)/16*16+alignment, strings.Join(f.lines, "\n"))
}

// dataPool holds the constants of one assembly file.
type dataPool struct{ words []uint32 }

// symbol returns the address of these words, adding them if they are new.
func (d *dataPool) symbol(words []uint32) string {
	i := 0
	for i < len(d.words) && !slices.Equal(d.words[i:min(i+len(words), len(d.words))], words) {
		i++
	}
	if i == len(d.words) {
		d.words = append(d.words, words...)
	}
	return fmt.Sprintf("constants<>+%d(SB)", 4*i)
}
