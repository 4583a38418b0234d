package picture

import (
	"math/rand/v2"
	"testing"
)

func TestShrinkAveragesTheCornerOfEachBlock(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	var dst I420 // reused, as it grows and shrinks
	for i := range 40 * 9 {
		size := [2]int{1 + i%40, 1 + i/40}
		src := NewI420(size[0], size[1])
		for _, plane := range [][]uint8{src.Y, src.Cb, src.Cr} {
			_, _ = random.Read(plane)
		}
		for divisor := 1; divisor <= 4; divisor++ {
			dst.Shrink(src, divisor)
			check := func(got, from []uint8, width, height int) {
				across, next := ceilDiv(width, divisor), min(divisor-1, 1)
				if len(got) != across*ceilDiv(height, divisor) {
					t.Fatalf("%v by %d: a plane has %d samples", size, divisor, len(got))
				}
				at := func(x, y int) int { return int(from[min(y, height-1)*width+min(x, width-1)]) }
				for i, sample := range got {
					x, y := i%across*divisor, i/across*divisor
					if want := (at(x, y) + at(x+next, y) + at(x, y+next) + at(x+next, y+next) + 2) / 4; int(sample) != want {
						t.Fatalf("%v by %d: the block at (%d, %d) gives %d, want %d", size, divisor, x, y, sample, want)
					}
				}
			}
			cw, ch := src.ChromaSize()
			check(dst.Y, src.Y, src.Width, src.Height)
			check(dst.Cb, src.Cb, cw, ch)
			check(dst.Cr, src.Cr, cw, ch)
		}
	}
}
