package pngenc

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"testing"
)

func TestEncodeLosesNothing(t *testing.T) {
	translucent, opaque := image.NewNRGBA(image.Rect(0, 0, 37, 21)), image.NewNRGBA(image.Rect(0, 0, 37, 21))
	_, _ = rand.NewChaCha8([32]byte{}).Read(translucent.Pix)
	for i, level := range translucent.Pix {
		opaque.Pix[i] = max(level, uint8(i%4/3*255))
	}
	for i, img := range []image.Image{translucent, opaque, (*image.RGBA)(opaque).SubImage(image.Rect(3, 2, 37, 21))} {
		var file bytes.Buffer
		if err := Encode(&file, img); err != nil {
			t.Fatal(err)
		}
		got, err := png.Decode(&file)
		if err != nil || got.Bounds().Size() != img.Bounds().Size() {
			t.Fatalf("picture %d does not decode to its size: %v", i, err)
		}
		for n, box := 0, img.Bounds(); n < box.Dx()*box.Dy(); n++ {
			x, y := n%box.Dx(), n/box.Dx()
			if color.NRGBAModel.Convert(got.At(x, y)) != color.NRGBAModel.Convert(img.At(box.Min.X+x, box.Min.Y+y)) {
				t.Fatalf("picture %d differs at (%d, %d)", i, x, y)
			}
		}
	}
}
