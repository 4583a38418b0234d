package decay

import (
	"github.com/gomlx/gomlx/pkg/core/dtypes"
	"github.com/gomlx/gomlx/pkg/core/graph"
	mlctx "github.com/gomlx/gomlx/pkg/ml/context"
	"github.com/gomlx/gomlx/pkg/ml/train/optimizers"
	"github.com/gomlx/gomlx/pkg/support/exceptions"

	"github.com/adaflow/adaflow/learn/internal/nn"
)

// Optimizer is a GoMLX optimiser that adds adaptive weight decay to the gradient of every
// trainable variable, and leaves the update to another optimiser.
type Optimizer struct {
	// Base makes the update: a [Momentum], or GoMLX's SGD, Adam or RMSProp with no decay of its own.
	Base optimizers.Interface
	// Lambda is the rate of decay where θ is 1. Zero turns decay off.
	Lambda float64
	// Alpha is the slope of θ. Zero gives ordinary weight decay.
	Alpha float64
}

// New returns the method's usual form: momentum 0.9, [DefaultLambda] and [DefaultAlpha].
func New(learningRate float64) Optimizer {
	return Optimizer{
		Base:   Momentum{LearningRate: learningRate, Momentum: 0.9},
		Lambda: DefaultLambda,
		Alpha:  DefaultAlpha,
	}
}

// gradientUpdater is GoMLX's train.OptimizeWithGradients.
type gradientUpdater interface {
	UpdateGraphWithGradients(vars *mlctx.Context, gradients []*graph.Node, lossDType dtypes.DType)
}

// UpdateGraph builds one training step from a scalar loss.
func (o Optimizer) UpdateGraph(vars *mlctx.Context, _ *graph.Graph, loss *graph.Node) {
	o.UpdateGraphWithGradients(vars, vars.BuildTrainableVariablesGradientsGraph(loss), loss.DType())
}

// UpdateGraphWithGradients builds one training step from gradients, which may be accumulated ones.
func (o Optimizer) UpdateGraphWithGradients(vars *mlctx.Context, gradients []*graph.Node, lossDType dtypes.DType) {
	base, ok := o.Base.(gradientUpdater)
	if !ok {
		exceptions.Panicf("decay: the base optimiser (%T) has no UpdateGraphWithGradients method", o.Base)
	}
	decayed := make([]*graph.Node, len(gradients))
	for i, variable := range trained(vars, gradients) {
		gradient := gradients[i]
		weights := variable.ValueGraph(gradient.Graph())
		if o.Alpha != 0 {
			weights = graph.Mul(weights, Theta(gradient, o.Alpha))
		}
		decayed[i] = graph.Add(gradient, graph.MulScalar(weights, o.Lambda))
	}
	base.UpdateGraphWithGradients(vars, decayed, lossDType)
}

// Clear deletes the base optimiser's variables.
func (o Optimizer) Clear(vars *mlctx.Context) error { return o.Base.Clear(vars) }

// Theta returns θ for each element of one layer's gradient.
func Theta(gradient *graph.Node, alpha float64) *graph.Node {
	magnitude := graph.Max(gradient, graph.Neg(gradient)) // faster than Abs in the pure-Go back end
	if gradient.DType().IsHalfPrecision() {
		magnitude = graph.ConvertDType(magnitude, dtypes.Float32) // squares would underflow
	}
	// Measured from the first magnitude, equal magnitudes have a deviation of exactly zero.
	magnitude = graph.Sub(magnitude, nn.First(magnitude))
	deviation := graph.Sub(magnitude, graph.ReduceAllMean(magnitude))
	sigma := graph.Sqrt(graph.ReduceAllMean(graph.Square(deviation)))
	zero := graph.ZerosLike(sigma)
	slope := graph.Where(graph.GreaterThan(sigma, zero), graph.MulScalar(graph.Reciprocal(sigma), -alpha), zero)
	theta := graph.Reciprocal(graph.MulScalar(graph.OnePlus(graph.Exp(graph.Mul(deviation, slope))), 0.5))
	return graph.ConvertDType(theta, gradient.DType())
}

// trained returns the variables that the gradients belong to, in their order.
func trained(vars *mlctx.Context, gradients []*graph.Node) []*mlctx.Variable {
	if len(gradients) == 0 {
		exceptions.Panicf("decay: the loss depends on no trainable variable")
	}
	var variables []*mlctx.Variable
	for variable := range vars.IterVariables() {
		if variable.Trainable && variable.InUseByGraph(gradients[0].Graph()) {
			variables = append(variables, variable)
		}
	}
	if len(variables) != len(gradients) {
		exceptions.Panicf("decay: %d gradients for %d trainable variables", len(gradients), len(variables))
	}
	return variables
}
