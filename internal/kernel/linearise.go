package kernel

import "github.com/adaflow/adaflow/internal/plane"

// Model holds the settings of the energy at one level.
type Model struct {
	Rule
	Data, Smoothness                    Huber
	Gain, Damping                       float32
	Brightness, Floor2, Wide, Cross     float32
	EdgeSlope, EdgeFloor                float32
	Pool, PoolCost, Squeeze, Own, Leave float32
	LastX, LastY                        float32
}

// Warp draws the second frame back along the flow, and gives its mean with the first and its change from it.
type Warp struct {
	Flow
	First, Second plane.Floats
	Mean, Change  plane.Floats
}

// target splits where the flow takes a pixel into a whole and a fraction.
func (k *Warp) target(p plane.Pixel) (x, y int32, fx, fy float32) {
	u, v := k.at(p, 0, 0)
	return p.X() + int32(floor(u)), p.Y() + int32(floor(v)), u - floor(u), v - floor(v)
}

func (k *Warp) finish(p plane.Pixel, warped float32) {
	k.Mean.Set(p, 0.5*(warped+k.First.At(p, 0, 0)))
	k.Change.Set(p, warped-k.First.At(p, 0, 0))
}

func (k *Warp) pixel(p plane.Pixel) {
	x, y, fx, fy := k.target(p)
	row := func(y int32) float32 { return lerp(k.Second.Gather(x, y, 0), k.Second.Gather(x, y, 1), fx) }
	k.finish(p, lerp(row(y), row(y+1), fy))
}

// WarpCubic is Warp with a cubic spline in place of straight lines.
type WarpCubic struct {
	Warp
	Sharp float32
}

func (k *WarpCubic) pixel(p plane.Pixel) {
	x, y, fx, fy := k.target(p)
	weights := func(t float32) [4]float32 {
		bend := k.Sharp * t * (t - 1)
		before, after := bend*(1-t), bend*t
		ease := t * t * (3 - 2*t)
		return [4]float32{before, 1 - ease - after, ease - before, after}
	}
	var sum float32
	for j, wy := range weights(fy) {
		var row float32
		for i, wx := range weights(fx) {
			row += wx * k.Second.Gather(x-1, y+int32(j-1), i)
		}
		sum += wy * row
	}
	k.finish(p, sum)
}

// DataTerm is the squared residual as a function of the flow: (A·u + B·v + C)² + (D·v + E)² + F.
// Unlike the expanded quadratic, this form loses no digits when the flow is large.
type DataTerm struct{ A, B, C, D, E, F plane.Floats }

// Linearise builds the data term about the current flow, from the constancy of the gradient and of the brightness.
type Linearise struct {
	Flow
	Mean, Change plane.Floats
	Out          DataTerm
	// Misfit is the residual at the current flow.
	Misfit plane.Floats
	*Model
}

func (k *Linearise) pixel(p plane.Pixel) {
	m := func(dx, dy int) float32 { return k.Mean.At(p, dx, dy) }
	curvature := func(dx, dy int) float32 {
		return (1-4*k.Wide)*(m(dx, dy)+m(-dx, -dy)-2*m(0, 0)) + k.Wide*(m(2*dx, 2*dy)+m(-2*dx, -2*dy)-2*m(0, 0))
	}
	xx, yy, xy := curvature(1, 0), curvature(0, 1), k.Cross*(m(1, 1)+m(-1, -1)-m(1, -1)-m(-1, 1))
	bx, by := 0.5*k.Brightness*(m(1, 0)-m(-1, 0)), 0.5*k.Brightness*(m(0, 1)-m(0, -1))
	xt := 0.5 * (k.Change.At(p, 1, 0) - k.Change.At(p, -1, 0))
	yt := 0.5 * (k.Change.At(p, 0, 1) - k.Change.At(p, 0, -1))
	bt := k.Brightness * k.Change.At(p, 0, 0)

	j11, j12, j22 := xx*xx+xy*xy+bx*bx, xx*xy+xy*yy+bx*by, xy*xy+yy*yy+by*by
	j13, j23, j33 := xx*xt+xy*yt+bx*bt, xy*xt+yy*yt+by*bt, xt*xt+yt*yt+bt*bt
	u, v := k.at(p, 0, 0)
	x, y := float32(p.X())+u, float32(p.Y())+v
	energy := j11 + j22 + k.Floor2
	outside := min(x, y, k.LastX-x, k.LastY-y) < -0.5
	scale := pick(outside, 0, rsqrt(energy))

	// Cholesky's factors. The ridge keeps them finite on flat ground and along straight edges.
	ridge := 1e-3 * energy
	inverseA := rsqrt(j11 + ridge)
	a, b, c := (j11+ridge)*inverseA, j12*inverseA, j13*inverseA
	rest := max(j22-b*b, 0) + ridge
	inverseD := rsqrt(rest)
	d, e := rest*inverseD, (j23-b*c)*inverseD
	k.Out.A.Set(p, a*scale)
	k.Out.B.Set(p, b*scale)
	k.Out.C.Set(p, (c-a*u-b*v)*scale)
	k.Out.D.Set(p, d*scale)
	k.Out.E.Set(p, (e-d*v)*scale)
	k.Out.F.Set(p, max(j33-c*c-e*e, 0)*scale*scale)
	k.Misfit.Set(p, pick(outside, k.Leave, sqrt(j33)*scale))
}

// Doubt is the part of ρ that comes from a pixel's surroundings.
type Doubt struct {
	Flow
	Misfit, Cost, Out plane.Floats
	*Model
}

func (k *Doubt) pixel(p plane.Pixel) {
	var sum float32
	for i := range 3 {
		for j := range 3 {
			sum += k.Misfit.At(p, 2*i-2, 2*j-2)
		}
	}
	divergence := k.U.At(p, 2, 0) - k.U.At(p, -2, 0) + k.V.At(p, 0, 2) - k.V.At(p, 0, -2)
	k.Out.Set(p, k.Pool*sum+k.PoolCost*k.Cost.At(p, 0, 0)-k.Squeeze*min(divergence, 0))
}

// Edges weakens the links that cross an edge of the picture.
type Edges struct {
	Image plane.Floats
	Out   Links
	*Model
}

func (k *Edges) pixel(p plane.Pixel) {
	east, south := gradient(p, &k.Image)
	k.Out.East.Set(p, exp2(k.EdgeSlope*abs(east))+k.EdgeFloor)
	k.Out.South.Set(p, exp2(k.EdgeSlope*abs(south))+k.EdgeFloor)
}
