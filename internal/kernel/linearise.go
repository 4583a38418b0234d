package kernel

import "github.com/adaflow/adaflow/internal/plane"

// Constancy holds the settings of the data term at one level.
type Constancy struct {
	// Brightness weighs the constancy of brightness against that of the gradient.
	Brightness float32
	// FloorSquared is the contrast below which the term fades instead of being normalised.
	FloorSquared float32
}

// DataTerm is the squared residual as a function of the flow: (A·u + B·v + C)² + (D·v + E)² + F.
// Unlike the expanded quadratic, this form loses no digits when the flow is large.
type DataTerm struct{ A, B, C, D, E, F plane.Floats }

// Linearise builds the data term about the current flow, from three residuals: the two of the gradient, and the brightness.
type Linearise struct {
	Flow
	Warped
	Out DataTerm
	// Misfit is the size of the residual at the current flow.
	Misfit plane.Floats
	*Constancy
}

// slope is the central difference along (dx, dy).
func slope(p plane.Pixel, f *plane.Floats, dx, dy int) float32 {
	return 0.5 * (f.At(p, dx, dy) - f.At(p, -dx, -dy))
}

func (k *Linearise) pixel(p plane.Pixel) {
	mean := func(dx, dy int) float32 { return k.Mean.At(p, dx, dy) }
	curvature := func(dx, dy int) float32 {
		const near, far = 0.36, 0.16
		return near*(mean(dx, dy)+mean(-dx, -dy)) + far*(mean(2*dx, 2*dy)+mean(-2*dx, -2*dy)) - 2*(near+far)*mean(0, 0)
	}
	xx, yy, xy := curvature(1, 0), curvature(0, 1), 0.25*(mean(1, 1)+mean(-1, -1)-mean(1, -1)-mean(-1, 1))
	bx, by := k.Brightness*slope(p, &k.Mean, 1, 0), k.Brightness*slope(p, &k.Mean, 0, 1)
	xt, yt, bt := slope(p, &k.Change, 1, 0), slope(p, &k.Change, 0, 1), k.Brightness*k.Change.At(p, 0, 0)

	j11, j12, j22 := xx*xx+xy*xy+bx*bx, xx*xy+xy*yy+bx*by, xy*xy+yy*yy+by*by
	j13, j23, j33 := xx*xt+xy*yt+bx*bt, xy*xt+yy*yt+by*bt, xt*xt+yt*yt+bt*bt
	energy := j11 + j22 + k.FloorSquared
	scale := pick(k.Inset.At(p, 0, 0) < 0, 0, rsqrt(energy))
	k.Misfit.Set(p, sqrt(j33)*scale)

	// Cholesky's factors. The ridge keeps them finite on flat ground and along straight edges.
	ridge := 1e-3 * energy
	inverseA := rsqrt(j11 + ridge)
	a, b, c := (j11+ridge)*inverseA, j12*inverseA, j13*inverseA
	rest := max(j22-b*b, 0) + ridge
	inverseD := rsqrt(rest)
	d, e := rest*inverseD, (j23-b*c)*inverseD
	u, v := k.at(p, 0, 0)
	k.Out.A.Set(p, a*scale)
	k.Out.B.Set(p, b*scale)
	k.Out.C.Set(p, (c-a*u-b*v)*scale)
	k.Out.D.Set(p, d*scale)
	k.Out.E.Set(p, (e-d*v)*scale)
	k.Out.F.Set(p, max(j33-c*c-e*e, 0)*scale*scale)
}

// Suspicion weighs the signs of occlusion: misfit nearby, converging flow, and leaving the frame.
type Suspicion struct{ Pool, Squeeze, Leave float32 }

// Doubt is the part of ρ that a pixel's own residual cannot show. One pixel fits by chance too often.
type Doubt struct {
	Flow
	Misfit, Inset, Out plane.Floats
	*Suspicion
}

func (k *Doubt) pixel(p plane.Pixel) {
	var misfit float32
	for y := range 3 {
		for x := range 3 {
			misfit += k.Misfit.At(p, 2*x-2, 2*y-2)
		}
	}
	divergence := k.U.At(p, 2, 0) - k.U.At(p, -2, 0) + k.V.At(p, 0, 2) - k.V.At(p, 0, -2)
	k.Out.Set(p, pick(k.Inset.At(p, 0, 0) < 0, k.Leave, k.Pool*misfit-k.Squeeze*min(divergence, 0)))
}
