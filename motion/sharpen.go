package motion

import (
	"math"
	"slices"
)

const (
	sharpenPatches = 12
	// sharpenBelow is the motion in pixels above which the solver's bias is too small a share to matter.
	sharpenBelow = 5
)

// bias returns how far the flow at some cells typically falls short of what the frames show. A solver that works on reduced
// frames reads slow motion up to a tenth of a pixel wrong, the same way all over an object, so no averaging cures it.
func (c *cutter) bias(cells []int32) vec {
	var xs, ys [sharpenPatches]float32
	n, tries := 0, min(len(cells), sharpenPatches)
	for i := 0; i < tries && c.pair.First != nil; i++ {
		at := c.position(cells[(2*i+1)*len(cells)/(2*tries)])
		if step, ok := c.pair.lucasKanade(at, motionAt(c.pair.Field, at)); ok {
			xs[n], ys[n], n = step.x, step.y, n+1
		}
	}
	if n < 4 {
		return vec{}
	}
	// With so few values, the mean of the middle ones is steadier than their median.
	middle := func(values []float32) float32 {
		slices.Sort(values)
		at := func(share float32) float32 { return values[int(share*float32(n))] }
		return (at(0.35) + at(0.5) + at(0.65)) / 3
	}
	return vec{middle(xs[:n]), middle(ys[:n])}
}

// lucasKanade returns one least-squares step from a motion towards that of the window around a pixel.
// It reports false if the window leaves the frames, is plain, or matches badly.
func (p *Pair) lucasKanade(at, motion vec) (step vec, ok bool) {
	left, top := int(at.x)-window/2+1, int(at.y)-window/2+1
	wholeX, wholeY := float32(math.Floor(float64(motion.x))), float32(math.Floor(float64(motion.y)))
	toLeft, toTop := left+int(wholeX), top+int(wholeY)
	if min(left, top, toLeft, toTop) < 1 || max(left, toLeft)+window+2 > p.Field.Width || max(top, toTop)+window+2 > p.Field.Height {
		return vec{}, false
	}
	across, down := cubic(motion.x-wholeX), cubic(motion.y-wholeY)
	var rows [window + 3][window]float32
	for y := range rows {
		pixels := (*[window + 3]uint8)(p.Second.Pix[(toTop+y-1)*p.Second.Stride+toLeft-1:])
		a, b, c := float32(pixels[0]), float32(pixels[1]), float32(pixels[2])
		for x := range window {
			d := float32(pixels[x+3])
			rows[y][x], a, b, c = across[0]*a+across[1]*b+across[2]*c+across[3]*d, b, c, d
		}
	}

	var slope, pull vec
	var xx, xy, yy, change, squares float32
	for y := range window {
		row := func(dy int) *[window + 2]uint8 {
			return (*[window + 2]uint8)(p.First.Pix[(top+y+dy)*p.First.Stride+left-1:])
		}
		above, here, below := row(-1), row(0), row(1)
		for x := range window {
			g := vec{float32(int(here[x+2]) - int(here[x])), float32(int(below[x+1]) - int(above[x+1]))}.times(0.5)
			e := float32(here[x+1]) - (down[0]*rows[y][x] + down[1]*rows[y+1][x] + down[2]*rows[y+2][x] + down[3]*rows[y+3][x])
			xx, xy, yy, slope = xx+g.x*g.x, xy+g.x*g.y, yy+g.y*g.y, slope.plus(g)
			pull, change, squares = pull.plus(g.times(e)), change+e, squares+e*e
		}
	}
	// Taking the means out allows for a change of light. Damping leaves alone what an edge cannot tell.
	const n = window * window
	xx, xy, yy = xx-slope.x*slope.x/n, xy-slope.x*slope.y/n, yy-slope.y*slope.y/n
	pull, squares = pull.minus(slope.times(change/n)), squares-change*change/n
	if xx+yy < n || squares > xx+yy {
		return vec{}, false
	}
	damping := 0.03 * (xx + yy)
	xx, yy = xx+damping, yy+damping
	step = vec{yy*pull.x - xy*pull.y, xx*pull.y - xy*pull.x}.times(1 / (xx*yy - xy*xy))
	return step, step.square() < 0.5
}

// cubic returns Lagrange's weights for the samples at −1, 0, 1 and 2. Unlike linear ones, they shift fine detail truly.
func cubic(f float32) [4]float32 {
	return [4]float32{-f * (f - 1) * (f - 2) / 6, (f + 1) * (f - 1) * (f - 2) / 2, -(f + 1) * f * (f - 2) / 2, (f + 1) * f * (f - 1) / 6}
}

// backgroundBias is the bias of cells that do not move, spread over the picture.
func (c *cutter) backgroundBias(camera *Camera) vec {
	if shift := camera.at(camera.centre).length(); shift < 0.05 || shift > 2*sharpenBelow {
		return vec{}
	}
	var buffer [sharpenPatches]int32
	cells := buffer[:0]
	for i := range sharpenPatches {
		cell := c.cell((2*(i%4)+1)*c.columns/8, (2*(i/4)+1)*c.rows/6)
		at := c.position(int32(cell))
		if !c.masked[cell] && motionAt(c.pair.Field, at).near(camera.at(at), 0, 0.5) {
			cells = append(cells, int32(cell))
		}
	}
	return c.bias(cells)
}
