package nn

import (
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
//
// The kernel's columns are gathered before the matrix product and its rows are summed after it,
// which moves far fewer numbers than gathering whole patches.
func Conv(vars *mlctx.Context, x *graph.Node, channels, size, pad int) *graph.Node {
	kernel, biases := parameters(vars, x, size, size, x.Shape().Dim(Channels), channels)
	kernel = graph.Reshape(graph.Transpose(graph.Reshape(kernel, size, -1, channels), 0, 1), -1, size*channels)

	columnTaps := make([]*graph.Node, size)
	for i := range columnTaps {
		columnTaps[i] = window(x, Columns, i, size, pad, graph.AxisRange())
	}
	// The biases go with the kernel's middle row, which never falls in the border.
	biases = zeroPad(biases, 0, size/2*channels, (size-1)/2*channels)
	rowTaps := affine(graph.Concatenate(columnTaps, Channels), kernel, biases)

	y := window(rowTaps, Rows, 0, size, pad, graph.AxisRange(0, channels))
	for i := 1; i < size; i++ {
		y = graph.Add(y, window(rowTaps, Rows, i, size, pad, graph.AxisRange(i*channels, (i+1)*channels)))
	}
	return y
}

// window returns what one tap of a kernel sees of some channels, along an axis.
func window(x *graph.Node, axis, tap, size, pad int, channels graph.SliceAxisSpec) *graph.Node {
	length := x.Shape().Dim(axis)
	start, end := tap-pad, length+pad-(size-1-tap)
	part := []graph.SliceAxisSpec{graph.AxisRange(), graph.AxisRange(), graph.AxisRange(), channels}
	part[axis] = graph.AxisRange(max(start, 0), min(end, length))
	return zeroPad(graph.Slice(x, part...), axis, -start, end-length)
}

// zeroPad stands in for graph.Pad, which has no gradient. Counts below 1 add nothing.
func zeroPad(x *graph.Node, axis, before, after int) *graph.Node {
	zeros := func(count int) *graph.Node {
		shape := x.Shape().Clone()
		shape.Dimensions[axis] = count
		return graph.Zeros(x.Graph(), shape)
	}
	if before > 0 {
		x = graph.Concatenate([]*graph.Node{zeros(before), x}, axis)
	}
	if after > 0 {
		x = graph.Concatenate([]*graph.Node{x, zeros(after)}, axis)
	}
	return x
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

// Dims returns the four dimensions of a batch of pictures.
func Dims(x *graph.Node) (batch, rows, columns, channels int) {
	x.AssertRank(4)
	d := x.Shape().Dimensions
	return d[0], d[Rows], d[Columns], d[Channels]
}
