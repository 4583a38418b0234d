package motion

import (
	"slices"

	"github.com/adaflow/adaflow/internal/rank"
)

// piece is a set of cells that move together in one pair.
type piece struct {
	cells  []int32
	box    box
	motion vec // the median
}

// cutter divides the moving cells into pieces. Its buffers last for one pair.
type cutter struct {
	*grid
	pair Pair
	// removedBias is the bias in the camera's motion, which was taken out of every cell.
	removedBias vec
	open        []bool // moving, and in no piece yet
	filled      []bool // the plain inside of an object
	cells       []int32
	pieces      []piece
	xs, ys      []float32

	evidentCells, seenCells, bodyCells []int32
}

const (
	// medianSample is the most cells that a median is taken of.
	medianSample = 48
	// fringe is the share of a piece's speed below which a cell is only the blur around it.
	fringe = 0.35
)

// cut returns the pieces of at least the given number of cells. Neighbours join if they move alike.
func (c *cutter) cut(least int) []piece {
	c.open = append(c.open[:0], c.moving...)
	c.filled = append(c.filled[:0], make([]bool, len(c.open))...)
	c.cells, c.pieces = slices.Grow(c.cells[:0], len(c.movers)), c.pieces[:0]
	s := int32(c.stride)
	for _, seed := range c.movers {
		if !c.open[seed] {
			continue
		}
		first := len(c.cells)
		c.cells, c.open[seed] = append(c.cells, seed), false
		for i := first; i < len(c.cells); i++ {
			cell := c.cells[i]
			for _, next := range [...]int32{cell - 1, cell + 1, cell - s, cell + s} {
				if c.open[next] && c.motion[cell].near(c.motion[next], 0.7, 2*c.threshold) {
					c.cells, c.open[next] = append(c.cells, next), false
				}
			}
		}
		if cells := c.cells[first:len(c.cells):len(c.cells)]; len(cells) >= least {
			c.pieces = append(c.pieces, c.piece(cells))
		}
	}
	if c.pair.First != nil {
		c.fillBodies()
	}
	for i, p := range c.pieces {
		if slices.ContainsFunc(c.pieces, func(q piece) bool { return c.isFringe(p, q) }) {
			c.pieces[i].cells = nil
		}
	}
	return slices.DeleteFunc(c.pieces, func(p piece) bool { return p.cells == nil })
}

// isFringe reports whether a piece is only a slow sliver of blur along the edge of another.
func (c *cutter) isFringe(p, of piece) bool {
	return 4*len(p.cells) < len(of.cells) && p.motion.square() < fringe*fringe*of.motion.square() &&
		of.box.grown(2*float32(c.step)).shared(p.box) > 0.7*p.box.area()
}

func (c *cutter) piece(cells []int32) piece {
	core := c.core(cells)
	return piece{cells, c.box(core), c.median(core)}
}

func (c *cutter) box(cells []int32) box {
	stride := uint32(c.stride)
	top, bottom, left, right := cells[0], cells[0], stride, uint32(0)
	for _, cell := range cells {
		column := uint32(cell) % stride
		top, bottom, left, right = min(top, cell), max(bottom, cell), min(left, column), max(right, column)
	}
	low, high := vec{c.position(int32(left)).x, c.position(top).y}, vec{c.position(int32(right)).x, c.position(bottom).y}
	return box{low, high}.grown(float32(c.step) / 2)
}

func (c *cutter) median(cells []int32) vec {
	c.xs, c.ys = c.xs[:0], c.ys[:0]
	for i := 0; i < len(cells); i += len(cells)/medianSample + 1 {
		c.xs, c.ys = append(c.xs, c.motion[cells[i]].x), append(c.ys, c.motion[cells[i]].y)
	}
	return vec{rank.Quantile(c.xs, 0.5), rank.Quantile(c.ys, 0.5)}
}

// trim drops, in place, the cells that are far slower than the core or lie outside its box. It returns the rest, and their box.
func (c *cutter) trim(cells []int32) ([]int32, box) {
	core := c.core(cells)
	c.xs = c.xs[:0]
	for i := 0; i < len(core); i += len(core)/medianSample + 1 {
		c.xs = append(c.xs, c.motion[core[i]].square())
	}
	least, bounds := fringe*fringe*rank.Quantile(c.xs, 0.7), c.box(core)
	cells = slices.DeleteFunc(cells, func(cell int32) bool {
		return !c.evident[cell] && (c.motion[cell].square() < least || bounds.distance(c.position(cell)) > 0)
	})
	return cells, c.box(cells)
}

// core returns the cells of a set that are best to measure: the evident ones, or if those are too few, all that were
// not filled in. The next call reuses the slice.
func (c *cutter) core(cells []int32) []int32 {
	c.evidentCells, c.seenCells = c.evidentCells[:0], c.seenCells[:0]
	for _, cell := range cells {
		if c.evident[cell] {
			c.evidentCells = append(c.evidentCells, cell)
		}
		if !c.filled[cell] {
			c.seenCells = append(c.seenCells, cell)
		}
	}
	switch {
	case len(c.evidentCells) >= max(3, min(len(c.seenCells)/8, 8+len(c.seenCells)/32)):
		return c.evidentCells
	case len(c.seenCells) > 0:
		return c.seenCells
	}
	return cells
}

// measure returns the motion of a set of cells in pixels, and its length by the ruler. Flow is blurred at an object's
// edge, so it takes medians, and of the inner cells if there are enough.
func (c *cutter) measure(cells []int32, r ruler, sharpen bool) (motion vec, length float32) {
	cells = c.core(cells)
	var buffer [2 * medianSample]int32
	chosen, s := buffer[:0], int32(c.stride)
	stride := len(cells)/len(buffer) + 1
	for i := 0; i < len(cells); i += stride {
		if cell := cells[i]; c.moving[cell-1] && c.moving[cell+1] && c.moving[cell-s] && c.moving[cell+s] {
			chosen = append(chosen, cell)
		}
	}
	if len(chosen) < 3 {
		chosen = chosen[:0]
		for i := 0; i < len(cells); i += stride {
			chosen = append(chosen, cells[i])
		}
	}
	var correction vec
	if motion = c.median(chosen); sharpen && motion.length() < sharpenBelow {
		correction = c.bias(chosen).minus(c.removedBias)
	}
	if r.ground != nil { // only the foot of an object is on the ground
		slices.Sort(chosen)
		chosen = chosen[len(chosen)*2/3:]
	}
	c.xs = c.xs[:0]
	for i := 0; i < len(chosen); i += len(chosen)/medianSample + 1 {
		c.xs = append(c.xs, r.length(c.grid, c.position(chosen[i]), c.motion[chosen[i]].plus(correction)))
	}
	return motion.plus(correction), rank.Quantile(c.xs, 0.5)
}
