package denoise_test

import (
	"fmt"
	"image"
	"log"
	"math/rand/v2"
	"slices"

	"github.com/adaflow/adaflow/adaptive/denoise"
	"github.com/adaflow/adaflow/flow"
)

func ExampleImage() {
	noisy, random := image.NewGray(image.Rect(0, 0, 64, 64)), rand.New(rand.NewPCG(1, 1))
	for i := range noisy.Pix {
		noisy.Pix[i] = uint8(128 + 10*random.NormFloat64())
	}
	clean, err := denoise.Image(noisy, denoise.Defaults(flow.Balanced))
	if err != nil {
		log.Fatal(err)
	}
	span := func(pix []uint8) uint8 { return slices.Max(pix) - slices.Min(pix) }
	fmt.Println("less than half the range is left:", span(clean.(*image.Gray).Pix) < span(noisy.Pix)/2)
	// Output: less than half the range is left: true
}
