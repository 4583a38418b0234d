package viz

import (
	"image"
	"image/color"
	"math"
)

// HeatImage colours a map of activity for laying over a picture: clear at 0, then from violet through red to yellow.
// It shares the map's pixels.
func HeatImage(heat *image.Gray) *image.Paletted {
	stops := [][3]float64{{0.25, 0.1, 0.6}, {0.75, 0.15, 0.5}, {1, 0.45, 0.15}, {1, 0.95, 0.4}}
	palette := make(color.Palette, 256)
	for level := range palette {
		// The root keeps a quiet path in sight beside a busy one.
		t := math.Sqrt(float64(level) / 256)
		stop, between := math.Modf(t * float64(len(stops)-1))
		c := color.NRGBA(toRGBA(mix(stops[int(stop)], stops[int(stop)+1], between)))
		c.A = uint8(215 * min(2*t, 1))
		palette[level] = c
	}
	return &image.Paletted{Pix: heat.Pix, Stride: heat.Stride, Rect: heat.Rect, Palette: palette}
}
