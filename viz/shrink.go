package viz

import (
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/picture"
)

// shrinker holds a smaller copy of an input.
type shrinker struct {
	field   flow.Field
	picture picture.I420
}

// shrink divides the size of what the view needs. Vectors keep their length, and so their colour.
func (s *shrinker) shrink(in Input, view View, divisor int) Input {
	width, height := ceilDiv(in.Field.Width, divisor), ceilDiv(in.Field.Height, divisor)
	s.field.Width, s.field.Height = width, height
	sample := func(dst, src []float32) []float32 {
		dst = resized(dst, width*height)
		for y := range height {
			pick(dst[y*width:][:width], src[y*divisor*in.Field.Width:], divisor)
		}
		return dst
	}
	if view != Source && view != Lambda {
		s.field.U, s.field.V = sample(s.field.U, in.Field.U), sample(s.field.V, in.Field.V)
	}
	if view.NeedsLambda() {
		s.field.Lambda = sample(s.field.Lambda, in.Field.Lambda)
	}
	if view.NeedsPicture() {
		s.picture.Width, s.picture.Height = width, height
		chromaWidth, _ := in.Picture.ChromaSize()
		s.picture.Y = shrinkPlane(s.picture.Y, in.Picture.Y, in.Picture.Width, divisor)
		s.picture.Cb = shrinkPlane(s.picture.Cb, in.Picture.Cb, chromaWidth, divisor)
		s.picture.Cr = shrinkPlane(s.picture.Cr, in.Picture.Cr, chromaWidth, divisor)
	}
	in.Field, in.Picture = &s.field, &s.picture
	return in
}

// pick fills dst with every step-th value of src.
func pick(dst, src []float32, step int) {
	for i := range dst {
		dst[i] = src[i*step]
	}
}

// shrinkPlane averages the 2×2 samples at the corner of each block of divisor×divisor.
func shrinkPlane(dst, src []uint8, width, divisor int) []uint8 {
	height := len(src) / width
	dstWidth := ceilDiv(width, divisor)
	dst = resized(dst, dstWidth*ceilDiv(height, divisor))
	for y := 0; y < height; y += divisor {
		upper, lower := src[y*width:][:width], src[min(y+1, height-1)*width:][:width]
		row := dst[y/divisor*dstWidth:][:dstWidth]
		for i := range row {
			left := i * divisor
			right := min(left+1, width-1)
			row[i] = uint8((uint32(upper[left]) + uint32(upper[right]) + uint32(lower[left]) + uint32(lower[right]) + 2) >> 2)
		}
	}
	return dst
}
