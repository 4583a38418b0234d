//go:build openblas

package nn

// #cgo pkg-config: openblas
// #include <cblas.h>
import "C"

// The back end already runs operations side by side; OpenBLAS's own threads would only spin.
func init() { C.openblas_set_num_threads(1) }

// gemm sets the m×n matrix c to alpha·a·b + beta·c.
func gemm(m, n, k int, alpha float32, a, b []float32, beta float32, c []float32) {
	C.cblas_sgemm(C.CblasRowMajor, C.CblasNoTrans, C.CblasNoTrans, C.blasint(m), C.blasint(n), C.blasint(k),
		C.float(alpha), (*C.float)(&a[0]), C.blasint(k), (*C.float)(&b[0]), C.blasint(n),
		C.float(beta), (*C.float)(&c[0]), C.blasint(n))
}
