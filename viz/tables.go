package viz

import (
	"image/color"
	"math"
	"sync"

	"github.com/adaflow/adaflow/picture"
)

// A shade is a colour in one word: Y′ in the top byte, Cr from bit 12 and Cb from bit 0.
// Four can be added without Cb and Cr running into each other.
func shadeOf(c color.RGBA) uint32 {
	y, cb, cr := picture.FromRGB(c)
	return uint32(y)<<24 | uint32(cr)<<12 | uint32(cb)
}

// The wheel's tables have a cell for each vector on a 256×256 grid, with zero motion in the middle of cell (128, 128).
const (
	wheelCentre   = 128.5
	wheelRim      = 127
	cellsPerReach = wheelRim / overreach
)

type wheelTable [256 * 256]uint32

func newWheelTable(entry func(u, v float64) uint32) *wheelTable {
	table := new(wheelTable)
	for i := range table {
		table[i] = entry(float64(i&255-128)/cellsPerReach, float64(i>>8-128)/cellsPerReach)
	}
	return table
}

var flowShades = sync.OnceValue(func() *wheelTable {
	return newWheelTable(func(u, v float64) uint32 { return shadeOf(FlowColor(u, v)) })
})

// tints hold the overlay's paint for each vector: from the top byte down, its Y′, Cr, Cb and opacity.
var tints = sync.OnceValue(func() *wheelTable {
	return newWheelTable(func(u, v float64) uint32 {
		radius := math.Hypot(u, v)
		if radius < 0.06 {
			return 0
		}
		y, cb, cr := picture.FromRGB(FlowColor(u/radius, v/radius))
		return uint32(y)<<24 | uint32(cr)<<16 | uint32(cb)<<8 | uint32(130*math.Sqrt(min(radius-0.06, 1)))
	})
})

var lambdaShades = sync.OnceValue(func() *[256]uint32 {
	table := new([256]uint32)
	for i := range table {
		table[i] = shadeOf(LambdaColor(float64(i) / 255))
	}
	return table
})

// lookUpVectors sets dst to the table's entry for each vector.
func lookUpVectors(dst []uint32, us, vs []float32, table *wheelTable, reach float32) {
	us, vs = us[:len(dst)], vs[:len(dst)]
	gain := cellsPerReach / reach
	for x := range dst {
		u, v := us[x]*gain, vs[x]*gain
		column, row := uint32(int32(u+wheelCentre)), uint32(int32(v+wheelCentre))
		if column|row > 255 {
			// Shorten the vector, as clamping each component would turn it.
			shorten := wheelRim / max(u, -u, v, -v)
			column, row = uint32(int32(u*shorten+wheelCentre)), uint32(int32(v*shorten+wheelCentre))
		}
		dst[x] = table[uint16(row<<8|column)]
	}
}

// lookUpLambdas sets dst to the shade of each λ.
func lookUpLambdas(dst []uint32, lambdas []float32, top float32) {
	lambdas = lambdas[:len(dst)]
	table, gain := lambdaShades(), 255/top
	for x := range dst {
		dst[x] = table[uint8(min(uint32(int32(lambdas[x]*gain+0.5)), 255))]
	}
}
