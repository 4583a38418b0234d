package kernel

import "github.com/adaflow/adaflow/internal/plane"

// Proof holds the settings of the test for whether a region strays from the trend.
type Proof struct {
	// Floor is the squared residual below which a pixel has little say.
	Floor float32
	// Slope is one over the length of the pooled evidence at which the tie to the trend has halved.
	Slope float32
	// In video, the evidence is Fresh times this pair's plus Kept times what stood before.
	Fresh, Kept float32
}

// Evidence is the pull of a pixel's data away from the trend, and no longer than 1. Over a region, the pulls of noise
// cancel, however large the false flow that they give, and those of true motion add up, however slow it is.
type Evidence struct {
	Term DataTerm
	Out  Flow
	*Proof
}

func (k *Evidence) pixel(p plane.Pixel) {
	c, e := k.Term.C.At(p, 0, 0), k.Term.E.At(p, 0, 0)
	scale := rsqrt(tiny + k.Floor + k.Term.F.At(p, 0, 0) + c*c + e*e)
	k.Out.set(p, k.Term.A.At(p, 0, 0)*c*scale, (k.Term.B.At(p, 0, 0)*c+k.Term.D.At(p, 0, 0)*e)*scale)
}

// Loosen turns pooled evidence into the share of the tie to the trend that is left.
type Loosen struct {
	Evidence, Before, Now Flow
	Out                   plane.Floats
	*Proof
}

func (k *Loosen) pixel(p plane.Pixel) {
	u, v := k.Evidence.at(p, 0, 0)
	beforeU, beforeV := k.Before.at(p, 0, 0)
	u, v = k.Fresh*u+pick(k.Kept > 0, k.Kept*beforeU, 0), k.Fresh*v+pick(k.Kept > 0, k.Kept*beforeV, 0)
	k.Now.set(p, u, v)
	k.Out.Set(p, cauchy(square(square(min(k.Slope*k.Slope*(u*u+v*v), 100)))))
}
