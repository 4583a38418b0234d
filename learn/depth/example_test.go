package depth_test

import (
	"fmt"
	"log"

	"github.com/gomlx/gomlx/backends/simplego"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"

	"github.com/adaflow/adaflow/learn/depth"
)

// The loss takes the disparity of any network. Here it is given two guesses for a ramp that is
// shifted by two pixels.
func ExampleLoss_Graph() {
	const rows, columns = 8, 32
	ramp := func(shift int) *tensors.Tensor {
		values := make([]float32, rows*columns)
		for i := range values {
			values[i] = float32(max(i%columns+shift-8, 0)) / columns
		}
		return tensors.FromFlatDataAndDimensions(values, 1, rows, columns, 1)
	}
	loss := depth.DefaultLoss()
	loss.Levels = 2
	exec := graph.MustNewExec(simplego.GetBackend(), loss.Graph)
	for _, guess := range []float32{0, 2} {
		value, err := exec.Exec1(ramp(0), ramp(2), tensors.FromScalarAndDimensions(guess, 1, rows, columns, 1))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("disparity %g: loss %.2f\n", guess, value.Value())
	}
	// Output:
	// disparity 0: loss 0.05
	// disparity 2: loss 0.00
}
