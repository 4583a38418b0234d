package nn

import (
	"slices"

	"github.com/gomlx/gomlx/pkg/core/graph"
	mlctx "github.com/gomlx/gomlx/pkg/ml/context"
)

// The axes of a batch of pictures.
const (
	Rows     = 1
	Columns  = 2
	Channels = 3
)

// Conv convolves x with size×size kernels, after a border of pad zeros has been put around it.
func Conv(vars *mlctx.Context, x *graph.Node, channels, size, pad int) *graph.Node {
	for _, axis := range []int{Columns, Rows} {
		if pad > 0 {
			border := x.Shape().Clone()
			border.Dimensions[axis] = pad
			zeros := graph.Zeros(x.Graph(), border)
			x = graph.Concatenate([]*graph.Node{zeros, x, zeros}, axis)
		}
		taps := make([]*graph.Node, size)
		for i := range taps {
			taps[i] = Crop(x, axis, i, size-1-i)
		}
		x = graph.Concatenate(taps, Channels)
	}
	return Dense(vars, x, channels)
}

// Crop drops elements from the two ends of an axis.
func Crop(x *graph.Node, axis, before, after int) *graph.Node {
	return graph.SliceAxis(x, axis, graph.AxisRange(before, x.Shape().Dim(axis)-after))
}

// Fold turns each 2×2 block of pixels into one pixel with four times the channels.
func Fold(x *graph.Node) *graph.Node {
	batch, rows, columns, channels := Dims(x)
	x = graph.Reshape(x, batch*rows/2, 2, columns/2, 2*channels)
	return graph.Reshape(graph.Transpose(x, 1, 2), batch, rows/2, columns/2, 4*channels)
}

// Unfold is the inverse of Fold.
func Unfold(x *graph.Node) *graph.Node {
	batch, rows, columns, channels := Dims(x)
	x = graph.Reshape(x, batch*rows, columns, 2, channels/2)
	return graph.Reshape(graph.Transpose(x, 1, 2), batch, 2*rows, 2*columns, channels/4)
}

// Pool combines each 2×2 block of pixels into one. An odd last row or column is dropped.
func Pool(x *graph.Node, combine func(a, b *graph.Node) *graph.Node) *graph.Node {
	for _, axis := range []int{Rows, Columns} {
		end := x.Shape().Dim(axis) &^ 1
		x = combine(
			graph.SliceAxis(x, axis, graph.AxisRange(0, end).Stride(2)),
			graph.SliceAxis(x, axis, graph.AxisRange(1, end).Stride(2)))
	}
	return x
}

// Enlarge repeats each pixel 2×2 times.
func Enlarge(x *graph.Node) *graph.Node {
	batch, rows, columns, channels := Dims(x)
	for _, axis := range []int{Channels, Columns} {
		x = graph.Concatenate(slices.Repeat([]*graph.Node{x}, 2), axis)
	}
	return graph.Reshape(x, batch, 2*rows, 2*columns, channels)
}

// Dims returns the four dimensions of a batch of pictures.
func Dims(x *graph.Node) (batch, rows, columns, channels int) {
	x.AssertRank(4)
	d := x.Shape().Dimensions
	return d[0], d[Rows], d[Columns], d[Channels]
}
