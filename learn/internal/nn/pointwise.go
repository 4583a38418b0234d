package nn

import "github.com/gomlx/gomlx/pkg/core/graph"

// ReLU returns max(x, 0).
func ReLU(x *graph.Node) *graph.Node { return bend(x, 0) }

// LeakyReLU returns max(x, x/8). Unlike ReLU, it cannot leave a narrow layer without any gradient.
func LeakyReLU(x *graph.Node) *graph.Node { return bend(x, 0.125) }

// Abs returns |x|. Its gradient at 0 is 0.
func Abs(x *graph.Node) *graph.Node { return bend(x, -1) }

// Max returns the larger of a and b.
func Max(a, b *graph.Node) *graph.Node { return graph.Add(a, ReLU(graph.Sub(b, a))) }

// bend multiplies the negative elements of x by a slope. It tells the sign by a steep ramp: the
// pure-Go back end branches on every element in Sign, and so in the gradients of Max and Abs,
// which is slow on signs as random as a network's.
func bend(x *graph.Node, slope float64) *graph.Node {
	return graph.Mul(x, graph.StopGradient(graph.ClipScalar(graph.MulScalar(x, 0x1p100), slope, 1)))
}
