// Package adaptive holds the rule that balances data against smoothness at each pixel.
//
// Every solver in this module minimises Σ λ·ρ + (1 − λ)·γ, where ρ measures how badly the solution
// fits the data and γ how rough it is. The weight follows the fit, and is recomputed at every iteration:
//
//	λ = max(exp(−ρ/β) − α, 0)
//
// Where the model fits, λ is high and the data rules. Where it does not, the regulariser takes over.
package adaptive

import (
	"fmt"
	"math"
)

// Rule sets λ from the residual ρ.
type Rule struct {
	// Alpha, in [0, 1), is the least weight that the regulariser keeps. Higher is smoother everywhere.
	Alpha float32 `json:"alpha"`
	// Beta, above 0, is the residual at which trust in the data falls to 1/e. Lower gives up on the data sooner.
	Beta float32 `json:"beta"`
	// Static replaces the rule with λ = Constant at every pixel.
	Static bool `json:"static"`
	// Constant, in (0, 1), is λ when Static is set.
	Constant float32 `json:"constant"`
}

// Validate reports the first setting that is out of range.
func (r Rule) Validate() error {
	switch {
	case r.Static && !(r.Constant > 0 && r.Constant < 1):
		return fmt.Errorf("a constant λ must be above 0 and below 1, not %g", r.Constant)
	case r.Static:
		return nil
	case !(r.Alpha >= 0 && r.Alpha < 1):
		return fmt.Errorf("α must be at least 0 and below 1, not %g", r.Alpha)
	case !(r.Beta > 0 && r.Beta <= math.MaxFloat32):
		return fmt.Errorf("β must be a finite number above 0, not %g", r.Beta)
	}
	return nil
}

// Iteration is the energy as an iteration of a solver begins, as a mean over the pixels.
// It need not fall at every step, as λ moves too, and it is comparable only between iterations of one size.
type Iteration struct {
	// Width and Height are the size that was being solved: solvers work from coarse to fine.
	Width, Height int
	// Data is the mean of λ·ρ, and Smoothness that of (1 − λ)·γ.
	Data, Smoothness float64
}
