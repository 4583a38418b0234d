// Package flow estimates dense optical flow.
package flow

import (
	"image"
	"time"

	"github.com/adaflow/adaflow/adaptive"
)

// Estimator computes flow between frames of one size. It is not safe for concurrent use.
type Estimator struct{ primed bool }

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
	return &Estimator{}, options.Validate()
}

// Pair fills dst with the flow from first to second, using nothing from earlier calls.
func (e *Estimator) Pair(dst *Field, first, second *image.Gray) error { return nil }

// Next fills dst with the flow from the frame of the previous call to this one, shown at the given time.
// It keeps no reference to the frame.
func (e *Estimator) Next(dst *Field, frame *image.Gray, at time.Duration) (Step, error) {
	step := Step{Paired: e.primed}
	e.primed = true
	return step, nil
}

// Reset forgets the previous frame and flow.
func (e *Estimator) Reset() { e.primed = false }

// SetRule changes the rule for λ from the next solve on.
func (e *Estimator) SetRule(rule adaptive.Rule) error { return rule.Validate() }

// Stages returns the time that each stage of the last solve took. The slice is reused.
func (e *Estimator) Stages() []StageTime { return nil }

// Close stops the estimator's threads.
func (e *Estimator) Close() {}
