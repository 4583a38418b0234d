package kernel

import "github.com/adaflow/adaflow/internal/plane"

// Links holds the weight that ties each pixel to its east and its south neighbour: the regulariser
// (1 − λ)·φ(∇f), reweighted into a parabola that touches it at the current f.
//
// An iteration sets the links, and then solves for a step s: (data curvature + stiffness)·s − around(s) = force.
type Links struct{ East, South plane.Floats }

// stiffness is the sum of a pixel's four links.
func (l *Links) stiffness(p plane.Pixel) float32 {
	return l.East.At(p, 0, 0) + l.East.At(p, -1, 0) + (l.South.At(p, 0, 0) + l.South.At(p, 0, -1))
}

// sum weighs a term for each of the four neighbours by its link.
func (l *Links) sum(p plane.Pixel, term func(dx, dy int) float32) float32 {
	return l.East.At(p, 0, 0)*term(1, 0) + l.South.At(p, 0, 0)*term(0, 1) +
		l.East.At(p, -1, 0)*term(-1, 0) + l.South.At(p, 0, -1)*term(0, -1)
}

// around is the weighted sum of a pixel's neighbours in f.
func (l *Links) around(p plane.Pixel, f *plane.Floats) float32 {
	return l.sum(p, func(dx, dy int) float32 { return f.At(p, dx, dy) })
}

// pull is the regulariser's force on a pixel of f: div(links·∇f).
func (l *Links) pull(p plane.Pixel, f *plane.Floats) float32 {
	return l.sum(p, func(dx, dy int) float32 { return f.At(p, dx, dy) - f.At(p, 0, 0) })
}

// gradient is by forward differences, which are 0 across the border.
func gradient(p plane.Pixel, f *plane.Floats) (east, south float32) {
	return f.At(p, 1, 0) - f.At(p, 0, 0), f.At(p, 0, 1) - f.At(p, 0, 0)
}

func squaredGradient(p plane.Pixel, f *plane.Floats) float32 {
	east, south := gradient(p, f)
	return east*east + south*south
}

// Stride is a sweep of Jacobi's method with momentum: s′ = Now·s + Before·(the s before) + Jacobi·(Jacobi's s).
type Stride struct{ Now, Before, Jacobi float32 }

// NewStride takes momentum/(1 − momentum). Its sweeps are stable however many they are.
func NewStride(inertia float32) Stride {
	const share = 0.98 // of the greatest step that is stable
	momentum := inertia / (1 + inertia)
	omega := share * (1 + momentum)
	return Stride{Now: 1 + momentum - omega, Before: -momentum, Jacobi: omega}
}

// MaxSweeps keeps the coefficients of a series small enough for float32.
const MaxSweeps = 12

// Coefficient is one power's part in a series: First is its coefficient over Lead, that of the highest power.
type Coefficient struct{ First, Lead float32 }

// Expand fills in the series for sweeps from zero: a first one, which is Jacobi's own times first, and then one
// stride for each coefficient.
//
// Jacobi's s is F + J·s, so the sweeps make a polynomial in J times F. Kernels sum it by Horner's rule, h′ = J·h + First·F,
// which reads no earlier sweep but the last.
func (s Stride) Expand(series []Coefficient, first float32) {
	now, before := [MaxSweeps]float32{first}, [MaxSweeps]float32{}
	for range series {
		var next [MaxSweeps]float32
		lower := float32(1)
		for power := range len(series) + 1 {
			next[power], lower = s.Now*now[power]+s.Before*before[power]+s.Jacobi*lower, now[power]
		}
		now, before = next, now
	}
	lead := now[len(series)]
	for i := range series {
		series[i] = Coefficient{First: now[len(series)-1-i] / lead, Lead: lead}
	}
}
