package kernel

import "github.com/adaflow/adaflow/internal/plane"

// Restoring holds the settings of Gain·λ·φ(f − u) + (1 − λ)·edge·φ(∇u), for one iteration.
type Restoring struct {
	Rule
	Data, Smoothness Huber
	Gain             float32
	// ρ is Own·φ(f − u) + Pool·σ, where σ is the noise nearby: the residual that is to be expected there.
	Own, Pool float32
	// A link's edge is 1/(1 + g/σ²) + EdgeFloor, where g sums the guide's squared differences: on the link itself
	// times Step, and nearby times Along for those in its direction and Across for the others.
	Step, Along, Across, EdgeFloor float32
	// Quiet, above 0, is the least σ².
	Quiet float32
}

// Guess is the first guess at a clean picture: blurred by 1, 2, 1 each way, but changed by no more than noise could explain.
type Guess struct{ In, Noise, Out plane.Floats }

func (k *Guess) pixel(p plane.Pixel) {
	row := func(dy int) float32 { return k.In.At(p, -1, dy) + k.In.At(p, 1, dy) + 2*k.In.At(p, 0, dy) }
	own, most := k.In.At(p, 0, 0), 4*k.Noise.At(p, 0, 0)
	k.Out.Set(p, min(max((row(-1)+row(1)+2*row(0))*(1.0/16), own-most), own+most))
}

// Restoration is the denoising energy, at a picture U.
type Restoration struct {
	Noisy, Noise, U plane.Floats
	*Restoring
}

func (k *Restoration) fit(p plane.Pixel) (residual, misfit, lambda float32) {
	residual = k.Noisy.At(p, 0, 0) - k.U.At(p, 0, 0)
	misfit = k.Data.value(residual * residual)
	return residual, misfit, k.lambda(k.Own*misfit + k.Pool*k.Noise.At(p, 0, 0))
}

// WeighPicture begins an iteration: λ from the residual, the links from λ and the guide's edges, and the data term.
type WeighPicture struct {
	Restoration
	Guide plane.Floats
	Links Links
	Out   Parabola
}

func (k *WeighPicture) pixel(p plane.Pixel) {
	residual, _, lambda := k.fit(p)
	const least = 1e-3 // keeps a pixel with λ = 0 and no links solvable
	curvature := k.Gain * (lambda + least) * k.Data.weight(residual*residual)
	k.Out.Curvature.Set(p, curvature)
	k.Out.Force.Set(p, curvature*residual)

	east := func(dx, dy int) float32 { return square(k.Guide.At(p, dx+1, dy) - k.Guide.At(p, dx, dy)) }
	south := func(dx, dy int) float32 { return square(k.Guide.At(p, dx, dy+1) - k.Guide.At(p, dx, dy)) }
	variance := square(k.Noise.At(p, 0, 0)) + k.Quiet
	weight := (1 - lambda) * k.Smoothness.weight(squaredGradient(p, &k.U))
	link := func(own, along, across float32) float32 {
		return weight * (variance*rcp(variance+k.Step*own+k.Along*along+k.Across*across) + k.EdgeFloor)
	}
	easts, souths := boxMean(1, east), boxMean(1, south)
	k.Links.East.Set(p, link(east(0, 0), easts, souths))
	k.Links.South.Set(p, link(south(0, 0), souths, easts))
}

// JudgePicture gives λ, and the data's part of the energy.
type JudgePicture struct {
	Restoration
	Lambda, Cost plane.Floats
}

func (k *JudgePicture) pixel(p plane.Pixel) {
	_, misfit, lambda := k.fit(p)
	k.Lambda.Set(p, lambda)
	k.Cost.Set(p, k.Gain*lambda*misfit)
}

// Carry draws the previous frame back along the flow, by Catmull and Rom's spline, and subtracts the noisy frame.
type Carry struct {
	// Flow is at Zoom times the kernel's size, and Shrink is 1/Zoom.
	Flow
	Previous, Noisy, Change plane.Floats
	Zoom                    int32
	Shrink                  float32
}

func interpolatingWeights(t float32) [4]float32 {
	s := 1 - t
	return [4]float32{-0.5 * t * s * s, 1 + t*t*(1.5*t-2.5), 1 + s*s*(1.5*s-2.5), -0.5 * s * t * t}
}

func (k *Carry) pixel(p plane.Pixel) {
	x := float32(p.X()) + k.Shrink*k.U.Gather(p.X()*k.Zoom, p.Y()*k.Zoom, 0)
	y := float32(p.Y()) + k.Shrink*k.V.Gather(p.X()*k.Zoom, p.Y()*k.Zoom, 0)
	var sum float32
	for dy, down := range interpolatingWeights(y - floor(y)) {
		for dx, across := range interpolatingWeights(x - floor(x)) {
			sum += down * across * k.Previous.Gather(int32(floor(x))-1, int32(floor(y))+int32(dy-1), dx)
		}
	}
	k.Change.Set(p, sum-k.Noisy.At(p, 0, 0))
}

// Remembering holds the settings of Remember.
type Remembering struct {
	// Share is the most that the past counts. It falls with the change nearby, over the noise, both squared:
	// by Shift times the square of its mean, and by Stir times its mean square beyond the noise's own.
	Share, Shift, Stir float32
}

// Remember moves a noisy frame towards the past, where the change since then could be noise alone.
type Remember struct {
	Noisy, Noise, Change, Out plane.Floats
	*Remembering
}

func (k *Remember) pixel(p plane.Pixel) {
	change := func(dx, dy int) float32 { return k.Change.At(p, dx, dy) }
	squared := func(dx, dy int) float32 { return square(change(dx, dy)) }
	shift, stir := boxMean(1, change)+boxMean(2, change), 0.5*(boxMean(1, squared)+boxMean(2, squared))
	variance := square(k.Noise.At(p, 0, 0)) + tiny
	trust := variance * rcp(variance+k.Shift*square(0.5*shift)+k.Stir*max(stir-variance, 0))
	k.Out.Set(p, k.Noisy.At(p, 0, 0)+k.Share*trust*trust*change(0, 0))
}
