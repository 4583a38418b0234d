package capture

import (
	"image"
	"image/color"

	"gocv.io/x/gocv"

	"github.com/adaflow/adaflow/capture/internal/av"
	"github.com/adaflow/adaflow/picture"
)

// converter turns a decoder's BGR pictures into frames. Colour is converted first, so that resizing and
// turning work on one byte a pixel, and the last step of each plane writes straight into the frame.
type converter struct {
	layout layout
	size   image.Point
	color  bool
	// scratch holds the result of each intermediate step. Every frame takes the same steps, so each
	// Mat keeps its size and OpenCV never reallocates it.
	scratch []gocv.Mat
	used    int
	// views share other Mats' memory, and last for one frame.
	views []gocv.Mat
}

func newConverter(l layout, size image.Point, color bool) *converter {
	return &converter{layout: l, size: size, color: color}
}

func (c *converter) convert(frame *Frame, bgr gocv.Mat) {
	frame.allocate(c.size, c.color)
	if c.layout.scan != av.Progressive && bgr.Rows() > 1 {
		bgr = c.firstField(bgr)
	}
	asStored := sizeOf(bgr) == c.size && c.layout.orientation == av.Orientation{}

	if gray := c.wrap(frame.Gray.Pix, c.size); asStored {
		gocv.CvtColor(bgr, &gray, gocv.ColorBGRToGray)
	} else {
		stored := c.temporary()
		gocv.CvtColor(bgr, &stored, gocv.ColorBGRToGray)
		c.reshape(gray, stored)
	}
	if c.color {
		c.convertColor(frame.Color, bgr, asStored)
		if c.layout.bt709 {
			c.mendColors(frame.Color)
		}
	}
	closeMats(c.views)
	c.views, c.used = c.views[:0], 0
}

// firstField returns every second row. The other field is from another moment, and would comb moving edges.
func (c *converter) firstField(bgr gocv.Mat) gocv.Mat {
	width, rows := bgr.Cols(), bgr.Rows()/2
	even := c.view(bgr.RowRange(0, 2*rows))
	sideBySide := c.view(even.Reshape(0, rows))
	if c.layout.scan == av.BottomFieldFirst {
		return c.view(sideBySide.ColRange(width, 2*width))
	}
	return c.view(sideBySide.ColRange(0, width))
}

func (c *converter) convertColor(dst *picture.I420, bgr gocv.Mat, asStored bool) {
	size := sizeOf(bgr)
	half := image.Pt((size.X+1)/2, (size.Y+1)/2)
	even := half.Mul(2)
	luma, chroma := even.X*even.Y, half.X*half.Y
	if even != size { // OpenCV takes even sizes only
		padded := c.temporary()
		gocv.CopyMakeBorder(bgr, &padded, 0, even.Y-size.Y, 0, even.X-size.X, gocv.BorderReplicate, color.RGBA{})
		bgr = padded
	} else if pix, ok := joinPlanes(dst); ok && asStored {
		planes := c.wrap(pix, image.Pt(size.X, size.Y+half.Y))
		gocv.CvtColor(bgr, &planes, gocv.ColorBGRToYUVI420)
		return
	}
	planes := c.temporary()
	gocv.CvtColor(bgr, &planes, gocv.ColorBGRToYUVI420)
	pix := bytesOf(planes)
	chromaSize := image.Pt(dst.ChromaSize())
	c.reshape(c.wrap(dst.Y, c.size), c.view(planes.Region(image.Rectangle{Max: size})))
	c.reshape(c.wrap(dst.Cb, chromaSize), c.wrap(pix[luma:], half))
	c.reshape(c.wrap(dst.Cr, chromaSize), c.wrap(pix[luma+chroma:], half))
}

// mendColors turns BT.709 into BT.601. OpenCV has converted to BGR and back as BT.601, so the planes still hold
// the stored values. The factors are those of the product of one standard's matrix and the other's inverse.
func (c *converter) mendColors(p *picture.I420) {
	size := image.Pt(p.ChromaSize())
	y, cb, cr := c.wrap(p.Y, c.size), c.wrap(p.Cb, size), c.wrap(p.Cr, size)
	mix := func(dst gocv.Mat, ofCb, ofCr float64) {
		gocv.AddWeighted(cb, ofCb, cr, ofCr, 128*(1-ofCb-ofCr), &dst)
	}
	lift, fullLift, newCb := c.temporary(), c.temporary(), c.temporary()
	mix(lift, 0.0993, 0.1917)
	mix(newCb, 0.9899, -0.1107)
	mix(cr, -0.0725, 0.9834)
	newCb.CopyTo(&cb)
	gocv.Resize(lift, &fullLift, c.size, 0, 0, gocv.InterpolationLinear)
	gocv.AddWeighted(y, 1, fullLift, 1, -128, &y)
}

// joinPlanes returns the three planes as one slice, if they follow each other in memory.
func joinPlanes(p *picture.I420) ([]uint8, bool) {
	luma, chroma := len(p.Y), len(p.Cb)
	if cap(p.Y) < luma+2*chroma {
		return nil, false
	}
	pix := p.Y[:luma+2*chroma]
	return pix, &pix[luma] == &p.Cb[0] && &pix[luma+chroma] == &p.Cr[0]
}

// reshape resizes and turns one plane to fill dst.
func (c *converter) reshape(dst, src gocv.Mat) {
	o := c.layout.orientation
	size := c.layout.turned(sizeOf(dst))
	flip := o.FlipX || o.FlipY
	if sizeOf(src) == size && !o.Transpose && !flip {
		src.CopyTo(&dst)
	}
	target := func(last bool) gocv.Mat {
		if last {
			return dst
		}
		return c.temporary()
	}
	// Linear interpolation reads every pixel, and so does not alias, as long as it shrinks by at most 2.
	for now := sizeOf(src); now != size; {
		now = image.Pt(max(size.X, (now.X+1)/2), max(size.Y, (now.Y+1)/2))
		resized := target(now == size && !o.Transpose && !flip)
		gocv.Resize(src, &resized, now, 0, 0, gocv.InterpolationLinear)
		src = resized
	}
	if o.Transpose {
		transposed := target(!flip)
		gocv.Transpose(src, &transposed)
		src = transposed
	}
	switch {
	case o.FlipX && o.FlipY:
		gocv.Flip(src, &dst, -1)
	case o.FlipX:
		gocv.Flip(src, &dst, 1)
	case o.FlipY:
		gocv.Flip(src, &dst, 0)
	}
}

func (c *converter) temporary() gocv.Mat {
	if c.used == len(c.scratch) {
		c.scratch = append(c.scratch, gocv.NewMat())
	}
	c.used++
	return c.scratch[c.used-1]
}

func (c *converter) view(m gocv.Mat) gocv.Mat {
	c.views = append(c.views, m)
	return m
}

// wrap returns a one-channel view of pix.
func (c *converter) wrap(pix []uint8, size image.Point) gocv.Mat {
	m, _ := gocv.NewMatFromBytes(size.Y, size.X, gocv.MatTypeCV8UC1, pix[:size.X*size.Y]) // fails only when empty
	return c.view(m)
}

func (c *converter) close() { closeMats(c.scratch) }

func closeMats(mats []gocv.Mat) {
	for i := range mats {
		_ = mats[i].Close()
	}
}

func sizeOf(m gocv.Mat) image.Point { return image.Pt(m.Cols(), m.Rows()) }

// bytesOf returns the memory of a Mat that is not a view.
func bytesOf(m gocv.Mat) []uint8 {
	pix, _ := m.DataPtrUint8() // fails only for a view with gaps
	return pix
}
