package kernel

import "github.com/adaflow/adaflow/internal/plane"

// Parabola is a data term with one unknown a pixel, as a step s sees it: Curvature·s²/2 − Force·s.
type Parabola struct{ Curvature, Force plane.Floats }

// ScalarSystem is an iteration's equations for one unknown a pixel: s = First + Inverse·around(s).
type ScalarSystem struct{ Inverse, First plane.Floats }

// AssembleScalar makes the system, whose First is also the first sweep.
type AssembleScalar struct {
	Parabola
	Links Links
	U     plane.Floats
	Out   ScalarSystem
}

func (k *AssembleScalar) pixel(p plane.Pixel) {
	inverse := rcp(k.Curvature.At(p, 0, 0) + k.Links.stiffness(p))
	k.Out.Inverse.Set(p, inverse)
	k.Out.First.Set(p, inverse*(k.Force.At(p, 0, 0)+k.Links.pull(p, &k.U)))
}

// SweepScalar is [Sweep] for one unknown.
type SweepScalar struct {
	ScalarSystem
	Links       Links
	Now, Next   plane.Floats
	Coefficient *Coefficient
}

func (k *SweepScalar) step(p plane.Pixel) float32 {
	return k.Coefficient.First*k.First.At(p, 0, 0) + k.Inverse.At(p, 0, 0)*k.Links.around(p, &k.Now)
}

func (k *SweepScalar) pixel(p plane.Pixel) { k.Next.Set(p, k.step(p)) }

// LastSweepScalar ends an iteration: Next is From plus the step.
type LastSweepScalar struct {
	SweepScalar
	From plane.Floats
}

func (k *LastSweepScalar) pixel(p plane.Pixel) {
	k.Next.Set(p, k.From.At(p, 0, 0)+k.Coefficient.Lead*k.step(p))
}

// Roughness is the regulariser's part of the energy, given the links that were set at U.
type Roughness struct {
	Links      Links
	U, Out     plane.Floats
	Smoothness *Huber
}

func (k *Roughness) pixel(p plane.Pixel) {
	squared := squaredGradient(p, &k.U)
	factor := 0.5 * (k.Links.East.At(p, 0, 0) + k.Links.South.At(p, 0, 0)) * rcp(k.Smoothness.weight(squared))
	k.Out.Set(p, factor*k.Smoothness.value(squared))
}

// Mix is a weighted sum of three planes, such as a change of colour space.
type Mix struct {
	In      [3]plane.Floats
	Out     plane.Floats
	Weights *[3]float32
}

func (k *Mix) pixel(p plane.Pixel) {
	k.Out.Set(p, k.Weights[0]*k.In[0].At(p, 0, 0)+k.Weights[1]*k.In[1].At(p, 0, 0)+k.Weights[2]*k.In[2].At(p, 0, 0))
}

// boxMean is the mean of a term over 3×3 pixels that lie stride apart.
func boxMean(stride int, term func(dx, dy int) float32) float32 {
	row := func(dy int) float32 { return term(-stride, dy) + term(0, dy) + term(stride, dy) }
	return (row(-stride) + row(0) + row(stride)) * (1.0 / 9)
}

// HalveAny is [Halve] without its rounding, for planes that do not hold grey levels of 8 bits.
type HalveAny struct{ In, Out plane.Floats }

func (k *HalveAny) pixel(p plane.Pixel) { k.Out.Set(p, fineSum(p, &k.In)*(1.0/64)) }
