// Package capture reads frames, with their true times, from cameras, files and streams.
package capture

import (
	"context"
	"image"
	"time"

	"github.com/adaflow/adaflow/picture"
)

// Frame is one picture of a source, at the size and orientation that a player shows.
type Frame struct {
	// Index counts the source's frames from 0.
	Index int
	// Time is when the frame is shown, from the start of the source. It always rises.
	Time time.Duration
	// Gray is the brightness, 0..255.
	Gray *image.Gray
	// Color is the same picture in colour, when the source was asked for it.
	Color *picture.I420
}

// Source gives frames in order.
type Source interface {
	// Read fills frame with the next picture, reusing its buffers where they fit. It returns io.EOF after the last.
	Read(ctx context.Context, frame *Frame) error
	Close() error
}
