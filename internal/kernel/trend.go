package kernel

import "github.com/adaflow/adaflow/internal/plane"

// Trend is a flow that is quadratic in the position. Each component has coefficients for 1, x, y, x², xy and y².
type Trend struct{ U, V [6]float32 }

func (t *Trend) at(p plane.Pixel) (u, v float32) {
	return t.At(float32(p.X()), float32(p.Y()))
}

// At returns the trend's vector at a position.
func (t *Trend) At(x, y float32) (u, v float32) {
	evaluate := func(c *[6]float32) float32 { return c[0] + y*(c[2]+y*c[5]) + x*(c[1]+y*c[4]+x*c[3]) }
	return evaluate(&t.U), evaluate(&t.V)
}

// DrawTrend writes a trend.
type DrawTrend struct {
	Out   Flow
	Trend *Trend
}

func (k *DrawTrend) pixel(p plane.Pixel) {
	u, v := k.Trend.at(p)
	k.Out.set(p, u, v)
}

// AddTrend adds a trend to a flow.
type AddTrend struct {
	In, Out Flow
	Trend   *Trend
}

func (k *AddTrend) pixel(p plane.Pixel) {
	u, v := k.Trend.at(p)
	k.Out.set(p, k.In.U.At(p, 0, 0)+u, k.In.V.At(p, 0, 0)+v)
}

// Landing says where pixels go in the second frame. The solver's unknown is the flow less its trend,
// and Base is where each pixel lands when that is zero.
type Landing struct {
	Base         Flow
	LastX, LastY float32
}

// target returns where a pixel lands, and how far inside the frame that is.
func (l *Landing) target(p plane.Pixel, u, v float32) (x, y, inset float32) {
	x, y = l.Base.U.At(p, 0, 0)+u, l.Base.V.At(p, 0, 0)+v
	return x, y, min(x, y, l.LastX-x, l.LastY-y) + 0.5
}

// Grid spreads a small kernel's pixels evenly over a larger plane.
type Grid struct{ Left, Top, StepX, StepY int32 }

// GridOver returns about so many points, spread evenly over a plane.
func GridOver(width, height, points int) (grid Grid, columns, rows int) {
	step := 1
	for max(width/step, 1)*max(height/step, 1) > points {
		step++
	}
	columns, rows = max(width/step, 1), max(height/step, 1)
	left, top := (width-1-(columns-1)*step)/2, (height-1-(rows-1)*step)/2
	return Grid{Left: int32(left), Top: int32(top), StepX: int32(step), StepY: int32(step)}, columns, rows
}

func (g *Grid) at(p plane.Pixel) (x, y int32) { return g.Left + p.X()*g.StepX, g.Top + p.Y()*g.StepY }

// Sample picks the pixels of a grid out of a plane, for the host to look at.
type Sample struct {
	Grid
	In, Out plane.Floats
}

func (k *Sample) pixel(p plane.Pixel) {
	x, y := k.at(p)
	k.Out.Set(p, k.In.Gather(x, y, 0))
}
