package imaging

import (
	"image"

	"github.com/adaflow/adaflow/picture"
)

// View is a picture as the stereo solver takes it: its brightness, and red and blue less green, about 128.
type View struct {
	Gray  *image.Gray
	Tints [2][]uint8
}

// NewView returns room for a picture, with or without its colour.
func NewView(width, height int, tinted bool) *View {
	v := &View{Gray: image.NewGray(image.Rect(0, 0, width, height))}
	if tinted {
		v.Tints = [2][]uint8{make([]uint8, width*height), make([]uint8, width*height)}
	}
	return v
}

// Load converts a picture of the view's size.
func (v *View) Load(img image.Image) {
	width := v.Gray.Stride
	switch img := img.(type) {
	case *image.Gray:
		for y := range img.Rect.Dy() {
			copy(v.Gray.Pix[y*width:][:width], img.Pix[y*img.Stride:])
		}
		clear(v.Tints[0])
		clear(v.Tints[1])
	case *image.NRGBA:
		v.loadColor(img.Pix, img.Stride)
	case *image.RGBA:
		v.loadColor(img.Pix, img.Stride)
	default:
		planes := picture.PlanesOf(img)
		var shallow image.Image = image.NewGray(v.Gray.Rect)
		if len(planes.Channels) > 1 {
			shallow = image.NewNRGBA(v.Gray.Rect)
		}
		planes.Store(shallow)
		v.Load(shallow)
	}
}

func (v *View) loadColor(pix []uint8, stride int) {
	width := v.Gray.Stride
	for y := range v.Gray.Rect.Dy() {
		row, gray := pix[y*stride:][:4*width], v.Gray.Pix[y*width:][:width]
		for x := range gray {
			c := (*[4]uint8)(row[4*x:])
			gray[x] = uint8((77*int(c[0]) + 150*int(c[1]) + 29*int(c[2]) + 128) >> 8)
		}
		if v.Tints[0] == nil {
			continue
		}
		red, blue := v.Tints[0][y*width:][:width], v.Tints[1][y*width:][:width]
		for x := range red {
			c := (*[4]uint8)(row[4*x:])
			red[x], blue[x] = uint8((256+int(c[0])-int(c[1]))>>1), uint8((256+int(c[2])-int(c[1]))>>1)
		}
	}
}
