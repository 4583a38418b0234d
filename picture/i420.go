// Package picture holds the colour picture that capture, viz and stream hand to each other.
package picture

import (
	"image"
	"image/color"
)

// I420 is a picture as video codecs take it: BT.601 Y′CbCr in video range (Y 16..235, chroma 16..240),
// with chroma at half size, rounded up. The planes are row-major with no padding.
type I420 struct {
	Width, Height int
	Y, Cb, Cr     []uint8
}

// NewI420 returns a picture whose three planes follow each other in one buffer.
func NewI420(width, height int) *I420 {
	p := new(I420)
	p.Resize(width, height)
	return p
}

// Resize gives the picture a size. If that is a change, the pixels are lost, and the planes follow each other
// in Y's buffer, or in a new one if that lacks the capacity.
func (p *I420) Resize(width, height int) {
	if p.Width == width && p.Height == height {
		return
	}
	p.Width, p.Height = width, height
	cw, ch := p.ChromaSize()
	luma, chroma := width*height, cw*ch
	pix := p.Y
	if cap(pix) < luma+2*chroma {
		pix = make([]uint8, luma+2*chroma)
	}
	p.Y, p.Cb, p.Cr = pix[:luma], pix[luma:luma+chroma], pix[luma+chroma:luma+2*chroma]
}

// CopyFrom makes p a copy of src, resizing it as needed.
func (p *I420) CopyFrom(src *I420) {
	p.Resize(src.Width, src.Height)
	copy(p.Y, src.Y)
	copy(p.Cb, src.Cb)
	copy(p.Cr, src.Cr)
}

// ChromaSize returns the size of the Cb and Cr planes.
func (p *I420) ChromaSize() (width, height int) { return (p.Width + 1) / 2, (p.Height + 1) / 2 }

// ColorModel implements [image.Image].
func (p *I420) ColorModel() color.Model { return color.RGBAModel }

// Bounds implements [image.Image].
func (p *I420) Bounds() image.Rectangle { return image.Rect(0, 0, p.Width, p.Height) }

// At implements [image.Image].
func (p *I420) At(x, y int) color.Color {
	if !image.Pt(x, y).In(p.Bounds()) {
		return color.RGBA{}
	}
	cw, _ := p.ChromaSize()
	c := y/2*cw + x/2
	return ToRGB(p.Y[y*p.Width+x], p.Cb[c], p.Cr[c])
}

// Brightness fills a picture of the same size with the luma, stretched to 0..255.
func (p *I420) Brightness(dst *image.Gray) {
	for y := range p.Height {
		out := dst.Pix[y*dst.Stride:][:p.Width]
		for x, luma := range p.Y[y*p.Width:][:len(out)] {
			out[x] = fullRange[luma]
		}
	}
}

var fullRange = func() (table [256]uint8) {
	for luma := range table {
		table[luma] = ToRGB(uint8(luma), 128, 128).G
	}
	return table
}()

// ToRGB converts video-range BT.601 to RGB.
func ToRGB(y, cb, cr uint8) color.RGBA {
	l, b, r := 1.164384*(float32(y)-16), float32(cb)-128, float32(cr)-128
	return color.RGBA{toByte(l + 1.596027*r), toByte(l - 0.391762*b - 0.812968*r), toByte(l + 2.017232*b), 255}
}

// FromRGB converts RGB to video-range BT.601.
func FromRGB(c color.RGBA) (y, cb, cr uint8) {
	r, g, b := float32(c.R), float32(c.G), float32(c.B)
	return toByte(16 + 0.256788*r + 0.504129*g + 0.097906*b),
		toByte(128 - 0.148223*r - 0.290993*g + 0.439216*b),
		toByte(128 + 0.439216*r - 0.367788*g - 0.071427*b)
}

func toByte(v float32) uint8 { return uint8(min(max(v+0.5, 0), 255)) }
