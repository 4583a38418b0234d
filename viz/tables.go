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

// tints hold the overlay's paint for each vector: in the top byte how much of the picture's chroma stays, out of 255,
// and below it what is added to Cr and to Cb, placed as in a shade.
var tints = sync.OnceValue(func() *wheelTable {
	return newWheelTable(func(u, v float64) uint32 {
		radius := max(math.Hypot(u, v), 1e-9)
		opacity := 0.9 * math.Sqrt(min(max(radius-0.06, 0), 1))
		_, cb, cr := picture.FromRGB(FlowColor(0.8*u/radius, 0.8*v/radius))
		return uint32(255*(1-opacity))<<24 | uint32(opacity*float64(cr))<<12 | uint32(opacity*float64(cb))
	})
})

var lambdaShades = sync.OnceValue(func() *[256]uint32 {
	table := new([256]uint32)
	for i := range table {
		table[i] = shadeOf(LambdaColor(float64(i) / 255))
	}
	return table
})

// cell returns the index of a vector that is measured in cells. It means nothing unless outside is 0.
func cell(u, v float32) (index uint16, outside uint32) {
	column, row := uint32(int32(u+wheelCentre)), uint32(int32(v+wheelCentre))
	return uint16(row<<8 | column), (column | row) >> 8
}

// rimCell is for a vector that is outside. It shortens it, as clamping each component would turn it.
func rimCell(u, v float32) uint16 {
	shorten := wheelRim / max(u, -u, v, -v)
	return uint16(int32(v*shorten+wheelCentre)<<8 | int32(u*shorten+wheelCentre))
}
