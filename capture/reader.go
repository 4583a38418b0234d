package capture

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"time"

	"github.com/adaflow/adaflow/flow"
)

// decoder is what differs between kinds of source: how to get the next picture and its time.
type decoder interface {
	describe() description
	// next moves on by one frame, and returns its time. It asks keep once whether the picture is wanted, and
	// returns nil for the picture if not. The picture is good until the next call.
	next(ctx context.Context, keep func(at time.Duration) bool) (*decoded, time.Duration, error)
	close()
}

// description is what a decoder knows once it is open.
type description struct {
	layout layout
	rate   float64
	frames int
	live   bool
	// stamped is true for a live source that has a clock. For one without, FFmpeg makes timestamps up.
	stamped bool
}

// reader makes a [Source] of a decoder.
type reader struct {
	decoder   decoder
	converter *converter
	info      Info
	stored    image.Point
	keep      func(at time.Duration) bool
	index     int
	// end is the error that ended the source.
	end error
}

var errClosed = errors.New("the source is closed")

// newReader takes the decoder over, and closes it on failure.
func newReader(name string, d decoder, options Options) (*reader, error) {
	about := d.describe()
	display := about.layout.displaySize()
	size := options.outputSize(display)
	if err := checkSize(size); err != nil {
		d.close()
		return nil, err
	}
	r := &reader{
		decoder:   d,
		converter: newConverter(about.layout, size, options.Color),
		stored:    about.layout.stored,
		info:      Info{Name: name, Size: size, DisplaySize: display, Rate: about.rate, Frames: about.frames, Live: about.live},
	}
	r.keep = func(at time.Duration) bool { return options.keeps(r.index, at) }
	return r, nil
}

func checkSize(size image.Point) error { return flow.CheckSize(size.X, size.Y) }

func (r *reader) Info() Info { return r.info }

func (r *reader) Read(ctx context.Context, frame *Frame) error {
	for r.end == nil {
		if err := ctx.Err(); err != nil {
			return err
		}
		start := time.Now()
		picture, at, err := r.decoder.next(ctx, r.keep)
		if r.info.Live {
			start = time.Now()
		}
		if err == nil && picture != nil && picture.size != r.stored {
			err = sizeChanged(r.stored, picture.size, fmt.Sprint("frame ", r.index))
		}
		switch {
		case errors.Is(err, io.EOF):
			r.end = io.EOF
		case err != nil && errors.Is(err, ctx.Err()):
			return err
		case err != nil:
			r.end = fmt.Errorf("%s: %w", r.info.Name, err)
		case picture == nil:
			r.index++
		default:
			frame.Index, frame.Time, frame.Break = r.index, at, false
			r.index++
			r.converter.convert(frame, picture)
			frame.Busy = time.Since(start)
			return nil
		}
	}
	return r.end
}

func (r *reader) Close() error {
	if !errors.Is(r.end, errClosed) {
		r.end = errClosed
		r.decoder.close()
		r.converter.close()
	}
	return nil
}

func sizeChanged(from, to image.Point, where string) error {
	return fmt.Errorf("%w: %s is %d×%d, after %d×%d", ErrSizeChanged, where, to.X, to.Y, from.X, from.Y)
}
