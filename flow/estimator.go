package flow

import (
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/adaflow/adaflow/adaptive"
	"github.com/adaflow/adaflow/internal/plane"
	"github.com/adaflow/adaflow/internal/solver"
)

// Estimator computes flow between frames of one size. It allocates nothing after [New].
// It is not safe for concurrent use.
type Estimator struct {
	size   image.Point
	device plane.Device
	solver *solver.Solver
	stages []StageTime

	// primed says that the solver holds the frame shown at last.
	primed bool
	last   time.Duration
	// interval is that of the last pair, or 0 if its flow says nothing of the next.
	interval time.Duration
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

const (
	// cutResemblance is the resemblance below which two frames show different scenes.
	cutResemblance = 0.42
	// maxPace is how many times longer or shorter than the last an interval may be, for the last flow to be of use.
	maxPace = 4
)

// New returns an estimator for frames of the given size. Close it to stop its threads.
func New(width, height int, options Options) (*Estimator, error) {
	if err := errors.Join(CheckSize(width, height), options.Validate()); err != nil {
		return nil, err
	}
	e := &Estimator{size: image.Pt(width, height), device: options.Attach()}
	var err error
	if e.solver, err = solver.New(e.device, width, height, options.Preset.design()); err != nil {
		e.Close()
		return nil, fmt.Errorf("preset %s at %d×%d: %w", options.Preset, width, height, err)
	}
	if options.Device == nil {
		for _, name := range solver.Stages() {
			e.stages = append(e.stages, StageTime{Name: name})
		}
		e.solver.Spent = e.count
	}
	e.solver.Rule = options.Rule
	return e, nil
}

// Pair fills dst with the flow from first to second, using nothing from earlier calls.
func (e *Estimator) Pair(dst *Field, first, second *image.Gray) error {
	if err := e.begin(dst, first, second); err != nil {
		return err
	}
	e.Reset()
	return e.solver.Pair(first, second, dst.U, dst.V, dst.Lambda)
}

// Next fills dst with the flow from the frame of the previous call to this one, which is shown at the given time.
// It starts from the previous flow, unless a cut or a gap in time has made that useless. It keeps no reference to the frame.
func (e *Estimator) Next(dst *Field, frame *image.Gray, at time.Duration) (Step, error) {
	if err := e.begin(dst, frame); err != nil {
		return Step{}, err
	}
	primed, interval, before := e.primed, at-e.last, e.interval
	e.primed, e.last, e.interval = true, at, 0
	if !primed {
		return Step{}, e.solver.Push(frame)
	}
	var pace float32
	if before > 0 && interval <= before*maxPace && before <= interval*maxPace {
		pace = float32(interval) / float32(before)
	}
	if err := e.solver.Advance(frame, pace, dst.U, dst.V, dst.Lambda); err != nil {
		return Step{}, err
	}
	resemblance, err := e.solver.Resemblance()
	step := Step{Paired: true, Cut: resemblance < cutResemblance}
	if !step.Cut {
		e.interval = interval
	}
	return step, err
}

// begin checks a call's arguments and clears the stages' times.
func (e *Estimator) begin(dst *Field, frames ...*image.Gray) error {
	width, height := e.size.X, e.size.Y
	if e.device == nil {
		return errors.New("the estimator is closed")
	}
	for _, frame := range frames {
		if size := frame.Rect.Size(); size != e.size {
			return fmt.Errorf("the frame is %d×%d, but the estimator was made for %d×%d", size.X, size.Y, width, height)
		}
	}
	if dst.Width != width || dst.Height != height {
		return fmt.Errorf("the field is %d×%d, but the estimator was made for %d×%d", dst.Width, dst.Height, width, height)
	}
	if n := width * height; len(dst.U) != n || len(dst.V) != n || dst.Lambda != nil && len(dst.Lambda) != n {
		return fmt.Errorf("each plane of a %d×%d field must hold %d values", width, height, n)
	}
	for i := range e.stages {
		e.stages[i].Time = 0
	}
	return nil
}

func (e *Estimator) count(stage string, d time.Duration) {
	for i := range e.stages {
		if e.stages[i].Name == stage {
			e.stages[i].Time += d
		}
	}
}

// Reset forgets the previous frame and flow.
func (e *Estimator) Reset() { e.primed, e.interval = false, 0 }

// SetRule changes the rule for λ from the next solve on.
func (e *Estimator) SetRule(rule adaptive.Rule) error {
	if err := rule.Validate(); err != nil {
		return err
	}
	e.solver.Rule = rule
	return nil
}

// Stages returns the time that each stage of the last call took. The slice is reused.
// It is empty on a [Device], which is not waited for between stages.
func (e *Estimator) Stages() []StageTime { return e.stages }

// Close stops the estimator's threads, or frees its memory on a [Device].
func (e *Estimator) Close() {
	if e.device != nil {
		e.device.Close()
		e.device = nil
	}
}
