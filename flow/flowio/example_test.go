package flowio_test

import (
	"fmt"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/flow/flowio"
)

func Example() {
	field := flow.NewField(2, 1)
	field.U[0], field.V[0] = 1.5, -2
	field.U[1] = 600 // more than KITTI's format holds

	read, err := flowio.KITTI.Decode(flowio.KITTI.Append(nil, field))
	if err != nil {
		panic(err)
	}
	fmt.Println(read.At(0, 0))
	fmt.Println(flowio.Known(read.At(1, 0)))
	// Output:
	// 1.5 -2
	// false
}
