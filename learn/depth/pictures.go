package depth

import (
	"image"

	"github.com/gomlx/gomlx/pkg/core/dtypes"
	"github.com/gomlx/gomlx/pkg/core/shapes"
	"github.com/gomlx/gomlx/pkg/core/tensors"
	"golang.org/x/image/draw"
)

// Map is the disparity of each pixel of a picture, row by row, in pixels.
type Map struct {
	Width, Height int
	Values        []float32
}

// resize interpolates linearly, and scales the disparity with the width.
func (m Map) resize(width, height int) Map {
	type tap struct {
		before, after int
		share         float32
	}
	taps := func(from, to int) []tap {
		all := make([]tap, to)
		for i := range all {
			position := max((float32(i)+0.5)*float32(from)/float32(to)-0.5, 0)
			before := min(int(position), from-1)
			all[i] = tap{before, min(before+1, from-1), position - float32(before)}
		}
		return all
	}
	mix := func(a, b, share float32) float32 { return a + (b-a)*share }

	columns, scale := taps(m.Width, width), float32(width)/float32(m.Width)
	values := make([]float32, 0, width*height)
	for _, y := range taps(m.Height, height) {
		above, below := m.Values[y.before*m.Width:], m.Values[y.after*m.Width:]
		for _, x := range columns {
			values = append(values, scale*mix(
				mix(above[x.before], above[x.after], x.share),
				mix(below[x.before], below[x.after], x.share), y.share))
		}
	}
	return Map{width, height, values}
}

// scale returns a picture at the network's size.
func (m *Model) scale(picture image.Image) *image.RGBA {
	scaled := image.NewRGBA(image.Rect(0, 0, m.settings.Width, m.settings.Height))
	draw.BiLinear.Scale(scaled, scaled.Rect, picture, picture.Bounds(), draw.Src, nil)
	return scaled
}

// view is a scaled picture as the network is to see it.
type view struct {
	pixels   *image.RGBA
	mirrored bool
	tint     [3]float32 // each channel is multiplied by 1 + tint
}

func toTensor(views []view) *tensors.Tensor {
	size := views[0].pixels.Rect.Size()
	tensor := tensors.FromShape(shapes.Make(dtypes.Float32, len(views), size.Y, size.X, 3))
	tensors.MustMutableFlatData(tensor, func(flat []float32) {
		flat = flat[:0]
		for _, v := range views {
			for y := range size.Y {
				for x := range size.X {
					if v.mirrored {
						x = size.X - 1 - x
					}
					for c, level := range v.pixels.Pix[v.pixels.PixOffset(x, y):][:3] {
						flat = append(flat, float32(level)*(1+v.tint[c])/255)
					}
				}
			}
		}
	})
	return tensor
}
