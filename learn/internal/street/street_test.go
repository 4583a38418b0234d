package street

import (
	"bytes"
	"math"
	"testing"
)

func TestDisparityExplainsThePair(t *testing.T) {
	const width, height = 320, 96
	for number := range uint64(4) {
		left, right, disparity := New(1, number).Render(width, height)
		mismatch := func(offset float64) (sum float64) {
			for i, d := range disparity {
				position := float64(i%width) - float64(d) - offset
				if x, y := int(position), i/width; position >= 0 && x < width-1 {
					before, after := float64(right.RGBAAt(x, y).G), float64(right.RGBAAt(x+1, y).G)
					sum += math.Abs(before + (after-before)*(position-float64(x)) - float64(left.Pix[4*i+1]))
				}
			}
			return sum / (width * height)
		}
		if exact := mismatch(0); exact > 4 || exact >= min(mismatch(-0.25), mismatch(0.25)) {
			t.Errorf("scene %d: %.2f grey levels with the truth, %.2f and %.2f a quarter pixel off",
				number, exact, mismatch(-0.25), mismatch(0.25))
		}
	}
}

func TestSeedAndNumberDecideTheScene(t *testing.T) {
	pixels := func(seed, number uint64) []byte {
		left, _, _ := New(seed, number).Render(32, 16)
		return left.Pix
	}
	if first := pixels(1, 2); !bytes.Equal(first, pixels(1, 2)) || bytes.Equal(first, pixels(2, 2)) || bytes.Equal(first, pixels(1, 3)) {
		t.Error("scenes must repeat for one seed and number, and differ otherwise")
	}
}
