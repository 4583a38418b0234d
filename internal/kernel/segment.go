package kernel

import "github.com/adaflow/adaflow/internal/plane"

// Labelling holds the settings of Σ Gain·λᵢ·φ(f − cᵢ)·uᵢ + (1 − λᵢ)·φ(∇uᵢ) + τ·Σ_{i≠j} uᵢuⱼ, at one level.
type Labelling struct {
	Rule
	Data, Smoothness Huber
	// τ is Exclusion times the regulariser's stiffness. A constant τ would hold wrong labels in place where λ is high.
	Gain, Exclusion float32
	// ρᵢ is Own·φ(f − cᵢ)·uᵢ, plus the means over a window of the misfit of the labels that the pixels have,
	// times PoolHeld, and of those that would suit them best, times PoolLeast.
	Own, PoolHeld, PoolLeast float32
	// Damping shortens each step, and does not move the minimum.
	Damping float32
}

// Misfits gathers, label by label, the misfit of those that a pixel holds, and the least.
type Misfits struct{ Held, Least plane.Floats }

// FitLabel gives a label's misfit φ(f − c), and adds it to those of the labels before.
type FitLabel struct {
	Picture    [3]plane.Floats
	U, Misfit  plane.Floats
	Before, To Misfits
	Color      *[3]float32
	*Labelling
}

func (k *FitLabel) pixel(p plane.Pixel) {
	var squared float32
	for i := range 3 {
		squared += square(k.Picture[i].At(p, 0, 0) - k.Color[i])
	}
	misfit := k.Data.value(squared)
	k.Misfit.Set(p, misfit)
	k.To.Held.Set(p, k.Before.Held.At(p, 0, 0)+misfit*k.U.At(p, 0, 0))
	k.To.Least.Set(p, min(k.Before.Least.At(p, 0, 0), misfit))
}

// PoolMisfits and then PoolWide make the part of ρ that the labels share, over 9×9 pixels.
type PoolMisfits struct {
	Misfits
	Out plane.Floats
	*Labelling
}

func (k *PoolMisfits) pixel(p plane.Pixel) {
	k.Out.Set(p, k.PoolHeld*boxMean(1, func(dx, dy int) float32 { return k.Held.At(p, dx, dy) })+
		k.PoolLeast*boxMean(1, func(dx, dy int) float32 { return k.Least.At(p, dx, dy) }))
}

// PoolWide is the mean of 3×3 pixels that lie three apart.
type PoolWide struct{ In, Out plane.Floats }

func (k *PoolWide) pixel(p plane.Pixel) {
	k.Out.Set(p, boxMean(3, func(dx, dy int) float32 { return k.In.At(p, dx, dy) }))
}

// WeighLabel begins a label's iteration: its λ, its links, and what it costs a pixel to hold it.
type WeighLabel struct {
	U, Misfit, Pooled  plane.Floats
	Lambda, Link, Cost plane.Floats
	*Labelling
}

func (k *WeighLabel) pixel(p plane.Pixel) {
	misfit := k.Misfit.At(p, 0, 0)
	lambda := k.lambda(k.Own*misfit*k.U.At(p, 0, 0) + k.Pooled.At(p, 0, 0))
	k.Lambda.Set(p, lambda)
	k.Link.Set(p, (1-lambda)*k.Smoothness.weight(squaredGradient(p, &k.U)))
	k.Cost.Set(p, k.Gain*lambda*misfit)
}

// Stiffen finds, label by label, the stiffest at each pixel. All labels take steps that are safe for that one,
// so that the nearest shares that meet the constraints are also the best.
type Stiffen struct {
	Links       Links
	Before, Out plane.Floats
}

func (k *Stiffen) pixel(p plane.Pixel) { k.Out.Set(p, max(k.Before.At(p, 0, 0), k.Links.stiffness(p))) }

// SweepLabel is one sweep of a label's share, before the constraints.
type SweepLabel struct {
	Links             Links
	Cost, Stiffest    plane.Floats
	Now, Before, Next plane.Floats
	Stride            *Stride
	*Labelling
}

func (k *SweepLabel) pixel(p plane.Pixel) {
	u := k.Now.At(p, 0, 0)
	force := k.Links.pull(p, &k.Now) - k.Cost.At(p, 0, 0) + 2*k.Exclusion*k.Stiffest.At(p, 0, 0)*u
	jacobi := u + force*rcp(k.Stiffest.At(p, 0, 0)+k.Damping)
	k.Next.Set(p, k.Stride.Now*u+k.Stride.Before*k.Before.At(p, 0, 0)+k.Stride.Jacobi*jacobi)
}

// Four is four planes of one kind, such as the shares of four labels.
type Four struct{ Planes [4]plane.Floats }

func (f *Four) descending(p plane.Pixel) [4]float32 {
	a, b, c, d := f.Planes[0].At(p, 0, 0), f.Planes[1].At(p, 0, 0), f.Planes[2].At(p, 0, 0), f.Planes[3].At(p, 0, 0)
	a, b, c, d = max(a, b), min(a, b), max(c, d), min(c, d)
	a, c, b, d = max(a, c), min(a, c), max(b, d), min(b, d)
	return [4]float32{a, max(b, c), min(b, c), d}
}

// Shortlist keeps the greatest four of eight shares.
type Shortlist struct{ First, Second, Out Four }

func (k *Shortlist) pixel(p plane.Pixel) {
	first, second := k.First.descending(p), k.Second.descending(p)
	for i := range 4 {
		k.Out.Planes[i].Set(p, max(first[i], second[3-i]))
	}
}

// Surplus is what each share must give up for those that stay above 0 to sum to 1.
// It is exact while no more than four labels meet in one pixel.
type Surplus struct {
	In  Four
	Out plane.Floats
}

func (k *Surplus) pixel(p plane.Pixel) {
	s := k.In.descending(p)
	one := s[0] - 1
	k.Out.Set(p, max(one, (one+s[1])*0.5, (one+s[1]+s[2])*(1.0/3), (one+s[1]+s[2]+s[3])*0.25))
}

// Project ends a sweep, with uᵢ ≥ 0 and Σuᵢ = 1.
type Project struct{ In, Surplus, Out plane.Floats }

func (k *Project) pixel(p plane.Pixel) { k.Out.Set(p, max(k.In.At(p, 0, 0)-k.Surplus.At(p, 0, 0), 0)) }

// Leader is the label with the greatest share so far.
type Leader struct{ Share, Label, Lambda plane.Floats }

// Elect lets a label challenge the leader of those before it.
type Elect struct {
	U, Lambda   plane.Floats
	Before, Out Leader
	Label       float32
}

func (k *Elect) pixel(p plane.Pixel) {
	share, lead := k.U.At(p, 0, 0), k.Before.Share.At(p, 0, 0)
	k.Out.Share.Set(p, max(share, lead))
	k.Out.Label.Set(p, pick(share > lead, k.Label, k.Before.Label.At(p, 0, 0)))
	k.Out.Lambda.Set(p, pick(share > lead, k.Lambda.At(p, 0, 0), k.Before.Lambda.At(p, 0, 0)))
}

// Product multiplies two planes.
type Product struct{ First, Second, Out plane.Floats }

func (k *Product) pixel(p plane.Pixel) { k.Out.Set(p, k.First.At(p, 0, 0)*k.Second.At(p, 0, 0)) }
