package main

import (
	"fmt"
	"math"

	"github.com/adaflow/adaflow/internal/imaging"
	"github.com/adaflow/adaflow/internal/imaging/sample"
	"github.com/adaflow/adaflow/picture"
)

type denoiseCommand struct {
	Pictures []string `arg:"" help:"Clean pictures. If the first is in colour, only the constants for colour are fitted."`
}

// Run scores each picture under even and uneven noise, in decibels, beside the noise that was found.
func (c *denoiseCommand) Run(f *flags) error {
	design := imaging.DenoisePreset(f.Preset)
	if err := f.override(design); err != nil {
		return err
	}
	var trials []trial
	constants := []any{&design.RuleConstants, &design.Noise, &design.Brightness}
	for i, path := range c.Pictures {
		img, err := readPicture(path)
		if err != nil {
			return err
		}
		clean := picture.PlanesOf(img)
		if i == 0 && len(clean.Channels) > 1 {
			constants = []any{&design.Color}
		}
		denoiser, err := imaging.NewDenoiser(newDevice(), clean.Width, clean.Height, len(clean.Channels), design, nil)
		if err != nil {
			return err
		}
		result, other := picture.NewPlanes(clean.Width, clean.Height, len(clean.Channels)), []float64{10, 50}[i%2]
		for j, noise := range []sample.Noise{sample.Even(25), sample.Rising(50), sample.Even(3), sample.Even(other)} {
			noisy := noise.Add(clean, f.Seed+uint64(4*i+j))
			trials = append(trials, trial{[]string{"even 25", "rising to 50", "even 3", fmt.Sprint("even ", other)}[j], func() (float64, []float64, error) {
				denoiser.Rule = f.rule(design.Rule())
				sigma, err := denoiser.Run(result.Channels, noisy.Channels, nil)
				psnr := sample.PSNR(result, clean)
				return -psnr * math.Ln10 / 10, []float64{psnr, float64(sigma)}, err
			}})
		}
	}
	return f.study(design, trials, constants...)
}
