package eval

import (
	"context"
	"image"
	"time"

	"github.com/adaflow/adaflow/flow"
)

// Timing is the time of one solve, from two grey frames in memory to full-size flow.
type Timing struct {
	Milliseconds float64 `json:"ms"`
	Stages       []Stage `json:"stages,omitempty"`
}

// Stage is the time of one part of a solve.
type Stage struct {
	Name         string  `json:"name"`
	Milliseconds float64 `json:"ms"`
}

// Time fills dst with the flow between two frames. It solves them repeat times, at least once, with nothing
// carried over, and returns the time of the fastest solve. Making the estimator is not timed.
func Time(ctx context.Context, dst *flow.Field, first, second *image.Gray, options flow.Options, repeat int) (Timing, error) {
	estimator, err := flow.New(dst.Width, dst.Height, options)
	if err != nil {
		return Timing{}, err
	}
	defer estimator.Close()
	var fastest Timing
	for i := range max(repeat, 1) {
		if err := ctx.Err(); err != nil {
			return Timing{}, err
		}
		start := time.Now()
		if err := estimator.Pair(dst, first, second); err != nil {
			return Timing{}, err
		}
		if took := milliseconds(time.Since(start)); i == 0 || took < fastest.Milliseconds {
			fastest = Timing{Milliseconds: took, Stages: fastest.Stages[:0]}
			for _, stage := range estimator.Stages() {
				fastest.Stages = append(fastest.Stages, Stage{stage.Name, milliseconds(stage.Time)})
			}
		}
	}
	return fastest, nil
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
