package imaging

import (
	"slices"

	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/plane"
	"github.com/adaflow/adaflow/internal/relax"
)

// labelSteps adds the kernels of one level of a segmentation.
type labelSteps struct {
	steps
	*Segmenter
	picture  [3]plane.Floats
	settings *kernel.Labelling
}

func (s labelSteps) fit(shares []plane.Floats) (misfits []plane.Floats, all kernel.Misfits) {
	all = kernel.Misfits{Held: s.fill(0), Least: s.fill(far)}
	for label, u := range shares {
		k := add(s.steps, &kernel.FitLabel{Picture: s.picture, U: u, Before: all, Color: &s.palette.colors[label], Labelling: s.settings})
		misfits, all = append(misfits, k.Misfit), k.To
	}
	return misfits, all
}

// nearest gives each pixel to the label that is nearest in colour.
func (s labelSteps) nearest() []plane.Floats {
	const steep = 1e4
	misfits, all := s.fit(slices.Repeat([]plane.Floats{s.fill(0)}, len(s.palette.colors)))
	for label, misfit := range misfits {
		misfits[label] = s.mix(&[3]float32{steep}, s.mix(&[3]float32{1, -1}, all.Least, misfit))
	}
	return s.project(misfits)
}

// weigh begins an iteration.
func (s labelSteps) weigh(shares []plane.Floats) (weights []*kernel.WeighLabel) {
	misfits, all := s.fit(shares)
	pooled := add(s.steps, &kernel.PoolWide{In: add(s.steps, &kernel.PoolMisfits{Misfits: all, Labelling: s.settings}).Out}).Out
	var terms []relax.Term
	for label, u := range shares {
		w := add(s.steps, &kernel.WeighLabel{U: u, Misfit: misfits[label], Pooled: pooled, Labelling: s.settings})
		weights = append(weights, w)
		if s.trace != nil {
			terms = append(terms, relax.Term{Cost: add(s.steps, &kernel.Product{First: w.Cost, Second: u}).Out, U: u, Links: linksOf(w)})
		}
	}
	if s.trace != nil {
		s.trace.Record(s.Program, &s.settings.Smoothness, terms...)
	}
	return weights
}

func linksOf(w *kernel.WeighLabel) kernel.Links { return kernel.Links{East: w.Link, South: w.Link} }

// sweep is Jacobi's method with momentum, as for flow, with the constraints restored after each sweep.
func (s labelSteps) sweep(weights []*kernel.WeighLabel, sweeps int) (now []plane.Floats) {
	stiffest := s.fill(0)
	for _, w := range weights {
		now, stiffest = append(now, w.U), add(s.steps, &kernel.Stiffen{Links: linksOf(w), Before: stiffest}).Out
	}
	before := now
	for range sweeps {
		proposed := make([]plane.Floats, len(weights))
		for label, w := range weights {
			proposed[label] = add(s.steps, &kernel.SweepLabel{
				Links: linksOf(w), Cost: w.Cost, Stiffest: stiffest, Now: now[label], Before: before[label], Stride: &s.stride, Labelling: s.settings,
			}).Next
		}
		now, before = s.project(proposed), now
	}
	return now
}

// project returns the nearest shares with uᵢ ≥ 0 and Σuᵢ = 1.
func (s labelSteps) project(proposed []plane.Floats) (shares []plane.Floats) {
	var greatest kernel.Four
	for group := range slices.Chunk(proposed, len(greatest.Planes)) {
		var four kernel.Four
		if n := copy(four.Planes[:], group); n < len(four.Planes) {
			copy(four.Planes[n:], slices.Repeat([]plane.Floats{s.fill(-far)}, len(four.Planes)))
		}
		if greatest.Planes[0].Plane != nil {
			four = add(s.steps, &kernel.Shortlist{First: greatest, Second: four}).Out
		}
		greatest = four
	}
	surplus := add(s.steps, &kernel.Surplus{In: greatest}).Out
	for _, u := range proposed {
		shares = append(shares, add(s.steps, &kernel.Project{In: u, Surplus: surplus}).Out)
	}
	return shares
}

// recolor moves each label's colour towards the one that fits its pixels best.
func (s labelSteps) recolor(shares []plane.Floats, weights []*kernel.WeighLabel) {
	held := make([]plane.Floats, len(shares))
	for label, u := range shares {
		held[label] = add(s.steps, &kernel.Product{First: u, Second: weights[label].Lambda}).Out
	}
	points, says := s.samplePicture(s.picture), make([][]float32, len(shares))
	for label := range shares {
		says[label] = s.sample(held[label], colorPoints)
	}
	s.Call(func() { s.palette.refit(points, says, s.settings.Data.Threshold) })
}
