// Package eval measures flow against the truth, and finds the pairs of the usual data sets.
//
// [Compare] scores one field, and [Mean] sums up several. [Find] lists the pairs of a Middlebury, Sintel or
// KITTI folder, or of a pairs.tsv. [Time] runs the solver as the published timings do.
package eval

import (
	"errors"
	"fmt"
	"math"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/flow/flowio"
)

// Score is the error of a flow field over the pixels whose true flow is known.
type Score struct {
	// EPE is the mean end-point error: the distance to the true vector, in pixels.
	EPE float64 `json:"epe"`
	// AAE is the mean angle between (u, v, 1) and the same for the truth, in degrees.
	AAE float64 `json:"aae"`
	// Outliers is the share of pixels, 0..1, that are off by more than 3 pixels and by more than 5% (KITTI's Fl).
	Outliers float64 `json:"outliers"`
	// Pixels counts those whose true flow is known.
	Pixels int `json:"pixels"`
}

// Compare scores a field against the truth, in which NaN marks the unknown pixels.
func Compare(field, truth *flow.Field) (Score, error) {
	if field.Width != truth.Width || field.Height != truth.Height {
		return Score{}, fmt.Errorf("the flow is %d×%d, but the truth is %d×%d", field.Width, field.Height, truth.Width, truth.Height)
	}
	var sum Score
	for i := range truth.U {
		if !flowio.Known(truth.U[i], truth.V[i]) {
			continue
		}
		u, v, trueU, trueV := float64(field.U[i]), float64(field.V[i]), float64(truth.U[i]), float64(truth.V[i])
		squared := (u-trueU)*(u-trueU) + (v-trueV)*(v-trueV)
		if math.IsNaN(squared) || math.IsInf(squared, 0) {
			return Score{}, fmt.Errorf("the flow at (%d, %d) is not finite", i%field.Width, i/field.Width)
		}
		sum.EPE += math.Sqrt(squared)
		// The angle from the cross and dot products is exact near 0, where the arc cosine is not.
		turn := u*trueV - v*trueU
		sum.AAE += math.Atan2(math.Sqrt(squared+turn*turn), 1+u*trueU+v*trueV)
		if squared > 3*3 && squared > 0.05*0.05*(trueU*trueU+trueV*trueV) {
			sum.Outliers++
		}
		sum.Pixels++
	}
	if sum.Pixels == 0 {
		return Score{}, errors.New("the truth has no known pixel")
	}
	n := float64(sum.Pixels)
	return Score{EPE: sum.EPE / n, AAE: sum.AAE / n * 180 / math.Pi, Outliers: sum.Outliers / n, Pixels: sum.Pixels}, nil
}

// Mean sums up scores as the benchmarks do: each pair counts alike in EPE and AAE, and each pixel in Outliers.
func Mean(scores []Score) Score {
	var mean Score
	for _, s := range scores {
		mean.EPE += s.EPE / float64(len(scores))
		mean.AAE += s.AAE / float64(len(scores))
		mean.Outliers += s.Outliers * float64(s.Pixels)
		mean.Pixels += s.Pixels
	}
	mean.Outliers /= float64(max(mean.Pixels, 1))
	return mean
}
