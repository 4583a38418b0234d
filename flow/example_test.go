package flow_test

import (
	"fmt"
	"image"
	"image/color"
	"log"
	"math"
	"time"

	"github.com/adaflow/adaflow/flow"
)

// ripples stands in for a picture, moved to the right by shift pixels.
func ripples(shift int) *image.Gray {
	frame := image.NewGray(image.Rect(0, 0, 160, 120))
	for y := range 120 {
		for x := range 160 {
			u, v := float64(x-shift), float64(y)
			frame.SetGray(x, y, color.Gray{Y: uint8(128 + 60*math.Sin(u*u/900+v/7) + 50*math.Cos(v*v/700-u/11))})
		}
	}
	return frame
}

func ExampleBetween() {
	var first, second image.Image = ripples(0), ripples(3)

	field, err := flow.Between(first, second, flow.Balanced.Options())
	if err != nil {
		log.Fatal(err)
	}
	u, _ := field.At(80, 60)
	fmt.Printf("%.0f px to the right\n", u)
	// Output: 3 px to the right
}

func ExampleEstimator_Next() {
	estimator, err := flow.New(160, 120, flow.Balanced.Options())
	if err != nil {
		log.Fatal(err)
	}
	defer estimator.Close()
	field := flow.NewField(160, 120)

	const interval = 40 * time.Millisecond
	for i := range 3 {
		step, err := estimator.Next(field, ripples(2*i), time.Duration(i)*interval)
		if err != nil {
			fmt.Println(err)
			return
		}
		if step.Paired && !step.Cut {
			u, _ := field.At(80, 60)
			fmt.Printf("%.0f px a frame\n", u)
		}
	}
	// Output:
	// 2 px a frame
	// 2 px a frame
}
