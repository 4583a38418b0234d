package flow

import (
	"image"
	"image/draw"
)

// Between returns the flow from one picture to another of the same size. It makes an [Estimator] for the one
// pair and converts colour to grey, which together cost more than solving: for many pairs, keep an estimator.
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
	}
	converted := image.NewGray(picture.Bounds())
	draw.Draw(converted, converted.Rect, picture, converted.Rect.Min, draw.Src)
	return converted
}
