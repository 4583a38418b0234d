package events

import (
	"bytes"
	"image"
	"image/jpeg"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/picture"
)

const (
	// snapshotSide bounds the longer side of a snapshot.
	snapshotSide = 1280
	// maxDeveloping bounds the frames that wait to be compressed.
	maxDeveloping = 16
)

// photographer copies a frame at once, and compresses it in the background.
type photographer struct {
	developing atomic.Int32
	lost       atomic.Uint64

	mu sync.Mutex
	// The events of one frame share its snapshot.
	camera string
	index  int
	last   func() []byte
}

// take returns a function that waits for the JPEG, or nil if too many are being made.
func (p *photographer) take(camera string, frame *capture.Frame) func() []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.last != nil && p.camera == camera && p.index == frame.Index {
		return p.last
	}
	if p.developing.Load() >= maxDeveloping {
		p.lost.Add(1)
		return nil
	}
	p.developing.Add(1)
	develop := copyFrame(frame)
	jpegOnce := sync.OnceValue(func() []byte {
		defer p.developing.Add(-1)
		var encoded bytes.Buffer
		_ = jpeg.Encode(&encoded, develop(), &jpeg.Options{Quality: 80}) // it fails only on a write or a huge picture
		return encoded.Bytes()
	})
	go jpegOnce()
	p.camera, p.index, p.last = camera, frame.Index, jpegOnce
	return jpegOnce
}

// copyFrame returns a function that shrinks its copy of the frame, and gives it JPEG's full range of levels.
func copyFrame(frame *capture.Frame) func() image.Image {
	size := frame.Gray.Rect.Size()
	factor := (max(size.X, size.Y) + snapshotSide - 1) / snapshotSide
	bounds := image.Rect(0, 0, (size.X+factor-1)/factor, (size.Y+factor-1)/factor)
	if frame.Color == nil {
		gray, stride := slices.Clone(frame.Gray.Pix), frame.Gray.Stride
		return func() image.Image {
			out := image.NewGray(bounds)
			shrink(out.Pix, out.Stride, gray, stride, size, factor, 1, 0)
			return out
		}
	}
	c := picture.I420{Width: size.X, Height: size.Y, Y: slices.Clone(frame.Color.Y), Cb: slices.Clone(frame.Color.Cb), Cr: slices.Clone(frame.Color.Cr)}
	return func() image.Image {
		const lumaGain, chromaGain = 255.0 / 219, 255.0 / 224
		out, chroma := image.NewYCbCr(bounds, image.YCbCrSubsampleRatio420), image.Pt(c.ChromaSize())
		shrink(out.Y, out.YStride, c.Y, c.Width, size, factor, lumaGain, -16*lumaGain)
		shrink(out.Cb, out.CStride, c.Cb, chroma.X, chroma, factor, chromaGain, 128-128*chromaGain)
		shrink(out.Cr, out.CStride, c.Cr, chroma.X, chroma, factor, chromaGain, 128-128*chromaGain)
		return out
	}
}

// shrink sets each pixel of dst to gain·mean + offset, of a square of src.
func shrink(dst []uint8, dstStride int, src []uint8, srcStride int, size image.Point, factor int, gain, offset float32) {
	gain /= float32(factor * factor)
	for y := range len(dst) / dstStride {
		for x := range dstStride {
			sum := 0
			for dy := range factor {
				row := src[min(y*factor+dy, size.Y-1)*srcStride:]
				for dx := range factor {
					sum += int(row[min(x*factor+dx, size.X-1)])
				}
			}
			dst[y*dstStride+x] = uint8(min(max(gain*float32(sum)+offset+0.5, 0), 255))
		}
	}
}
