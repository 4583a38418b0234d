package depth

import (
	"fmt"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"
	mlctx "github.com/gomlx/gomlx/pkg/ml/context"

	"github.com/adaflow/adaflow/learn/internal/nn"
)

// Stride is what the width and height of a network's pictures must be multiples of.
const Stride = 16

// The range of disparity, as a share of the picture's width. With KITTI's cameras it is 1 to 100 m.
const (
	MinDisparity = 0.003
	MaxDisparity = 0.3
)

// Network returns the disparity of a batch of left pictures. It is an encoder-decoder with skip
// connections and four halvings, whose levels have 1, 2, 4 and 6 times the given channels.
// Its variables go in the scope of vars.
func Network(vars *mlctx.Context, pictures *graph.Node, channels int) *graph.Node {
	_, rows, columns, _ := nn.Dims(pictures)
	if rows%Stride != 0 || columns%Stride != 0 {
		panic(fmt.Errorf("pictures of %d×%d are not multiples of %d", columns, rows, Stride))
	}
	dense := func(name string, x *graph.Node, width int) *graph.Node {
		return nn.LeakyReLU(nn.Dense(vars.In(name), x, width))
	}
	conv := func(name string, x *graph.Node) *graph.Node {
		return nn.LeakyReLU(nn.Conv(vars.In(name), x, x.Shape().Dim(nn.Channels), 3, 1))
	}
	up := func(name string, x, skip *graph.Node) *graph.Node {
		return nn.LeakyReLU(graph.Add(skip, nn.Unfold(nn.Dense(vars.In(name), x, 4*skip.Shape().Dim(nn.Channels)))))
	}

	half := dense("down1", withPosition(nn.Fold(graph.MulScalar(graph.AddScalar(pictures, -0.45), 4))), channels)
	quarter := conv("encode2", dense("down2", nn.Fold(half), 2*channels))
	eighth := conv("encode3", dense("down3", nn.Fold(quarter), 4*channels))
	x := conv("encode4", dense("down4", nn.Fold(eighth), 6*channels))

	// The horizon and the vanishing point are facts of the whole picture.
	whole := dense("whole", graph.ReduceAndKeep(x, graph.ReduceMean, nn.Rows, nn.Columns), 6*channels)
	x = conv("decode4", graph.Add(x, whole))
	x = conv("decode3", up("up3", x, eighth))
	x = conv("decode2", up("up2", x, quarter))
	x = nn.Unfold(nn.Dense(vars.In("output"), up("up1", x, half), 4))

	// Training starts from a nearly even disparity, about 3% of the width.
	share := graph.Sigmoid(graph.AddScalar(graph.MulScalar(x, 0.1), -2.3))
	share = graph.AddScalar(graph.MulScalar(share, MaxDisparity-MinDisparity), MinDisparity)
	return graph.MulScalar(share, columns)
}

// withPosition adds each pixel's row and column, from −1 to 1, as channels.
func withPosition(x *graph.Node) *graph.Node {
	batch, rows, columns, _ := nn.Dims(x)
	parts := []*graph.Node{x}
	for _, axis := range []int{nn.Rows, nn.Columns} {
		index := graph.Iota(x.Graph(), shapes.Make(x.DType(), batch, rows, columns, 1), axis)
		parts = append(parts, graph.AddScalar(graph.MulScalar(index, 2/float64(x.Shape().Dim(axis)-1)), -1))
	}
	return graph.Concatenate(parts, nn.Channels)
}
