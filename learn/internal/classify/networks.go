package classify

import (
	"github.com/gomlx/gomlx/pkg/core/graph"
	mlctx "github.com/gomlx/gomlx/pkg/ml/context"

	"github.com/adaflow/adaflow/learn/internal/nn"
)

// architecture is 5×5 convolutions, each max-pooled, then hidden layers, all with ReLU.
type architecture struct {
	convolutions []int
	hidden       []int
	minSide      int // of the pictures
}

var architectures = map[string]architecture{
	"NN-2":    {hidden: []int{256, 128}},
	"NN-3":    {hidden: []int{256, 256, 128}},
	"LeNet-4": {convolutions: []int{4, 16}, hidden: []int{120}, minSide: 12},
}

func (a architecture) logits(vars *mlctx.Context, x *graph.Node, classes int) *graph.Node {
	pad := 2 // as in LeNet, only the picture is padded
	for i, channels := range a.convolutions {
		x = nn.ReLU(nn.Pool(nn.Conv(vars.Inf("conv%d", i), x, channels, 5, pad), nn.Max))
		pad = 0
	}
	x = graph.Reshape(x, x.Shape().Dim(0), -1)
	for i, width := range a.hidden {
		x = nn.ReLU(nn.Dense(vars.Inf("hidden%d", i), x, width))
	}
	return nn.Dense(vars.In("output"), x, classes)
}

func crossEntropy(logits, oneHot *graph.Node) *graph.Node {
	return graph.Neg(graph.ReduceAllMean(graph.ReduceSum(graph.Mul(oneHot, graph.LogSoftmax(logits)), 1)))
}
