package nn

import (
	"slices"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"
	mlctx "github.com/gomlx/gomlx/pkg/ml/context"
)

// Dense maps the last axis of x to the given width, with weights and biases in the scope of vars.
func Dense(vars *mlctx.Context, x *graph.Node, width int) *graph.Node {
	weights, biases := parameters(vars, x, x.Shape().Dim(-1), width)
	return affine(x, weights, biases)
}

func parameters(vars *mlctx.Context, x *graph.Node, dims ...int) (weights, biases *graph.Node) {
	return vars.VariableWithShape("weights", shapes.Make(x.DType(), dims...)).ValueGraph(x.Graph()),
		vars.VariableWithShape("biases", shapes.Make(x.DType(), dims[len(dims)-1])).ValueGraph(x.Graph())
}

// affine returns x·w + b along the last axis of x, with gradients that are matrix products themselves.
//
// GoMLX takes custom gradients for functions of one input only. So the result keeps the gradient
// that reaches it, and each input, tied to the result by a term that is zero, derives its own from that.
func affine(x, w, b *graph.Node) *graph.Node {
	dims := slices.Clone(x.Shape().Dimensions)
	dims[len(dims)-1] = w.Shape().Dim(1)
	x = graph.Reshape(x, -1, w.Shape().Dim(0))

	var upstream *graph.Node
	tie := func(input *graph.Node, gradient func() *graph.Node) *graph.Node {
		input = graph.IdentityWithCustomGradient(input, func(_, _ *graph.Node) *graph.Node { return gradient() })
		return graph.MulScalar(First(input), 0)
	}
	ones := graph.Ones(x.Graph(), shapes.Make(x.DType(), x.Shape().Dim(0), 1))
	zero := tie(x, func() *graph.Node { return graph.MatMul(upstream, transpose(w)) })
	zero = graph.Add(zero, tie(w, func() *graph.Node { return transposedProduct(x, upstream) }))
	zero = graph.Add(zero, tie(b, func() *graph.Node { return graph.Reshape(transposedProduct(ones, upstream), -1) }))

	y := graph.Add(graph.MatMul(x, w), graph.MatMul(ones, graph.Reshape(b, 1, -1)))
	y = graph.IdentityWithCustomGradient(graph.Add(graph.StopGradient(y), zero), func(_, v *graph.Node) *graph.Node {
		upstream = v
		return v
	})
	return graph.Reshape(y, dims...)
}

// transposedProduct returns aᵀ·b, transposing as few numbers as it can.
func transposedProduct(a, b *graph.Node) *graph.Node {
	if a.Shape().Size() <= b.Shape().Size()+a.Shape().Dim(1)*b.Shape().Dim(1) {
		return graph.MatMul(transpose(a), b)
	}
	return transpose(graph.MatMul(transpose(b), a))
}

func transpose(x *graph.Node) *graph.Node { return graph.Transpose(x, 0, 1) }

// First returns the first element of x as a scalar.
func First(x *graph.Node) *graph.Node {
	return graph.Reshape(graph.Slice(x, graph.AxisElem(0).Spacer()))
}
