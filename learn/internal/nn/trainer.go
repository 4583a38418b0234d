package nn

import (
	"errors"
	"math"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"
	mlctx "github.com/gomlx/gomlx/pkg/ml/context"
	"github.com/gomlx/gomlx/pkg/ml/train/optimizers"
)

// ErrDiverged reports a loss that is infinite or not a number.
var ErrDiverged = errors.New("training diverged: lower the learning rate")

// Trainer minimises a loss of two inputs.
type Trainer struct{ exec *mlctx.Exec }

// NewTrainer returns a trainer of the variables in vars.
func NewTrainer(vars *mlctx.Context, optimizer optimizers.Interface, loss func(vars *mlctx.Context, a, b *graph.Node) *graph.Node) (Trainer, error) {
	exec, err := mlctx.NewExec(Backend(), vars, func(vars *mlctx.Context, a, b, rate *graph.Node) *graph.Node {
		value := loss(vars, a, b)
		optimizers.LearningRateVar(vars, rate.DType(), 0).SetValueGraph(rate)
		optimizer.UpdateGraph(vars, value.Graph(), value)
		return value
	})
	return Trainer{exec}, err
}

// Step makes one update and returns the loss before it. It frees a and b.
func (t Trainer) Step(a, b *tensors.Tensor, learningRate float64) (float64, error) {
	output, err := Run(t.exec, a, b, tensors.FromScalar(float32(learningRate)))
	if err != nil {
		return 0, err
	}
	loss := float64(output[0])
	if math.IsNaN(loss) || math.IsInf(loss, 0) {
		return loss, ErrDiverged
	}
	return loss, nil
}

// Schedule returns the factor on the learning rate at a step, counted from 0: it rises over the
// first 2% of the steps, and falls to zero along half a cosine.
func Schedule(step, steps int) float64 {
	warmUp := min(1, float64(step+1)/(0.02*float64(steps)))
	return warmUp * (1 + math.Cos(math.Pi*float64(step)/float64(steps))) / 2
}
