package rank

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestQuantileIsThatOfTheSortedValues(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		values, levels, share := make([]float32, 1+random.IntN(40)), 1+random.IntN(30), random.Float32()
		for i := range values {
			values[i] = float32(random.IntN(levels) - 3)
		}
		sorted := slices.Sorted(slices.Values(values))
		if got, want := Quantile(values, share), sorted[int(share*float32(len(values)))]; got != want {
			t.Fatalf("%g of %v is %g, not %g", share, sorted, want, got)
		}
	}
}
