package av

/*
#cgo pkg-config: libswscale
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>

#ifdef AV_FRAME_FLAG_INTERLACED
static int interlaced(AVFrame *frame) { return frame->flags & AV_FRAME_FLAG_INTERLACED; }
static int top_first(AVFrame *frame) { return frame->flags & AV_FRAME_FLAG_TOP_FIELD_FIRST; }
#else
static int interlaced(AVFrame *frame) { return frame->interlaced_frame; }
static int top_first(AVFrame *frame) { return frame->top_field_first; }
#endif
*/
import "C"

import (
	"image"
	"unsafe"
)

// Frame reads the frames that OpenCV decodes. The zero value is ready for use, and must be closed.
type Frame struct {
	decoded *C.AVFrame
	// scaler makes unpacked of a frame that cannot be read where it lies.
	scaler   *C.struct_SwsContext
	unpacked *C.AVFrame
}

// Picture is the planes Y, Cb and Cr, or one plane of BGR.
type Picture struct {
	Planes [3]Plane
	// Planar is true for Y, Cb and Cr, which FullRange, Red and Blue describe.
	Planar bool
	// FullRange is true if black is 0 and not 16.
	FullRange bool
	// Red and Blue are those colours' shares of Y, or 0 for BT.601's.
	Red, Blue float64
	// Scan is what the frame says of itself. DV says it nowhere else.
	Scan Scan
}

// Plane is rows of samples, Stride bytes apart. A sample of more than 8 bits takes two bytes, low byte first.
type Plane struct {
	Pix          []byte
	Stride, Bits int
	Size         image.Point
}

// Size returns the size of the frame that was received.
func (f *Frame) Size() image.Point { return image.Pt(int(f.decoded.width), int(f.decoded.height)) }

// Picture returns the frame that was received, as a rule in the decoder's own memory. It fails if FFmpeg cannot
// convert the frame's format.
func (f *Frame) Picture() (p Picture, ok bool) {
	frame := f.decoded
	if C.interlaced(frame) != 0 {
		if p.Scan = BottomFieldFirst; C.top_first(frame) != 0 {
			p.Scan = TopFieldFirst
		}
	}
	format := readableFormat(frame.format)
	if p.Planar = format != C.AV_PIX_FMT_BGR24; p.Planar {
		p.FullRange = frame.color_range == C.AVCOL_RANGE_JPEG || impliesFullRange(format)
		switch frame.colorspace {
		case C.AVCOL_SPC_BT709:
			p.Red, p.Blue = 0.2126, 0.0722
		case C.AVCOL_SPC_BT2020_NCL:
			p.Red, p.Blue = 0.2627, 0.0593
		}
	}
	if format != frame.format || frame.linesize[0] < 0 { // rows may be stored from the bottom up
		if !f.unpack(format) {
			return Picture{}, false
		}
		frame = f.unpacked
	}
	about := C.av_pix_fmt_desc_get(int32(format))
	for i, size := 0, f.Size(); i < 1 || i < 3 && p.Planar; i++ {
		if i == 1 { // rounded up
			size = image.Pt(-(-size.X >> about.log2_chroma_w), -(-size.Y >> about.log2_chroma_h))
		}
		stride := int(frame.linesize[i])
		p.Planes[i] = Plane{unsafe.Slice((*byte)(frame.data[i]), stride*size.Y), stride, int(about.comp[i].depth), size}
	}
	return p, true
}

// readableFormat returns the nearest format that a [Picture] can describe. YUV stays YUV, with its range and matrix,
// and keeps its depth: FFmpeg would dither, and the pattern would stand still while the picture moves.
func readableFormat(format C.int) C.int {
	about := C.av_pix_fmt_desc_get(int32(format))
	const notYUV = C.AV_PIX_FMT_FLAG_RGB | C.AV_PIX_FMT_FLAG_PAL
	switch {
	case about.nb_components < 3 || about.flags&notYUV != 0 || format == C.AV_PIX_FMT_XYZ12LE || format == C.AV_PIX_FMT_XYZ12BE:
		return C.AV_PIX_FMT_BGR24
	case about.comp[2].plane == 2 && about.comp[0].shift == 0 && about.flags&C.AV_PIX_FMT_FLAG_BE == 0:
		return format
	case about.comp[0].depth == 8:
		return C.AV_PIX_FMT_YUV422P
	}
	return C.AV_PIX_FMT_YUV422P16LE
}

func impliesFullRange(format C.int) bool {
	switch format {
	case C.AV_PIX_FMT_YUVJ411P, C.AV_PIX_FMT_YUVJ420P, C.AV_PIX_FMT_YUVJ422P, C.AV_PIX_FMT_YUVJ440P, C.AV_PIX_FMT_YUVJ444P:
		return true
	}
	return false
}

func (f *Frame) unpack(format C.int) bool {
	from := f.decoded
	if to := f.unpacked; to == nil || to.format != format || to.width != from.width || to.height != from.height {
		f.Close()
		f.unpacked = C.av_frame_alloc()
		f.unpacked.format, f.unpacked.width, f.unpacked.height = format, from.width, from.height
	}
	f.scaler = C.sws_getCachedContext(f.scaler, from.width, from.height, int32(from.format),
		from.width, from.height, int32(format), C.SWS_BICUBIC, nil, nil, nil)
	return f.scaler != nil && C.sws_scale_frame(f.scaler, f.unpacked, from) >= 0
}

// Close frees what unpacking took.
func (f *Frame) Close() {
	unpacked := f.unpacked
	C.av_frame_free(&unpacked)
	C.sws_freeContext(f.scaler)
	f.scaler, f.unpacked = nil, nil
}
