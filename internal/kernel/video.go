package kernel

import "github.com/adaflow/adaflow/internal/plane"

// Trusted is a flow with its λ.
type Trusted struct {
	Flow
	Lambda plane.Floats
}

// Memory turns the previous pair's vectors into a level's own for this pair: Pace·previous + Offset.
type Memory struct {
	Offset Trend
	Pace   float32
}

// Recall carries the previous pair's flow along itself, onto the grid of the frame at which it ended.
type Recall struct {
	// Previous is Zoom times the kernel's size, and its last pixel is (LastX, LastY).
	Previous, Out      Trusted
	Zoom, LastX, LastY float32
	*Memory
}

func (k *Recall) pixel(p plane.Pixel) {
	previous := func(x, y float32) (u, v float32) {
		return k.Previous.U.Gather(int32(x), int32(y), 0), k.Previous.V.Gather(int32(x), int32(y), 0)
	}
	x, y := (float32(p.X())+0.5)*k.Zoom, (float32(p.Y())+0.5)*k.Zoom
	guessU, guessV := previous(x, y)
	u, v := previous(x-guessU, y-guessV)
	// It is the difference from the trend that is carried along, since things speed up as they come near.
	offsetU, offsetV := k.Offset.At((x-guessU)*rcp(k.Zoom)-0.5, (y-guessV)*rcp(k.Zoom)-0.5)
	k.Out.set(p, k.Pace*u+offsetU, k.Pace*v+offsetV)
	// The trend says more than the past does about a point that is leaving the frame.
	leaving := min(x+u, y+v, k.LastX-(x+u), k.LastY-(y+v)) < 0
	k.Out.Lambda.Set(p, pick(leaving, 0, k.Previous.Lambda.Gather(int32(x-guessU), int32(y-guessV), 0)))
}

// Resemble compares the two frames' gradients along the flow, at the points of a grid.
// The sum of Agreement over that of Evidence is near 1 for one scene, and near 0 for two.
type Resemble struct {
	Grid
	First, Second plane.Floats
	// Flow is Zoom times the size of the frames.
	Flow
	Zoom float32
	// Outlines are the frames at Shrink times the size, where noise has averaged out. Only what shows there is evidence.
	Outlines            [2]plane.Floats
	Shrink              float32
	Agreement, Evidence plane.Floats
}

// contrast returns a gradient, shrunk to a length below 1 that is near 0 for flat ground, and the square of that length.
func contrast(f *plane.Floats, x, y int32) (dx, dy, squared float32) {
	const floorSquared = 16
	dx, dy = f.Gather(x-1, y, 2)-f.Gather(x-1, y, 0), f.Gather(x, y+1, 0)-f.Gather(x, y-1, 0)
	scale := rsqrt(floorSquared + dx*dx + dy*dy)
	return dx * scale, dy * scale, square(dx*scale) + square(dy*scale)
}

func (k *Resemble) pixel(p plane.Pixel) {
	x, y := k.Grid.at(p)
	scaled := func(by float32) (int32, int32) { return int32((float32(x) + 0.5) * by), int32((float32(y) + 0.5) * by) }
	flowX, flowY := scaled(k.Zoom)
	ax, ay, a := contrast(&k.First, x, y)
	bx, by, b := contrast(&k.Second, x+round(k.U.Gather(flowX, flowY, 0)*rcp(k.Zoom)), y+round(k.V.Gather(flowX, flowY, 0)*rcp(k.Zoom)))
	outlineX, outlineY := scaled(k.Shrink)
	_, _, first := contrast(&k.Outlines[0], outlineX, outlineY)
	_, _, second := contrast(&k.Outlines[1], outlineX, outlineY)
	weight := square(max(first, second))
	k.Agreement.Set(p, weight*(ax*bx+ay*by))
	k.Evidence.Set(p, weight*0.5*(a+b))
}
