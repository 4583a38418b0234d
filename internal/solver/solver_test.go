package solver

import (
	"math"
	"testing"

	"github.com/adaflow/adaflow/internal/plane"
	"github.com/adaflow/adaflow/internal/scene"
)

func TestAgreesWithPlainFloat64(t *testing.T) {
	const width, height = 101, 75
	s := scene.Pan(width, height, 1.3, -0.6, 3).Add(scene.Disc(17), scene.Steady(scene.Pose{X: 45, Y: 40}, scene.Pose{X: -3, Y: 2, Angle: 0.03}))
	s.Noise = 1
	first, second := s.Gray(0), s.Gray(1)
	for _, preset := range []string{"fast", "balanced", "best"} {
		for _, set := range plane.Supported() {
			solver, err := New(plane.NewCPU(set, 1), width, height, Preset(preset))
			u, v, lambda := make([]float32, width*height), make([]float32, width*height), make([]float32, width*height)
			if err == nil {
				err = solver.Pair(first, second, u, v, lambda)
			}
			if err != nil {
				t.Fatal(err)
			}
			want, wantLambda := referenceSolve(solver, first, second)
			var flowGap, lambdaGap float64
			for i := range u {
				flowGap += math.Hypot(f64(u[i])-want[0].pix[i], f64(v[i])-want[1].pix[i]) / float64(len(u))
				lambdaGap += math.Abs(f64(lambda[i])-wantLambda.pix[i]) / float64(len(u))
			}
			t.Logf("%s on %s: flow differs by %.4f px and λ by %.4f", preset, set, flowGap, lambdaGap)
			// Nearly all of the gap comes from the kernels' short cut for the exponential.
			if !(flowGap < 0.03 && lambdaGap < 0.01) {
				t.Fail()
			}
		}
	}
}

func TestTheTrendFollowsTheBackgroundPastAnObject(t *testing.T) {
	s, err := New(plane.NewCPU(plane.Portable, 1), 200, 120, Preset("best"))
	if err != nil {
		t.Fatal(err)
	}
	l := s.levels[0]
	units := s.unitsOf(l)
	want := trend{{0.01, 0.03, -0.01, 0.02, 0.04, 0}, {-0.02, 0.01, 0.03, 0, 0.02, 0.04}}.inPixels(units)
	view := newSurvey(&plane.Program{}, l, units, s.result)
	position := func(i int) (x, y float32) {
		return float32(view.grid.Left + int32(i%view.columns)*view.grid.StepX), float32(view.grid.Top + int32(i/view.columns)*view.grid.StepY)
	}
	var fitted trend
	for range 5 {
		soFar := fitted.inPixels(units)
		for i := range view.lambda {
			x, y := position(i)
			u, v := want.At(x, y)
			if x > 30 && x < 90 && y > 20 && y < 90 {
				u += 15
			}
			trendU, trendV := soFar.At(x, y)
			view.flow[0][i], view.flow[1][i], view.lambda[i] = u-trendU, v-trendV, 0.5
		}
		change, _ := view.fit(&fitted, &s.design.Constants, 0.3)
		fitted = fitted.plus(&change, 1)
	}
	got := fitted.inPixels(units)
	for i := range view.lambda {
		u, v := got.At(position(i))
		if wantU, wantV := want.At(position(i)); square(u-wantU)+square(v-wantV) > square(0.05) {
			t.Fatalf("the trend at point %d is (%g, %g), want (%g, %g)", i, u, v, wantU, wantV)
		}
	}
}

func TestNoiseIsEstimated(t *testing.T) {
	s := scene.Still(320, 240, 1)
	for _, s.Noise = range []float64{4, 12} {
		if got := f64(estimateNoise(s.Gray(0))); math.Abs(got/s.Noise-1) > 0.25 {
			t.Errorf("noise of %g is estimated as %.1f", s.Noise, got)
		}
	}
}
