package solver

import (
	"image"
	"math"

	"github.com/adaflow/adaflow/internal/rank"
)

// estimateNoise returns the standard deviation of a frame's noise, in grey levels.
// It looks at the finest diagonal detail, where pictures have least, in the flatter of a grid of blocks.
func estimateNoise(frame *image.Gray) float32 {
	const blocks, side = 11, 8
	width, height := frame.Rect.Dx(), frame.Rect.Dy()
	if width < side || height < side {
		return 0
	}
	var energies [blocks * blocks]float32
	for i := range energies {
		left, top := (width-side)*(i%blocks)/(blocks-1), (height-side)*(i/blocks)/(blocks-1)
		var energy int32
		for y := top; y < top+side; y += 2 {
			a, b := (*[side]uint8)(frame.Pix[y*frame.Stride+left:]), (*[side]uint8)(frame.Pix[(y+1)*frame.Stride+left:])
			for x := 0; x < side-1; x += 2 {
				detail := int32(a[x]) - int32(a[x+1]) - int32(b[x]) + int32(b[x+1])
				energy += detail * detail
			}
		}
		energies[i] = float32(energy) / (side * side)
	}
	return float32(math.Sqrt(float64(rank.Select(energies[:], len(energies)/3))))
}
