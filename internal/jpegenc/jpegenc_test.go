package jpegenc

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"testing"

	"github.com/adaflow/adaflow/picture"
)

func checkSame(t *testing.T, want image.Image, data []byte, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	got, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil || got.Bounds() != want.Bounds() {
		t.Fatalf("%v, or not of size %v", err, want.Bounds())
	}
	for y := range want.Bounds().Dy() {
		for x := range want.Bounds().Dx() {
			a, b := color.RGBAModel.Convert(want.At(x, y)).(color.RGBA), color.RGBAModel.Convert(got.At(x, y)).(color.RGBA)
			for _, d := range []int{int(a.R) - int(b.R), int(a.G) - int(b.G), int(a.B) - int(b.B)} {
				if d < -4 || d > 4 {
					t.Fatalf("(%d, %d) is %v, want %v", x, y, b, a)
				}
			}
		}
	}
}

func TestPicturesDecodeToTheirColours(t *testing.T) {
	e := Encoder{Quality: 95}
	for _, size := range []image.Point{{1, 1}, {37, 19}, {32, 48}} {
		gray, colored := image.NewGray(image.Rectangle{Max: size}), picture.NewI420(size.X, size.Y)
		for i := range gray.Pix {
			gray.Pix[i] = uint8(60 + i%size.X + 2*(i/size.X))
		}
		copy(colored.Y, gray.Pix)
		cw, _ := colored.ChromaSize()
		for i := range colored.Cb {
			colored.Cb[i], colored.Cr[i] = uint8(100+i%cw), uint8(160-i/cw)
		}
		data, err := e.AppendGray(nil, gray)
		checkSame(t, gray, data, err)
		data, err = e.AppendI420(nil, colored)
		checkSame(t, colored, data, err)
	}
}

func TestAnEmptyPictureIsAnError(t *testing.T) {
	if _, err := new(Encoder).AppendGray(nil, &image.Gray{}); err == nil {
		t.Error("no error")
	}
}
