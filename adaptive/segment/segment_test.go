package segment_test

import (
	"image"
	"math"
	"slices"
	"testing"

	"github.com/adaflow/adaflow/adaptive/segment"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/imaging/sample"
	"github.com/adaflow/adaflow/internal/scene"
	"github.com/adaflow/adaflow/picture"
)

const width, height = 320, 240

func withLabels(labels int) segment.Options {
	options := segment.Defaults(flow.Balanced)
	options.Labels = labels
	return options
}

func solve(t *testing.T, src *picture.Planes, options segment.Options) *segment.Result {
	t.Helper()
	s, err := segment.New(src.Width, src.Height, len(src.Channels), options)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	planes := func(n int) [][]float32 { return picture.NewPlanes(src.Width, src.Height, n).Channels }
	result := &segment.Result{Lambda: planes(1)[0], Shares: planes(options.Labels), Lambdas: planes(options.Labels)}
	if err := s.Segment(result, src); err != nil {
		t.Fatal(err)
	}
	return result
}

func TestShapesUnderUnevenNoise(t *testing.T) {
	for _, c := range []struct{ channels, labels int }{{1, 2}, {1, 3}, {3, 4}, {3, 5}} {
		clean, truth := sample.Shapes(width, height, c.channels, c.labels, 7)
		noisy := sample.Rising(50).Add(clean, 7)
		for preset, least := range map[flow.Preset]float64{flow.Fast: 0.98, flow.Balanced: 0.99, flow.Best: 0.99, flow.Paper: 0.97} {
			options := segment.Defaults(preset)
			options.Labels = c.labels
			if accuracy := sample.NewOverlap(solve(t, noisy, options).Labels, truth).Accuracy(); accuracy < least {
				t.Errorf("%s, %+v: %.2f%% of the pixels are right", preset, c, 100*accuracy)
			}
		}
	}
}

func TestTheRuleBeatsEveryConstant(t *testing.T) {
	clean, truth := sample.Shapes(width, height, 1, 2, 8)
	noisy, options := sample.Rising(120).Add(clean, 8), withLabels(2)
	ours := sample.NewOverlap(solve(t, noisy, options).Labels, truth).Accuracy()
	for _, constant := range []float32{0.1, 0.2, 0.3, 0.45, 0.6, 0.8} {
		options.Rule.Static, options.Rule.Constant = true, constant
		if theirs := sample.NewOverlap(solve(t, noisy, options).Labels, truth).Accuracy(); theirs >= ours {
			t.Errorf("λ = %g got %.4f right, and the rule %.4f", constant, theirs, ours)
		}
	}
}

func TestSharesMeetTheConstraints(t *testing.T) {
	for _, labels := range []int{2, 4, 9} {
		clean, _ := sample.Shapes(96, 64, 3, labels, 2)
		result := solve(t, sample.Even(10).Add(clean, 2), withLabels(labels))
		for i, label := range result.Labels {
			var sum float32
			for _, shares := range result.Shares {
				if sum += shares[i]; shares[i] < 0 || shares[i] > result.Shares[label][i] {
					t.Fatalf("%d labels: pixel %d has a share of %g, and its own label %g", labels, i, shares[i], result.Shares[label][i])
				}
			}
			if sum < 0.999 || sum > 1.001 || result.Lambda[i] != result.Lambdas[label][i] {
				t.Fatalf("%d labels: pixel %d has shares that sum to %g, and λ = %g", labels, i, sum, result.Lambda[i])
			}
		}
	}
}

func TestCleanShapesComeBackWithTheirColours(t *testing.T) {
	clean, truth := sample.Shapes(width, height, 1, 4, 3)
	result := solve(t, clean, withLabels(4))
	painted := picture.NewPlanes(width, height, 1)
	result.Paint(painted)
	if accuracy, psnr := sample.NewOverlap(result.Labels, truth).Accuracy(), sample.PSNR(painted, clean); accuracy < 0.995 || psnr < 40 {
		t.Errorf("%.4f right, at %.1f dB", accuracy, psnr)
	}
	if !slices.IsSortedFunc(result.Regions, func(a, b segment.Region) int { return int(a.Mean[0] - b.Mean[0]) }) {
		t.Errorf("not from dark to light: %v", result.Regions)
	}
}

func TestFlowSplitsIntoWhatMovesAlike(t *testing.T) {
	truth := scene.MovingBox(width, height, 30, 3, -1, 1).Truth(0, 1)
	field := &picture.Planes{Width: width, Height: height, Channels: [][]float32{truth.U, truth.V}}
	for i := range truth.U {
		truth.U[i] += 0.1 * float32(math.Sin(float64(i%width)/9))
	}
	options := withLabels(2)
	box := solve(t, field, options).Regions[1]
	if box.Pixels < 850 || box.Pixels > 980 || math.Abs(box.Mean[0]-3) > 0.1 || math.Abs(box.Mean[1]+1) > 0.1 {
		t.Errorf("the box is %+v", box)
	}
	options.Labels, options.MinContrast = 6, 0.5
	if most := slices.MaxFunc(solve(t, field, options).Regions, func(a, b segment.Region) int { return a.Pixels - b.Pixels }); most.Pixels < width*height-1200 {
		t.Errorf("a ripple below the least contrast split the background, whose largest part is %+v", most)
	}
}

func TestAnySizeAndThreadsGiveOneResult(t *testing.T) {
	for _, size := range []image.Point{{1, 1}, {2, 9}, {33, 1}, {600, 131}} {
		clean, _ := sample.Shapes(size.X, size.Y, 3, 3, 1)
		noisy, one, three := sample.Even(10).Add(clean, 1), withLabels(5), withLabels(5)
		one.Threads, three.Threads, three.Trace = 1, 3, true
		if !slices.Equal(solve(t, noisy, one).Labels, solve(t, noisy, three).Labels) {
			t.Errorf("%v: the results differ", size)
		}
		if blank := solve(t, picture.NewPlanes(size.X, size.Y, 1), one); slices.Max(blank.Labels) > 0 {
			t.Errorf("%v: a blank picture has the regions %v", size, blank.Regions)
		}
	}
}

func TestEnergyAllocationsAndMistakes(t *testing.T) {
	options := withLabels(3)
	options.Trace, options.Threads = true, 1
	s, err := segment.New(96, 64, 1, options)
	if err != nil {
		t.Fatal(err)
	}
	clean, _ := sample.Shapes(96, 64, 1, 3, 1)
	noisy, result := sample.Even(30).Add(clean, 1), &segment.Result{}
	if n := testing.AllocsPerRun(2, func() { err = s.Segment(result, noisy) }); n > 0 || err != nil {
		t.Errorf("%g allocations, %v", n, err)
	}
	if e := s.Energy(); len(e) < 4 || e[0].Width != 12 || e[len(e)-1].Width != 96 || !(e[0].Data > 0 && e[0].Smoothness > 0) {
		t.Errorf("the energy is %+v", e)
	}
	noisy.Channels[0][1234] = float32(math.NaN())
	if s.Segment(result, noisy) == nil || s.Segment(result, picture.NewPlanes(96, 65, 1)) == nil {
		t.Error("took NaN, or another size")
	}
	if err := s.Segment(result, clean); err != nil || result.Regions[2].Pixels == 0 {
		t.Errorf("after a mistake: %v, %v", result.Regions, err)
	}
	if s.Close(); s.Segment(result, clean) == nil {
		t.Error("solved when closed")
	}
	for _, labels := range []int{1, segment.MaxLabels + 1} {
		if _, err := segment.New(8, 8, 1, withLabels(labels)); err == nil {
			t.Errorf("took %d labels", labels)
		}
	}
}

func BenchmarkSegment(b *testing.B) {
	clean, _ := sample.Shapes(481, 321, 3, 4, 1)
	noisy, options, result := sample.Rising(50).Add(clean, 1), withLabels(4), &segment.Result{}
	options.Threads = 1
	s, _ := segment.New(481, 321, 3, options)
	for b.Loop() {
		_ = s.Segment(result, noisy)
	}
}
