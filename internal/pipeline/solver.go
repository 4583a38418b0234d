package pipeline

import (
	"image"
	"time"

	"github.com/adaflow/adaflow/flow"
)

// Solver is the pipeline's middle stage, for callers that already have a goroutine for each core. It remakes its
// estimator when the frame size or the options call for it. The zero value is ready for use; close it afterwards.
type Solver struct {
	// SkipLambda leaves each field's Lambda nil, which saves writing it. Set it before the first pair.
	SkipLambda bool

	estimator *flow.Estimator
	size      image.Point
	options   flow.Options
}

// Solve fills in a pair whose First, Second, Fresh and Options are set, reusing its field if that has the right size.
// Unless the pair is fresh, its first frame must be the second frame of the last one.
func (s *Solver) Solve(pair *Pair) error {
	size := pair.First.Gray.Rect.Size()
	remade, err := s.configure(size, pair.Options)
	if err != nil {
		return err
	}
	if f := pair.Field; f == nil || f.Width != size.X || f.Height != size.Y {
		pair.Field = flow.NewField(size.X, size.Y)
		if s.SkipLambda {
			pair.Field.Lambda = nil
		}
	}
	if remade || pair.Fresh {
		s.estimator.Reset()
		if _, err := s.estimator.Next(pair.Field, pair.First.Gray, pair.First.Time); err != nil {
			return err
		}
	}
	start := time.Now()
	step, err := s.estimator.Next(pair.Field, pair.Second.Gray, pair.Second.Time)
	pair.Cut, pair.SolveTime = step.Cut, time.Since(start)
	return err
}

// configure reports whether it had to make a new estimator. A new rule alone does not need one.
func (s *Solver) configure(size image.Point, options flow.Options) (remade bool, err error) {
	if s.estimator != nil && size == s.size {
		if options == s.options {
			return false, nil
		}
		if s.options.Rule = options.Rule; options == s.options {
			return false, s.estimator.SetRule(options.Rule)
		}
	}
	s.Close()
	estimator, err := flow.New(size.X, size.Y, options)
	if err != nil {
		return false, err
	}
	s.estimator, s.size, s.options = estimator, size, options
	return true, nil
}

// Close stops the estimator's threads.
func (s *Solver) Close() {
	if s.estimator != nil {
		s.estimator.Close()
		s.estimator = nil
	}
}
