package kernel

import "github.com/adaflow/adaflow/internal/plane"

// Trusted is a flow with its λ.
type Trusted struct {
	Flow
	Lambda plane.Floats
}

// Recall carries the previous pair's flow along itself, onto the grid of the frame at which it ended.
type Recall struct {
	Landing
	// Previous is Zoom times the kernel's size, and its vectors times *Pace are those of the kernel's level and pair.
	Previous Trusted
	Zoom     float32
	Pace     *[1]float32
	// Out is less the trend, like every flow that the solver works on.
	Out Trusted
}

func (k *Recall) pixel(p plane.Pixel) {
	x, y := float32(p.X()), float32(p.Y())
	atX, atY := (x+0.5)*k.Zoom, (y+0.5)*k.Zoom
	fromX := int32(atX - k.Previous.U.Gather(int32(atX), int32(atY), 0))
	fromY := int32(atY - k.Previous.V.Gather(int32(atX), int32(atY), 0))
	baseX, baseY := k.Base.at(p, 0, 0)
	k.Out.set(p, k.Pace[0]*k.Previous.U.Gather(fromX, fromY, 0)-(baseX-x), k.Pace[0]*k.Previous.V.Gather(fromX, fromY, 0)-(baseY-y))
	k.Out.Lambda.Set(p, k.Previous.Lambda.Gather(fromX, fromY, 0))
}

// Resemble compares the two frames' gradients along the flow, at the points of a grid.
// The sum of Agreement over that of Evidence is near 1 for one scene, and near 0 for two.
type Resemble struct {
	Grid
	First, Second plane.Floats
	// Flow is Zoom times the size of the frames.
	Flow
	Zoom                float32
	Agreement, Evidence plane.Floats
}

func (k *Resemble) pixel(p plane.Pixel) {
	const floorSquared = 16
	slopes := func(f *plane.Floats, x, y int32) (float32, float32) {
		return f.Gather(x-1, y, 2) - f.Gather(x-1, y, 0), f.Gather(x, y+1, 0) - f.Gather(x, y-1, 0)
	}
	x, y := k.Grid.at(p)
	atX, atY := int32((float32(x)+0.5)*k.Zoom), int32((float32(y)+0.5)*k.Zoom)
	ax, ay := slopes(&k.First, x, y)
	bx, by := slopes(&k.Second, x+round(k.U.Gather(atX, atY, 0)*rcp(k.Zoom)), y+round(k.V.Gather(atX, atY, 0)*rcp(k.Zoom)))
	a, b := ax*ax+ay*ay, bx*bx+by*by
	k.Agreement.Set(p, (ax*bx+ay*by)*rsqrt((a+floorSquared)*(b+floorSquared)))
	k.Evidence.Set(p, 0.5*(a*rcp(a+floorSquared)+b*rcp(b+floorSquared)))
}
