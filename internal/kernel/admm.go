package kernel

import "github.com/adaflow/adaflow/internal/plane"

// Splitting holds the settings of the published ADMM, which minimises λ·φ_μ(residual of u) + (1 − λ)·φ_η(∇v) with u = v.
type Splitting struct {
	Rule
	Mu, Eta, Theta float32
	// Coupling is 0 for a Huber function of each component's gradient, as published, and 1 for one of both.
	Coupling float32
}

// kept is the share of x that soft shrinkage keeps: T(x | t) = x·max(1 − t/|x|, 0).
func kept(squared, threshold float32) float32 { return max(1-threshold*rsqrt(squared+tiny), 0) }

// Constraint is the residual of brightness constancy: A·u + B·v + C.
type Constraint struct{ A, B, C plane.Floats }

func (c *Constraint) residual(p plane.Pixel, u, v float32) float32 {
	return c.A.At(p, 0, 0)*u + c.B.At(p, 0, 0)*v + c.C.At(p, 0, 0)
}

// Constrain linearises brightness constancy about the current flow, for grey levels in 0..1.
type Constrain struct {
	Flow
	Warped
	Out Constraint
}

func (k *Constrain) pixel(p plane.Pixel) {
	scale := pick(k.Inset.At(p, 0, 0) < 0, 0, float32(1.0/255))
	a, b := scale*slope(p, &k.Mean, 1, 0), scale*slope(p, &k.Mean, 0, 1)
	k.Out.A.Set(p, a)
	k.Out.B.Set(p, b)
	k.Out.C.Set(p, scale*k.Change.At(p, 0, 0)-a*k.U.At(p, 0, 0)-b*k.V.At(p, 0, 0))
}

// Split is the state of the ADMM: the flow twice over, and the scaled multiplier of u = v.
type Split struct {
	U, V, W Flow
	Lambda  plane.Floats
}

// SolveData makes the r and u updates.
type SolveData struct {
	Split
	Constraint
	R     plane.Floats
	NextU Flow
	*Splitting
}

func (k *SolveData) pixel(p plane.Pixel) {
	residual := k.residual(p, k.U.U.At(p, 0, 0), k.U.V.At(p, 0, 0))
	r := residual * kept(residual*residual, k.Mu)
	qu, qv := k.V.U.At(p, 0, 0)-k.W.U.At(p, 0, 0), k.V.V.At(p, 0, 0)-k.W.V.At(p, 0, 0)
	a, b, lambda := k.A.At(p, 0, 0), k.B.At(p, 0, 0), k.Lambda.At(p, 0, 0)
	curvature := k.Mu*k.Theta + lambda*(a*a+b*b)
	inverse := rcp(curvature)
	inverse *= 2 - curvature*inverse // a step of Newton's: an error here moves the fixed point by curvature/μθ times as much
	along := lambda * (r - k.residual(p, qu, qv)) * inverse
	k.R.Set(p, r)
	k.NextU.set(p, qu+a*along, qv+b*along)
}

// ShrinkGradient makes the z update, and gives the v update its links (1 − λ)/η, and z times those.
type ShrinkGradient struct {
	V      Flow
	Lambda plane.Floats
	Link   plane.Floats
	Z      [2]Links
	*Splitting
}

func (k *ShrinkGradient) pixel(p plane.Pixel) {
	link := (1 - k.Lambda.At(p, 0, 0)) * rcp(k.Eta)
	k.Link.Set(p, link)
	shrink := func(z *Links, own, other *plane.Floats) {
		east, south := gradient(p, own)
		share := link * kept(squaredGradient(p, own)+k.Coupling*squaredGradient(p, other), k.Eta)
		z.East.Set(p, share*east)
		z.South.Set(p, share*south)
	}
	shrink(&k.Z[0], &k.V.U, &k.V.V)
	shrink(&k.Z[1], &k.V.V, &k.V.U)
}

// SolveSmooth is one Jacobi pass over θv − div(links·(∇v − z)) = θ(u + w), for one component.
type SolveSmooth struct {
	U, V, W, Next plane.Floats
	Links, Z      Links
	*Splitting
}

func (k *SolveSmooth) pixel(p plane.Pixel) {
	west, north := pick(p.X() > 0, k.Z.East.At(p, -1, 0), 0), pick(p.Y() > 0, k.Z.South.At(p, 0, -1), 0)
	divergence := k.Z.East.At(p, 0, 0) - west + k.Z.South.At(p, 0, 0) - north
	v := k.V.At(p, 0, 0)
	force := k.Theta*(k.U.At(p, 0, 0)+k.W.At(p, 0, 0)-v) + k.Links.pull(p, &k.V) - divergence
	const damping = 0.9 // undamped, a chequerboard pattern barely decays
	k.Next.Set(p, v+damping*force*rcp(k.Theta+k.Links.stiffness(p)))
}

// Reweigh makes the w, ν and λ updates.
type Reweigh struct {
	U, V, W Flow
	Constraint
	R, Lambda plane.Floats
	NextW     Flow
	*Splitting
}

func (k *Reweigh) pixel(p plane.Pixel) {
	u, v := k.U.at(p, 0, 0)
	k.NextW.set(p, k.W.U.At(p, 0, 0)+(u-k.V.U.At(p, 0, 0)), k.W.V.At(p, 0, 0)+(v-k.V.V.At(p, 0, 0)))
	r := k.R.At(p, 0, 0)
	k.Lambda.Set(p, k.lambda(abs(r)+square(k.residual(p, u, v)-r)*rcp(2*k.Mu)))
}
