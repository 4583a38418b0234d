package pipeline

import (
	"image"
	"time"

	"github.com/adaflow/adaflow/flow"
)

// solver is an estimator that is remade when the frame size or the options call for it.
type solver struct {
	estimator *flow.Estimator
	size      image.Point
	options   flow.Options
}

// solve fills in a pair whose frames and options are set. Unless it is fresh, it follows the last one solved.
func (s *solver) solve(pair *Pair, withLambda bool) error {
	size := pair.First.Gray.Rect.Size()
	remade, err := s.configure(size, pair.Options)
	if err != nil {
		return err
	}
	if f := pair.Field; f == nil || f.Width != size.X || f.Height != size.Y {
		pair.Field = flow.NewField(size.X, size.Y)
		if !withLambda {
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
	pair.Stages = append(pair.Stages[:0], s.estimator.Stages()...)
	return err
}

// configure reports whether it had to make a new estimator. A new rule alone does not need one.
func (s *solver) configure(size image.Point, options flow.Options) (remade bool, err error) {
	if s.estimator != nil && size == s.size {
		if options == s.options {
			return false, nil
		}
		if s.options.Rule = options.Rule; options == s.options {
			return false, s.estimator.SetRule(options.Rule)
		}
	}
	s.close()
	estimator, err := flow.New(size.X, size.Y, options)
	if err != nil {
		return false, err
	}
	*s = solver{estimator: estimator, size: size, options: options}
	return true, nil
}

func (s *solver) close() {
	if s.estimator != nil {
		s.estimator.Close()
		s.estimator = nil
	}
}
