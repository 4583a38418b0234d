package sample

import (
	"math"
	"testing"
)

func TestOverlapOnCasesWorkedOutOnPaper(t *testing.T) {
	halves := []uint8{0, 0, 1, 1}
	for _, c := range []struct {
		other                      []uint8
		accuracy, index, variation float64
	}{{[]uint8{2, 2, 0, 0}, 1, 1, 0}, {[]uint8{0, 0, 0, 0}, 0.5, 0.5, 1}, {[]uint8{0, 1, 0, 1}, 0.5, 0.5, 2}} {
		o := NewOverlap(halves, c.other)
		if math.Abs(o.Accuracy()-c.accuracy)+math.Abs(o.Rand()-c.index)+math.Abs(o.Variation()-c.variation) > 1e-9 {
			t.Errorf("%v: got %g, %g and %g", c, o.Accuracy(), o.Rand(), o.Variation())
		}
	}
}
