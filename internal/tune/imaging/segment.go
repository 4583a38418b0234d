package main

import (
	"fmt"
	"image"
	"math"
	"path/filepath"
	"strings"

	"github.com/adaflow/adaflow/internal/imaging"
	"github.com/adaflow/adaflow/internal/imaging/sample"
	"github.com/adaflow/adaflow/picture"
)

type segmentCommand struct {
	Pictures []string `arg:"" optional:"" help:"Pictures, each with people's label maps beside it as STEM-truth*.png."`
	Shapes   int      `default:"18" help:"The number of generated pictures."`
}

var shapeKinds = []struct {
	channels, labels int
	noise            func(sigma float64) sample.Noise
}{{1, 2, sample.Rising}, {3, 3, sample.Patch}, {1, 3, sample.Patch}, {3, 4, sample.Rising}, {1, 4, sample.Rising}, {3, 5, sample.Patch}}

// Run scores shapes under uneven noise by the percentage of pixels right,
// and pictures in four labels by the Rand index and the variation of information.
func (c *segmentCommand) Run(f *flags) error {
	design := imaging.SegmentPreset(f.Preset)
	if err := f.override(design); err != nil {
		return err
	}
	var trials []trial
	for i := range c.Shapes {
		const contrast = 30
		kind, ratio, seed := shapeKinds[i/3%len(shapeKinds)], []float64{0.75, 1.25, 2}[i%3], 1000*f.Seed+uint64(i)
		labels, noise := kind.labels, kind.noise(ratio*contrast)
		clean, truth := sample.Shapes(320, 240, kind.channels, labels, seed)
		sample.Fade(clean, truth, contrast)
		solve, err := f.segmenter(design, noise.Add(clean, seed), labels)
		if err != nil {
			return err
		}
		trials = append(trials, trial{fmt.Sprintf("shapes, σ up to %g of the contrast", ratio), func() (float64, []float64, error) {
			got, err := solve()
			accuracy := sample.NewOverlap(got, truth).Accuracy()
			return math.Log(1.001 - accuracy), []float64{100 * accuracy}, err
		}})
	}
	for _, path := range c.Pictures {
		img, truths, err := readSegmented(path)
		if err != nil {
			return err
		}
		solve, err := f.segmenter(design, img, 4)
		if err != nil {
			return err
		}
		trials = append(trials, trial{"pictures", func() (float64, []float64, error) {
			got, err := solve()
			var index, variation float64
			for _, truth := range truths {
				overlap := sample.NewOverlap(got, truth)
				index, variation = index+overlap.Rand()/float64(len(truths)), variation+overlap.Variation()/float64(len(truths))
			}
			return 6*math.Log(1-index) + 3*math.Log(variation), []float64{index, variation}, err
		}})
	}
	return f.study(design, trials, &design.RuleConstants, &design.SegmentConstants)
}

func (f *flags) segmenter(design *imaging.SegmentDesign, img *picture.Planes, labels int) (solve func() ([]uint8, error), err error) {
	segmenter, err := imaging.NewSegmenter(newDevice(), img.Width, img.Height, len(img.Channels), labels, design, nil)
	result, got := imaging.Segments{Labels: make([]float32, img.Width*img.Height)}, make([]uint8, img.Width*img.Height)
	return func() ([]uint8, error) {
		segmenter.Rule = f.rule(design.Rule())
		err := segmenter.Run(&result, img.Channels)
		for i, label := range result.Labels {
			got[i] = uint8(label)
		}
		return got, err
	}, err
}

func readSegmented(path string) (planes *picture.Planes, truths [][]uint8, err error) {
	img, err := readPicture(path)
	if err != nil {
		return nil, nil, err
	}
	names, _ := filepath.Glob(strings.TrimSuffix(path, filepath.Ext(path)) + "-truth*.png")
	for _, name := range names {
		truth, err := readPicture(name)
		if err != nil {
			return nil, nil, err
		}
		gray, ok := truth.(*image.Gray)
		if !ok || gray.Rect != img.Bounds() {
			return nil, nil, fmt.Errorf("%s is not a grey picture of 8 bits and of the size of %s", name, path)
		}
		truths = append(truths, gray.Pix)
	}
	if truths == nil {
		return nil, nil, fmt.Errorf("%s has no label maps beside it", path)
	}
	return picture.PlanesOf(img), truths, nil
}
