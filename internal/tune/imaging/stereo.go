package main

import (
	"image"
	"math"
	"path/filepath"

	"github.com/adaflow/adaflow/internal/imaging"
	"github.com/adaflow/adaflow/internal/imaging/sample"
	"github.com/adaflow/adaflow/internal/solver"
	"github.com/adaflow/adaflow/picture"
)

type stereoCommand struct {
	Folders []string `arg:"" optional:"" help:"Folders with left.png, right.png and truth.png, which is disparity × 256, or 0 if unknown."`
	Scenes  int      `default:"4" help:"The number of generated pairs."`
}

// Run scores each pair by its mean error in pixels.
func (c *stereoCommand) Run(f *flags) error {
	design := solver.StereoPreset(f.Preset)
	if err := f.override(design); err != nil {
		return err
	}
	var trials []trial
	addPair := func(set string, first, second image.Image, truth []float32) error {
		width, height := first.Bounds().Dx(), first.Bounds().Dy()
		left, right := imaging.NewView(width, height, true), imaging.NewView(width, height, false)
		left.Load(first)
		right.Load(second)
		s, err := solver.New(newDevice(), width, height, design)
		disparity := make([]float32, len(truth))
		trials = append(trials, trial{set, func() (float64, []float64, error) {
			s.Rule = f.rule(design.Rule())
			_, err := s.Disparity(left.Gray, right.Gray, left.Tints, disparity, nil)
			mean := sample.MeanError(disparity, truth)
			return math.Log(mean), []float64{mean}, err
		}})
		return err
	}
	for i := range c.Scenes {
		left, right, truth := sample.Stereo(320, 240, []float64{16, 36}[i%2], 1000*f.Seed+uint64(i))
		if err := addPair("generated", left, right, truth); err != nil {
			return err
		}
	}
	for _, folder := range c.Folders {
		var pictures [3]image.Image
		for i, name := range []string{"left.png", "right.png", "truth.png"} {
			var err error
			if pictures[i], err = readPicture(filepath.Join(folder, name)); err != nil {
				return err
			}
		}
		truth := picture.PlanesOf(pictures[2]).Channels[0]
		for i := range truth {
			truth[i] *= 257.0 / 256
		}
		if err := addPair(filepath.Base(folder), pictures[0], pictures[1], truth); err != nil {
			return err
		}
	}
	return f.study(design, trials, &design.Constants, &design.Stereo.RowConstants)
}
