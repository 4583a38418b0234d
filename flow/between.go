package flow

import (
	"image"
	"image/draw"
)

// Between returns the flow from one picture to another of the same size. It makes an [Estimator] for the one
// pair, whose fresh memory costs more than solving: for many pairs, keep an estimator.
func Between(first, second image.Image, options Options) (*Field, error) {
	size := first.Bounds().Size()
	estimator, err := New(size.X, size.Y, options)
	if err != nil {
		return nil, err
	}
	defer estimator.Close()
	field := NewField(size.X, size.Y)
	if err := estimator.Pair(field, grey(first), grey(second)); err != nil {
		return nil, err
	}
	return field, nil
}

func grey(picture image.Image) *image.Gray {
	switch p := picture.(type) {
	case *image.Gray:
		return p
	case *image.YCbCr:
		return &image.Gray{Pix: p.Y, Stride: p.YStride, Rect: p.Rect}
	case *image.RGBA:
		return greyOfRGBA(p)
	case *image.NRGBA:
		if p.Opaque() {
			return greyOfRGBA((*image.RGBA)(p))
		}
	}
	converted := image.NewGray(picture.Bounds())
	draw.Draw(converted, converted.Rect, picture, converted.Rect.Min, draw.Src)
	return converted
}

// greyOfRGBA gives what color.GrayModel does, without a call for each pixel.
func greyOfRGBA(p *image.RGBA) *image.Gray {
	converted := image.NewGray(p.Rect)
	for y := range p.Rect.Dy() {
		src, dst := p.Pix[y*p.Stride:], converted.Pix[y*converted.Stride:][:p.Rect.Dx()]
		for x := range dst {
			c := src[4*x : 4*x+4 : 4*x+4]
			dst[x] = uint8((257*19595*uint32(c[0]) + 257*38470*uint32(c[1]) + 257*7471*uint32(c[2]) + 1<<15) >> 24)
		}
	}
	return converted
}
