package flow_test

import (
	"fmt"
	"image"
	"image/draw"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/adaflow/adaflow/adaptive"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/scene"
)

var realTime = []flow.Preset{flow.Fast, flow.Balanced, flow.Best}

func newEstimator(t testing.TB, width, height int, options flow.Options) *flow.Estimator {
	t.Helper()
	e, err := flow.New(width, height, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e
}

func solve(t testing.TB, options flow.Options, first, second *image.Gray) *flow.Field {
	t.Helper()
	size := first.Rect.Size()
	field := flow.NewField(size.X, size.Y)
	e := newEstimator(t, size.X, size.Y, options)
	defer e.Close()
	if err := e.Pair(field, first, second); err != nil {
		t.Fatal(err)
	}
	return field
}

func mean(values []float32) (sum float64) {
	for _, v := range values {
		sum += float64(v)
	}
	return sum / float64(len(values))
}

func median(values []float32) float64 {
	return float64(slices.Sorted(slices.Values(values))[len(values)/2])
}

func same(a, b *flow.Field) bool {
	return slices.Equal(a.U, b.U) && slices.Equal(a.V, b.V) && slices.Equal(a.Lambda, b.Lambda)
}

// busy has a panning camera and objects that turn and occlude.
func busy(width, height int) *scene.Scene {
	w, h := float64(width), float64(height)
	return scene.Pan(width, height, 1.5, -0.5, 3).
		Add(scene.Disc(h/5), scene.Steady(scene.Pose{X: w / 3, Y: h / 2}, scene.Pose{X: 6, Y: 2, Angle: 0.03})).
		Add(scene.Box(w/5, h/3), scene.Steady(scene.Pose{X: w * 2 / 3, Y: h / 3}, scene.Pose{X: -4, Y: 3}))
}

func TestEveryPresetFindsTheMotion(t *testing.T) {
	s := busy(320, 240)
	first, second, truth := s.Gray(0), s.Gray(1), s.Truth(0, 1)
	for preset, most := range map[flow.Preset]float64{flow.Fast: 0.45, flow.Balanced: 0.25, flow.Best: 0.12, flow.Paper: 0.3} {
		for _, instructions := range []flow.Instructions{flow.Widest, flow.AVX2, flow.Portable} {
			if instructions == flow.Portable && preset != flow.Balanced {
				continue
			}
			options := preset.Options()
			options.Instructions = instructions
			field := solve(t, options, first, second)
			if got := truth.MeanError(field.U, field.V); !(got < most) {
				t.Errorf("%s on %s is off by %.3f px, want below %g", preset, instructions.InUse(), got, most)
			}
		}
	}
}

func TestSlowAndFastPansMeasureTrue(t *testing.T) {
	for _, preset := range realTime {
		for _, speed := range []float64{0.1, 1, 30} {
			s := scene.Pan(480, 270, speed, 0, 5)
			s.Noise = 2
			field := solve(t, preset.Options(), s.Gray(0), s.Gray(1))
			if u, v := mean(field.U), mean(field.V); math.Hypot(u-speed, v) > 0.02*max(speed, 1) {
				t.Errorf("%s reads a pan of (%g, 0) as (%.3f, %.3f)", preset, speed, u, v)
			}
		}
	}
}

func TestASlowObjectBeforeAStillBackgroundIsNotHeldBack(t *testing.T) {
	const speed = 0.2
	s := scene.Still(480, 270, 2).Add(scene.Box(180, 140), scene.Steady(scene.Pose{X: 240, Y: 135}, scene.Pose{X: speed}))
	s.Noise = 2
	for _, preset := range realTime {
		field := solve(t, preset.Options(), s.Gray(0), s.Gray(1))
		var inside []float32
		for y := 85; y < 185; y++ {
			inside = append(inside, field.U[y*480+170:y*480+310]...)
		}
		if u := mean(inside); math.Abs(u/speed-1) > 0.2 {
			t.Errorf("%s reads %g px as %.3f", preset, speed, u)
		}
	}
}

func TestANoisyStillSceneIsQuiet(t *testing.T) {
	s := scene.Still(480, 270, 2)
	s.Noise = 4
	for _, preset := range realTime {
		field := solve(t, preset.Options(), s.Gray(0), s.Gray(1))
		if got := s.Truth(0, 1).MeanError(field.U, field.V); !(got < 0.05) {
			t.Errorf("%s sees %.3f px of motion in noise", preset, got)
		}
	}
}

func TestLambdaIsLowAtOcclusionsAndZeroOutside(t *testing.T) {
	s := scene.Pan(480, 270, 10, 0, 4).Add(scene.Box(120, 120), scene.Steady(scene.Pose{X: 240, Y: 135}, scene.Pose{X: -10}))
	truth := s.Truth(0, 1)
	for _, preset := range realTime {
		field := solve(t, preset.Options(), s.Gray(0), s.Gray(1))
		var hidden, visible, leaving []float32
		for i, lambda := range field.Lambda {
			switch x := i % 480; {
			case x > 476:
				leaving = append(leaving, lambda)
			case x < 460 && truth.Occluded[i]:
				hidden = append(hidden, lambda)
			case x < 460:
				visible = append(visible, lambda)
			}
		}
		if !(mean(hidden) < 0.6*mean(visible)) || slices.Max(leaving) > 0 {
			t.Errorf("%s: λ is %.2f where visible, %.2f where hidden and up to %.2f where leaving", preset, mean(visible), mean(hidden), slices.Max(leaving))
		}
	}
}

func TestARuleActsAtOnce(t *testing.T) {
	s := busy(96, 64)
	for _, preset := range flow.Presets() {
		e, field := newEstimator(t, 96, 64, preset.Options()), flow.NewField(96, 64)
		if err := e.SetRule(adaptive.Rule{Static: true, Constant: 0.25}); err != nil {
			t.Fatal(err)
		}
		if err := e.Pair(field, s.Gray(0), s.Gray(1)); err != nil {
			t.Fatal(err)
		}
		if low, high := slices.Min(field.Lambda), slices.Max(field.Lambda); low < 0.249 || high > 0.251 {
			t.Errorf("%s: a constant λ of 0.25 runs from %g to %g", preset, low, high)
		}
	}
}

func checkFinite(t *testing.T, name string, field *flow.Field) {
	t.Helper()
	for i, lambda := range field.Lambda {
		if u, v := float64(field.U[i]), float64(field.V[i]); !(math.Abs(u)+math.Abs(v) < 1e5 && lambda >= 0 && lambda <= 1) {
			t.Fatalf("%s: pixel %d has flow (%g, %g) and λ = %g", name, i, u, v, lambda)
		}
	}
}

func TestExtremeRulesGiveFiniteFlow(t *testing.T) {
	s := busy(150, 100)
	first, second := s.Gray(0), s.Gray(1)
	for _, preset := range flow.Presets() {
		for _, rule := range []adaptive.Rule{
			{Alpha: 0, Beta: math.MaxFloat32}, {Alpha: 0, Beta: 1e-30}, {Alpha: 0.9999999, Beta: 1}, {Alpha: 0, Beta: 5},
			{Static: true, Constant: 1e-30}, {Static: true, Constant: 0.9999999},
		} {
			options := preset.Options()
			options.Rule = rule
			checkFinite(t, fmt.Sprintf("%s with %+v", preset, rule), solve(t, options, first, second))
		}
	}
}

func filled(width, height int, grey func(i int) uint8) *image.Gray {
	frame := image.NewGray(image.Rect(0, 0, width, height))
	for i := range frame.Pix {
		frame.Pix[i] = grey(i)
	}
	return frame
}

func TestAnySizeAndAnyPicture(t *testing.T) {
	for _, size := range []image.Point{{1, 1}, {2, 1}, {1, 2}, {3, 3}, {13, 7}, {17, 33}, {1, 300}, {8192, 1}, {2, 2001}, {129, 65}} {
		w, h := size.X, size.Y
		black, white := filled(w, h, func(int) uint8 { return 0 }), filled(w, h, func(int) uint8 { return 255 })
		chequer, hash := filled(w, h, func(i int) uint8 { return uint8((i%w + i/w) % 2 * 255) }), filled(w, h, func(i int) uint8 { return uint8(i * i * 2654435761 >> 13) })
		for _, preset := range flow.Presets() {
			e, field := newEstimator(t, w, h, preset.Options()), flow.NewField(w, h)
			for i, pair := range [][2]*image.Gray{{black, black}, {white, white}, {hash, hash}, {black, white}, {chequer, hash}} {
				name := fmt.Sprintf("%s, %v, pair %d", preset, size, i)
				if err := e.Pair(field, pair[0], pair[1]); err != nil {
					t.Fatal(err)
				}
				checkFinite(t, name, field)
				for j, u := range field.U {
					if v := field.V[j]; pair[0] == pair[1] && u*u+v*v > 0.02*0.02 {
						t.Fatalf("%s: identical frames move by (%g, %g) at pixel %d", name, u, v, j)
					}
				}
			}
		}
	}
}

func TestThinFramesHaveTheRightSense(t *testing.T) {
	for _, preset := range flow.Presets() {
		across, down := scene.Pan(400, 1, 2, 0, 1), scene.Pan(3, 400, 0, -2, 1)
		u := median(solve(t, preset.Options(), across.Gray(0), across.Gray(1)).U)
		v := median(solve(t, preset.Options(), down.Gray(0), down.Gray(1)).V)
		if math.Abs(u-2) > 0.2 || math.Abs(v+2) > 0.2 {
			t.Errorf("%s reads 2 px right as %.2f, and 2 px up as %.2f", preset, u, v)
		}
	}
}

func TestTheLargestFrame(t *testing.T) {
	const side, tile = flow.MaxSide, 509
	texture := scene.Still(tile, tile, 1).Gray(0)
	wide := image.NewGray(image.Rect(0, 0, side+8, side))
	for y := range side {
		for x := 0; x < side+8; x += tile {
			copy(wide.Pix[y*wide.Stride+x:(y+1)*wide.Stride], texture.Pix[y%tile*texture.Stride:][:tile])
		}
	}
	first, second := wide.SubImage(image.Rect(8, 0, side+8, side)), wide.SubImage(image.Rect(0, 0, side, side))
	field := solve(t, flow.Fast.Options(), first.(*image.Gray), second.(*image.Gray))
	if u, v := mean(field.U), mean(field.V); !(math.Hypot(u-8, v) < 0.1) {
		t.Errorf("a shift of (8, 0) reads as (%.2f, %.2f)", u, v)
	}
}

func TestALargerFrameIsRefusedBeforeMemoryIsTaken(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := flow.New(flow.MaxSide+1, flow.MaxSide, flow.Best.Options())
	runtime.ReadMemStats(&after)
	if err == nil || !strings.Contains(err.Error(), "8193×8192") || after.TotalAlloc-before.TotalAlloc > 1<<20 {
		t.Errorf("got %v after taking %d bytes", err, after.TotalAlloc-before.TotalAlloc)
	}
}

func TestThreadsChangeNoBit(t *testing.T) {
	s := busy(1301, 403)
	first, second := s.Gray(0), s.Gray(1)
	for _, preset := range flow.Presets() {
		options := preset.Options()
		options.Threads = 1
		want := solve(t, options, first, second)
		for _, options.Threads = range []int{2, 5} {
			if !same(solve(t, options, first, second), want) {
				t.Errorf("%s differs on %d threads", preset, options.Threads)
			}
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	e := newEstimator(t, 8, 6, flow.Balanced.Options())
	frame, field := image.NewGray(image.Rect(0, 0, 8, 6)), flow.NewField(8, 6)
	with := func(change func(*flow.Options)) error {
		options := flow.Fast.Options()
		change(&options)
		_, err := flow.New(8, 6, options)
		return err
	}
	for want, err := range map[string]error{
		"the frame is 6×8":    e.Pair(field, frame, image.NewGray(image.Rect(0, 0, 6, 8))),
		"the field is 4×4":    e.Pair(flow.NewField(4, 4), frame, frame),
		"must hold 48 values": e.Pair(&flow.Field{Width: 8, Height: 6}, frame, frame),
		"β must be":           e.SetRule(adaptive.Rule{Beta: float32(math.NaN())}),
		"no preset \"quick\"": with(func(o *flow.Options) { *o = flow.Preset("quick").Options() }),
		"number of threads":   with(func(o *flow.Options) { o.Threads = 0 }),
		"no instructions":     with(func(o *flow.Options) { o.Instructions = "mmx" }),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	e.Close()
	if err := e.Pair(field, frame, frame); err == nil {
		t.Error("a closed estimator solved a pair")
	}
}

func TestBetweenTakesAnyKindOfPicture(t *testing.T) {
	s, options := busy(90, 70), flow.Balanced.Options()
	want := solve(t, options, s.Gray(0), s.Gray(1))
	for name, convert := range map[string]func(*image.Gray) image.Image{
		"16-bit": func(g *image.Gray) image.Image { return drawn(image.NewGray16(g.Rect), g) },
		"moved":  func(g *image.Gray) image.Image { return drawn(image.NewNRGBA(g.Rect.Add(image.Pt(-5, 9))), g) },
		"YCbCr": func(g *image.Gray) image.Image {
			p := image.NewYCbCr(g.Rect, image.YCbCrSubsampleRatio420)
			copy(p.Y, g.Pix)
			return p
		},
	} {
		if got, err := flow.Between(convert(s.Gray(0)), convert(s.Gray(1)), options); err != nil || !same(got, want) {
			t.Errorf("%s pictures give another flow than grey ones (error %v)", name, err)
		}
	}
}

func drawn(dst draw.Image, src image.Image) image.Image {
	draw.Draw(dst, dst.Bounds(), src, image.Point{}, draw.Src)
	return dst
}
