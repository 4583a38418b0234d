package scene

import (
	"bytes"
	"image"
	"math"
	"testing"
	"time"

	"github.com/adaflow/adaflow/picture"
)

func TestTruthWarpsTheSecondPictureOntoTheFirst(t *testing.T) {
	s := Still(200, 150, 3)
	s.Camera = Steady(Pose{}, Pose{X: 1.3, Y: -0.6, Angle: 0.01, Zoom: 0.01}).Plus(Shake(Pose{X: 2, Y: 2}, 5, 1))
	s.Add(Disc(30), Steady(Pose{X: 70, Y: 70}, Pose{X: 4, Angle: 0.05}))
	s.Add(Box(40, 30), Steady(Pose{X: 120, Y: 80}, Pose{X: -3.5, Y: 1}))
	first, second, truth := s.Gray(2), s.Gray(3.5), s.Truth(2, 3.5)

	var sum, count [2]float64 // seen, occluded
	for i, want := range first.Pix {
		x, fx := math.Modf(float64(i%200) + float64(truth.U[i]))
		y, fy := math.Modf(float64(i/200) + float64(truth.V[i]))
		if fx < 0 || fy < 0 || x < 0 || y < 0 || x > 198 || y > 148 {
			continue
		}
		at := func(dx, dy int) float64 { return float64(second.GrayAt(int(x)+dx, int(y)+dy).Y) }
		got := (1-fy)*((1-fx)*at(0, 0)+fx*at(1, 0)) + fy*((1-fx)*at(0, 1)+fx*at(1, 1))
		kind := 0
		if truth.Occluded[i] {
			kind = 1
		}
		sum[kind] += math.Abs(got - float64(want))
		count[kind]++
	}
	if seen, occluded := sum[0]/count[0], sum[1]/count[1]; !(seen < 1.5 && occluded > 15) {
		t.Errorf("warped pictures differ by %.2f levels where seen and %.2f where occluded", seen, occluded)
	}
}

func TestPanMovesByItsStep(t *testing.T) {
	s := Pan(64, 48, 3, -2, 1)
	if a, b := s.Gray(0).GrayAt(10, 10), s.Gray(1).GrayAt(13, 8); a != b {
		t.Errorf("the pixel changed from %v to %v", a, b)
	}
	truth := s.Truth(0, 1)
	if got := truth.MeanError(make([]float32, 64*48), make([]float32, 64*48)); math.Abs(got-math.Hypot(3, 2)) > 1e-5 {
		t.Errorf("zero flow is off by %g", got)
	}
	if !truth.Occluded[0] || truth.Occluded[10*64] {
		t.Error("only what leaves the picture is occluded")
	}
}

func TestNoiseIsSeededAndFresh(t *testing.T) {
	s := Still(33, 17, 1)
	s.Noise = 3
	first := s.Color(1).Y
	if !bytes.Equal(first, s.Color(1).Y) || bytes.Equal(first, s.Color(2).Y) {
		t.Error("noise must depend on the time and on nothing else")
	}
}

func TestDemoKeepsMovingAtAnySize(t *testing.T) {
	for _, size := range []image.Point{{1, 1}, {33, 17}, {180, 321}} {
		demo := NewDemo(size.X, size.Y)
		a, b := image.NewGray(image.Rectangle{Max: size}), image.NewGray(image.Rectangle{Max: size})
		for _, at := range []time.Duration{0, 7 * time.Second, 1000 * time.Hour} {
			demo.Render(a, nil, at)
			demo.Render(b, picture.NewI420(size.X, size.Y), at+time.Second/10)
			if size.X > 1 && bytes.Equal(a.Pix, b.Pix) {
				t.Errorf("at %v, nothing moves in the %v demo", at, size)
			}
		}
	}
}

func BenchmarkDemo720p(b *testing.B) {
	demo, gray, color := NewDemo(1280, 720), image.NewGray(image.Rect(0, 0, 1280, 720)), picture.NewI420(1280, 720)
	var at time.Duration
	for b.Loop() {
		at += time.Second / 30
		demo.Render(gray, color, at)
	}
}
