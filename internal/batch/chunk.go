package batch

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
	"time"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/picture"
)

// chunk is a stretch of a video that is solved with no history.
type chunk struct {
	number int
	// first is the index of frames[0] among the frames that the settings keep.
	first int
	// frames has one for each pair, and a step's worth more.
	frames []capture.Frame
	// speeds is the colour scale of each pair, in pixels a second, if there is a guide.
	speeds []float32
	last   bool
}

// chunkLength is the number of pairs in a chunk. Short chunks share out evenly and take little memory; long ones
// start cold less often. It is even, as H.264 key frames in a row must alternate between two numbers.
func chunkLength(size image.Point) int { return min(max(32<<20/(size.X*size.Y), 8), 32) &^ 1 }

// chunker reads a video in order and cuts it into chunks.
type chunker struct {
	settings *Settings
	source   capture.Source
	info     capture.Info
	length   int
	next     int
	// carry holds the frames that the next chunk shares with the last, and one more, which showed that there is a next.
	carry []capture.Frame
	// fault is the error, if any, that ended the video early.
	fault error

	// skip is the number of kept frames still to pass over, as their chunks are done.
	skip int
	// origin is the time of the first frame in range, and slot the last period of the rate that got a frame.
	origin time.Duration
	slot   int64
}

func openChunker(item Item, pictures []string, s *Settings) (*chunker, error) {
	c := &chunker{settings: s, slot: -1}
	options := capture.Options{Color: s.needsColor(), Size: image.Pt(s.Width, s.Height), ShortSide: s.ShortSide, Rate: s.SequenceRate, Keep: c.keep}
	open := func() (err error) {
		if pictures != nil {
			c.source, err = capture.OpenPictures(item.Input, pictures, options)
		} else {
			c.source, err = capture.OpenFile(item.Input, options)
		}
		return err
	}
	if err := open(); err != nil {
		return nil, err
	}
	if shown := c.source.Info().DisplaySize; s.Denseflow && min(shown.X, shown.Y) < s.ShortSide {
		_ = c.source.Close()
		options.ShortSide = 0
		if err := open(); err != nil {
			return nil, err
		}
	}
	c.info = c.source.Info()
	c.length = chunkLength(c.info.Size)
	return c, nil
}

// resume passes over the first chunks.
func (c *chunker) resume(chunks int) { c.next, c.skip = chunks, chunks*c.length }

func (c *chunker) pastEnd(at time.Duration) bool {
	return c.settings.End > 0 && at.Seconds() >= c.settings.End-timeSlack
}

// timeSlack, in seconds, covers the rounding of times to a container's milliseconds.
const timeSlack = 0.0005

func (c *chunker) keep(_ int, at time.Duration) bool {
	switch {
	case c.pastEnd(at):
		return true // so that read sees it, and stops
	case at.Seconds() < c.settings.Start-timeSlack:
		return false
	case c.settings.Rate > 0:
		if c.slot < 0 {
			c.origin = at
		}
		// A frame that is early by less than half its own period is the nearest to a tick of the new rate.
		early := 0.45 / max(c.info.Rate, c.settings.Rate)
		slot := int64(((at - c.origin).Seconds() + early) * c.settings.Rate)
		if slot <= c.slot {
			return false
		}
		c.slot = slot
	}
	c.skip--
	return c.skip < 0
}

// expectedPairs is a hint, or 0.
func (c *chunker) expectedPairs() int {
	s := c.settings
	seconds := float64(c.info.Frames) / c.info.Rate
	if s.End > 0 && (seconds == 0 || s.End < seconds) {
		seconds = s.End
	}
	rate := c.info.Rate
	if s.Rate > 0 {
		rate = min(rate, s.Rate)
	}
	return max(int((seconds-s.Start)*rate+0.5)-s.Step, 0)
}

// read fills dst with the next chunk, reusing its frames.
func (c *chunker) read(ctx context.Context, dst *chunk) error {
	step, full := c.settings.Step, c.length+c.settings.Step
	frames := slices.Grow(dst.frames[:0], full+1)[:full+1]
	n := len(c.carry)
	for i := range c.carry {
		frames[i], c.carry[i] = c.carry[i], frames[i]
	}
	for ; n <= full; n++ {
		err := c.source.Read(ctx, &frames[n])
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil && !errors.Is(err, io.EOF) {
			c.fault = err
		}
		if err != nil || c.pastEnd(frames[n].Time) {
			break
		}
	}
	dst.number, dst.first, dst.frames, dst.last = c.next, c.next*c.length, frames[:min(n, full)], n <= full
	c.next++
	if n <= step {
		return c.tooShort(n)
	}
	if !dst.last {
		c.carry = slices.Grow(c.carry[:0], step+1)[:step+1]
		for i := range step {
			copyFrame(&c.carry[i], &frames[c.length+i])
		}
		c.carry[step], frames[full] = frames[full], c.carry[step]
	}
	return nil
}

func (c *chunker) tooShort(frames int) error {
	if c.fault != nil {
		return c.fault
	}
	where := "it has"
	if s := c.settings; s.Start > 0 || s.End > 0 || s.Rate > 0 {
		where = "the time range and rate leave"
	}
	return fmt.Errorf("%s: too short: %s %s, and needs %d", c.info.Name, where, count(frames, "frame"), c.settings.Step+1)
}

func copyFrame(dst, src *capture.Frame) {
	gray, color := dst.Gray, dst.Color
	*dst = *src
	if gray == nil || gray.Rect != src.Gray.Rect {
		gray, color = image.NewGray(src.Gray.Rect), nil
	}
	copy(gray.Pix, src.Gray.Pix)
	dst.Gray = gray
	if src.Color == nil {
		return
	}
	if color == nil {
		color = new(picture.I420)
	}
	color.CopyFrom(src.Color)
	dst.Color = color
}
