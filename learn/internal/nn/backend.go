// Package nn holds the GoMLX back end and the layers that the networks here share.
//
// GoMLX's pure-Go back end differentiates a matrix product element by element and cannot
// differentiate a convolution. These layers reduce both to matrix products, forward and
// backward, and the back end hands those to a BLAS. They are ordinary graphs, so they run on
// any other back end too.
package nn

import (
	"runtime"
	"sync"

	"github.com/gomlx/gomlx/backends"
	"github.com/gomlx/gomlx/backends/simplego"
	"github.com/gomlx/gomlx/backends/simplego/packgemm"
	"github.com/gomlx/gomlx/pkg/core/tensors"
	mlctx "github.com/gomlx/gomlx/pkg/ml/context"
	"github.com/gomlx/gomlx/pkg/ml/context/initializers"
)

// Backend returns GoMLX's pure-Go back end, with a BLAS for matrix products. It takes float32 only.
var Backend = sync.OnceValue(func() backends.Backend {
	packgemm.RegisterGEMM[float32, float32]("BLAS", batchedGEMM, nil, packgemm.PriorityDTypeSIMD)
	config := "packgemm"
	if runtime.GOMAXPROCS(0) == 1 {
		config += ",ops_sequential"
	}
	backend, err := simplego.New(config)
	if err != nil {
		panic(err) // the configuration is a constant
	}
	return backend
})

// batchedGEMM is generic because the type of GoMLX's worker pool is not exported.
func batchedGEMM[Pool any](alpha, beta float32, a, b []float32, batch, m, n, k int, c []float32,
	_ packgemm.BufAllocFn[float32], _ packgemm.BufReleaseFn, _ Pool,
) error {
	for i := range batch {
		gemm(m, n, k, alpha, a[i*m*k:], b[i*k*n:], beta, c[i*m*n:])
	}
	return nil
}

// NewContext returns an empty set of variables whose first values follow from the seed.
func NewContext(seed int64) (*mlctx.Context, error) {
	vars := mlctx.New().Checked(false)
	return vars.WithInitializer(initializers.HeFn(vars)), vars.SetRNGStateFromSeed(seed)
}

// Run executes a graph with one float32 output and returns that. It frees the inputs.
func Run(exec *mlctx.Exec, inputs ...*tensors.Tensor) ([]float32, error) {
	args := make([]any, len(inputs))
	for i, input := range inputs {
		args[i] = input
		defer input.MustFinalizeAll()
	}
	output, err := exec.Exec1(args...)
	if err != nil {
		return nil, err
	}
	defer output.MustFinalizeAll()
	return tensors.CopyFlatData[float32](output)
}
