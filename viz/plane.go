package viz

import (
	"image"
	"image/color"
)

// PlaneImage returns a row-major plane, such as λ or disparity, in λ's colour map: darkest at 0 and lightest from top on.
func PlaneImage(values []float32, width int, top float32) *image.Paletted {
	palette := make(color.Palette, 256)
	for i := range palette {
		palette[i] = LambdaColor(float64(i) / 255)
	}
	img := image.NewPaletted(image.Rect(0, 0, width, len(values)/width), palette)
	for i, value := range values {
		img.Pix[i] = uint8(min(max(255*value/top+0.5, 0), 255))
	}
	return img
}
