package kernel

import (
	"github.com/adaflow/adaflow/adaptive"
)

// Rule is an [adaptive.Rule] as kernels take it.
type Rule struct{ Slope, Alpha float32 }

// NewRule converts a rule. A constant λ is the rule with β infinite and α = 1 − λ.
func NewRule(r adaptive.Rule) Rule {
	if r.Static {
		return Rule{Alpha: 1 - r.Constant}
	}
	return Rule{Slope: 1 / max(r.Beta, tiny), Alpha: r.Alpha}
}

// lambda is max(exp(−ρ/β) − α, 0).
func (r *Rule) lambda(rho float32) float32 { return max(decay(rho*r.Slope)-r.Alpha, 0) }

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
