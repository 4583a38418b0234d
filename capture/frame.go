package capture

import (
	"context"
	"errors"
	"image"
	"time"

	"github.com/adaflow/adaflow/picture"
)

// Frame is one picture of a source, at the size and orientation that a player shows.
type Frame struct {
	// Index counts the source's frames from 0, those that [Options.Keep] passed over included.
	Index int
	// Time is when the frame is shown, from the start of the source. It always rises.
	Time time.Duration
	// Break is true when the frame does not follow from the one before: the source has looped or
	// reconnected. No flow should be computed across a break, and only a break can change the size.
	Break bool
	// Busy is how long the frame took to decode and convert. For a camera or stream, whose decoding cannot be
	// told from waiting, it is the conversion alone.
	Busy time.Duration
	// Gray is the brightness, 0..255.
	Gray *image.Gray
	// Color is the same picture in colour, when [Options.Color] asks for it.
	Color *picture.I420
}

// allocate gives the frame buffers of a size, keeping those that it has if they fit.
func (f *Frame) allocate(size image.Point, color bool) {
	bounds := image.Rectangle{Max: size}
	if f.Gray == nil || f.Gray.Rect != bounds || f.Gray.Stride != size.X {
		f.Gray = image.NewGray(bounds)
	}
	if !color {
		f.Color = nil
	} else if f.Color == nil || f.Color.Bounds() != bounds {
		f.Color = picture.NewI420(size.X, size.Y)
	}
}

// Source gives frames in order. Only Info may be called while another call is under way.
type Source interface {
	// Info describes the source.
	Info() Info
	// Read fills frame with the next picture, reusing its buffers where they fit. It returns io.EOF after the last.
	Read(ctx context.Context, frame *Frame) error
	Close() error
}

// Info describes a source.
type Info struct {
	// Name is the source as it may be logged or shown: it holds no password or token.
	Name string
	// Size is that of the frames that Read gives. It is zero until a live source has been reached.
	Size image.Point
	// DisplaySize is the size that a player shows, before [Options.Size] or [Options.ShortSide].
	DisplaySize image.Point
	// Rate is the nominal number of frames a second. Use [Frame.Time] to measure with.
	Rate float64
	// Frames is a hint at the number of frames, for progress bars, or 0 when there is none.
	Frames int
	// Live is true for a camera or stream, which sets its own pace, and false for a recording.
	Live bool
}

// Errors that Read returns, wrapped, after the frames that came before the fault.
var (
	// ErrTruncated means that a file ends before its header says that it should, or in the middle of a frame.
	ErrTruncated = errors.New("the file is cut short")
	// ErrSizeChanged means that the pictures of a video or sequence are not all of one size.
	ErrSizeChanged = errors.New("the pictures differ in size")
)
