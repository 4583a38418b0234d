package nn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/backends/simplego"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"
	mlctx "github.com/gomlx/gomlx/pkg/ml/context"
)

func randomTensor(seed uint64, dims ...int) *tensors.Tensor {
	random := rand.New(rand.NewPCG(seed, 0))
	size := 1
	for _, dim := range dims {
		size *= dim
	}
	values := make([]float32, size)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return tensors.FromFlatDataAndDimensions(values, dims...)
}

type layer func(vars *mlctx.Context, x *graph.Node) *graph.Node

// checkLayer compares the value and every gradient with those of a reference made of GoMLX's plain
// operations, on its plain back end.
func checkLayer(t *testing.T, got, want layer, xDims []int, weightDims ...int) {
	t.Helper()
	run := func(f layer, fast bool) []*tensors.Tensor {
		backend, vars := simplego.GetBackend(), mlctx.New().Checked(false)
		if fast {
			backend = Backend()
		}
		if weightDims != nil {
			vars.VariableWithValue("weights", randomTensor(1, weightDims...))
			vars.VariableWithValue("biases", randomTensor(2, weightDims[len(weightDims)-1]))
		}
		return mlctx.MustNewExec(backend, vars, func(vars *mlctx.Context, x *graph.Node) []*graph.Node {
			y := f(vars, x)
			loss := graph.ReduceAllSum(graph.Mul(y, graph.Const(x.Graph(), randomTensor(3, y.Shape().Dimensions...))))
			inputs := []*graph.Node{x}
			if weightDims != nil {
				weights, biases := parameters(vars, x, weightDims...)
				inputs = append(inputs, weights, biases)
			}
			return append(graph.Gradient(loss, inputs...), y)
		}).MustExec(randomTensor(4, xDims...))
	}
	wanted := run(want, false)
	for i, output := range run(got, true) {
		if !output.InDelta(wanted[i], 1e-3) {
			t.Errorf("output %d is %v, want %v", i, output, wanted[i])
		}
	}
}

func TestDenseMatchesPlainProduct(t *testing.T) {
	for _, dims := range [][3]int{{1, 1, 1}, {7, 3, 9}, {70, 130, 5}} {
		checkLayer(t,
			func(vars *mlctx.Context, x *graph.Node) *graph.Node { return Dense(vars, x, dims[2]) },
			func(vars *mlctx.Context, x *graph.Node) *graph.Node {
				weights, biases := parameters(vars, x, dims[1:]...)
				return graph.Add(graph.MatMul(x, weights), graph.Reshape(biases, 1, -1))
			}, dims[:2], dims[1:]...)
	}
}

func TestConvMatchesSumOverTaps(t *testing.T) {
	const in, out = 3, 4
	for _, c := range []struct{ size, pad, rows, columns int }{{3, 1, 2, 7}, {5, 2, 6, 5}, {5, 0, 6, 8}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			reference := func(vars *mlctx.Context, x *graph.Node) *graph.Node {
				kernel, biases := parameters(vars, x, c.size, c.size, in, out)
				x = zeroPad(zeroPad(x, Rows, c.pad, c.pad), Columns, c.pad, c.pad)
				y := graph.Reshape(biases, 1, 1, 1, out)
				for row := range c.size {
					for column := range c.size {
						tap := graph.Reshape(graph.Slice(kernel, graph.AxisElem(row), graph.AxisElem(column)), in, out)
						shifted := Crop(Crop(x, Rows, row, c.size-1-row), Columns, column, c.size-1-column)
						y = graph.Add(y, graph.Einsum("byxi,io->byxo", shifted, tap))
					}
				}
				return y
			}
			checkLayer(t, func(vars *mlctx.Context, x *graph.Node) *graph.Node { return Conv(vars, x, out, c.size, c.pad) },
				reference, []int{2, c.rows, c.columns, in}, c.size, c.size, in, out)
		})
	}
}

func TestPointwiseFunctionsMatchGoMLX(t *testing.T) {
	type function = func(*graph.Node) *graph.Node
	for name, pair := range map[string][2]function{
		"ReLU":   {ReLU, func(x *graph.Node) *graph.Node { return graph.MaxScalar(x, 0) }},
		"Leaky":  {LeakyReLU, func(x *graph.Node) *graph.Node { return graph.Max(x, graph.DivScalar(x, 8)) }},
		"Abs":    {Abs, graph.Abs},
		"Max":    {func(x *graph.Node) *graph.Node { return Pool(x, Max) }, func(x *graph.Node) *graph.Node { return Pool(x, graph.Max) }},
		"Unfold": {func(x *graph.Node) *graph.Node { return Unfold(Fold(x)) }, func(x *graph.Node) *graph.Node { return graph.AddScalar(x, 0) }},
	} {
		t.Run(name, func(t *testing.T) {
			checkLayer(t,
				func(_ *mlctx.Context, x *graph.Node) *graph.Node { return pair[0](x) },
				func(_ *mlctx.Context, x *graph.Node) *graph.Node { return pair[1](x) }, []int{2, 4, 6, 3})
		})
	}
}

func TestFoldAndPoolTakeBlocks(t *testing.T) {
	picture := tensors.FromFlatDataAndDimensions([]float32{1, 2, 3, 4, 5, 6, 7, 8}, 1, 2, 4, 1)
	outputs := graph.MustNewExec(Backend(), func(x *graph.Node) (folded, sums *graph.Node) {
		return Fold(x), Pool(x, graph.Add)
	}).MustExec(picture)
	for i, want := range [][]float32{{1, 2, 5, 6, 3, 4, 7, 8}, {14, 22}} {
		if got := tensors.MustCopyFlatData[float32](outputs[i]); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestScheduleWarmsUpAndDiesAway(t *testing.T) {
	for step, want := range map[int]float64{0: 0.05, 19: 1, 500: 0.5, 999: 0} {
		if got := Schedule(step, 1000); math.Abs(got-want) > 1e-3 {
			t.Errorf("step %d: got %g, want %g", step, got, want)
		}
	}
}
