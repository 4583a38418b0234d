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

// putShades writes the even row y and the one below it.
func (c canvas) putShades(y int, upper, lower []uint32) {
	upperY, lowerY := c.luma(y), c.luma(c.below(y))
	cb, cr := c.chroma(y)
	upper, lower, lowerY = upper[:len(upperY)], lower[:len(upperY)], lowerY[:len(upperY)]
	for x := 1; x < len(upperY); x += 2 {
		p, q, r, s := upper[x-1], upper[x], lower[x-1], lower[x]
		upperY[x-1], upperY[x], lowerY[x-1], lowerY[x] = uint8(p>>24), uint8(q>>24), uint8(r>>24), uint8(s>>24)
		sum := p + q + r + s
		cb[x>>1], cr[x>>1] = uint8(sum>>2), uint8(sum>>14)
	}
	if x := c.width - 1; x%2 == 0 {
		upperY[x], lowerY[x] = uint8(upper[x]>>24), uint8(lower[x]>>24)
		cb[x/2], cr[x/2] = uint8(upper[x]), uint8(upper[x]>>12)
	}
}

// blend moves a level towards paint by opacity/256.
func blend(level uint8, paint, opacity int32) uint8 {
	return uint8(int32(level) + (paint-int32(level))*opacity>>8)
}

// putTints paints the even row y and the one below it, with one tint for each 2×2 block.
func (c canvas) putTints(y int, blocks []uint32) {
	upperY, lowerY := c.luma(y), c.luma(c.below(y))
	cb, cr := c.chroma(y)
	for i, tint := range blocks[:len(cb)] {
		opacity := int32(tint & 255)
		if opacity == 0 {
			continue
		}
		cb[i], cr[i] = blend(cb[i], int32(tint>>8&255), opacity), blend(cr[i], int32(tint>>16&255), opacity)
		// Luma takes half as much, which keeps the picture's detail. The four levels share one multiplication.
		left, right := 2*i, min(2*i+1, len(upperY)-1)
		levels := uint64(upperY[left]) | uint64(upperY[right])<<16 | uint64(lowerY[left])<<32 | uint64(lowerY[right])<<48
		levels = levels*uint64(256-opacity/2) + uint64(tint>>24)*uint64(opacity/2)*0x0001_0001_0001_0001
		upperY[left], upperY[right] = uint8(levels>>8), uint8(levels>>24)
		lowerY[left], lowerY[right] = uint8(levels>>40), uint8(levels>>56)
	}
}

func fill(plane []uint8, level uint8) {
	plane[0] = level
	for n := 1; n < len(plane); n *= 2 {
		copy(plane[n:], plane[:n])
	}
}
