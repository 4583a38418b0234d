package motion

import (
	"fmt"
	"math"
)

// Point is a place in the picture, as x and y in 0..1.
type Point [2]float64

// Polygon is a closed outline. Where it crosses itself, the even-odd rule decides what is inside.
type Polygon []Point

// maxCorners bounds the work of laying a polygon over the grid.
const maxCorners = 1000

// Validate reports a point outside the picture.
func (p Point) Validate() error {
	if !(p[0] >= 0 && p[0] <= 1 && p[1] >= 0 && p[1] <= 1) {
		return fmt.Errorf("the point [%g, %g] is outside 0..1: divide pixels by the picture's width and height", p[0], p[1])
	}
	return nil
}

// Validate reports a polygon that encloses nothing or leaves the picture.
func (p Polygon) Validate() error {
	if len(p) < 3 || len(p) > maxCorners {
		return fmt.Errorf("a polygon needs 3 to %d points, not %d", maxCorners, len(p))
	}
	var area float64
	for i, corner := range p {
		if err := corner.Validate(); err != nil {
			return err
		}
		area += math.Abs(turn(p[0], corner, p[(i+1)%len(p)]))
	}
	if area < 1e-9 {
		return fmt.Errorf("the polygon's %d points lie on one line", len(p))
	}
	return nil
}

// Contains reports whether a point is inside the polygon.
func (p Polygon) Contains(at Point) bool {
	inside := false
	for i, a := range p {
		b := p[(i+1)%len(p)]
		if (a[1] > at[1]) != (b[1] > at[1]) && (turn(a, b, at) > 0) == (b[1] > a[1]) {
			inside = !inside
		}
	}
	return inside
}

// turn is twice the area of the triangle abc, positive if it runs clockwise on the screen.
func turn(a, b, c Point) float64 { return (b[0]-a[0])*(c[1]-a[1]) - (b[1]-a[1])*(c[0]-a[0]) }

// vec is a place or a motion in pixels.
type vec struct{ x, y float32 }

func (a vec) plus(b vec) vec      { return vec{a.x + b.x, a.y + b.y} }
func (a vec) minus(b vec) vec     { return vec{a.x - b.x, a.y - b.y} }
func (a vec) times(k float32) vec { return vec{k * a.x, k * a.y} }
func (a vec) dot(b vec) float32   { return a.x*b.x + a.y*b.y }
func (a vec) cross(b vec) float32 { return a.x*b.y - a.y*b.x }
func (a vec) square() float32     { return a.dot(a) }
func (a vec) length() float32     { return float32(math.Sqrt(float64(a.square()))) }

// direction is in degrees clockwise from the right, in [0, 360).
func (a vec) direction() float64 {
	return math.Mod(math.Round(math.Atan2(float64(a.y), float64(a.x))*18000/math.Pi)+36000, 36000) / 100
}

// near reports whether two motions differ by less than a share of the larger, or by less than slack.
func (a vec) near(b vec, share, slack float32) bool {
	gap, share2 := a.minus(b).square(), share*share
	return gap < slack*slack || gap < share2*a.square() || gap < share2*b.square()
}

// box is a rectangle in pixels.
type box struct{ low, high vec }

func (b box) centre() vec          { return b.low.plus(b.high).times(0.5) }
func (b box) moved(by vec) box     { return box{b.low.plus(by), b.high.plus(by)} }
func (b box) grown(by float32) box { return box{b.low.minus(vec{by, by}), b.high.plus(vec{by, by})} }

// holding returns the box moved, and if need be enlarged, as little as it takes to hold another.
func (b box) holding(c box) box {
	b = b.moved(vec{max(c.high.x-b.high.x, 0) + min(c.low.x-b.low.x, 0), max(c.high.y-b.high.y, 0) + min(c.low.y-b.low.y, 0)})
	return b.union(c)
}

func (b box) towards(c box, share float32) box {
	return box{b.low.plus(c.low.minus(b.low).times(share)), b.high.plus(c.high.minus(b.high).times(share))}
}

func (b box) union(c box) box {
	return box{vec{min(b.low.x, c.low.x), min(b.low.y, c.low.y)}, vec{max(b.high.x, c.high.x), max(b.high.y, c.high.y)}}
}

// between returns the middle of the gap between two boxes, or of their overlap.
func (b box) between(c box) vec {
	return box{vec{max(b.low.x, c.low.x), max(b.low.y, c.low.y)}, vec{min(b.high.x, c.high.x), min(b.high.y, c.high.y)}}.centre()
}

// shared returns the area that two boxes have in common.
func (b box) shared(c box) float32 {
	if b.low.x >= c.high.x || c.low.x >= b.high.x || b.low.y >= c.high.y || c.low.y >= b.high.y {
		return 0
	}
	return (min(b.high.x, c.high.x) - max(b.low.x, c.low.x)) * (min(b.high.y, c.high.y) - max(b.low.y, c.low.y))
}

func (b box) area() float32 { return (b.high.x - b.low.x) * (b.high.y - b.low.y) }

// distance is 0 inside the box.
func (b box) distance(p vec) float32 {
	return max(b.low.x-p.x, p.x-b.high.x, b.low.y-p.y, p.y-b.high.y, 0)
}
