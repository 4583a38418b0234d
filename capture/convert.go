package capture

import (
	"cmp"
	"image"
	"image/color"

	"gocv.io/x/gocv"

	"github.com/adaflow/adaflow/capture/internal/av"
	"github.com/adaflow/adaflow/picture"
)

// converter turns a decoder's pictures into frames. BGR is split into planes first, so that resizing and
// turning work on one byte a pixel, and the last step of each plane writes straight into the frame.
type converter struct {
	layout layout
	size   image.Point
	color  bool
	// scratch holds the result of each intermediate step. Frames take the same steps, so each
	// Mat keeps its size and OpenCV never reallocates it.
	scratch []gocv.Mat
	used    int
	// views share other Mats' memory, and last for one frame.
	views []gocv.Mat
}

func newConverter(l layout, size image.Point, color bool) *converter {
	return &converter{layout: l, size: size, color: color}
}

func (c *converter) convert(frame *Frame, d *decoded) {
	frame.allocate(c.size, c.color)
	switch {
	case d.Planar:
		c.convertPlanes(frame, d)
	case d.Planes[0].Pix != nil:
		c.convertBGR(frame, c.plane(d, 0, 3))
	default:
		c.convertBGR(frame, d.mat)
	}
	if c.color && d.Red != 0 {
		c.mendColors(frame.Color, d.Red, d.Blue)
	}
	closeMats(c.views)
	c.views, c.used = c.views[:0], 0
}

// Video range spans these many levels of Y, from black, and of Cb and Cr, around 128.
const black, lumaSpan, chromaSpan = 16, 219.0, 224.0

func (c *converter) convertPlanes(frame *Frame, d *decoded) {
	fill := func(pix []uint8, size image.Point, plane int) gocv.Mat {
		dst := c.wrap(pix, size)
		c.reshape(dst, c.plane(d, plane, 1))
		return dst
	}
	gray := fill(frame.Gray.Pix, c.size, 0)
	if p := frame.Color; p != nil {
		size := image.Pt(p.ChromaSize())
		cb, cr := fill(p.Cb, size, 1), fill(p.Cr, size, 2)
		if d.FullRange {
			rescale(c.wrap(p.Y, c.size), gray, lumaSpan/255, black)
			rescale(cb, cb, chromaSpan/255, 128*(1-chromaSpan/255))
			rescale(cr, cr, chromaSpan/255, 128*(1-chromaSpan/255))
		} else {
			copy(p.Y, frame.Gray.Pix)
		}
	}
	if !d.FullRange {
		rescale(gray, gray, 255/lumaSpan, -black*255/lumaSpan)
	}
}

func rescale(dst, src gocv.Mat, factor, offset float32) {
	src.ConvertToWithParams(&dst, gocv.MatTypeCV8UC1, factor, offset)
}

// plane returns one of a decoder's planes, with 8 bits a sample. Of an interlaced one it returns every second row:
// the other field is from another moment, and would comb moving edges.
func (c *converter) plane(d *decoded, index, channels int) gocv.Mat {
	p := d.Planes[index]
	kind, pitch := gocv.MatTypeCV8UC1, p.Stride
	if p.Bits > 8 {
		kind, pitch = gocv.MatTypeCV16UC1, p.Stride/2
	}
	rows, left := p.Size.Y, 0
	if scan := cmp.Or(c.layout.scan, d.Scan); scan != av.Progressive && rows > 1 {
		if scan == av.BottomFieldFirst {
			left = pitch
		}
		rows, pitch = rows/2, 2*pitch // the fields lie side by side
	}
	padded, _ := gocv.NewMatFromBytes(rows, pitch, kind, p.Pix) // fails only when empty
	defer padded.Close()
	samples := c.view(padded.Region(image.Rect(left, 0, left+p.Size.X*channels, rows)))
	if p.Bits == 8 {
		return c.view(samples.Reshape(channels, 0))
	}
	rounded := c.temporary()
	rescale(rounded, samples, 1/float32(int(1)<<(p.Bits-8)), 0)
	return rounded
}

func (c *converter) convertBGR(frame *Frame, bgr gocv.Mat) {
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
	}
}

func (c *converter) convertColor(dst *picture.I420, bgr gocv.Mat, asStored bool) {
	size := sizeOf(bgr)
	half := image.Pt((size.X+1)/2, (size.Y+1)/2)
	even := half.Mul(2)
	luma, chroma := even.X*even.Y, half.X*half.Y
	if even != size { // OpenCV takes even sizes only
		const isolated = 16 // BORDER_ISOLATED, without which the border of a view is what lies beside it
		padded := c.temporary()
		gocv.CopyMakeBorder(bgr, &padded, 0, even.Y-size.Y, 0, even.X-size.X, gocv.BorderReplicate|isolated, color.RGBA{})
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

// mendColors turns planes whose Y has the given shares of red and blue into BT.601.
func (c *converter) mendColors(p *picture.I420, red, blue float64) {
	// B − Y is 2(1 − blue)·Cb and R − Y is 2(1 − red)·Cr, from which G − Y follows, and then how much higher BT.601's Y is.
	const red601, blue601 = 0.299, 0.114
	green := (1 - red601 - blue601) / (1 - red - blue)
	ofCb, ofCr := 2*(1-blue)*(blue601-green*blue), 2*(1-red)*(red601-green*red)
	size := image.Pt(p.ChromaSize())
	y, cb, cr := c.wrap(p.Y, c.size), c.wrap(p.Cb, size), c.wrap(p.Cr, size)
	mix := func(dst gocv.Mat, ofCb, ofCr float64) {
		gocv.AddWeighted(cb, ofCb, cr, ofCr, 128*(1-ofCb-ofCr), &dst)
	}
	lift, fullLift, newCb := c.temporary(), c.temporary(), c.temporary()
	mix(lift, ofCb*lumaSpan/chromaSpan, ofCr*lumaSpan/chromaSpan)
	mix(newCb, (1-blue-ofCb/2)/(1-blue601), -ofCr/2/(1-blue601))
	mix(cr, -ofCb/2/(1-red601), (1-red-ofCr/2)/(1-red601))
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
