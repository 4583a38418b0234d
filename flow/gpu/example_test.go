package gpu_test

import (
	"fmt"
	"log"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/flow/gpu"
	"github.com/adaflow/adaflow/internal/scene"
)

func Example() {
	device, err := gpu.Open()
	if err != nil {
		log.Fatal(err)
	}
	options := flow.Balanced.Options()
	options.Device = device
	estimator, err := flow.New(160, 120, options)
	if err != nil {
		log.Fatal(err)
	}
	defer estimator.Close()

	pan, field := scene.Pan(160, 120, 3, -2, 1), flow.NewField(160, 120)
	if err := estimator.Pair(field, pan.Gray(0), pan.Gray(1)); err != nil {
		log.Fatal(err)
	}
	u, v := field.At(80, 60)
	fmt.Printf("%.0f %.0f\n", u, v)
	// Output: 3 -2
}
