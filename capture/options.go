package capture

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"time"

	"github.com/adaflow/adaflow/flow"
)

// Options configures a source. The zero value gives every frame, in grey, at its own size.
type Options struct {
	// Color asks for [Frame.Color] beside [Frame.Gray].
	Color bool
	// Size resizes the frames. A side of 0 follows from the other and the picture's shape.
	Size image.Point
	// ShortSide resizes the frames so that their shorter side has this length. Size overrides it.
	ShortSide int
	// CameraSize is the size to ask a camera, or the demo, for. A camera picks the nearest that it has.
	CameraSize image.Point
	// Rate is the number of frames a second to ask a camera for, or that a sequence of pictures has (default 25).
	Rate float64
	// Timeout is how long a camera or stream may stay silent before it counts as lost (default 3 s).
	Timeout time.Duration
	// Keep, if set, is asked once about each frame, in order. Read passes over those that it refuses without
	// converting them, and over pictures without opening them. Use it to resume, or to take every nth frame.
	Keep func(index int, at time.Duration) bool
}

const (
	defaultRate    = 25
	defaultTimeout = 3 * time.Second
)

func (o Options) validate() error {
	for _, side := range []int{o.Size.X, o.Size.Y, o.ShortSide, o.CameraSize.X, o.CameraSize.Y} {
		if side < 0 || side > flow.MaxSide {
			return fmt.Errorf("a side of %d pixels is outside the limits of 1 to %d", side, flow.MaxSide)
		}
	}
	if !(o.Rate >= 0 && o.Rate <= 1e6) {
		return fmt.Errorf("%g frames a second is outside the limits of 0 to 1000000", o.Rate)
	}
	if o.Timeout < 0 {
		return errors.New("the timeout is negative")
	}
	return nil
}

// CheckUsed returns an error if Rate or CameraSize is set and would act on none of the sources.
func (o Options) CheckUsed(sources ...string) error {
	anyOf := func(kinds ...kind) bool {
		return slices.ContainsFunc(sources, func(source string) bool { return slices.Contains(kinds, kindOf(source)) })
	}
	mistyped := func(source string) bool {
		return kindOf(source) == videoKind && !IsVideo(source) && checkFile(source) != nil
	}
	switch {
	case slices.ContainsFunc(sources, mistyped): // opening it will name the true fault
	case o.Rate != 0 && !anyOf(cameraKind, demoKind, picturesKind):
		return errors.New("a video or stream has its own times: a rate is only for pictures and local cameras")
	case o.CameraSize != image.Point{} && !anyOf(cameraKind, demoKind):
		return errors.New("only a local camera can be asked for a size: resize the frames instead")
	}
	return nil
}

func (o Options) keeps(index int, at time.Duration) bool { return o.Keep == nil || o.Keep(index, at) }

func (o Options) timeout() time.Duration { return cmp.Or(o.Timeout, defaultTimeout) }

// outputSize returns the size of the frames made from pictures that a player shows at the given size.
func (o Options) outputSize(display image.Point) image.Point {
	size := o.Size
	if size == (image.Point{}) {
		switch {
		case o.ShortSide == 0:
			return display
		case display.X < display.Y:
			size.X = o.ShortSide
		default:
			size.Y = o.ShortSide
		}
	}
	if size.X == 0 {
		size.X = scaleSide(display.X, float64(size.Y)/float64(display.Y))
	}
	if size.Y == 0 {
		size.Y = scaleSide(display.Y, float64(size.X)/float64(display.X))
	}
	return size
}

func scaleSide(side int, factor float64) int { return max(1, int(math.Round(float64(side)*factor))) }

// interval returns the time between frames at the given rate.
func interval(rate float64) time.Duration { return frameTime(1, rate) }

// frameTime returns the time of a frame at a constant rate.
func frameTime(index int, rate float64) time.Duration {
	return time.Duration(math.Round(float64(index) * float64(time.Second) / rate))
}
