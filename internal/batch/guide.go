package batch

import (
	"image"

	"gocv.io/x/gocv"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/pipeline"
	"github.com/adaflow/adaflow/motion"
	"github.com/adaflow/adaflow/viz"
)

// guidePixels is the most pixels in the guide's frames.
const guidePixels = 160_000

// guide finds a video's colour scale. Chunks are solved in any order and know nothing of each other, so the scale
// follows a rough flow of small frames instead, which is solved in order as the video is read.
type guide struct {
	stabilize bool
	solver    pipeline.Solver
	pair      pipeline.Pair
	frames    [2]capture.Frame
	halves    [2]image.Gray
	scale     viz.Scale
}

func newGuide(s *Settings) *guide {
	g := &guide{stabilize: s.Stabilize, solver: pipeline.Solver{SkipLambda: !s.Stabilize}}
	g.frames[0].Gray, g.frames[1].Gray = &image.Gray{}, &image.Gray{}
	g.pair = pipeline.Pair{First: &g.frames[0], Second: &g.frames[1], Fresh: true, Options: flow.Fast.Options()}
	g.pair.Options.Threads = 1
	return g
}

// follow sets the speeds of the chunk that comes after the last one.
func (g *guide) follow(c *chunk, step int) error {
	if g.pair.Fresh {
		g.shrink(g.pair.Second, &c.frames[0])
	}
	c.speeds = c.speeds[:0]
	for i := range len(c.frames) - step {
		g.pair.First, g.pair.Second = g.pair.Second, g.pair.First
		factor := g.shrink(g.pair.Second, &c.frames[i+1])
		if err := g.solver.Solve(&g.pair); err != nil {
			return err
		}
		g.pair.Fresh = false
		if field := g.pair.Field; !g.pair.Cut {
			if g.stabilize {
				motion.FitCamera(field).Remove(field, field)
			}
			for axis := range 2 {
				values := matOf(field, axis)
				values.MultiplyFloat(factor)
				_ = values.Close()
			}
			g.scale.Update(field, g.pair.Interval())
		}
		c.speeds = append(c.speeds, g.scale.Speed())
	}
	return nil
}

// shrink halves a frame until it is small enough, and returns how many times smaller it is.
func (g *guide) shrink(dst, src *capture.Frame) (factor float32) {
	dst.Time, factor = src.Time, 1
	now := *src.Gray
	for i := 0; len(now.Pix) > guidePixels; i++ {
		size := now.Rect.Size()
		from, to := grayMat(&now, size), grayMat(&g.halves[i%2], size.Add(image.Pt(1, 1)).Div(2))
		gocv.Resize(from, &to, g.halves[i%2].Rect.Size(), 0, 0, gocv.InterpolationLinear)
		_, _ = from.Close(), to.Close()
		now, factor = g.halves[i%2], 2*factor
	}
	*dst.Gray = image.Gray{Pix: append(dst.Gray.Pix[:0], now.Pix...), Stride: now.Stride, Rect: now.Rect}
	return factor
}
