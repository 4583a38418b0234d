package solver

import (
	"image"
	"math"
	"slices"
)

const noiseBlocks, noiseBlock = 16, 8

// estimateNoise returns the standard deviation of a frame's noise, from its flatter blocks.
func estimateNoise(frame *image.Gray) float32 {
	w, h := frame.Rect.Dx(), frame.Rect.Dy()
	if w < noiseBlock || h < noiseBlock {
		return 0
	}
	var energies [noiseBlocks * noiseBlocks]int32
	for i := range energies {
		x0, y0 := (w-noiseBlock)*(i%noiseBlocks)/(noiseBlocks-1), (h-noiseBlock)*(i/noiseBlocks)/(noiseBlocks-1)
		for y := y0; y < y0+noiseBlock; y += 2 {
			a, b := frame.Pix[y*frame.Stride+x0:][:noiseBlock], frame.Pix[(y+1)*frame.Stride+x0:][:noiseBlock]
			for x := 0; x < noiseBlock; x += 2 {
				d := int32(a[x]) - int32(a[x+1]) - int32(b[x]) + int32(b[x+1])
				energies[i] += d * d
			}
		}
	}
	slices.Sort(energies[:])
	return float32(math.Sqrt(float64(energies[len(energies)/3]) / noiseBlock / noiseBlock))
}
