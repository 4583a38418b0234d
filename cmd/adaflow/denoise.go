package main

import (
	"context"
	"errors"
	"image"

	"github.com/adaflow/adaflow/adaptive/denoise"
	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/internal/cleanvideo"
	"github.com/adaflow/adaflow/picture"
)

type denoiseCommand struct {
	Input  string  `arg:"" help:"A picture, grey or colour and of 8 or 16 bits; or a video, or a folder of frames."`
	Output string  `short:"o" required:"" placeholder:"OUT" help:"Write the result here: a picture as .png, .tif or .jpg, and a video as .mp4."`
	Noise  float32 `placeholder:"SIGMA" help:"Assume this much noise, in levels from 0 to 255, instead of estimating it. Coarse grain needs this."`
	imagingFlags
}

// Validate is called by kong, so that a wrong name is found before any work is done.
func (c *denoiseCommand) Validate() error {
	if ending(c.Output) == ".mp4" && c.Repeat > 1 {
		return errors.New("--repeat is for a picture, not a video")
	}
	return c.check([]string{c.Input}, outputFile{"-o", c.Output, append([]string{".mp4"}, pictureEndings...)})
}

func (c *denoiseCommand) Run(ctx context.Context) (err error) {
	options := denoise.Defaults(c.Preset)
	if options.Options, err = c.optionsWith(options.Rule); err != nil {
		return err
	}
	options.Noise, options.Trace = c.Noise, c.Energy != ""
	if err := options.Validate(); err != nil {
		return usageError{err}
	}
	if ending(c.Output) == ".mp4" {
		return c.video(ctx, options)
	}
	img, err := capture.ReadImage(c.Input)
	if err != nil && !capture.IsPicture(c.Input) {
		return errors.Join(err, errors.New("to denoise a video, give -o a name that ends in .mp4"))
	} else if err != nil {
		return err
	}
	return c.picture(ctx, img, options)
}

func (c *denoiseCommand) picture(ctx context.Context, img image.Image, options denoise.Options) error {
	planes, clean := picture.PlanesOf(img), img
	if c.Repeat > 1 {
		clean = picture.Clone(img)
	}
	denoiser, err := denoise.New(planes.Width, planes.Height, len(planes.Channels), options)
	if err != nil {
		return err
	}
	defer denoiser.Close()
	var noise float32
	s := solved{size: img.Bounds().Size(), rule: options.Rule, lambda: c.roomForLambda(img.Bounds().Size())}
	s.fastest, err = c.fastest(ctx, func() (err error) {
		planes.Load(img)
		noise, err = denoiser.Denoise(planes, planes, s.lambda)
		planes.Store(clean)
		return err
	})
	if err != nil {
		return err
	}
	if err := writeImage(c.Output, clean); err != nil {
		return err
	}
	s.energy, s.found = denoiser.Energy(), map[string]any{"noise": noise}
	return c.report(s)
}

func (c *denoiseCommand) video(ctx context.Context, options denoise.Options) error {
	done, err := cleanvideo.Run(ctx, c.Input, c.Output, options, c.Lambda != "")
	if err != nil {
		return err
	}
	return c.report(solved{done.Size, options.Rule, done.Lambda, done.Energy, done.Fastest, map[string]any{"frames": done.Frames}})
}
