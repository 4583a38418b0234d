package picture

import (
	"fmt"
	"image"
	"image/color"
)

// Planes is a picture as solvers take it: a plane of floats for each channel, row-major with no padding.
// One channel is grey and three are R, G and B, from 0 to 255 whatever the depth of the picture that they came from.
type Planes struct {
	Width, Height int
	Channels      [][]float32
}

// NewPlanes returns a black picture.
func NewPlanes(width, height, channels int) *Planes {
	p := &Planes{Width: width, Height: height, Channels: make([][]float32, channels)}
	for i := range p.Channels {
		p.Channels[i] = make([]float32, width*height)
	}
	return p
}

// Check reports whether the picture has the given shape.
func (p *Planes) Check(width, height, channels int) error {
	if p.Width != width || p.Height != height || len(p.Channels) != channels {
		return fmt.Errorf("the picture is %d×%d×%d, where %d×%d×%d is needed", p.Width, p.Height, len(p.Channels), width, height, channels)
	}
	for _, channel := range p.Channels {
		if len(channel) != width*height {
			return fmt.Errorf("each plane of a %d×%d picture must hold %d values", width, height, width*height)
		}
	}
	return nil
}

// samples is the memory of a picture of the standard library's: size bytes a sample, high byte first, and step a pixel.
type samples struct {
	pix                          []uint8
	stride, channels, size, step int
}

func samplesOf(img image.Image) (s samples, ok bool) {
	switch img := img.(type) {
	case *image.Gray:
		return samples{img.Pix, img.Stride, 1, 1, 1}, true
	case *image.Gray16:
		return samples{img.Pix, img.Stride, 1, 2, 2}, true
	case *image.NRGBA:
		return samples{img.Pix, img.Stride, 3, 1, 4}, true
	case *image.NRGBA64:
		return samples{img.Pix, img.Stride, 3, 2, 8}, true
	}
	return samples{}, false
}

// Clone copies a picture into one of the four kinds that [Planes.Store] takes: Gray, Gray16, NRGBA or NRGBA64.
func Clone(img image.Image) image.Image {
	bounds := img.Bounds()
	var clone interface {
		image.Image
		Set(x, y int, c color.Color)
	}
	switch img.ColorModel() {
	case color.GrayModel:
		clone = image.NewGray(bounds)
	case color.Gray16Model:
		clone = image.NewGray16(bounds)
	case color.RGBA64Model, color.NRGBA64Model:
		clone = image.NewNRGBA64(bounds)
	default:
		clone = image.NewNRGBA(bounds)
	}
	from, direct := samplesOf(img)
	if opaque, ok := img.(*image.RGBA); ok && opaque.Opaque() {
		from, direct = samples{pix: opaque.Pix, stride: opaque.Stride}, true
	}
	to, _ := samplesOf(clone)
	for y := range bounds.Dy() {
		if direct {
			copy(to.pix[y*to.stride:][:to.stride], from.pix[y*from.stride:])
			continue
		}
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			clone.Set(x, bounds.Min.Y+y, img.At(x, bounds.Min.Y+y))
		}
	}
	return clone
}

// PlanesOf converts a picture: to one channel if it is grey, and otherwise to three. It leaves alpha out.
func PlanesOf(img image.Image) *Planes {
	s, ok := samplesOf(img)
	if !ok {
		return PlanesOf(Clone(img))
	}
	p := NewPlanes(img.Bounds().Dx(), img.Bounds().Dy(), s.channels)
	p.Load(img)
	return p
}

// Load reads a Gray, Gray16, NRGBA or NRGBA64 of the planes' size and number of channels. Anything else panics.
func (p *Planes) Load(img image.Image) {
	p.rows(img, func(values []float32, row []uint8, s samples) {
		if s.size == 1 {
			for x := range values {
				values[x] = byteValues[row[x*s.step]]
			}
			return
		}
		for x := range values {
			values[x] = float32(uint16(row[x*s.step])<<8|uint16(row[x*s.step+1])) * (1.0 / 257)
		}
	})
}

var byteValues = func() (values [256]float32) {
	for i := range values {
		values[i] = float32(i)
	}
	return values
}()

// Store is the reverse of [Planes.Load]. It rounds and clips the values, and leaves alpha as it is.
func (p *Planes) Store(img image.Image) {
	p.rows(img, func(values []float32, row []uint8, s samples) {
		if s.size == 1 {
			for x, value := range values {
				row[x*s.step] = uint8(min(max(int32(value+0.5), 0), 0xff))
			}
			return
		}
		for x, value := range values {
			word := min(max(int32(257*value+0.5), 0), 0xffff)
			row[x*s.step], row[x*s.step+1] = uint8(word>>8), uint8(word)
		}
	})
}

func (p *Planes) rows(img image.Image, visit func(values []float32, row []uint8, s samples)) {
	s, _ := samplesOf(img)
	if err := p.Check(img.Bounds().Dx(), img.Bounds().Dy(), s.channels); err != nil {
		panic(fmt.Sprintf("picture: cannot convert a %T: %v", img, err))
	}
	for y := range p.Height {
		for i, channel := range p.Channels {
			visit(channel[y*p.Width:][:p.Width], s.pix[y*s.stride+i*s.size:], s)
		}
	}
}
