package viz_test

import (
	"fmt"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/picture"
	"github.com/adaflow/adaflow/viz"
)

func uniform(width, height int, u, v, lambda float32) viz.Input {
	in := viz.Input{Field: flow.NewField(width, height), Picture: picture.NewI420(width, height), Reach: 4, LambdaTop: 0.8}
	for i := range in.Field.U {
		in.Field.U[i], in.Field.V[i], in.Field.Lambda[i], in.Picture.Y[i] = u, v, lambda, 100
	}
	for i := range in.Picture.Cb {
		in.Picture.Cb[i], in.Picture.Cr[i] = 128, 128
	}
	return in
}

func near(got color.Color, want color.RGBA, tolerance int) bool {
	c := got.(color.RGBA)
	off := func(a, b uint8) int { return max(int(a)-int(b), int(b)-int(a)) }
	return max(off(c.R, want.R), off(c.G, want.G), off(c.B, want.B)) <= tolerance
}

func TestWheelHasTheMiddleburyColours(t *testing.T) {
	for _, c := range []struct {
		u, v float64
		want color.RGBA
	}{
		{0, 0, color.RGBA{255, 255, 255, 255}},
		{1, 0, color.RGBA{255, 0, 0, 255}},
		{1, -1e-9, color.RGBA{255, 0, 0, 255}},
		{0.5, 0, color.RGBA{255, 128, 128, 255}},
		{9, 0, color.RGBA{191, 0, 0, 255}},
		{0, 1, color.RGBA{255, 234, 0, 255}},
		{-1, 0, color.RGBA{0, 197, 255, 255}},
		{0, -1, color.RGBA{103, 0, 255, 255}},
		{math.NaN(), 0, color.RGBA{0, 0, 0, 255}},
	} {
		if got := viz.FlowColor(c.u, c.v); !near(got, c.want, 1) {
			t.Errorf("(%g, %g) is %v, want %v", c.u, c.v, got, c.want)
		}
	}
}

func TestFlowViewAgreesWithTheExactWheel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var r viz.Renderer
	for i := range 2000 {
		spread := []float64{1, 4, 1000}[i%3]
		in := uniform(37, 3, float32(spread*random.NormFloat64()), float32(spread*random.NormFloat64()), 0)
		got, want := r.Render(nil, viz.Flow, in), viz.FlowImage(in.Field, in.Reach).RGBAAt(0, 0)
		if !near(got.At(0, 0), want, 7) || !near(got.At(36, 2), want, 7) {
			t.Fatalf("(%g, %g) is %v, want %v", in.Field.U[0], in.Field.V[0], got.At(0, 0), want)
		}
	}
}

func TestLambdaGetsLighterAllTheWayToItsTop(t *testing.T) {
	var r viz.Renderer
	last := uint8(0)
	for i := range 21 {
		share := float64(i) / 20
		got := r.Render(nil, viz.Lambda, uniform(2, 2, 0, 0, float32(0.8*share)))
		if got.Y[0] < last+5 || !near(got.At(0, 0), viz.LambdaColor(share), 3) {
			t.Errorf("at %g of the top: %v with luma %d after %d", share, got.At(0, 0), got.Y[0], last)
		}
		last = got.Y[0]
	}
}

func TestMosaicShowsEachViewInItsCorner(t *testing.T) {
	for _, size := range [][2]int{{101, 75}, {1280, 720}} {
		var r viz.Renderer
		got := r.Render(nil, viz.Mosaic, uniform(size[0], size[1], 4, 0, 0.8))
		right, below := got.Width/2, got.Height/2
		tinted := got.At(right, 0).(color.RGBA)
		if !near(got.At(0, 0), picture.ToRGB(100, 128, 128), 0) || tinted.R < tinted.G+60 ||
			!near(got.At(0, below), viz.FlowColor(1, 0), 6) || !near(got.At(right, below), viz.LambdaColor(1), 3) {
			t.Errorf("%v: %v %v over %v %v", size, got.At(0, 0), tinted, got.At(0, below), got.At(right, below))
		}
	}
}

func TestOverlayMarksOnlyWhatMoves(t *testing.T) {
	var r viz.Renderer
	still := uniform(60, 60, 0.05, 0, 0)
	if got := r.Render(nil, viz.Overlay, still); !slices.Equal(got.Y, still.Picture.Y) || !slices.Equal(got.Cr, still.Picture.Cr) {
		t.Error("a still picture was changed")
	}
	// The head of an arrow holds more ink than its tail.
	for _, d := range [][2]int{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
		got, lean := r.Render(nil, viz.Overlay, uniform(20, 20, float32(4*d[0]), float32(4*d[1]), 0)), 0
		for i, level := range got.Y {
			if level > 160 {
				lean += (i%20-10)*d[0] + (i/20-10)*d[1]
			}
		}
		if lean < 10 {
			t.Errorf("the arrow for %v leans %d that way", d, lean)
		}
	}
}

func TestAnySizeAndValueIsDrawn(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	r := viz.Renderer{MaxSide: 500}
	var legend viz.Legend
	for _, size := range [][2]int{{1, 1}, {1, 700}, {2001, 1}, {3, 5}, {641, 479}, {333, 1111}} {
		for _, value := range []float32{-3, nan, inf} {
			in := uniform(size[0], size[1], value, 3, value)
			if in.Reach = viz.Reach(in.Field); !(in.Reach >= viz.MinReach && in.Reach < 5) {
				t.Errorf("%v of %g: reach %g", size, value, in.Reach)
			}
			for _, view := range viz.Views() {
				got := r.Render(nil, view, in)
				legend.Draw(got, view, 120, "px/s", 0.8)
				if max(got.Width, got.Height) > 500 || slices.Min(got.Y) < 16 || slices.Max(got.Y) > 235 {
					t.Errorf("%s of %v: %d×%d with luma %d..%d", view, size, got.Width, got.Height, slices.Min(got.Y), slices.Max(got.Y))
				}
			}
		}
	}
}

func TestLegendShowsItsValue(t *testing.T) {
	var r viz.Renderer
	var legend viz.Legend
	draw := func(speed float32) []uint8 {
		p := r.Render(nil, viz.Flow, uniform(640, 360, 0, 0, 0))
		legend.Draw(p, viz.Flow, speed, "px/s", 1)
		return p.Y
	}
	if !slices.Equal(draw(120), draw(121)) || slices.Equal(draw(120), draw(130)) {
		t.Error("the legend should change with the second digit, and not with the third")
	}
}

func TestScaleIsSteady(t *testing.T) {
	const tick = 40 * time.Millisecond
	still, fast, twice := uniform(8, 8, 0.1, 0, 0).Field, uniform(8, 8, 0, 20, 0).Field, uniform(8, 8, 0, 40, 0).Field
	var s viz.Scale
	s.Update(still, tick)
	if got := s.Reach(tick); math.Abs(float64(got)-viz.MinReach) > 1e-4 {
		t.Errorf("a still scene has a reach of %g", got)
	}
	follow := func(field *flow.Field, interval time.Duration, frames int, want float32) {
		t.Helper()
		for range frames {
			before := s.Speed()
			if s.Update(field, interval); s.Speed() > 1.07*before || s.Speed() < 0.98*before {
				t.Fatalf("the scale jumped from %g to %g", before, s.Speed())
			}
		}
		if s.Speed() < 0.99*want || s.Speed() > 1.04*want {
			t.Errorf("the scale settled at %g px/s, want %g", s.Speed(), want)
		}
	}
	follow(fast, tick, 80, 500)
	follow(twice, 2*tick, 10, 500) // dropped frames
	follow(still, tick, 300, 50)
	s.Fixed = 100
	follow(fast, tick, 10, 100)
}

func TestDrawingAllocatesNothing(t *testing.T) {
	in := uniform(700, 400, 1, 2, 0.5)
	for _, view := range viz.Views() {
		var r viz.Renderer
		var scale viz.Scale
		var legend viz.Legend
		var p *picture.I420
		if n := testing.AllocsPerRun(3, func() {
			scale.Update(in.Field, time.Second)
			p = r.Render(p, view, in)
			legend.Draw(p, view, 120, "px/s", 0.8)
		}); n > 0 {
			t.Errorf("%s allocates %g times a frame", view, n)
		}
	}
}

// BenchmarkRender1080p draws a whirl that fills the frame, the overlay's worst case.
func BenchmarkRender1080p(b *testing.B) {
	in := uniform(1920, 1080, 0, 0, 0.5)
	for i := range in.Field.U {
		in.Field.U[i], in.Field.V[i] = float32(540-i/1920)/280, float32(i%1920-960)/280
	}
	for _, view := range viz.Views() {
		b.Run(string(view), func(b *testing.B) {
			var r viz.Renderer
			p := r.Render(nil, view, in)
			for b.Loop() {
				r.Render(p, view, in)
			}
		})
	}
}

func ExampleRenderer() {
	field := flow.NewField(320, 240) // as an estimator would fill it: here, 3 pixels to the right
	for i := range field.U {
		field.U[i] = 3
	}
	const interval = time.Second / 25

	scale := viz.Scale{Fixed: 150} // pixels a second; leave it out to follow the motion
	var renderer viz.Renderer
	var frame *picture.I420

	scale.Update(field, interval)
	frame = renderer.Render(frame, viz.Flow, viz.Input{Field: field, Reach: scale.Reach(interval)})
	fmt.Println(frame.At(0, 0)) // half-way from white to red
	// Output: {255 127 127 255}
}

func TestEdgesStaySharpAtAnySize(t *testing.T) {
	in := uniform(70, 12, 0, 0, 0)
	for i := range in.Field.U {
		if i%70 >= 30 {
			in.Field.U[i], in.Field.Lambda[i], in.Picture.Y[i] = 4, 0.8, 200
		}
	}
	for maxSide, edge := range map[int]int{0: 30, 35: 15, 24: 10} {
		for _, view := range []viz.View{viz.Flow, viz.Lambda, viz.Source} {
			p := (&viz.Renderer{MaxSide: maxSide}).Render(nil, view, in)
			row := p.Y[len(p.Y)-p.Width:]
			if len(slices.Compact(slices.Clone(row))) != 2 || row[edge-1] == row[edge] {
				t.Errorf("%s within %d has no single edge at %d: %v", view, maxSide, edge, row)
			}
		}
	}
}
