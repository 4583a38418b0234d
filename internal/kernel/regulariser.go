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

// Stride holds the coefficients of one sweep of Jacobi's method with momentum.
type Stride struct{ Now, Before, First, Around float32 }

// Strides fills in the sweeps that follow a first one, which is Jacobi's own step from zero times first.
// Each is s′ = s + momentum·(s − the s before) + ω·(Jacobi's s − s), where ω = share·(1 + momentum).
// That is stable for any number of sweeps while share and momentum are below 1.
func Strides(strides []Stride, first, momentum, share float32) {
	omega := share * (1 + momentum)
	for i := range strides {
		s := Stride{Now: 1 + momentum - omega, Before: -momentum, First: omega, Around: omega}
		switch i { // the first step is stored without its factor
		case 0:
			s.Now, s.Around, s.Before = s.Now*first, s.Around*first, 0
		case 1:
			s.Before *= first
		}
		strides[i] = s
	}
}

// advance makes the next step from the last two, the first, and the part of Jacobi's that comes from the neighbours.
func (s *Stride) advance(p plane.Pixel, now, before, first *plane.Floats, around float32) float32 {
	return s.Now*now.At(p, 0, 0) + s.Before*before.At(p, 0, 0) + s.First*first.At(p, 0, 0) + s.Around*around
}
