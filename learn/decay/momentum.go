package decay

import (
	"github.com/gomlx/gomlx/pkg/core/dtypes"
	"github.com/gomlx/gomlx/pkg/core/graph"
	mlctx "github.com/gomlx/gomlx/pkg/ml/context"
	"github.com/gomlx/gomlx/pkg/ml/context/initializers"
	"github.com/gomlx/gomlx/pkg/ml/train/optimizers"
)

const momentumScope = "/MomentumOptimizer"

// Momentum is stochastic gradient descent with momentum, which GoMLX's own SGD lacks:
// v ← Momentum·v + g, then w ← w − LearningRate·v.
type Momentum struct {
	// LearningRate is the first value of GoMLX's learning-rate variable, which its schedules change.
	LearningRate float64
	Momentum     float64
}

// UpdateGraph builds one training step from a scalar loss.
func (m Momentum) UpdateGraph(vars *mlctx.Context, _ *graph.Graph, loss *graph.Node) {
	m.UpdateGraphWithGradients(vars, vars.BuildTrainableVariablesGradientsGraph(loss), loss.DType())
}

// UpdateGraphWithGradients builds one training step from gradients.
func (m Momentum) UpdateGraphWithGradients(vars *mlctx.Context, gradients []*graph.Node, lossDType dtypes.DType) {
	variables := trained(vars, gradients)
	g := gradients[0].Graph()
	rate := optimizers.LearningRateVar(vars, lossDType, m.LearningRate).ValueGraph(g)
	optimizers.IncrementGlobalStepGraph(vars, g, lossDType)
	for i, variable := range variables {
		state := vars.Checked(false).InAbsPath(momentumScope+variable.Scope()).WithInitializer(initializers.Zero).
			VariableWithShape(variable.Name(), variable.Shape()).SetTrainable(false)
		velocity := graph.Add(graph.MulScalar(state.ValueGraph(g), m.Momentum), gradients[i])
		state.SetValueGraph(velocity)
		step := graph.Mul(velocity, graph.ConvertDType(rate, velocity.DType()))
		variable.SetValueGraph(graph.Sub(variable.ValueGraph(g), step))
	}
}

// Clear deletes the velocities.
func (m Momentum) Clear(vars *mlctx.Context) error {
	return vars.InAbsPath(momentumScope).DeleteVariablesInScope()
}
