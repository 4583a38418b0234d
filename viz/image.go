package viz

import (
	"encoding/binary"
	"image"
	"math"
	"sync"

	"github.com/adaflow/adaflow/flow"
)

// rimSteps is the number of directions in a half turn that have their own entry in rimColors.
const rimSteps = 4096

// laneOnes has a 1 in each of three lanes of 20 bits, for red, green and blue, which one product scales together.
const laneOnes = 1 | 1<<20 | 1<<40

// rimColors holds the wheel's full colours, for v ≥ 0 and then for v < 0. They are evenly spaced in
// u/(|u|+|v|), which needs no arctangent.
var rimColors = sync.OnceValue(func() *[2][rimSteps + 1]uint64 {
	table := new([2][rimSteps + 1]uint64)
	for half, sign := range []float64{1, -1} {
		for i := range table[half] {
			u := 2*float64(i)/rimSteps - 1
			v := sign * (1 - math.Abs(u))
			c := FlowColor(u/math.Hypot(u, v), v/math.Hypot(u, v))
			table[half][i] = uint64(c.R) | uint64(c.G)<<20 | uint64(c.B)<<40
		}
	}
	return table
})

// FlowImage returns the field in the wheel's colours, each within one level of [FlowColor].
// Motion of reach pixels has full colour.
func FlowImage(field *flow.Field, reach float32) *image.RGBA {
	const one, opaque = 1 << 12, 0xff << 24
	img := image.NewRGBA(image.Rect(0, 0, field.Width, field.Height))
	rim, vs, gain := rimColors(), field.V[:len(field.U)], 1/float64(reach)
	for i := range field.U {
		u, v := float64(field.U[i])*gain, float64(vs[i])*gain
		radius, pixel := math.Sqrt(u*u+v*v), uint32(opaque)
		if radius <= math.MaxFloat64 {
			direction := u/(math.Abs(u)+math.Abs(v)+1e-300)*(rimSteps/2) + (rimSteps/2 + 0.5)
			strength := uint64(int(radius*one + 0.5))
			white := one - strength
			if radius > 1 {
				strength, white = uint64(int(one*(1-darkening*min((radius-1)/(overreach-1), 1)))), 0
			}
			c := rim[math.Float64bits(v)>>63][int(direction)]*strength + (255*white+one/2)*laneOnes
			pixel |= uint32(c>>12&0xff | c>>24&0xff00 | c>>36&0xff0000)
		}
		binary.LittleEndian.PutUint32(img.Pix[4*i:4*i+4], pixel)
	}
	return img
}
