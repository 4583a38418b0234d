package kernel

import (
	"math"

	"github.com/adaflow/adaflow/adaptive"
	"github.com/adaflow/adaflow/internal/plane"
)

// Rule is an [adaptive.Rule] as kernels take it.
type Rule struct{ Slope, Alpha float32 }

// NewRule converts a rule. A constant λ is the rule with β infinite and α = 1 − λ.
func NewRule(r adaptive.Rule) Rule {
	if r.Static {
		return Rule{Alpha: 1 - r.Constant}
	}
	return Rule{Slope: -math.Log2E / max(r.Beta, tiny), Alpha: r.Alpha}
}

// lambda is max(exp(−ρ/β) − α, 0).
func (r *Rule) lambda(rho float32) float32 { return max(exp2(rho*r.Slope)-r.Alpha, 0) }

// Huber is the function φ(x) = x²/2μ up to |x| = μ, and |x| − μ/2 beyond.
type Huber struct{ Threshold, Squared float32 }

// NewHuber returns the function with threshold μ.
func NewHuber(threshold float32) Huber { return Huber{threshold, threshold * threshold} }

// weight is φ′(x)/x, from x²: the curvature of the parabola that touches φ at x and lies above it.
func (h *Huber) weight(squared float32) float32 { return rsqrt(max(squared, h.Squared)) }

// value is φ(x), from x².
func (h *Huber) value(squared float32) float32 {
	return 0.5 * ((squared+max(squared, h.Squared))*h.weight(squared) - h.Threshold)
}

// Links holds the weight that ties each pixel to its east and its south neighbour.
type Links struct{ East, South plane.Floats }

// stiffness is the sum of a pixel's four links.
func (l *Links) stiffness(p plane.Pixel) float32 {
	return l.East.At(p, 0, 0) + l.East.At(p, -1, 0) + (l.South.At(p, 0, 0) + l.South.At(p, 0, -1))
}

// pull is the regulariser's force on a pixel of f: div(links·∇f).
func (l *Links) pull(p plane.Pixel, f *plane.Floats) float32 {
	east, south := gradient(p, f)
	here := f.At(p, 0, 0)
	return l.East.At(p, 0, 0)*east + l.South.At(p, 0, 0)*south +
		l.East.At(p, -1, 0)*(f.At(p, -1, 0)-here) + l.South.At(p, 0, -1)*(f.At(p, 0, -1)-here)
}

// scale sets the links to base times a weight.
func (l *Links) scale(p plane.Pixel, base *Links, weight float32) {
	l.East.Set(p, base.East.At(p, 0, 0)*weight)
	l.South.Set(p, base.South.At(p, 0, 0)*weight)
}

// gradient is by forward differences, which are 0 across the border.
func gradient(p plane.Pixel, f *plane.Floats) (east, south float32) {
	return f.At(p, 1, 0) - f.At(p, 0, 0), f.At(p, 0, 1) - f.At(p, 0, 0)
}

func squaredGradient(p plane.Pixel, f *plane.Floats) float32 {
	east, south := gradient(p, f)
	return east*east + south*south
}

// Stride is the step of one sweep: x′ = x + Omega·(Jacobi's step) + Momentum·(x − the x before).
// It is stable while Omega < 1 + Momentum.
type Stride struct{ Omega, Momentum float32 }

func (s *Stride) advance(now, before, step float32) float32 {
	return now + s.Momentum*(now-before) + s.Omega*step
}
