package viz

import "github.com/adaflow/adaflow/picture"

// canvas is the part of a picture that one view is drawn on. Its corner is at even coordinates.
type canvas struct {
	picture       *picture.I420
	left, top     int
	width, height int
}

func wholeOf(p *picture.I420) canvas { return canvas{picture: p, width: p.Width, height: p.Height} }

func (c canvas) luma(y int) []uint8 {
	return c.picture.Y[(c.top+y)*c.picture.Width+c.left:][:c.width]
}

// chroma returns the rows of Cb and Cr that belong to row y of the luma.
func (c canvas) chroma(y int) (cb, cr []uint8) {
	stride, _ := c.picture.ChromaSize()
	start, n := (c.top+y)/2*stride+c.left/2, (c.width+1)/2
	return c.picture.Cb[start:][:n], c.picture.Cr[start:][:n]
}

// below returns the row that shares its chroma with the even row y, which is y itself at the foot of an odd height.
func (c canvas) below(y int) int { return min(y+1, c.height-1) }

func (c canvas) copyFrom(src *picture.I420) {
	from := wholeOf(src)
	for y := range c.height {
		copy(c.luma(y), from.luma(y))
		if y%2 == 0 {
			cb, cr := c.chroma(y)
			fromCb, fromCr := from.chroma(y)
			copy(cb, fromCb)
			copy(cr, fromCr)
		}
	}
}

// blockRow is an even row of a canvas, the row below it, and the chroma of their 2×2 blocks.
type blockRow struct{ upper, lower, cb, cr []uint8 }

func (c canvas) blockRow(y int) blockRow {
	cb, cr := c.chroma(y)
	return blockRow{c.luma(y), c.luma(c.below(y)), cb, cr}
}

// put writes the shades of a block whose upper row is p, q and whose lower row is r, s.
// At an odd edge, right equals left.
func (b *blockRow) put(left, right int, p, q, r, s uint32) {
	b.upper[left], b.upper[right], b.lower[left], b.lower[right] = uint8(p>>24), uint8(q>>24), uint8(r>>24), uint8(s>>24)
	sum := p + q + r + s
	b.cb[left>>1], b.cr[left>>1] = uint8(sum>>2), uint8(sum>>14)
}

func fill(plane []uint8, level uint8) {
	plane[0] = level
	for n := 1; n < len(plane); n *= 2 {
		copy(plane[n:], plane[:n])
	}
}
