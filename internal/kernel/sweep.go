package kernel

import "github.com/adaflow/adaflow/internal/plane"

// Problem is the linearised energy at a flow.
type Problem struct {
	Flow
	Term  DataTerm
	Doubt plane.Floats
	Edges Links
	*Model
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
	return k.lambda(k.Own*k.Data.value(squared) + k.Doubt.At(p, 0, 0))
}

func (k *Problem) link(p plane.Pixel, out *Links) {
	out.scale(p, &k.Edges, (1-k.trust(p))*k.Smoothness.weight(squaredGradient(p, &k.U)+squaredGradient(p, &k.V)))
}

// Weigh gives the links for a first sweep.
type Weigh struct {
	Problem
	Out Links
}

func (k *Weigh) pixel(p plane.Pixel) { k.link(p, &k.Out) }

// Lambda gives λ itself.
type Lambda struct {
	Problem
	Out plane.Floats
}

func (k *Lambda) pixel(p plane.Pixel) { k.Out.Set(p, k.trust(p)) }

// Sweep is one iteration: residual, λ, Huber weights, and a 2×2 solve.
// The links that it uses are one sweep old, which saves a pass over the planes.
type Sweep struct {
	Problem
	Before    Flow
	Links     Links
	Next      Flow
	NextLinks Links
	*Stride
}

func (k *Sweep) pixel(p plane.Pixel) {
	first, second, squared := k.residual(p)
	weight := k.Gain * k.Data.weight(squared) * k.trust(p)
	a, b, d := k.Term.A.At(p, 0, 0), k.Term.B.At(p, 0, 0), k.Term.D.At(p, 0, 0)
	stiffness := k.Links.stiffness(p) + k.Damping
	pullU, pullV := k.Links.pull(p, &k.U), k.Links.pull(p, &k.V)
	k.link(p, &k.NextLinks)

	wa, wb, wd := weight*a, weight*b, weight*d
	forceU, forceV := pullU-wa*first, pullV-wb*first-wd*second
	uu, uv, vv := stiffness+wa*a, wa*b, stiffness+wb*b+wd*d
	inverse := rcp(uu*vv - uv*uv)
	u, v := k.at(p, 0, 0)
	beforeU, beforeV := k.Before.at(p, 0, 0)
	k.Next.set(p, k.advance(u, beforeU, (vv*forceU-uv*forceV)*inverse), k.advance(v, beforeV, (uu*forceV-uv*forceU)*inverse))
}
