package kernel

import "github.com/adaflow/adaflow/internal/plane"

// Energy holds the settings of Gain·λ·φ(residual) + (1 − λ)·edge·φ(∇flow) + anchor(flow), at one level.
type Energy struct {
	Rule
	Data, Smoothness Huber
	Gain             float32
	// A link that crosses a step of g grey levels is weighed by exp(−EdgeSlope·g) + EdgeFloor.
	EdgeSlope, EdgeFloor float32
	// Anchor ties the flow to its trend, and lets go as its square passes 1/Release.
	// Tether is a weaker tie, whose force stays the same however far the flow strays.
	Anchor, Tether, Release float32
	// Damping shortens each step, and does not move the minimum.
	Damping float32
}

// Problem is the linearised energy, at a flow.
type Problem struct {
	Flow
	Term  DataTerm
	Doubt plane.Floats
	*Energy
}

// residual returns the two parts of the residual that the flow can change, and its whole square.
func (k *Problem) residual(p plane.Pixel) (first, second, squared float32) {
	u, v := k.at(p, 0, 0)
	first = k.Term.C.At(p, 0, 0) + k.Term.A.At(p, 0, 0)*u + k.Term.B.At(p, 0, 0)*v
	second = k.Term.E.At(p, 0, 0) + k.Term.D.At(p, 0, 0)*v
	return first, second, k.Term.F.At(p, 0, 0) + first*first + second*second
}

func (k *Problem) trust(p plane.Pixel) float32 {
	_, _, squared := k.residual(p)
	return k.lambda(k.Data.value(squared) + k.Doubt.At(p, 0, 0))
}

// Misfit gives the size of the residual at the current flow.
type Misfit struct {
	Problem
	Out plane.Floats
}

func (k *Misfit) pixel(p plane.Pixel) {
	_, _, squared := k.residual(p)
	k.Out.Set(p, sqrt(squared))
}

// Lambda gives λ at the current flow.
type Lambda struct {
	Problem
	Out plane.Floats
}

func (k *Lambda) pixel(p plane.Pixel) { k.Out.Set(p, k.trust(p)) }

// Weigh begins an iteration: λ from the residual, and the links from λ, the flow and the picture's edges.
type Weigh struct {
	Problem
	Image, Lambda plane.Floats
	Links         Links
}

func (k *Weigh) pixel(p plane.Pixel) {
	east, south := gradient(p, &k.Image)
	east, south = decay(k.EdgeSlope*abs(east))+k.EdgeFloor, decay(k.EdgeSlope*abs(south))+k.EdgeFloor
	weight := k.Smoothness.weight(squaredGradient(p, &k.U) + squaredGradient(p, &k.V))
	lambda := k.trust(p)
	weight -= lambda * weight
	k.Lambda.Set(p, lambda)
	k.Links.East.Set(p, weight*east)
	k.Links.South.Set(p, weight*south)
}

// System is an iteration's equations, solved for each pixel's own step: s = First + [UU −UV; −UV VV]·around(s).
type System struct {
	UU, UV, VV plane.Floats
	First      Flow
}

// Assemble makes the system, whose First is also the first sweep.
type Assemble struct {
	Problem
	Lambda plane.Floats
	// Tie is the share of the anchor and the tether that holds, at half the size.
	Tie   plane.Floats
	Links Links
	Out   System
}

func (k *Assemble) pixel(p plane.Pixel) {
	first, second, squared := k.residual(p)
	weight := k.Gain * k.Lambda.At(p, 0, 0) * k.Data.weight(squared)
	u, v := k.at(p, 0, 0)
	hold := rsqrt(1 + k.Release*(u*u+v*v))
	anchor := k.Tie.Coarse(p, 0, 0) * hold * (k.Tether + k.Anchor*hold*hold*hold)
	a, b, d := k.Term.A.At(p, 0, 0), k.Term.B.At(p, 0, 0), k.Term.D.At(p, 0, 0)
	forceU := k.Links.pull(p, &k.U) - anchor*u - weight*a*first
	forceV := k.Links.pull(p, &k.V) - anchor*v - weight*b*first - weight*d*second
	stiffness := k.Links.stiffness(p) + k.Damping + anchor
	uu, uv, vv := stiffness+weight*a*a, weight*a*b, stiffness+weight*b*b+weight*d*d
	inverse := rcp(uu*vv - uv*uv)
	uu, uv, vv = vv*inverse, uv*inverse, uu*inverse
	k.Out.UU.Set(p, uu)
	k.Out.UV.Set(p, uv)
	k.Out.VV.Set(p, vv)
	k.Out.First.set(p, uu*forceU-uv*forceV, vv*forceV-uv*forceU)
}

// Sweep is one turn of Horner's rule for the step: see [Stride.Expand].
type Sweep struct {
	System
	Links       Links
	Now, Next   Flow
	Coefficient *Coefficient
}

func (k *Sweep) step(p plane.Pixel) (u, v float32) {
	aroundU, aroundV := k.Links.around(p, &k.Now.U), k.Links.around(p, &k.Now.V)
	uu, uv, vv := k.UU.At(p, 0, 0), k.UV.At(p, 0, 0), k.VV.At(p, 0, 0)
	u, v = k.First.at(p, 0, 0)
	return k.Coefficient.First*u + uu*aroundU - uv*aroundV, k.Coefficient.First*v + vv*aroundV - uv*aroundU
}

func (k *Sweep) pixel(p plane.Pixel) {
	u, v := k.step(p)
	k.Next.set(p, u, v)
}

// LastSweep ends an iteration: Next is the flow From, plus the step.
type LastSweep struct {
	Sweep
	From Flow
}

func (k *LastSweep) pixel(p plane.Pixel) {
	u, v := k.step(p)
	k.Next.set(p, k.From.U.At(p, 0, 0)+k.Coefficient.Lead*u, k.From.V.At(p, 0, 0)+k.Coefficient.Lead*v)
}
