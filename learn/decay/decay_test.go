package decay_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/backends/simplego"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"
	mlctx "github.com/gomlx/gomlx/pkg/ml/context"
	"github.com/gomlx/gomlx/pkg/ml/train/optimizers"

	"github.com/adaflow/adaflow/learn/decay"
)

func normal(seed uint64, count int, scale float64) []float32 {
	random := rand.New(rand.NewPCG(seed, 0))
	values := make([]float32, count)
	for i := range values {
		values[i] = float32(scale * random.NormFloat64())
	}
	return values
}

func near(a, b []float32, tolerance float64) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return math.Abs(float64(x-y)) <= tolerance })
}

// thetas computes θ both ways that the package offers.
func thetas(gradient []float32, alpha float64) map[string][]float32 {
	sum := make([]float64, len(gradient))
	for i, g := range gradient {
		sum[i] = float64(g)
	}
	decay.Add(sum, slices.Repeat([]float64{1}, len(sum)), 1, alpha)
	added := make([]float32, len(sum))
	for i := range sum {
		added[i] = float32(sum[i] - float64(gradient[i]))
	}
	theta := graph.MustNewExec(simplego.GetBackend(), func(g *graph.Node) *graph.Node { return decay.Theta(g, alpha) }).MustExec1(gradient)
	return map[string][]float32{"Add": added, "Theta": tensors.MustCopyFlatData[float32](theta)}
}

func TestThetaFollowsTheFormula(t *testing.T) {
	// The magnitudes have mean 2 and deviation 1.
	low, high := float32(2/(1+math.Exp(4))), float32(2/(1+math.Exp(-4)))
	for name, got := range thetas([]float32{1, -3, -1, 3}, 4) {
		if want := []float32{low, high, low, high}; !near(got, want, 1e-6) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestEqualGradientsDecayAsUsual(t *testing.T) {
	for _, gradient := range [][]float32{{0}, {0.3}, {0, 0, 0}, slices.Repeat([]float32{0.1, -0.1}, 50_001)} {
		for name, got := range thetas(gradient, 4) {
			if !near(got, slices.Repeat([]float32{1}, len(gradient)), 1e-7) {
				t.Errorf("%s: %d gradients of %g give θ = %g", name, len(gradient), gradient[0], got[0])
			}
		}
	}
	decay.Add[float32](nil, nil, 1, 4)
}

func TestThetaIgnoresTheScaleOfTheGradient(t *testing.T) {
	for _, alpha := range []float64{4, 1000} { // the second overflows the exponential
		want := thetas(normal(1, 300, 1), alpha)["Add"]
		for _, scale := range []float64{1e-12, 1, 1e6} {
			for name, got := range thetas(normal(1, 300, scale), alpha) {
				if !near(got, want, 1e-5*alpha) {
					t.Errorf("%s: θ differs at scale %g, α = %g", name, scale, alpha)
				}
			}
		}
	}
}

func TestZeroAlphaIsOrdinaryDecay(t *testing.T) {
	gradient, weights := normal(1, 100, 1), normal(2, 100, 1)
	want := make([]float32, len(gradient))
	for i := range want {
		want[i] = gradient[i] + 0.25*weights[i]
	}
	if decay.Add(gradient, weights, 0.25, 0); !slices.Equal(gradient, want) {
		t.Errorf("got %v, want %v", gradient, want)
	}
}

// descend makes three steps on a loss whose gradient for each layer is constant.
func descend(optimizer optimizers.Interface, weights, gradients [][]float32) (*mlctx.Context, error) {
	vars := mlctx.New().Checked(false)
	exec := mlctx.MustNewExec(simplego.GetBackend(), vars, func(vars *mlctx.Context, g *graph.Graph) *graph.Node {
		loss := graph.ReduceAllSum(vars.VariableWithValue("frozen", []float32{1}).SetTrainable(false).ValueGraph(g))
		for i := range weights {
			w := vars.Inf("layer%d", i).VariableWithValue("w", slices.Clone(weights[i])).ValueGraph(g)
			loss = graph.Add(loss, graph.ReduceAllSum(graph.Mul(w, graph.Const(g, gradients[i]))))
		}
		optimizer.UpdateGraph(vars, g, loss)
		return loss
	})
	for range 3 {
		if _, err := exec.Exec(); err != nil {
			return nil, err
		}
	}
	return vars, nil
}

func TestOptimizerMatchesALoopOverSlices(t *testing.T) {
	const rate, lambda = 0.1, 0.5
	for _, c := range []struct {
		base            optimizers.Interface
		momentum, alpha float64
	}{
		{decay.Momentum{LearningRate: rate, Momentum: 0.9}, 0.9, 4},
		{decay.Momentum{LearningRate: rate, Momentum: 0.9}, 0.9, 0},
		{optimizers.StochasticGradientDescent().WithDecay(false).WithLearningRate(rate), 0, 4},
	} {
		weights := [][]float32{normal(1, 20, 1), normal(2, 7, 1)}
		gradients := [][]float32{normal(3, 20, 1), normal(4, 7, 0.01)}
		optimizer := decay.Optimizer{Base: c.base, Lambda: lambda, Alpha: c.alpha}
		vars, err := descend(optimizer, weights, gradients)
		if err != nil {
			t.Fatal(err)
		}
		for layer, want := range weights {
			velocity := make([]float32, len(want))
			for range 3 {
				gradient := slices.Clone(gradients[layer])
				decay.Add(gradient, want, lambda, c.alpha)
				for i := range want {
					velocity[i] = float32(c.momentum)*velocity[i] + gradient[i]
					want[i] -= rate * velocity[i]
				}
			}
			got := tensors.MustCopyFlatData[float32](vars.Inf("layer%d", layer).GetVariable("w").MustValue())
			if !near(got, want, 1e-5) {
				t.Errorf("%+v, layer %d: got %v, want %v", c, layer, got, want)
			}
		}
		before := vars.NumVariables()
		if err := optimizer.Clear(vars); err != nil || c.momentum > 0 && vars.NumVariables() != before-len(weights) {
			t.Errorf("Clear left %d of %d variables: %v", vars.NumVariables(), before, err)
		}
	}
}

func TestMissingBaseIsNamed(t *testing.T) {
	_, err := descend(decay.Optimizer{}, [][]float32{{1}}, [][]float32{{1}})
	if err == nil || !strings.Contains(err.Error(), "base optimiser") {
		t.Errorf("got %v", err)
	}
}
