package kernel

import (
	"math"
	"testing"

	"github.com/adaflow/adaflow/adaptive"
)

func TestLambdaFollowsTheRule(t *testing.T) {
	rule := NewRule(adaptive.Rule{Alpha: 0.2, Beta: 3})
	for rho := 0.0; rho < 100; rho += 0.05 {
		if got, want := rule.lambda(float32(rho)), max(math.Exp(-rho/3)-0.2, 0); math.Abs(float64(got)-want) > 0.009 {
			t.Fatalf("λ(%g) = %g, want %g", rho, got, want)
		}
	}
	constant := NewRule(adaptive.Rule{Static: true, Constant: 0.25})
	for _, rho := range []float32{0, 1, 1e9} {
		if got := constant.lambda(rho); got != 0.25 {
			t.Errorf("a constant λ of 0.25 is %g at ρ = %g", got, rho)
		}
	}
}

func TestHuberIsAParabolaThenALine(t *testing.T) {
	h := NewHuber(0.5)
	for x, want := range map[float32]float32{0: 0, 0.25: 0.0625, 0.5: 0.25, 3: 2.75} {
		if got := h.value(x * x); abs(got-want) > 1e-6 {
			t.Errorf("φ(%g) = %g, want %g", x, got, want)
		}
	}
}

// Jacobi's matrix has its eigenvalues in [−1, 1]. However many sweeps there are, none of its modes may grow.
func TestSweepsAreStable(t *testing.T) {
	strides := make([]Stride, 2000)
	Strides(strides, 2, 0.92, 0.98)
	for eigenvalue := float32(-1); eigenvalue < 0.99; eigenvalue += 0.01 {
		now, before := float32(1), float32(1)
		for _, s := range strides {
			now, before = s.Now*now+s.Before*before+s.First+s.Around*eigenvalue*now, now
		}
		if want := 1 / (1 - eigenvalue); abs(now-want) > 1e-3*want {
			t.Errorf("the mode with eigenvalue %g ends at %g, want %g", eigenvalue, now, want)
		}
	}
}
