package flow_test

import (
	"fmt"
	"image"
	"math"
	"testing"
	"time"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/scene"
)

const tick = 40 * time.Millisecond

func next(t testing.TB, e *flow.Estimator, field *flow.Field, frame *image.Gray, at time.Duration) flow.Step {
	t.Helper()
	step, err := e.Next(field, frame, at)
	if err != nil {
		t.Fatal(err)
	}
	return step
}

func TestVideoErrsAndFlickersLessThanPairs(t *testing.T) {
	s := busy(480, 270)
	s.Noise = 3
	var frames []*image.Gray
	for i := range 7 {
		frames = append(frames, s.Gray(float64(i)))
	}
	for _, preset := range realTime {
		e, inVideo := newEstimator(t, 480, 270, preset.Options()), flow.NewField(480, 270)
		var errors, flickers [2]float64
		var lastMiss [2][]float32
		for i, frame := range frames {
			if step := next(t, e, inVideo, frame, time.Duration(i)*tick); step != (flow.Step{Paired: i > 0}) {
				t.Fatalf("%s: frame %d gave %+v", preset, i, step)
			} else if i < 2 {
				continue
			}
			truth := s.Truth(float64(i-1), float64(i))
			for way, field := range []*flow.Field{inVideo, solve(t, preset.Options(), frames[i-1], frame)} {
				miss := make([]float32, len(field.U))
				for j := range miss {
					miss[j] = field.U[j] - truth.U[j]
					errors[way] += math.Hypot(float64(miss[j]), float64(field.V[j]-truth.V[j]))
					if lastMiss[way] != nil {
						flickers[way] += math.Abs(float64(miss[j] - lastMiss[way][j]))
					}
				}
				lastMiss[way] = miss
			}
		}
		if errors[0] >= errors[1] || flickers[0] >= flickers[1] {
			t.Errorf("%s: video has %.2f of the error of pairs, and %.2f of the flicker", preset, errors[0]/errors[1], flickers[0]/flickers[1])
		}
	}
}

func TestVideoFindsAnObjectThatIsTooFaintForPairs(t *testing.T) {
	s := scene.Still(480, 270, 8).Add(scene.Box(60, 60), scene.Steady(scene.Pose{X: 235, Y: 135}, scene.Pose{X: 1}))
	s.Light, s.Noise = func(_, _, _ float64) float64 { return 0.2 }, 6
	options := flow.Best.Options()
	e, inVideo := newEstimator(t, 480, 270, options), flow.NewField(480, 270)
	var speeds [2][]float32
	for i := range 10 {
		if next(t, e, inVideo, s.Gray(float64(i)), time.Duration(i)*tick); i < 4 {
			continue
		}
		for way, field := range []*flow.Field{inVideo, solve(t, options, s.Gray(float64(i-1)), s.Gray(float64(i)))} {
			for y := 120; y < 150; y++ {
				speeds[way] = append(speeds[way], field.U[y*480+225:y*480+255]...)
			}
		}
	}
	if video, pairs := mean(speeds[0]), mean(speeds[1]); video < 1.15*pairs || video < 0.6 {
		t.Errorf("1 px a frame reads as %.2f in video, and %.2f in pairs", video, pairs)
	}
}

func TestACutOrAGapResetsAndAFastPanDoesNot(t *testing.T) {
	street, field, options := scene.Pan(480, 270, 1, 0, 1), flow.NewField(480, 270), flow.Balanced.Options()
	beach := scene.Pan(480, 270, 0, 2, 2)
	e := newEstimator(t, 480, 270, options)
	var previous *image.Gray
	for _, shot := range []struct {
		name      string
		frame     *image.Gray
		at        time.Duration
		cut, cold bool
		u         float64
	}{
		{name: "first", frame: street.Gray(0)},
		{name: "start", frame: street.Gray(1), at: tick, cold: true, u: 1},
		{name: "steady", frame: street.Gray(2), at: 2 * tick, u: 1},
		{name: "dropped frame", frame: street.Gray(4), at: 4 * tick, u: 2},
		{name: "sudden pan", frame: street.Gray(34), at: 5 * tick, u: 30},
		{name: "sudden stop", frame: street.Gray(34), at: 6 * tick},
		{name: "gap", frame: street.Gray(37), at: 60 * tick, cold: true, u: 3},
		{name: "cut", frame: beach.Gray(0), at: 120 * tick, cut: true},
		{name: "after the cut", frame: beach.Gray(1), at: 180 * tick, cold: true},
	} {
		if step := next(t, e, field, shot.frame, shot.at); step.Cut != shot.cut {
			t.Errorf("%s: cut is %v", shot.name, step.Cut)
		} else if step.Paired && !step.Cut {
			if cold := same(field, solve(t, options, previous, shot.frame)); cold != shot.cold {
				t.Errorf("%s: solved as if with no history: %v", shot.name, cold)
			}
			if u := mean(field.U); math.Abs(u-shot.u) > 0.05+0.01*shot.u {
				t.Errorf("%s: u is %.2f, want %g", shot.name, u, shot.u)
			}
		}
		previous = shot.frame
	}
}

func TestNoiseInTheDarkIsNoCut(t *testing.T) {
	s := scene.Still(320, 240, 1)
	s.Background.Mean, s.Background.Contrast, s.Noise = 20, 0, 10
	e, field := newEstimator(t, 320, 240, flow.Balanced.Options()), flow.NewField(320, 240)
	for i := range 4 {
		if next(t, e, field, s.Gray(float64(i)), time.Duration(i)*tick).Cut {
			t.Errorf("frame %d is a cut", i)
		}
	}
}

func TestPairAndResetForgetEverything(t *testing.T) {
	s, options := busy(200, 150), flow.Balanced.Options()
	want := solve(t, options, s.Gray(5), s.Gray(6))
	e, field := newEstimator(t, 200, 150, options), flow.NewField(200, 150)
	play := func(from, to int) {
		for i := from; i <= to; i++ {
			next(t, e, field, s.Gray(float64(i)), time.Duration(i)*tick)
		}
	}
	play(0, 3)
	if err := e.Pair(field, s.Gray(5), s.Gray(6)); err != nil || !same(field, want) {
		t.Errorf("Pair depends on the frames before it (error %v)", err)
	}
	play(0, 3)
	e.Reset()
	if play(5, 6); !same(field, want) {
		t.Error("Next depends on the frames before Reset")
	}
}

func TestNothingIsAllocatedPerFrame(t *testing.T) {
	s := busy(640, 360)
	frames := [2]*image.Gray{s.Gray(0), s.Gray(1)}
	for _, preset := range flow.Presets() {
		options := preset.Options()
		options.Threads = 2
		e, field, i := newEstimator(t, 640, 360, options), flow.NewField(640, 360), 0
		if n := testing.AllocsPerRun(4, func() {
			i++
			_, _ = e.Next(field, frames[i%2], time.Duration(i)*tick)
		}); n > 0 {
			t.Errorf("%s allocates %g times a frame", preset, n)
		}
	}
}

func BenchmarkNext(b *testing.B) {
	for _, size := range []image.Point{{340, 256}, {1280, 720}, {1920, 1080}} {
		s := busy(size.X, size.Y)
		frames := [2]*image.Gray{s.Gray(0), s.Gray(1)}
		for _, preset := range realTime {
			b.Run(fmt.Sprintf("%s/%dx%d", preset, size.X, size.Y), func(b *testing.B) {
				e, field := newEstimator(b, size.X, size.Y, preset.Options()), flow.NewField(size.X, size.Y)
				for i := 0; b.Loop(); i++ {
					next(b, e, field, frames[i%2], time.Duration(i)*tick)
				}
			})
		}
	}
}
