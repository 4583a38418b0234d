package flow

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/adaflow/adaflow/adaptive"
	"github.com/adaflow/adaflow/internal/solver"
)

// MaxSide is the greatest width or height of a frame.
const MaxSide = 8192

// CheckSize reports whether frames of this size can be solved.
func CheckSize(width, height int) error {
	if width < 1 || height < 1 || width > MaxSide || height > MaxSide {
		return fmt.Errorf("a frame of %d×%d is outside the limits of 1×1 to %d×%d", width, height, MaxSide, MaxSide)
	}
	return nil
}

// Preset names a trade between speed and accuracy.
type Preset string

// The presets.
const (
	Fast     Preset = "fast"     // solves at quarter size
	Balanced Preset = "balanced" // solves at half size
	Best     Preset = "best"     // solves at full size
	Paper    Preset = "paper"    // the published model and its ADMM, for reference
)

// Presets lists every preset, quickest first.
func Presets() []Preset { return []Preset{Fast, Balanced, Best, Paper} }

// Options configures an [Estimator]. Start from [Preset.Options]: no zero value stands for a default.
type Options struct {
	Preset Preset `json:"preset"`
	// Rule sets λ. Each preset has its own α and β.
	Rule adaptive.Rule `json:"rule"`
	// Threads is the number of threads that share a frame, at least 1. It never changes the result.
	Threads int `json:"-"`
	// Instructions caps the vector instructions.
	Instructions Instructions `json:"-"`
	// Device, if not nil, does the work instead of the CPU. Threads and Instructions then have no effect.
	Device Device `json:"-"`
}

// Options returns the preset's defaults, with a thread for each CPU.
func (p Preset) Options() Options {
	options := Options{Preset: p, Threads: min(runtime.GOMAXPROCS(0), MaxThreads)}
	if design := p.design(); design != nil {
		options.Rule = design.Rule()
	}
	return options
}

// Validate reports the first option that is out of range.
func (o Options) Validate() error {
	if !slices.Contains(Presets(), o.Preset) {
		return fmt.Errorf("there is no preset %q: choose from %v", o.Preset, Presets())
	}
	if o.Threads < 1 || o.Threads > MaxThreads {
		return fmt.Errorf("the number of threads must be from 1 to %d, not %d", MaxThreads, o.Threads)
	}
	if !slices.Contains(caps, o.Instructions) {
		return fmt.Errorf("there are no instructions %q: choose from %q", o.Instructions, caps)
	}
	return o.Rule.Validate()
}

// MaxThreads is the most threads that an estimator takes.
const MaxThreads = 1024

func (p Preset) design() *solver.Design { return solver.Preset(string(p)) }
