package viz

import (
	"github.com/adaflow/adaflow/adaptive/segment"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/picture"
)

const (
	segmentLabels = 6
	// segmentSide is the longest side at which flow is segmented. Larger fields are sampled.
	segmentSide = 480
	// segmentContrast is the least difference in motion that has a label, as a share of the reach.
	// It keeps the noise in a still scene in one piece.
	segmentContrast = 0.12
)

// segments draws [Segments]. The zero value is ready for use. It solves on the caller's thread, so it needs no closing.
type segments struct {
	segmenter *segment.Segmenter
	// motion is the sampled flow, as a share of the reach.
	motion *picture.Planes
	result segment.Result
}

func (s *segments) paint(c canvas, from samples, reach float32) {
	if s.solve(c.width, c.height, from, reach) != nil { // a field that is not finite has no regions
		paintFlow(c, from, reach)
		return
	}
	s.result.Paint(s.motion)
	means := flow.Field{Width: c.width, Height: c.height, U: s.motion.Channels[0], V: s.motion.Channels[1]}
	paintFlow(c, samples{&means, 1}, 1)
	const outline = 60
	width, labels := c.width, s.result.Labels
	for i, label := range labels {
		if i >= width && label != labels[i-width] || i > 0 && label != labels[i-1] && i%width > 0 {
			c.picture.Y[i] = outline
		}
	}
}

func (s *segments) solve(width, height int, from samples, reach float32) (err error) {
	if s.segmenter == nil || s.motion.Width != width || s.motion.Height != height {
		options := segment.Defaults(flow.Fast)
		options.Labels, options.MinContrast, options.Threads = segmentLabels, segmentContrast, 1
		if s.segmenter, err = segment.New(width, height, 2, options); err != nil {
			return err
		}
		s.motion = picture.NewPlanes(width, height, 2)
	}
	scale := 1 / reach
	for c, plane := range [][]float32{from.field.U, from.field.V} {
		for y := range height {
			to, row := s.motion.Channels[c][y*width:][:width], from.row(plane, y)
			for x := range to {
				to[x] = scale * row[x*from.step]
			}
		}
	}
	return s.segmenter.Segment(&s.result, s.motion)
}
