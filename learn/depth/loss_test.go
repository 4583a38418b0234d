package depth

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/backends/simplego"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"
	mlctx "github.com/gomlx/gomlx/pkg/ml/context"

	"github.com/adaflow/adaflow/learn/internal/nn"
)

var weightings = []Weighting{Constant, Falling, Rising}

func lossWith(weighting Weighting) Loss {
	loss := DefaultLoss()
	loss.Weighting, loss.Smoothness = weighting, 0.1
	return loss
}

// field returns a float64 tensor of two pictures.
func field(rows, columns, channels int, at func(x, y int) float64) *tensors.Tensor {
	values := make([]float64, 2*rows*columns*channels)
	for i := range values {
		values[i] = at(i/channels%columns, i/channels/columns%rows)
	}
	return tensors.FromFlatDataAndDimensions(values, 2, rows, columns, channels)
}

func noise(seed uint64, scale float64) func(x, y int) float64 {
	random := rand.New(rand.NewPCG(seed, 0))
	return func(_, _ int) float64 { return scale * random.Float64() }
}

// checkGradient compares a gradient with central differences at every stride'th element.
func checkGradient(t *testing.T, input, gradient *tensors.Tensor, stride int, loss func(*tensors.Tensor) *tensors.Tensor) {
	t.Helper()
	const step = 1e-6
	values, slopes := tensors.MustCopyFlatData[float64](input), tensors.MustCopyFlatData[float64](gradient)
	largest := max(slices.Max(slopes), -slices.Min(slopes))
	if !(largest > 0) {
		t.Fatalf("the largest gradient is %g", largest)
	}
	for i := 0; i < len(values); i += stride {
		at := func(offset float64) float64 {
			moved := slices.Clone(values)
			moved[i] += offset
			return tensors.ToScalar[float64](loss(tensors.FromFlatDataAndDimensions(moved, input.Shape().Dimensions...)))
		}
		if want := (at(step) - at(-step)) / (2 * step); !(math.Abs(slopes[i]-want) <= 1e-5*largest+1e-9) {
			t.Fatalf("element %d: the gradient is %g, the finite difference %g", i, slopes[i], want)
		}
	}
}

func TestLossGradientAgreesWithFiniteDifferences(t *testing.T) {
	const rows, columns = 9, 14 // odd at two levels
	left, right := field(rows, columns, 3, noise(1, 0.4)), field(rows, columns, 3, noise(2, 0.4))
	disparity := field(rows, columns, 1, noise(3, 5)) // some of it points outside the right picture
	for _, weighting := range weightings {
		t.Run(string(weighting), func(t *testing.T) {
			loss := lossWith(weighting)
			gradient := graph.MustNewExec(simplego.GetBackend(), func(left, right, d *graph.Node) *graph.Node {
				return graph.Gradient(loss.Graph(left, right, d), d)[0]
			}).MustExec1(left, right, disparity)
			withWeightsHeld := graph.MustNewExec(simplego.GetBackend(), loss.graph)
			checkGradient(t, disparity, gradient, 1, func(moved *tensors.Tensor) *tensors.Tensor {
				return withWeightsHeld.MustExec1(left, right, moved, disparity)
			})
		})
	}
}

func TestNetworkGradientAgreesWithFiniteDifferences(t *testing.T) {
	left, right := field(32, 32, 3, noise(1, 1)), field(32, 32, 3, noise(2, 1))
	vars, err := nn.NewContext(1)
	if err != nil {
		t.Fatal(err)
	}
	loss := func(vars *mlctx.Context, left, right *graph.Node) *graph.Node {
		return lossWith(Constant).Graph(left, right, Network(vars, left, 2))
	}
	value := mlctx.MustNewExec(simplego.GetBackend(), vars, loss)
	value.MustExec(left, right)
	variables := slices.DeleteFunc(slices.Collect(vars.IterVariables()), func(v *mlctx.Variable) bool { return !v.Trainable })
	set := func(variable *mlctx.Variable, value *tensors.Tensor) {
		if err := variable.SetValue(value); err != nil {
			panic(err)
		}
	}
	// Biases of exactly zero could leave pixels on the corner of an activation.
	jitter := noise(3, 0.05)
	for _, variable := range variables {
		values := tensors.MustCopyFlatData[float64](variable.MustValue())
		for i := range values {
			values[i] += jitter(0, 0)
		}
		set(variable, tensors.FromFlatDataAndDimensions(values, variable.Shape().Dimensions...))
	}
	gradients := mlctx.MustNewExec(simplego.GetBackend(), vars, func(vars *mlctx.Context, left, right *graph.Node) []*graph.Node {
		return vars.BuildTrainableVariablesGradientsGraph(loss(vars, left, right))
	}).MustExec(left, right)
	for i, variable := range variables {
		t.Run(variable.ScopeAndName(), func(t *testing.T) {
			original, err := variable.MustValue().LocalClone()
			if err != nil {
				t.Fatal(err)
			}
			checkGradient(t, original, gradients[i], original.Size()/3+1, func(moved *tensors.Tensor) *tensors.Tensor {
				set(variable, moved)
				return value.MustExec1(left, right)
			})
			set(variable, original)
		})
	}
}

func TestLossIsLeastAtTheTrueDisparity(t *testing.T) {
	const rows, columns, truth = 8, 64, 4
	wave := func(x int) float64 { return 0.5 + 0.1*math.Sin(float64(x)/4) }
	left := field(rows, columns, 1, func(x, _ int) float64 { return wave(x) })
	right := field(rows, columns, 1, func(x, _ int) float64 { return wave(x + truth) })
	for _, weighting := range weightings {
		exec := graph.MustNewExec(simplego.GetBackend(), lossWith(weighting).Graph)
		var losses []float64
		for d := range 2 * truth {
			disparity := field(rows, columns, 1, func(_, _ int) float64 { return float64(d) })
			losses = append(losses, tensors.ToScalar[float64](exec.MustExec1(left, right, disparity)))
		}
		if slices.Index(losses, slices.Min(losses)) != truth {
			t.Errorf("%s: losses by disparity are %.4f", weighting, losses)
		}
	}
}

func TestLossFollowsEachFormula(t *testing.T) {
	const gamma = 0.25 + 0.5
	disparity := field(4, 6, 1, func(x, y int) float64 { return 0.25*float64(x) + 0.5*float64(y) })
	right := field(4, 6, 3, func(_, _ int) float64 { return 0 })
	for _, rho := range []float64{0, 0.1, 0.9} {
		left := field(4, 6, 3, func(_, _ int) float64 { return rho })
		lambda := max(math.Exp(-rho/0.3)-0.1, 0)
		for weighting, want := range map[Weighting]float64{
			Constant: rho + 2*gamma,
			Falling:  rho + 2*math.Exp(-5*rho*rho)*gamma,
			Rising:   lambda*rho + 2*(1-lambda)*gamma,
		} {
			loss := Loss{Weighting: weighting, Smoothness: 2, Levels: 1, Falloff: 5, Alpha: 0.1, Beta: 0.3}
			got := tensors.ToScalar[float64](graph.MustNewExec(simplego.GetBackend(), loss.Graph).MustExec1(left, right, disparity))
			if math.Abs(got-want) > 1e-12 {
				t.Errorf("%s at ρ = %g: got %g, want %g", weighting, rho, got, want)
			}
		}
	}
}
