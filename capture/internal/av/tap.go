package av

/*
#cgo pkg-config: libswscale
#cgo CFLAGS: -O3
#include <libavutil/pixfmt.h>
#include "tap.h"
*/
import "C"

import (
	"image"
	"runtime"
)

// WithThreads runs open, and gives the decoder that OpenCV opens meanwhile this many threads.
// Each thread after the first holds back a frame.
func WithThreads(threads int, open func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	C.set_decoder_threads(C.int(threads))
	defer C.set_decoder_threads(0)
	open()
}

// Picture says what one of OpenCV's pictures holds. The zero value is plain BGR.
type Picture struct {
	// Size is that of the decoded frame, or zero if there was none.
	Size image.Point
	// Scan is what the frame says of itself. DV says it nowhere else.
	Scan Scan
	// Planar is true if the rows hold not BGR but the planes Y, Cb and Cr, side by side, with 8 bits a sample.
	// The rest describe them.
	Planar bool
	// Chroma is the size of Cb and Cr, and FullRange is true if black is 0 and not 16.
	Chroma    image.Point
	FullRange bool
	// Red and Blue are those colours' shares of Y, or 0 for BT.601's.
	Red, Blue float64
}

// Tap runs read, in which OpenCV decodes a frame, and has it pass the frame's planes on as they are, where it can.
// The picture of a frame that is not of the given size holds nothing of use.
func Tap(size image.Point, read func()) Picture {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	C.start_tap(C.int(size.X), C.int(size.Y))
	read()
	t := C.stop_tap()
	p := Picture{
		Size: image.Pt(int(t.width), int(t.height)), Planar: bool(t.planar),
		Chroma: image.Pt(int(t.chroma_width), int(t.chroma_height)), FullRange: bool(t.full_range),
	}
	if t.interlaced && t.top_first {
		p.Scan = TopFieldFirst
	} else if t.interlaced {
		p.Scan = BottomFieldFirst
	}
	switch t.colorspace {
	case C.AVCOL_SPC_BT709:
		p.Red, p.Blue = 0.2126, 0.0722
	case C.AVCOL_SPC_BT2020_NCL:
		p.Red, p.Blue = 0.2627, 0.0593
	}
	return p
}
