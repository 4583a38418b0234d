package motion_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/scene"
	"github.com/adaflow/adaflow/motion"
)

func trueField(s *scene.Scene, from, to float64) *flow.Field {
	truth := s.Truth(from, to)
	return &flow.Field{Width: s.Width, Height: s.Height, U: truth.U, V: truth.V}
}

func TestCameraIsFoundBehindObjectsAndNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	within := func(reach float64) float64 { return reach * (2*random.Float64() - 1) }
	for trial := range 60 {
		s, want := &scene.Scene{Width: 240, Height: 160}, scene.Pose{X: within(12), Y: within(12), Angle: within(0.03), Zoom: within(0.03)}
		s.Camera = scene.Steady(scene.Pose{}, want)
		for range 3 { // up to 42% of the picture
			sin, cos := math.Sincos(within(math.Pi))
			path := scene.Steady(scene.Pose{X: 120 + within(100), Y: 80 + within(60)}, scene.Pose{X: 2 * cos, Y: 2 * sin})
			s.Objects = append(s.Objects, scene.Object{Shape: scene.Box(90, 60), Path: path})
		}
		field := trueField(s, 0, 1)
		for i := range field.U {
			field.U[i] += float32(within(0.1))
			field.V[i] += float32(within(0.1))
		}
		got := motion.FitCamera(field)
		if math.Hypot(got.DX-want.X, got.DY-want.Y) > 0.04 || math.Abs(got.Zoom-math.Expm1(want.Zoom)) > 5e-4 || math.Abs(got.Roll-want.Angle*180/math.Pi) > 0.03 {
			t.Errorf("trial %d: got %+v, want %+v", trial, got, want)
		}
	}
}

func TestCameraTrustsVectorsByLambda(t *testing.T) {
	field := flow.NewField(100, 100)
	for i := range field.U {
		field.U[i], field.Lambda[i] = 5, 0.01
		if i%100 < 30 {
			field.U[i], field.Lambda[i] = -1, 0.3
		}
	}
	if got := motion.FitCamera(field); got.DX != -1 || math.Abs(got.Support-0.3) > 0.02 {
		t.Errorf("got %+v", got)
	}
}

func TestRemovingATurningLensLeavesTheObject(t *testing.T) {
	field, left := flow.NewField(200, 120), flow.NewField(200, 120)
	const object = 60*200 + 30
	for i := range field.U {
		x, y := float32(i%200-100)/100, float32(i/200-60)/100
		field.U[i], field.V[i] = 4+x*x+0.3*y, x*y
	}
	field.V[object] += 3
	motion.FitCamera(field).Remove(left, field)
	left.V[object] -= 3
	for i := range left.U {
		if math.Hypot(float64(left.U[i]), float64(left.V[i])) > 0.03 {
			t.Fatalf("pixel %d is left with (%g, %g)", i, left.U[i], left.V[i])
		}
	}
}
