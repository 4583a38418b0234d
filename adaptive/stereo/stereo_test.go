package stereo_test

import (
	"errors"
	"image"
	"image/draw"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/adaflow/adaflow/adaptive/stereo"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/imaging/sample"
	"github.com/adaflow/adaflow/internal/scene"
)

const width, height = 320, 240

func defaults() stereo.Options { return stereo.Defaults(flow.Balanced) }

func solve(t *testing.T, left, right image.Image, options stereo.Options) (*stereo.Map, error) {
	t.Helper()
	size := left.Bounds().Size()
	m, err := stereo.New(size.X, size.Y, options)
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	result := stereo.NewMap(size.X, size.Y)
	err = m.Match(result, left, right)
	if e := m.Energy(); options.Trace && (len(e) < 2 || e[len(e)-1].Width < e[0].Width || !(e[len(e)-1].Data >= 0 && e[len(e)-1].Smoothness >= 0)) {
		t.Errorf("the energy is %+v", e)
	}
	return result, err
}

func TestEachPreset(t *testing.T) {
	left, right, truth := sample.Stereo(width, height, 20, 7)
	for preset, most := range map[flow.Preset]float64{flow.Fast: 0.8, flow.Balanced: 0.5, flow.Best: 0.5, flow.Paper: 1.6} {
		options := stereo.Defaults(preset)
		options.Trace = true
		result, err := solve(t, left, right, options)
		if mean := sample.MeanError(result.Disparity, truth); err != nil || !(mean < most) || slices.Min(result.Disparity) < 0 {
			t.Errorf("%s: an error of %.2f px, %v", preset, mean, err)
		}
	}
}

func TestShiftsFromAFractionToAFifthOfThePicture(t *testing.T) {
	for _, shift := range []float64{0, 0.3, 7.5, 64} {
		s := scene.Pan(width, height, -shift, 0, 1)
		result, err := solve(t, s.Gray(0), s.Gray(1), defaults())
		var mean float64
		for _, d := range result.Disparity {
			mean += math.Abs(float64(d)-shift) / (width * height)
		}
		if err != nil || mean > 0.05+0.01*shift {
			t.Errorf("a shift of %g: an error of %.3f px, %v", shift, mean, err)
		}
	}
}

func TestLambdaIsLowWhereTheDisparityIsWrong(t *testing.T) {
	left, right, truth := sample.Stereo(width, height, 30, 8)
	result, _ := solve(t, left, right, defaults())
	median := slices.Sorted(slices.Values(result.Lambda))[len(truth)/2]
	var wrong, doubted float64
	for i, d := range result.Disparity {
		if math.Abs(float64(d-truth[i])) > 1 {
			if wrong++; result.Lambda[i] < median {
				doubted++
			}
		}
	}
	if doubted < 0.85*wrong {
		t.Errorf("only %g of %g wrong pixels are in the half with the lower λ", doubted, wrong)
	}
}

func TestSwappedPicturesAreRefused(t *testing.T) {
	for _, preset := range flow.Presets() {
		for _, reach := range []float64{8, 40} {
			left, right, _ := sample.Stereo(width, height, reach, 9)
			if _, err := solve(t, right, left, stereo.Defaults(preset)); !errors.Is(err, stereo.ErrSwapped) {
				t.Errorf("%s, up to %g px: %v", preset, reach, err)
			}
		}
	}
}

func TestSizesThreadsAndDepthsGiveOneResult(t *testing.T) {
	deepen := func(img image.Image) image.Image {
		deep := image.NewRGBA64(img.Bounds().Add(image.Pt(3, 4)))
		draw.Draw(deep, deep.Rect, img, image.Point{}, draw.Src)
		return deep
	}
	for _, size := range []image.Point{{1, 1}, {2, 9}, {33, 1}, {601, 131}} {
		left, right, _ := sample.Stereo(size.X, size.Y, 6, 1)
		one, three := defaults(), defaults()
		one.Threads, three.Threads = 1, 3
		a, _ := solve(t, left, right, one)
		b, _ := solve(t, deepen(left), deepen(right), three)
		if !reflect.DeepEqual(a, b) {
			t.Errorf("%v: the results differ", size)
		}
	}
}

func TestAllocationsAndMistakes(t *testing.T) {
	left, right, _ := sample.Stereo(64, 48, 6, 1)
	options := defaults()
	options.Threads = 1
	m, err := stereo.New(64, 48, options)
	if err != nil {
		t.Fatal(err)
	}
	result := stereo.NewMap(64, 48)
	if n := testing.AllocsPerRun(2, func() { err = m.Match(result, left, right) }); n > 0 || err != nil {
		t.Errorf("%g allocations, %v", n, err)
	}
	if m.Match(result, left, image.NewGray(image.Rect(0, 0, 64, 47))) == nil || m.Match(stereo.NewMap(48, 64), left, right) == nil {
		t.Error("took another size")
	}
	if m.Close(); m.Match(result, left, right) == nil {
		t.Error("solved when closed")
	}
}

func BenchmarkMatch(b *testing.B) {
	left, right, _ := sample.Stereo(450, 375, 50, 1)
	options, result := defaults(), stereo.NewMap(450, 375)
	options.Threads = 1
	m, _ := stereo.New(450, 375, options)
	for b.Loop() {
		_ = m.Match(result, left, right)
	}
}
