package viz_test

import (
	"testing"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/scene"
	"github.com/adaflow/adaflow/viz"
)

func TestSegmentsOutlineWhatMovesAndNotNoise(t *testing.T) {
	var r viz.Renderer
	for _, c := range []struct{ width, height, step int }{{200, 120, 1}, {961, 301, 3}} {
		truth := scene.MovingBox(c.width, c.height, 60, 2, 0, 1).Truth(0, 1)
		for i := range truth.V {
			truth.V[i] = 0.02 * float32(i/c.width/20%3)
		}
		p := r.Render(nil, viz.Segments, viz.Input{Field: &flow.Field{Width: c.width, Height: c.height, U: truth.U, V: truth.V}, Reach: 2})
		outlined := 0
		for _, luma := range p.Y {
			if luma < 70 {
				outlined++
			}
		}
		centre, corner := p.At(p.Width/2, p.Height/2), p.At(0, 0)
		_, red, _, _ := centre.RGBA()
		_, white, _, _ := corner.RGBA()
		if want := 4 * 60 / c.step; outlined < want*9/10 || outlined > want*11/10 || red > 0x4000 || white < 0xe000 {
			t.Errorf("%+v: %d pixels of outline, %v in the box and %v outside", c, outlined, centre, corner)
		}
	}
}
