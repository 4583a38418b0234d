package picture_test

import (
	"fmt"
	"image/color"

	"github.com/adaflow/adaflow/picture"
)

// A picture of your own, such as one for a stream's view, is drawn plane by plane. It is an image.Image too.
func ExampleNewI420() {
	p := picture.NewI420(640, 360)
	y, cb, cr := picture.FromRGB(color.RGBA{R: 200, G: 100, B: 50, A: 255})
	for i := range p.Y {
		p.Y[i] = y
	}
	for i := range p.Cb {
		p.Cb[i], p.Cr[i] = cb, cr
	}
	fmt.Println(p.Bounds().Size(), p.At(0, 0))
	// Output: (640,360) {200 101 50 255}
}
