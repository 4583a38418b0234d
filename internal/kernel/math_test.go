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

// sweepMode runs a first sweep of twice Jacobi's, and then strides, on one mode of Jacobi's matrix.
func sweepMode(s Stride, eigenvalue float64, strides int) float64 {
	now, before := 2.0, 0.0
	for range strides {
		now, before = float64(s.Now)*now+float64(s.Before)*before+float64(s.Jacobi)*(1+eigenvalue*now), now
	}
	return now
}

// Jacobi's matrix has its eigenvalues in [−1, 1]. However many sweeps there are, none of its modes may grow.
func TestSweepsAreStable(t *testing.T) {
	for eigenvalue := -1.0; eigenvalue < 0.99; eigenvalue += 0.01 {
		if got, want := sweepMode(NewStride(11.5), eigenvalue, 2000), 1/(1-eigenvalue); math.Abs(got-want) > 1e-3*want {
			t.Errorf("the mode with eigenvalue %g ends at %g, want %g", eigenvalue, got, want)
		}
	}
}

func TestASeriesSumsToItsSweeps(t *testing.T) {
	stride := NewStride(11.5)
	for strides := 1; strides < MaxSweeps; strides++ {
		series := make([]Coefficient, strides)
		stride.Expand(series, 2)
		for eigenvalue := float32(-1); eigenvalue <= 1; eigenvalue += 1.0 / 32 {
			sum := float32(1)
			for _, c := range series {
				sum = eigenvalue*sum + c.First
			}
			if got, want := float64(sum*series[0].Lead), sweepMode(stride, float64(eigenvalue), strides); math.Abs(got-want) > 0.005 {
				t.Errorf("%d strides on eigenvalue %g: the series gives %g, want %g", strides, eigenvalue, got, want)
			}
		}
	}
}
