package stereo

import (
	"context"
	"errors"
	"fmt"
	"image"
	"iter"
	"math"
	"slices"

	"github.com/adaflow/adaflow/learn/depth"
)

// Score compares depths, over the pixels whose true depth is known.
type Score struct {
	pixels, close, errorSum float64
}

// RelativeError returns the mean of |depth − true depth| / true depth.
func (s Score) RelativeError() float64 { return s.errorSum / s.pixels }

// Close returns the share of depths within a factor of 1.25 of the truth.
func (s Score) Close() float64 { return s.close / s.pixels }

func (s *Score) add(disparity, truth float64) {
	ratio := truth / disparity // of the depths
	s.pixels++
	s.errorSum += math.Abs(ratio - 1)
	if max(ratio, 1/ratio) < 1.25 {
		s.close++
	}
}

// Report scores a predictor beside a baseline that never looks at the picture.
type Report struct {
	Pairs int
	// Baseline scores the mean true disparity at each pixel, taken over the scored pairs themselves.
	Predicted, Baseline Score
}

// Evaluate scores the pairs of a folder that have true disparity.
func Evaluate(ctx context.Context, folder Folder, predict func(image.Image) (depth.Map, error)) (Report, error) {
	folder = slices.DeleteFunc(slices.Clone(folder), func(p Pair) bool { return p.Truth == "" })
	report := Report{Pairs: len(folder)}
	var mean meanMap
	err := eachTruth(ctx, folder, func(pair Pair, truth depth.Map) error {
		picture, err := ReadPicture(pair.Left)
		if err != nil {
			return err
		}
		if picture.Bounds().Size() != image.Pt(truth.Width, truth.Height) {
			return fmt.Errorf("%s and %s differ in size", pair.Left, pair.Truth)
		}
		predicted, err := predict(picture)
		if err != nil {
			return err
		}
		for i, d := range known(truth) {
			report.Predicted.add(float64(predicted.Values[i]), d)
			cell := mean.cell(truth, i)
			cell.sum += d / float64(truth.Width)
			cell.count++
		}
		return nil
	})
	if err != nil {
		return Report{}, err
	}
	if report.Predicted.pixels == 0 {
		return Report{}, errors.New("no pair has true disparity: expected 16-bit PNG files in disparity/, disp_occ_0/ or disp_occ/")
	}
	err = eachTruth(ctx, folder, func(_ Pair, truth depth.Map) error {
		for i, d := range known(truth) {
			cell := mean.cell(truth, i)
			report.Baseline.add(cell.sum/cell.count*float64(truth.Width), d)
		}
		return nil
	})
	return report, err
}

func eachTruth(ctx context.Context, folder Folder, visit func(Pair, depth.Map) error) error {
	for _, pair := range folder {
		truth, err := ReadDisparity(pair.Truth)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if err := visit(pair, truth); err != nil {
			return err
		}
	}
	return nil
}

// known yields the index and disparity of each pixel that has one.
func known(truth depth.Map) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		for i, d := range truth.Values {
			if d > 0 && !yield(i, float64(d)) {
				return
			}
		}
	}
}

// meanMap sums disparity, as a share of the width, on the grid of the first map. KITTI's sizes vary.
type meanMap struct {
	width, height int
	cells         []meanCell
}

type meanCell struct{ sum, count float64 }

func (m *meanMap) cell(of depth.Map, i int) *meanCell {
	if m.cells == nil {
		*m = meanMap{of.Width, of.Height, make([]meanCell, len(of.Values))}
	}
	x, y := i%of.Width*m.width/of.Width, i/of.Width*m.height/of.Height
	return &m.cells[y*m.width+x]
}
