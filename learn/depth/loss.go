package depth

import (
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/gomlx/pkg/core/dtypes"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"

	"github.com/adaflow/adaflow/learn/internal/nn"
)

// Weighting says how the weight of smoothness follows the residual ρ.
type Weighting string

const (
	// Constant weights every pixel alike: ρ + s·γ.
	Constant Weighting = "constant"
	// Falling smooths less where the residual is large, so that the data is explored there first.
	// It is Wong, Hong and Soatto's rule: ρ + s·exp(−c·ρ·mean ρ)·γ.
	Falling Weighting = "falling"
	// Rising trusts the data less, and smooths more, where the residual is large. It is the rule of
	// adaflow's flow solver: λ·ρ + s·(1 − λ)·γ, with λ = max(exp(−ρ/β) − α, 0).
	Rising Weighting = "rising"
)

// Loss scores a disparity against a rectified stereo pair. At each pixel, ρ is the mean over the
// channels of |left(x) − right(x − d)|, and γ is |∂d/∂x| + |∂d/∂y|.
type Loss struct {
	Weighting Weighting
	// Smoothness is s. More gives flatter surfaces and blunter edges.
	Smoothness float64
	// Levels is the height of the halving pyramid that the loss is averaged over. Each level doubles
	// the error in disparity that the gradient can still correct.
	Levels int
	// Falloff is c, for Falling.
	Falloff float64
	// Alpha and Beta are for Rising: the least value of 1 − λ, and the residual at which exp(−ρ/β) is 1/e.
	Alpha, Beta float64
}

// DefaultLoss returns settings for pictures one or two hundred pixels wide.
func DefaultLoss() Loss {
	return Loss{
		Weighting:  Falling,
		Smoothness: 0.004,
		Levels:     3,
		Falloff:    45, // the authors' 5, for residuals summed over three channels
		Alpha:      0.2,
		Beta:       0.2,
	}
}

func (l Loss) validate(width, height int) error {
	switch {
	case !slices.Contains([]Weighting{Constant, Falling, Rising}, l.Weighting):
		return fmt.Errorf("the weighting is %q, not constant, falling or rising", l.Weighting)
	case l.Levels < 1 || min(width, height)>>(l.Levels-1) < 2:
		return fmt.Errorf("pictures of %d×%d cannot make a pyramid of %d levels", width, height, l.Levels)
	case !(l.Smoothness >= 0 && l.Falloff >= 0) || math.IsInf(l.Smoothness+l.Falloff, 0):
		return fmt.Errorf("smoothness (%g) and falloff (%g) must be finite and at least 0", l.Smoothness, l.Falloff)
	case l.Weighting == Rising && !(l.Alpha >= 0 && l.Alpha < 1 && l.Beta > 0):
		return fmt.Errorf("alpha (%g) must be from 0 to below 1, and beta (%g) above 0", l.Alpha, l.Beta)
	}
	return nil
}

// Graph returns the loss as a scalar. Like other graph functions, it panics on bad arguments.
//
// No gradient passes through the weights. If it did, a network could lower the loss by fitting worse.
func (l Loss) Graph(left, right, disparity *graph.Node) *graph.Node {
	return l.graph(left, right, disparity, disparity)
}

// graph takes its weights from the residual of a second disparity, held.
func (l Loss) graph(left, right, disparity, held *graph.Node) *graph.Node {
	batch, rows, columns, _ := nn.Dims(left)
	right.AssertDims(left.Shape().Dimensions...)
	disparity.AssertDims(batch, rows, columns, 1)
	if err := l.validate(columns, rows); err != nil {
		panic(err)
	}

	sum := graph.ScalarZero(left.Graph(), left.DType())
	for level := range l.Levels {
		if level > 0 {
			left, right = halve(left, 1), halve(right, 1)
			disparity, held = halve(disparity, 0.5), halve(held, 0.5)
		}
		data, smooth := l.weights(graph.StopGradient(residual(left, right, held)))
		sum = graph.Add(sum, graph.ReduceAllMean(graph.Mul(data, residual(left, right, disparity))))
		for _, axis := range []int{nn.Rows, nn.Columns} {
			slope := nn.Abs(graph.Sub(nn.Crop(disparity, axis, 1, 0), nn.Crop(disparity, axis, 0, 1)))
			sum = graph.Add(sum, graph.MulScalar(graph.ReduceAllMean(graph.Mul(between(smooth, axis), slope)), l.Smoothness))
		}
	}
	return graph.DivScalar(sum, float64(l.Levels))
}

// weights returns the factors on ρ and on s·γ.
func (l Loss) weights(rho *graph.Node) (data, smooth *graph.Node) {
	one := graph.ScalarOne(rho.Graph(), rho.DType())
	switch l.Weighting {
	case Falling:
		mean := graph.ReduceAndKeep(rho, graph.ReduceMean, nn.Rows, nn.Columns)
		return one, graph.Exp(graph.Mul(rho, graph.MulScalar(mean, -l.Falloff)))
	case Rising:
		lambda := graph.MaxScalar(graph.AddScalar(graph.Exp(graph.DivScalar(rho, -l.Beta)), -l.Alpha), 0)
		return lambda, graph.OneMinus(lambda)
	default:
		return one, one
	}
}

// between returns the weight halfway between each pixel and the next along an axis.
func between(weight *graph.Node, axis int) *graph.Node {
	if weight.IsScalar() {
		return weight
	}
	return graph.MulScalar(graph.Add(nn.Crop(weight, axis, 1, 0), nn.Crop(weight, axis, 0, 1)), 0.5)
}

func halve(x *graph.Node, scale float64) *graph.Node {
	return graph.MulScalar(nn.Pool(x, graph.Add), scale/4)
}

func residual(left, right, disparity *graph.Node) *graph.Node {
	return graph.ReduceAndKeep(nn.Abs(graph.Sub(left, warp(right, disparity))), graph.ReduceMean, nn.Channels)
}

// warp samples the right picture at x − d, linearly. Past its edge the border pixel repeats, so
// what the right camera cannot see pulls the disparity neither way.
func warp(right, disparity *graph.Node) *graph.Node {
	g := right.Graph()
	batch, rows, columns, channels := nn.Dims(right)
	position := graph.Sub(graph.Iota(g, disparity.Shape(), nn.Columns), disparity)
	whole := graph.StopGradient(graph.Floor(position))
	rowStart := graph.MulScalar(graph.Iota(g, shapes.Make(dtypes.Int32, batch*rows, columns), 0), columns)
	sample := func(column *graph.Node) *graph.Node {
		column = graph.ConvertDType(graph.ClipScalar(column, 0, float64(columns-1)), dtypes.Int32)
		index := graph.Add(graph.Reshape(rowStart, batch, rows, columns, 1), column)
		return graph.Gather(graph.Reshape(right, -1, channels), index)
	}
	before, after := sample(whole), sample(graph.OnePlus(whole))
	return graph.Add(before, graph.Mul(graph.Sub(after, before), graph.Sub(position, whole)))
}
