// Package denoise removes noise from pictures and videos, and finds how much there is by itself.
//
// It minimises Σ λ·φ(f − u) + (1 − λ)·edge·φ(∇u) over the clean picture u, where f is the noisy one and φ is Huber's
// function. The weight λ follows the rule of package [adaptive]. Its residual is the pixel's own plus the noise around
// it, so a picture whose noise is uneven is smoothed only where it needs to be, and a clean one is hardly changed.
//
// [Image] is all that one picture needs. A [Denoiser] serves many of one size, and also gives λ and the energy.
// A [Video] adds the frames before, along the optical flow.
package denoise

import (
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/adaflow/adaflow/adaptive"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/imaging"
	"github.com/adaflow/adaflow/picture"
)

// Options configures a [Denoiser] or a [Video]. Start from [Defaults].
type Options struct {
	flow.Options
	// Noise, if above 0, is the standard deviation to assume everywhere, in levels from 0 to 255.
	// The estimate needs no help unless the grain is coarser than a pixel, which it takes for texture.
	Noise float32
	// Trace records the energy at each iteration, which is slower.
	Trace bool
}

// Defaults returns a preset's options.
func Defaults(preset flow.Preset) Options {
	o := Options{Options: preset.Options()}
	o.Rule = imaging.DenoisePreset(string(preset)).Rule()
	return o
}

// Validate reports the options that are out of range.
func (o Options) Validate() error {
	if !(o.Noise >= 0 && o.Noise <= 255) {
		return fmt.Errorf("the noise must be from 0 to 255, not %g", o.Noise)
	}
	return o.Options.Validate()
}

// Denoiser cleans pictures of one shape. It allocates nothing after [New], and is not safe for concurrent use.
type Denoiser struct {
	host     *imaging.Host
	solver   *imaging.Denoiser
	channels int
}

// New returns a denoiser for pictures with one channel or three. Close it to stop its threads.
func New(width, height, channels int, options Options) (*Denoiser, error) {
	if channels != 1 && channels != 3 {
		return nil, fmt.Errorf("a picture to denoise has 1 channel or 3, not %d", channels)
	}
	if err := options.Validate(); err != nil {
		return nil, err
	}
	host, err := imaging.Open(width, height, options.Options, options.Trace)
	if err != nil {
		return nil, err
	}
	solver, err := imaging.NewDenoiser(host.Device, width, height, channels, imaging.DenoisePreset(string(options.Preset)), host.Trace)
	if err != nil {
		host.Close()
		return nil, err
	}
	solver.Rule, solver.Noise = options.Rule, options.Noise
	return &Denoiser{host, solver, channels}, nil
}

// Denoise cleans src into dst, which may be src itself, and fills lambda unless that is nil.
// It returns the standard deviation of the noise that it found, as a root mean square over the picture.
func (d *Denoiser) Denoise(dst, src *picture.Planes, lambda []float32) (noise float32, err error) {
	width, height := d.host.Width, d.host.Height
	if err := errors.Join(d.host.Check(lambda), dst.Check(width, height, d.channels), src.Check(width, height, d.channels)); err != nil {
		return 0, err
	}
	noise, err = d.solver.Run(dst.Channels, src.Channels, lambda)
	if err == nil && !(noise <= math.MaxFloat32) {
		return 0, imaging.ErrNotFinite
	}
	return noise, err
}

// Energy returns that of the last picture's brightness at each iteration, if [Options.Trace] is set. The slice is reused.
func (d *Denoiser) Energy() []adaptive.Iteration { return d.host.Energy() }

// Close stops the denoiser's threads.
func (d *Denoiser) Close() { d.host.Close() }

// Image returns a clean copy of a picture, of the same depth and with the same alpha.
func Image(noisy image.Image, options Options) (image.Image, error) {
	if err := flow.CheckSize(noisy.Bounds().Dx(), noisy.Bounds().Dy()); err != nil {
		return nil, err
	}
	clean := picture.Clone(noisy)
	planes := picture.PlanesOf(clean)
	d, err := New(planes.Width, planes.Height, len(planes.Channels), options)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	if _, err := d.Denoise(planes, planes, nil); err != nil {
		return nil, err
	}
	planes.Store(clean)
	return clean, nil
}
