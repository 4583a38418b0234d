package decay

import (
	"fmt"
	"math"
)

// Starting points for λ and α.
const (
	DefaultLambda = 5e-4
	DefaultAlpha  = 4
)

// Add adds λ·θ·w to the gradient of one layer, in place. It panics if the lengths differ.
func Add[T ~float32 | ~float64](gradient, weights []T, lambda, alpha float64) {
	if len(gradient) != len(weights) {
		panic(fmt.Sprintf("decay: %d gradients for %d weights", len(gradient), len(weights)))
	}
	if len(gradient) == 0 {
		return
	}
	// Measured from the first magnitude, equal magnitudes have a deviation of exactly zero.
	origin := math.Abs(float64(gradient[0]))
	magnitude := func(g T) float64 { return math.Abs(float64(g)) - origin }

	var mean, variance, slope float64
	for _, g := range gradient {
		mean += magnitude(g)
	}
	mean /= float64(len(gradient))
	for _, g := range gradient {
		d := magnitude(g) - mean
		variance += d * d
	}
	if variance /= float64(len(gradient)); variance > 0 {
		slope = alpha / math.Sqrt(variance)
	}
	for i, g := range gradient {
		theta := 2 / (1 + math.Exp(-slope*(magnitude(g)-mean)))
		gradient[i] += T(lambda*theta) * weights[i]
	}
}
