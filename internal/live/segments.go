package live

import (
	"log/slog"

	"github.com/adaflow/adaflow/adaptive/segment"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/picture"
	"github.com/adaflow/adaflow/viz"
)

// segmentsView shows the flow divided into regions that move alike, each outlined and in the colour of its mean motion.
const segmentsView viz.View = "segments"

// allViews lists the views that a camera has.
func allViews() []viz.View { return append(viz.Views(), segmentsView) }

const (
	segmentLabels = 6
	// segmentSide is the longest side at which flow is segmented. Larger fields are sampled.
	segmentSide = 480
	// segmentContrast is the least difference in motion that has a label, as a share of the reach.
	// It keeps the noise in a still scene in one piece.
	segmentContrast = 0.12
)

// segments draws segmentsView. The zero value is ready for use. It solves on the caller's thread, so it needs no closing.
type segments struct {
	segmenter *segment.Segmenter
	// motion is the sampled flow, as a share of the reach.
	motion *picture.Planes
	result segment.Result
}

func (s *segments) render(dst *picture.I420, in viz.Input) *picture.I420 {
	if err := s.solve(in); err != nil {
		slog.Error("cannot segment the flow", "cause", err)
		return viz.Notice("No segments")
	}
	s.result.Paint(s.motion)
	width, labels := s.motion.Width, s.result.Labels
	field := &flow.Field{Width: width, Height: s.motion.Height, U: s.motion.Channels[0], V: s.motion.Channels[1]}
	dst = new(viz.Renderer).Render(dst, viz.Flow, viz.Input{Field: field, Reach: 1})
	const outline = 60
	for i, label := range labels {
		if i >= width && label != labels[i-width] || i > 0 && label != labels[i-1] && i%width > 0 {
			dst.Y[i] = outline
		}
	}
	return dst
}

func (s *segments) solve(in viz.Input) (err error) {
	field := in.Field
	step := (max(field.Width, field.Height)-1)/segmentSide + 1
	width, height := (field.Width-1)/step+1, (field.Height-1)/step+1
	if s.segmenter == nil || s.motion.Width != width || s.motion.Height != height {
		options := segment.Defaults(flow.Fast)
		options.Labels, options.MinContrast, options.Threads = segmentLabels, segmentContrast, 1
		if s.segmenter, err = segment.New(width, height, 2, options); err != nil {
			return err
		}
		s.motion = picture.NewPlanes(width, height, 2)
	}
	scale := 1 / in.Reach
	for c, from := range [][]float32{field.U, field.V} {
		for y := range height {
			to, row := s.motion.Channels[c][y*width:][:width], from[y*step*field.Width:]
			for x := range to {
				to[x] = scale * row[x*step]
			}
		}
	}
	return s.segmenter.Segment(&s.result, s.motion)
}
