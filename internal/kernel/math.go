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

// exp2 is 2ˣ for x ≤ 0, within 0.35%: the integer part goes into the exponent's bits, and a parabola does the rest.
func exp2(x float32) float32 {
	linear := int32(max(x, -40)*(1<<23) + 127<<23)
	mantissa := fromBits(linear&0x007fffff | 0x3f800000)
	return fromBits(linear&0x7f800000) * (mantissa*mantissa + 2) * (1.0 / 3)
}
