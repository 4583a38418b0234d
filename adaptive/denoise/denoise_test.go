package denoise_test

import (
	"bytes"
	"image"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/adaflow/adaflow/adaptive/denoise"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/imaging/sample"
	"github.com/adaflow/adaflow/internal/scene"
	"github.com/adaflow/adaflow/picture"
)

const width, height = 200, 150

func defaults() denoise.Options { return denoise.Defaults(flow.Balanced) }

func textured() *picture.Planes {
	return picture.PlanesOf(scene.MovingBox(width, height, 60, 0, 0, 1).Gray(0))
}

type outcome struct {
	clean  *picture.Planes
	lambda []float32
	noise  float32
}

func solve(t *testing.T, noisy *picture.Planes, options denoise.Options) outcome {
	t.Helper()
	d, err := denoise.New(noisy.Width, noisy.Height, len(noisy.Channels), options)
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	o := outcome{clean: picture.NewPlanes(noisy.Width, noisy.Height, len(noisy.Channels)), lambda: make([]float32, noisy.Width*noisy.Height)}
	if o.noise, err = d.Denoise(o.clean, noisy, o.lambda); err != nil {
		t.Fatal(err)
	}
	return o
}

func TestEachPresetFindsAndRemovesNoise(t *testing.T) {
	shapes, _ := sample.Shapes(width, height, 3, 4, 1)
	for _, preset := range flow.Presets() {
		for _, truth := range []*picture.Planes{textured(), shapes} {
			for _, sigma := range []float64{12, 25} {
				noisy := sample.Even(sigma).Add(truth, 1)
				o := solve(t, noisy, denoise.Defaults(preset))
				gain := sample.PSNR(o.clean, truth) - sample.PSNR(noisy, truth)
				if gain < 2.5 || math.Abs(float64(o.noise)/sigma-1) > 0.2 {
					t.Errorf("%s, %d channels, σ = %g: gained %.1f dB and found σ = %.1f", preset, len(truth.Channels), sigma, gain, o.noise)
				}
			}
		}
	}
}

func TestCleanPicturesAreLeftAlone(t *testing.T) {
	shapes, _ := sample.Shapes(width, height, 3, 4, 1)
	for _, truth := range []*picture.Planes{textured(), shapes, picture.NewPlanes(width, height, 1)} {
		if psnr := sample.PSNR(solve(t, truth, defaults()).clean, truth); !(psnr > 45) {
			t.Errorf("a clean picture came back at %.1f dB", psnr)
		}
	}
}

func TestLambdaFollowsUnevenNoise(t *testing.T) {
	truth := textured()
	noisy := sample.Rising(50).Add(truth, 1)
	o := solve(t, noisy, defaults())
	if row := o.lambda[height/2*width:][:width]; slices.Min(row[:10]) < slices.Max(row[width-10:]) {
		t.Errorf("λ is %v where there is no noise, and %v where there is most", row[:10], row[width-10:])
	}
	for _, constant := range []float32{0.5, 0.6, 0.7, 0.8, 0.9} {
		options := defaults()
		options.Rule.Static, options.Rule.Constant = true, constant
		static := solve(t, noisy, options)
		if ours, theirs := sample.PSNR(o.clean, truth), sample.PSNR(static.clean, truth); ours < theirs || math.Abs(float64(static.lambda[0]-constant)) > 1e-2 {
			t.Errorf("the rule gave %.2f dB, and λ = %g gave %.2f dB with λ = %g", ours, constant, theirs, static.lambda[0])
		}
	}
}

func TestAGivenNoiseReplacesTheEstimate(t *testing.T) {
	truth, options := textured(), defaults()
	options.Noise = 9
	if o := solve(t, truth, options); math.Abs(float64(o.noise)-9) > 0.01 || sample.PSNR(o.clean, truth) > 45 {
		t.Errorf("took σ = %g, and hardly smoothed", o.noise)
	}
}

// Cameras often fill only the low 10 or 12 bits of 16.
func TestScaleDoesNotMatter(t *testing.T) {
	noisy := sample.Even(15).Add(textured(), 1)
	want := solve(t, noisy, defaults()).clean
	scale := func(p *picture.Planes, by float32) *picture.Planes {
		for i := range p.Channels[0] {
			p.Channels[0][i] *= by
		}
		return p
	}
	if psnr := sample.PSNR(scale(solve(t, scale(noisy, 1.0/64), defaults()).clean, 64), want); psnr < 55 {
		t.Errorf("a dim picture's result matches a bright one's to %.1f dB", psnr)
	}
}

func TestImageKeepsDepthAlphaAndBounds(t *testing.T) {
	truth, _ := sample.Shapes(width, height, 3, 4, 1)
	noisy := image.NewNRGBA64(image.Rect(5, 7, 5+width, 7+height))
	copy(noisy.Pix, bytes.Repeat([]byte{0x80}, len(noisy.Pix)))
	sample.Even(20).Add(truth, 1).Store(noisy)
	before := slices.Clone(noisy.Pix)
	result, err := denoise.Image(noisy, defaults())
	clean, deep := result.(*image.NRGBA64)
	if err != nil || !deep || clean.Rect != noisy.Rect || clean.NRGBA64At(50, 50).A != 0x8080 || !bytes.Equal(noisy.Pix, before) {
		t.Fatalf("got a %T, %v", result, err)
	}
	if psnr := sample.PSNR(picture.PlanesOf(clean), truth); psnr < 30 {
		t.Errorf("%.1f dB", psnr)
	}
}

func TestAnySizeAndThreadsGiveOneResult(t *testing.T) {
	for _, size := range []image.Point{{1, 1}, {2, 9}, {33, 1}, {700, 131}} {
		truth, _ := sample.Shapes(size.X, size.Y, 3, 3, 1)
		noisy, one, three := sample.Even(10).Add(truth, 1), defaults(), defaults()
		one.Threads, three.Threads, three.Trace = 1, 3, true
		if got := solve(t, noisy, one); !reflect.DeepEqual(got, solve(t, noisy, three)) || !(sample.PSNR(got.clean, truth) > 20) {
			t.Errorf("%v: the results differ, or are wrong", size)
		}
	}
}

func TestEnergyAllocationsAndMistakes(t *testing.T) {
	options := defaults()
	options.Trace, options.Threads = true, 1
	d, err := denoise.New(width, height, 1, options)
	if err != nil {
		t.Fatal(err)
	}
	noisy, clean := sample.Even(25).Add(textured(), 1), picture.NewPlanes(width, height, 1)
	if n := testing.AllocsPerRun(2, func() { _, err = d.Denoise(clean, noisy, nil) }); n > 0 || err != nil {
		t.Errorf("%g allocations, %v", n, err)
	}
	if e := d.Energy(); len(e) < 2 || e[0].Width != width || !(e[0].Data > 0 && e[0].Smoothness > 0) {
		t.Errorf("the energy is %+v", e)
	}
	refuses := func(what string, src *picture.Planes, lambda []float32) {
		if _, err := d.Denoise(clean, src, lambda); err == nil {
			t.Error("took", what)
		}
	}
	refuses("colour", picture.NewPlanes(width, height, 3), nil)
	refuses("a short λ", noisy, make([]float32, 3))
	noisy.Channels[0][1234] = float32(math.NaN())
	refuses("NaN", noisy, nil)
	d.Close()
	refuses("a picture when closed", clean, nil)
	if _, err := denoise.New(width, height, 1, denoise.Defaults("quick")); err == nil {
		t.Error("took an unknown preset")
	}
}

func TestVideoGainsFromThePastAndForgetsAtACut(t *testing.T) {
	video, err := denoise.NewVideo(width+1, height+1, defaults())
	if err != nil {
		t.Fatal(err)
	}
	defer video.Close()
	luma := func(p *picture.I420) *image.Gray { return &image.Gray{Pix: p.Y, Stride: p.Width, Rect: p.Bounds()} }
	gain := func(s *scene.Scene, at int) float64 {
		frame := s.Color(float64(at))
		truth := picture.PlanesOf(luma(frame))
		noisy := sample.Even(15).Add(truth, uint64(at))
		noisy.Store(luma(frame))
		if err := video.Next(frame, nil); err != nil {
			t.Fatal(err)
		}
		return sample.PSNR(picture.PlanesOf(luma(frame)), truth) - sample.PSNR(solve(t, noisy, defaults()).clean, truth)
	}
	moving, last := scene.Pan(width+1, height+1, 1.6, -0.7, 1), 0.0
	for at := range 8 {
		last = gain(moving, at)
	}
	if afterCut := gain(scene.Still(width+1, height+1, 2), 8); last < 1.5 || afterCut < -0.7 {
		t.Errorf("beside frames cleaned alone, gained %.2f dB in motion and %.2f dB after a cut", last, afterCut)
	}
	if video.Next(picture.NewI420(4, 4), nil) == nil {
		t.Error("took a frame of another size")
	}
}

func BenchmarkDenoise(b *testing.B) {
	truth, _ := sample.Shapes(481, 321, 1, 4, 1)
	noisy, options := sample.Even(25).Add(truth, 1), defaults()
	options.Threads = 1
	d, _ := denoise.New(481, 321, 1, options)
	for b.Loop() {
		_, _ = d.Denoise(truth, noisy, nil)
	}
}
