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
	Preset Preset
	// Rule sets λ. Each preset has its own α and β.
	Rule adaptive.Rule
	// Threads is the number of threads that share a frame, at least 1. It never changes the result.
	Threads int
}

// Options returns the preset's defaults, with a thread for each CPU.
func (p Preset) Options() Options {
	return Options{Preset: p, Rule: p.design().Rule(), Threads: runtime.GOMAXPROCS(0)}
}

// Validate reports the first option that is out of range.
func (o Options) Validate() error {
	if !slices.Contains(Presets(), o.Preset) {
		return fmt.Errorf("there is no preset %q: choose from %v", o.Preset, Presets())
	}
	if o.Threads < 1 || o.Threads > MaxThreads {
		return fmt.Errorf("the number of threads must be from 1 to %d, not %d", MaxThreads, o.Threads)
	}
	return o.Rule.Validate()
}

// MaxThreads is the most threads that an estimator takes.
const MaxThreads = 1024

func (p Preset) design() *solver.Design { return solver.For(map[Preset]int{Fast: 2, Balanced: 1}[p]) }
