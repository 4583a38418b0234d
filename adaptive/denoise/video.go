package denoise

import (
	"fmt"
	"image"

	"github.com/adaflow/adaflow/adaptive"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/imaging"
	"github.com/adaflow/adaflow/picture"
)

// Video cleans the frames of a video in order. It first blends each with the blend before it, drawn back along the
// flow, wherever the two differ by no more than the noise. So a cut or an occlusion needs no special care.
// It is not safe for concurrent use.
type Video struct {
	brightness *Denoiser
	color      *imaging.Denoiser
	memory     *imaging.Memory
	estimator  *flow.Estimator

	back *flow.Field
	// now and before are the planes of this frame and of the blend before. Flow is found between the noisy ones.
	now, before [3]*picture.Planes
	lastNoisy   *image.Gray
	primed      bool
}

// NewVideo returns a denoiser for frames of one size. Close it to stop its threads.
func NewVideo(width, height int, options Options) (v *Video, err error) {
	v = &Video{}
	if v.brightness, err = New(width, height, 1, options); err != nil {
		return nil, err
	}
	if err := v.open(width, height, options); err != nil {
		v.Close()
		return nil, err
	}
	return v, nil
}

func (v *Video) open(width, height int, options Options) (err error) {
	v.back, v.lastNoisy = flow.NewField(width, height), image.NewGray(image.Rect(0, 0, width, height))
	v.back.Lambda = nil
	halfWidth, halfHeight := (&picture.I420{Width: width, Height: height}).ChromaSize()
	for _, planes := range []*[3]*picture.Planes{&v.now, &v.before} {
		*planes = [3]*picture.Planes{picture.NewPlanes(width, height, 1), picture.NewPlanes(halfWidth, halfHeight, 1), picture.NewPlanes(halfWidth, halfHeight, 1)}
	}
	device, design := v.brightness.host.Device, imaging.DenoisePreset(string(options.Preset))
	if v.color, err = imaging.NewDenoiser(device, halfWidth, halfHeight, 1, design, nil); err != nil {
		return err
	}
	v.color.Rule, v.color.Noise = options.Rule, options.Noise
	if v.memory, err = imaging.NewMemory(device, width, height, design); err != nil {
		return err
	}
	if options.Preset != flow.Fast {
		options.Preset = flow.Balanced // noise leaves finer flow nothing to go by
	}
	options.Rule = options.Preset.Options().Rule
	v.estimator, err = flow.New(width, height, options.Options)
	return err
}

func graysOf(p *picture.I420) [3]image.Gray {
	width, height := p.ChromaSize()
	half := image.Rect(0, 0, width, height)
	return [3]image.Gray{{Pix: p.Y, Stride: p.Width, Rect: p.Bounds()}, {Pix: p.Cb, Stride: width, Rect: half}, {Pix: p.Cr, Stride: width, Rect: half}}
}

func valuesOf(planes [3]*picture.Planes) [3][]float32 {
	return [3][]float32{planes[0].Channels[0], planes[1].Channels[0], planes[2].Channels[0]}
}

// Next cleans the next frame in place, and fills lambda unless that is nil.
func (v *Video) Next(frame *picture.I420, lambda []float32) error {
	if err := v.brightness.host.Check(lambda); err != nil {
		return err
	}
	if size := v.lastNoisy.Rect.Max; frame.Width != size.X || frame.Height != size.Y {
		return fmt.Errorf("the frame is %d×%d, but the denoiser was made for %d×%d", frame.Width, frame.Height, size.X, size.Y)
	}
	grays := graysOf(frame)
	for i, planes := range v.now {
		planes.Load(&grays[i])
	}
	if err := v.remember(&grays[0]); err != nil {
		return err
	}
	clean := v.before // which has served
	_, err := v.brightness.Denoise(clean[0], v.now[0], lambda)
	for i, planes := range clean {
		if i > 0 && err == nil {
			_, err = v.color.Run(planes.Channels, v.now[i].Channels, nil)
		}
		planes.Store(&grays[i])
	}
	v.now, v.before, v.primed = v.before, v.now, err == nil
	return err
}

func (v *Video) remember(noisy *image.Gray) error {
	defer copy(v.lastNoisy.Pix, noisy.Pix)
	if !v.primed {
		return nil
	}
	if err := v.estimator.Pair(v.back, noisy, v.lastNoisy); err != nil {
		return err
	}
	return v.memory.Blend(valuesOf(v.now), valuesOf(v.before), v.back, v.color.Noise)
}

// Energy is [Denoiser.Energy] for the last frame.
func (v *Video) Energy() []adaptive.Iteration { return v.brightness.Energy() }

// Close stops the denoiser's threads.
func (v *Video) Close() {
	v.brightness.Close()
	if v.estimator != nil {
		v.estimator.Close()
	}
}
