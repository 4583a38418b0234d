package decay_test

import (
	"fmt"
	"log"

	"github.com/gomlx/gomlx/backends/simplego"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"
	mlctx "github.com/gomlx/gomlx/pkg/ml/context"
	"github.com/gomlx/gomlx/pkg/ml/train"
	"github.com/gomlx/gomlx/pkg/ml/train/losses"

	"github.com/adaflow/adaflow/learn/decay"
)

// The weight with the largest gradient decays most.
func ExampleAdd() {
	weights := []float32{1, 1, 1}
	gradient := []float32{0.1, -0.2, 0.3}
	decay.Add(gradient, weights, 0.01, decay.DefaultAlpha)
	fmt.Printf("%.3f\n", gradient)
	// Output: [0.100 -0.190 0.320]
}

// An Optimizer goes into GoMLX's trainer like any other. This one fits y = 2·x₀ − x₁.
func ExampleOptimizer() {
	vars := mlctx.New()
	model := func(vars *mlctx.Context, _ any, inputs []*graph.Node) []*graph.Node {
		weights := vars.VariableWithValue("weights", [][]float32{{0}, {0}}).ValueGraph(inputs[0].Graph())
		return []*graph.Node{graph.MatMul(inputs[0], weights)}
	}
	trainer := train.NewTrainer(simplego.GetBackend(), vars, model, losses.MeanSquaredError, decay.New(0.1), nil, nil)
	for range 200 {
		x := tensors.FromValue([][]float32{{1, 0}, {0, 1}, {1, 1}})
		y := tensors.FromValue([][]float32{{2}, {-1}, {1}})
		if _, err := trainer.TrainStep(nil, []*tensors.Tensor{x}, []*tensors.Tensor{y}); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("%.1f\n", vars.GetVariable("weights").MustValue().Value())
	// Output: [[2.0] [-1.0]]
}
