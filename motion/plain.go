package motion

import (
	"encoding/binary"
	"image"
	"slices"
)

// Flow means nothing where the picture is plain: the solver fills it in from the nearest edges, or leaves it at rest. So plain
// cells never join things that move, unless they are the inside of one, such as the side of a white van.

// shade is the most, in grey levels, that the cells of one surface differ by.
const shade = 10

// surface describes a window of a frame.
type surface struct {
	mean int
	// roughness is the sum of 28 differences between nearby pixels: about 32 times the deviation of noise.
	roughness int
	// relief is the range of the sums of its four quarters, of 8 pixels each, in which noise mostly cancels.
	relief int
}

func surfaceAt(frame *image.Gray, offset int) surface {
	var halves [2]uint64
	var changes, above uint64
	for row := range window / 2 {
		word := binary.LittleEndian.Uint64(frame.Pix[offset+2*row*frame.Stride:])
		even, odd := word&laneBytes, word>>8&laneBytes
		changes += differences(even, odd)
		if row > 0 {
			changes += differences(even, above)
		}
		halves[row/2], above = halves[row/2]+even+odd, even
	}
	top, bottom := halves[0]+halves[0]>>16, halves[1]+halves[1]>>16
	a, b, c, d := int(uint16(top)), int(uint16(top>>32)), int(uint16(bottom)), int(uint16(bottom>>32))
	return surface{(a + b + c + d) / 32, int(changes * laneOnes >> 48), max(a, b, c, d) - min(a, b, c, d)}
}

// plain allows for noise of up to about 4 grey levels. blank allows for none.
func (s surface) plain() bool { return s.roughness <= 36 || s.roughness <= 130 && s.relief <= 28 }
func (s surface) blank() bool { return s.roughness <= 8 }

// plainAt returns the brightness at a place, and whether it is plain there.
func plainAt(frame *image.Gray, at vec) (brightness int, plain bool) {
	offset, inside := corner(frame, at)
	if !inside {
		return 0, false
	}
	s := surfaceAt(frame, offset)
	return s.mean, s.plain()
}

// mostlyBlank reports a frame that has next to no background to tell the camera's motion by, such as a lone object before a wall.
func mostlyBlank(frame *image.Gray) bool {
	const columns, rows = 10, 8
	size, marked := frame.Rect.Size(), 0
	for i := 0; i < columns*rows && marked < columns*rows/4; i++ {
		at := vec{float32((2*(i%columns) + 1) * size.X / (2 * columns)), float32((2*(i/columns) + 1) * size.Y / (2 * rows))}
		if offset, inside := corner(frame, at); inside && !surfaceAt(frame, offset).blank() {
			marked++
		}
	}
	return marked < columns*rows/4
}

// fillBodies joins the front and back of each plain object, and gives every piece the plain surface that it encloses.
func (c *cutter) fillBodies() {
	for i := range c.pieces {
		p := &c.pieces[i]
		for j := 0; j < len(c.pieces) && len(p.cells) > 0; j++ {
			// A lone edge reads slow, so only the headings need agree, and the faster piece leads.
			q := &c.pieces[j]
			if j != i && len(q.cells) > 0 && p.motion.square() >= q.motion.square() &&
				p.motion.dot(q.motion) > 0.7*p.motion.length()*q.motion.length() && inLine(p.box, q.box, p.motion) {
				c.fillBody(p, p.box.between(q.box), p.box.union(q.box))
			}
		}
		if len(p.cells) > 0 {
			c.fillBody(p, p.box.centre(), p.box)
		}
	}
	c.pieces = slices.DeleteFunc(c.pieces, func(p piece) bool { return len(p.cells) == 0 })
}

// fillBody gives a piece the body at a place, if there is one, and empties into it the other pieces of the body's edge.
func (c *cutter) fillBody(p *piece, seed vec, bounds box) {
	body := c.body(seed, bounds, p.motion)
	if len(body) == 0 {
		return
	}
	for _, cell := range body {
		c.moving[cell], c.filled[cell], c.motion[cell] = true, true, p.motion
	}
	first, edge := len(c.cells), c.box(body).grown(2.5*float32(c.step))
	c.cells = append(append(c.cells, p.cells...), body...)
	for i := range c.pieces {
		if q := &c.pieces[i]; q != p && len(q.cells) > 0 && q.motion.dot(p.motion) > 0 && edge.shared(q.box) > 0.5*q.box.area() {
			c.cells, p.box, q.cells = append(c.cells, q.cells...), p.box.union(q.box), nil
		}
	}
	p.cells = slices.Clip(c.cells[first:])
}

// inLine reports whether one box follows in the other's wake.
func inLine(a, b box, motion vec) bool {
	size := a.high.minus(a.low).plus(b.high.minus(b.low))
	aside := motion.cross(a.centre().minus(b.centre()))
	return max(aside, -aside) < (max(motion.x, -motion.x)*size.y+max(motion.y, -motion.y)*size.x)/4
}

// body returns the cells of the plain surface at a place, or none if that is the ground: it reaches beyond the bounds,
// or is there again ahead of them, as a road is between its kerbs. The next call reuses the slice.
func (c *cutter) body(seed vec, bounds box, motion vec) []int32 {
	first := int32(c.cellAt(max(int(seed.x), 0), max(int(seed.y), 0)))
	if c.moving[first] || c.masked[first] {
		return nil
	}
	brightness, plain := plainAt(c.pair.First, c.position(first))
	if !plain {
		return nil
	}
	alike := func(at vec) bool {
		other, plain := plainAt(c.pair.First, at)
		return plain && max(other-brightness, brightness-other) <= shade
	}
	step, ahead := float32(c.step), seed
	for heading := motion.times(step / (motion.length() + 1e-9)); heading.square() > 1 && bounds.distance(ahead) < step; {
		ahead = ahead.plus(heading)
	}
	if alike(ahead) {
		return nil
	}
	cells, s, enclosed := append(c.bodyCells[:0], first), int32(c.stride), true
	c.open[first] = true // every cell is closed once the pieces are cut, so this can mark the visited
	for i := 0; i < len(cells) && enclosed; i++ {
		for _, next := range [...]int32{cells[i] - 1, cells[i] + 1, cells[i] - s, cells[i] + s} {
			if at := c.position(next); !c.open[next] && !c.moving[next] && !c.masked[next] && alike(at) {
				cells, c.open[next], enclosed = append(cells, next), true, enclosed && bounds.distance(at) < 1.5*step
			}
		}
	}
	for _, cell := range cells {
		c.open[cell] = false
	}
	if c.bodyCells = cells; !enclosed {
		return nil
	}
	return cells
}
