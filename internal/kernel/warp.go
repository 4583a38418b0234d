package kernel

import "github.com/adaflow/adaflow/internal/plane"

// Warped is the second frame drawn back along the flow: its mean with the first, and its change from it.
type Warped struct {
	Mean, Change plane.Floats
	// Inset is how far inside the frame the pixel lands; below 0, it has left.
	Inset plane.Floats
}

// Warp has what the two ways of warping share.
type Warp struct {
	Landing
	Flow
	First plane.Floats
	// Second is the second frame, packed for gathering.
	Second plane.Ints
	Out    Warped
}

func (k *Warp) land(p plane.Pixel) (x, y float32) {
	u, v := k.at(p, 0, 0)
	x, y, inset := k.target(p, u, v)
	k.Out.Inset.Set(p, inset)
	return x, max(y, 0) // a packed row holds those below it, so the top border cannot be left to the gather
}

func (k *Warp) finish(p plane.Pixel, warped float32) {
	k.Out.Mean.Set(p, 0.5*(warped+k.First.At(p, 0, 0)))
	k.Out.Change.Set(p, warped-k.First.At(p, 0, 0))
}

// WarpFine samples the level below as BlurColumn left it. Halving would have aliased that, and aliased
// detail does not move with the picture: this way the residual at the true flow is close to zero.
type WarpFine struct{ Warp }

func (k *WarpFine) pixel(p plane.Pixel) {
	x, y := k.land(p)
	x, y = x+x, y+y
	column := func(dx int) float32 {
		pair := k.Second.Gather(int32(floor(x)), int32(floor(y)), dx)
		return lerp(float32(pair&0xffff), float32(pair>>16), y-floor(y))
	}
	k.finish(p, lerp(column(0), column(1), x-floor(x))*(1.0/64))
}

// WarpCubic samples the frame itself, as Stack left it, by a cubic B-spline. That blurs alike at every fraction
// of a pixel, as Soften blurs the first frame, so it favours no fraction as an interpolating spline would.
type WarpCubic struct{ Warp }

func cubicWeights(t float32) [4]float32 {
	s := 1 - t
	before, after := s*s*s*(1.0/6), t*t*t*(1.0/6)
	return [4]float32{before, 2.0/3 - t*t + 3*after, 2.0/3 - s*s + 3*before, after}
}

func (k *WarpCubic) pixel(p plane.Pixel) {
	x, y := k.land(p)
	rows := cubicWeights(y - floor(y))
	var sum float32
	for dx, weight := range cubicWeights(x - floor(x)) {
		stack := k.Second.Gather(int32(floor(x))-1, int32(floor(y)), dx)
		var column float32
		for dy := range 4 {
			column += rows[dy] * float32(stack>>(8*dy)&0xff)
		}
		sum += weight * column
	}
	k.finish(p, sum)
}
