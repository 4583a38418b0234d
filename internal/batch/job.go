// Package batch turns recorded video into files of flow.
//
// A [Plan] lists the inputs and names their outputs. A [Runner] does one [Item] at a time or many at once, here or
// for a cluster. It cuts each video into chunks of a fixed length and solves each with no history, so the bytes
// depend neither on the number of threads nor on where an earlier run stopped.
package batch

import (
	"errors"
	"fmt"
	"slices"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/viz"
)

// Job is what the items of one command share.
type Job struct {
	// Output is the folder that holds a folder for each item.
	Output   string
	Settings Settings
	// Overwrite allows outputs of another input or other settings to be replaced, and disregards markers.
	Overwrite bool
	// Markers keeps denseflow's record of finished items, in Output/.done.
	Markers bool
}

// Format is a kind of output.
type Format string

// The formats. The last three are denseflow's alone.
const (
	Video  Format = "video"
	Flo    Format = "flo"
	NPY    Format = "npy"
	KITTI  Format = "kitti"
	JPEG   Format = "jpg"
	Lambda Format = "lambda"
	PNG    Format = "png"
	HDF5   Format = "h5"
	Frames Format = "frames"
)

// MaxStep is the greatest distance between the frames of a pair, all of which are held in memory.
const MaxStep = 250

// Settings is everything, beside the input, that the bytes of the outputs depend on.
type Settings struct {
	// Denseflow selects denseflow's names and habits: no table, no manifest, and ShortSide never enlarges.
	Denseflow bool     `json:"denseflow,omitempty"`
	Formats   []Format `json:"formats"`
	// Solver's Threads is not used.
	Solver flow.Options `json:"solver"`
	// Device takes the place of Solver's own, which could not be stored.
	Device Device `json:"device"`

	// Width, Height and ShortSide resize the frames, as in capture.Options.
	Width     int `json:"width,omitempty"`
	Height    int `json:"height,omitempty"`
	ShortSide int `json:"short_side,omitempty"`
	// Rate, if above 0, is the most frames to keep in a second.
	Rate float64 `json:"rate,omitempty"`
	// SequenceRate is the number of pictures a second in a sequence.
	SequenceRate float64 `json:"sequence_rate,omitempty"`
	// Start and End bound the frames' times, in seconds. An End of 0 sets no bound.
	Start float64 `json:"start,omitempty"`
	End   float64 `json:"end,omitempty"`
	// Step is the distance between the frames of a pair, in kept frames. It is 0 for the Frames format alone.
	Step      int  `json:"step"`
	Backward  bool `json:"backward,omitempty"`
	Pad       bool `json:"pad,omitempty"`
	Stabilize bool `json:"stabilize,omitempty"`

	View viz.View `json:"view,omitempty"`
	// Scale, if above 0, is the speed that has full colour, in pixels a second.
	Scale  float32 `json:"scale,omitempty"`
	Legend bool    `json:"legend,omitempty"`
	// Bound is the motion, in pixels, that JPEG's 0 and 255 stand for.
	Bound   float32 `json:"bound,omitempty"`
	Quality int     `json:"quality,omitempty"`
}

// Normalize checks the settings, and clears those that have no effect, so that equal work has equal settings.
func (s *Settings) Normalize() error {
	const most = 1e9 // keeps times within a Duration, and refuses infinity and NaN
	within := func(value float64) bool { return value >= 0 && value <= most }
	switch {
	case len(s.Formats) == 0:
		return errors.New("no format to write")
	case min(s.Width, s.Height, s.ShortSide) < 0 || max(s.Width, s.Height, s.ShortSide) > flow.MaxSide:
		return fmt.Errorf("a side must be from 1 to %d pixels", flow.MaxSide)
	case s.ShortSide > 0 && s.Width+s.Height > 0:
		return errors.New("give a size or a short side, not both")
	case !within(s.Rate) || !within(s.SequenceRate):
		return errors.New("a rate must be above 0")
	case !within(s.Start) || !within(s.End) || s.End > 0 && s.End <= s.Start:
		return errors.New("the time range must start at 0 or later, and end after its start")
	case s.Step > MaxStep || s.Step < 1 && !s.writes(Frames):
		return fmt.Errorf("the step must be from 1 to %d frames", MaxStep)
	case !within(float64(s.Scale)):
		return errors.New("the colour scale must be above 0")
	case !within(float64(s.Bound)) || s.Bound == 0:
		return errors.New("the bound must be above 0")
	case s.Quality < 1 || s.Quality > 100:
		return errors.New("the quality must be from 1 to 100")
	}
	s.Formats = slices.Compact(slices.Sorted(slices.Values(s.Formats)))
	if s.Device == "" || s.Step == 0 {
		s.Device = CPU
	}
	if !s.writes(Video) {
		s.View, s.Scale, s.Legend = "", 0, false
	}
	if !s.writes(JPEG) && !s.writes(Frames) {
		s.Bound, s.Quality = 0, 0
	}
	return nil
}

func (s *Settings) writes(format Format) bool { return slices.Contains(s.Formats, format) }

func (s *Settings) needsColor() bool {
	return s.writes(Frames) || s.writes(Video) && s.View.NeedsPicture()
}

// needsGuide reports whether the video's colour scale has to be found.
func (s *Settings) needsGuide() bool {
	return s.writes(Video) && s.Scale == 0 && s.View != viz.Source && s.View != viz.Lambda
}

// firstIndex is the index of the first output: backward flow has none for the first frames, unless it is padded.
func (s *Settings) firstIndex() int {
	if s.Backward && !s.Pad {
		return s.Step
	}
	return 0
}
