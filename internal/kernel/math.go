package kernel

import "github.com/adaflow/adaflow/internal/plane"

// Flow is a field of vectors, in pixels of its own grid.
type Flow struct{ U, V plane.Floats }

// Shifted returns a view whose pixel (x, y) is the field's (x+dx, y+dy).
func (f Flow) Shifted(dx, dy int) Flow { return Flow{f.U.Shifted(dx, dy), f.V.Shifted(dx, dy)} }

func (f *Flow) at(p plane.Pixel, dx, dy int) (u, v float32) {
	return f.U.At(p, dx, dy), f.V.At(p, dx, dy)
}

func (f *Flow) set(p plane.Pixel, u, v float32) {
	f.U.Set(p, u)
	f.V.Set(p, v)
}

func abs(x float32) float32 { return fromBits(bits(x) & 0x7fffffff) }

// tiny keeps a reciprocal finite, and its square normal.
const tiny = 1e-12

func sqrt(x float32) float32 { return x * rsqrt(x+tiny) }

func lerp(from, to, share float32) float32 { return from + (to-from)*share }

// decay is exp(−x) for x ≥ 0, within 0.009.
func decay(x float32) float32 {
	root := rcp(1 + x*(0.4575+x*0.2075))
	return root * root
}

// cauchy falls from 1 to a half as x goes from 0 to 1, and slowly to 0 after that.
func cauchy(x float32) float32 { return rcp(1 + x) }

func square(x float32) float32 { return x * x }
