//go:build !openblas

package nn

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
)

// gemm sets the m×n matrix c to alpha·a·b + beta·c.
func gemm(m, n, k int, alpha float32, a, b []float32, beta float32, c []float32) {
	blas32.Implementation().Sgemm(blas.NoTrans, blas.NoTrans, m, n, k, alpha, a, k, b, n, beta, c, n)
}
