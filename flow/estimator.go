// Package flow estimates dense optical flow.
package flow

import (
	"image"
	"time"

	"github.com/adaflow/adaflow/adaptive"
	"github.com/adaflow/adaflow/internal/plane"
	"github.com/adaflow/adaflow/internal/solver"
)

// Estimator computes flow between frames of one size. It is not safe for concurrent use.
type Estimator struct {
	primed bool
	device plane.Device
	solver *solver.Solver
	last   *image.Gray
	stages []StageTime
}

// Step says what [Estimator.Next] made of a frame.
type Step struct {
	// Paired is false for the first frame after New, Pair or Reset, when the field is left untouched.
	Paired bool
	// Cut is true when the two frames show different scenes, so that the field means nothing.
	Cut bool
}

// StageTime is the time that one stage of the last solve took.
type StageTime struct {
	Name string
	Time time.Duration
}

// New returns an estimator for frames of the given size. Close it to stop its threads.
func New(width, height int, options Options) (*Estimator, error) {
	if err := CheckSize(width, height); err != nil {
		return nil, err
	}
	if err := options.Validate(); err != nil {
		return nil, err
	}
	sets := plane.Supported()
	e := &Estimator{device: plane.NewCPU(sets[len(sets)-1], options.Threads), last: image.NewGray(image.Rect(0, 0, width, height))}
	e.solver = solver.New(e.device, width, height, options.Preset.design(), true)
	e.solver.Rule = options.Rule
	return e, nil
}

// Pair fills dst with the flow from first to second, using nothing from earlier calls.
func (e *Estimator) Pair(dst *Field, first, second *image.Gray) error {
	e.primed = false
	e.solver.Pair(first, second, dst.U, dst.V, dst.Lambda)
	return nil
}

// Next fills dst with the flow from the frame of the previous call to this one, shown at the given time.
// It keeps no reference to the frame.
func (e *Estimator) Next(dst *Field, frame *image.Gray, at time.Duration) (Step, error) {
	step := Step{Paired: e.primed}
	if e.primed {
		e.solver.Pair(e.last, frame, dst.U, dst.V, dst.Lambda)
	}
	for y := range e.last.Rect.Dy() {
		copy(e.last.Pix[y*e.last.Stride:][:e.last.Stride], frame.Pix[y*frame.Stride:])
	}
	e.primed = true
	return step, nil
}

// Reset forgets the previous frame and flow.
func (e *Estimator) Reset() { e.primed = false }

// SetRule changes the rule for λ from the next solve on.
func (e *Estimator) SetRule(rule adaptive.Rule) error {
	if err := rule.Validate(); err != nil {
		return err
	}
	e.solver.Rule = rule
	return nil
}

// Stages returns the time that each stage of the last solve took. The slice is reused.
func (e *Estimator) Stages() []StageTime { return e.stages }

// Close stops the estimator's threads.
func (e *Estimator) Close() { e.device.Close() }
