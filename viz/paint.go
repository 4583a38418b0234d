package viz

import "github.com/adaflow/adaflow/flow"

// samples is every step-th pixel of every step-th row of a field. Its vectors keep their length, and so their colour.
type samples struct {
	field *flow.Field
	step  int
}

// row returns the part of one of the field's planes that holds row y of the samples.
func (s samples) row(plane []float32, y int) []float32 {
	return plane[y*s.step*s.field.Width:][:s.field.Width]
}

// paintFlow compares two opposite corners of each 2×2 block. Flow is smooth almost everywhere, so they nearly always
// agree, and one look-up does for the block. Only at edges does each pixel get its own.
func paintFlow(c canvas, s samples, reach float32) {
	table, gain, n := flowShades(), cellsPerReach/reach, c.width
	at := func(u, v float32) uint32 {
		index, outside := cell(u*gain, v*gain)
		if outside != 0 {
			index = rimCell(u*gain, v*gain)
		}
		return table[index]
	}
	smooth := (smoothStep / gain) * (smoothStep / gain)
	for y := 0; y < c.height; y += 2 {
		row, f := c.blockRow(y), s.field
		u0, v0, u1, v1 := s.row(f.U, y), s.row(f.V, y), s.row(f.U, c.below(y)), s.row(f.V, c.below(y))
		for left := 0; left < n; left += 2 {
			right := min(left+1, n-1)
			l, r := left*s.step, right*s.step
			if du, dv := u1[r]-u0[l], v1[r]-v0[l]; du*du+dv*dv < smooth {
				shade := at(u0[l]+0.5*du, v0[l]+0.5*dv)
				row.put(left, right, shade, shade, shade, shade)
				continue
			}
			row.put(left, right, at(u0[l], v0[l]), at(u0[r], v0[r]), at(u1[l], v1[l]), at(u1[r], v1[r]))
		}
	}
}

// smoothStep is the most cells by which a block's corners may differ and share a shade, which is then within 2% of the reach from each.
const smoothStep = 4

func paintLambda(c canvas, s samples, top float32) {
	table, gain := lambdaShades(), 255/top
	at := func(lambda float32) uint32 { return table[uint8(min(uint32(int32(lambda*gain+0.5)), 255))] }
	for y := 0; y < c.height; y += 2 {
		row, above, below := c.blockRow(y), s.row(s.field.Lambda, y), s.row(s.field.Lambda, c.below(y))
		for left := 0; left < c.width; left += 2 {
			right := min(left+1, c.width-1)
			l, r := left*s.step, right*s.step
			row.put(left, right, at(above[l]), at(above[r]), at(below[l]), at(below[r]))
		}
	}
}

// paintTint moves the chroma of what moves towards the wheel's hue. Luma is left alone, and with it the picture's detail.
func paintTint(c canvas, s samples, reach float32) {
	table, gain := tints(), cellsPerReach/reach
	for y := 0; y < c.height; y += 2 {
		cb, cr := c.chroma(y)
		us, vs := s.row(s.field.U, y), s.row(s.field.V, y)
		cr = cr[:len(cb)]
		for i := range cb {
			u, v := us[2*i*s.step]*gain, vs[2*i*s.step]*gain
			index, outside := cell(u, v)
			if outside != 0 {
				index = rimCell(u, v)
			}
			tint := table[index]
			keep := tint>>24 + 1
			cb[i], cr[i] = uint8(uint32(cb[i])*keep>>8+tint), uint8(uint32(cr[i])*keep>>8+tint>>12)
		}
	}
}
