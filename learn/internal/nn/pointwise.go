package nn

import "github.com/gomlx/gomlx/pkg/core/graph"

// The pure-Go back end branches on every element in Sign and Abs, and so in the gradients of Max
// and Abs. On signs as random as a network's, the forms below are several times faster.

// ReLU returns max(x, 0).
func ReLU(x *graph.Node) *graph.Node { return graph.Mul(x, positive(x)) }

// Abs returns |x|. Its gradient at 0 is 0.
func Abs(x *graph.Node) *graph.Node {
	return graph.Mul(x, graph.StopGradient(graph.ClipScalar(graph.MulScalar(x, steep), -1, 1)))
}

// Max returns the larger of a and b.
func Max(a, b *graph.Node) *graph.Node { return graph.Add(a, ReLU(graph.Sub(b, a))) }

// steep is the slope of the ramp that stands in for a step.
const steep = 0x1p100

func positive(x *graph.Node) *graph.Node {
	return graph.StopGradient(graph.ClipScalar(graph.MulScalar(x, steep), 0, 1))
}
