// Package segment divides a picture, or a flow field, into regions of a few colours or motions.
//
// Each label i has a colour cᵢ, and at each pixel a share uᵢ ≥ 0, with Σuᵢ = 1. The solver minimises
//
//	Σᵢ λᵢ·φ(f − cᵢ)·uᵢ + (1 − λᵢ)·φ(∇uᵢ)  +  τ·Σ_{i≠j} uᵢuⱼ
//
// over both, where φ is Huber's function, and gives each pixel to the label with the greatest share. Each λᵢ follows
// the rule of package [adaptive], so outlines keep their corners where the picture is clean, and are smoothed where it is
// noisy or textured. A label is a colour, not an object: its pixels need not touch.
//
// To segment flow, pass the field's U and V as the two channels of a [picture.Planes].
package segment

import (
	"errors"
	"fmt"
	"math"

	"github.com/adaflow/adaflow/adaptive"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/imaging"
	"github.com/adaflow/adaflow/picture"
)

// MaxLabels is the greatest number of labels. Time and memory grow in step with their number.
const MaxLabels = 64

// Options configures a [Segmenter]. Start from [Defaults].
type Options struct {
	flow.Options
	// Labels is from 2 to [MaxLabels]. A picture with fewer colours leaves some unused.
	Labels int
	// Smoothness above 1 gives larger regions with rounder outlines, and below 1 keeps more detail.
	Smoothness float32
	// MinContrast is the least difference, in the picture's units, that is worth a label of its own.
	MinContrast float32
	// Trace records the energy at each iteration, which is slower.
	Trace bool
}

// Defaults returns a preset's options, for four labels.
func Defaults(preset flow.Preset) Options {
	o := Options{Options: preset.Options(), Labels: 4, Smoothness: 1, MinContrast: 0.25}
	o.Rule = imaging.SegmentPreset(string(preset)).Rule()
	return o
}

// Validate reports the options that are out of range.
func (o Options) Validate() error {
	if o.Labels < 2 || o.Labels > MaxLabels {
		return fmt.Errorf("the number of labels must be from 2 to %d, not %d", MaxLabels, o.Labels)
	}
	if !(o.MinContrast >= 0 && o.MinContrast <= 1e6) {
		return fmt.Errorf("the least contrast must be from 0 to 1000000, not %g", o.MinContrast)
	}
	if !(o.Smoothness >= 1e-3 && o.Smoothness <= 1e3) {
		return fmt.Errorf("the smoothness must be from 0.001 to 1000, not %g", o.Smoothness)
	}
	return o.Options.Validate()
}

// Result is a segmentation. Its planes are row-major with no padding.
type Result struct {
	// Labels is each pixel's label, from 0. They are numbered roughly from dark to light, or by the first channel.
	Labels []uint8
	// Regions has an entry for each label.
	Regions []Region
	// Lambda, unless nil, is filled with the λᵢ of each pixel's own label.
	Lambda []float32
	// Shares and Lambdas may hold a plane for each label, which is filled with its uᵢ or its λᵢ.
	Shares, Lambdas [][]float32
}

// Region describes the pixels of one label.
type Region struct {
	Pixels int `json:"pixels"`
	// Mean is that of each channel of the picture, and 0 for those that it lacks.
	Mean [3]float64 `json:"mean"`
}

// Paint fills each pixel of a picture of the result's size with the mean of its region.
func (r *Result) Paint(dst *picture.Planes) {
	for c, channel := range dst.Channels {
		for i, label := range r.Labels {
			channel[i] = float32(r.Regions[label].Mean[c])
		}
	}
}

// Segmenter divides pictures of one shape. It is not safe for concurrent use.
type Segmenter struct {
	host             *imaging.Host
	solver           *imaging.Segmenter
	channels, labels int
	winners          []float32
}

// New returns a segmenter for pictures with one to three channels, where three are R, G and B. Close it to stop its threads.
func New(width, height, channels int, options Options) (*Segmenter, error) {
	if channels < 1 || channels > 3 {
		return nil, fmt.Errorf("a picture to segment has 1 to 3 channels, not %d", channels)
	}
	if err := options.Validate(); err != nil {
		return nil, err
	}
	host, err := imaging.Open(width, height, options.Options, options.Trace)
	if err != nil {
		return nil, err
	}
	solver, err := imaging.NewSegmenter(host.Device, width, height, channels, options.Labels, imaging.SegmentPreset(string(options.Preset)), host.Trace)
	if err != nil {
		host.Close()
		return nil, err
	}
	solver.Rule, solver.Smoothness, solver.MinContrast = options.Rule, options.Smoothness, options.MinContrast
	return &Segmenter{host, solver, channels, options.Labels, make([]float32, width*height)}, nil
}

// Segment fills dst, whose zero value is ready for use. It allocates nothing when given the same dst again.
// The same picture always gives the same result.
func (s *Segmenter) Segment(dst *Result, src *picture.Planes) error {
	err := errors.Join(src.Check(s.host.Width, s.host.Height, s.channels), s.host.Check(dst.Lambda))
	if err == nil {
		err = errors.Join(s.host.Check(dst.Shares...), s.host.Check(dst.Lambdas...))
	}
	if err == nil {
		err = s.solver.Run(&imaging.Segments{Labels: s.winners, Lambda: dst.Lambda, Shares: dst.Shares, Lambdas: dst.Lambdas}, src.Channels)
	}
	if err != nil {
		return err
	}
	if len(dst.Labels) != len(s.winners) || len(dst.Regions) != s.labels {
		dst.Labels, dst.Regions = make([]uint8, len(s.winners)), make([]Region, s.labels)
	}
	return s.measure(dst, src)
}

// measure goes by runs of one label, which are long, so that the sums stay in registers.
func (s *Segmenter) measure(dst *Result, src *picture.Planes) error {
	clear(dst.Regions)
	for start, end := 0, 0; start < len(s.winners); start = end {
		winner := s.winners[start]
		for end < len(s.winners) && s.winners[end] == winner {
			dst.Labels[end] = uint8(winner)
			end++
		}
		region := &dst.Regions[int(winner)]
		region.Pixels += end - start
		for c, channel := range src.Channels {
			var sum float64
			for _, value := range channel[start:end] {
				sum += float64(value)
			}
			region.Mean[c] += sum
		}
	}
	for i := range dst.Regions {
		region := &dst.Regions[i]
		for c, sum := range region.Mean {
			if math.IsNaN(sum) || math.IsInf(sum, 0) {
				return imaging.ErrNotFinite
			}
			region.Mean[c] = sum / float64(max(region.Pixels, 1))
		}
	}
	return nil
}

// Energy returns that of the last picture at each iteration, if [Options.Trace] is set. The slice is reused.
// It leaves out the term in τ.
func (s *Segmenter) Energy() []adaptive.Iteration { return s.host.Energy() }

// Close stops the segmenter's threads.
func (s *Segmenter) Close() { s.host.Close() }
