package main

import (
	"fmt"
	"image"
	"io"
	"maps"
	"math"
	"slices"
	"text/tabwriter"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/flow/eval"
	"github.com/adaflow/adaflow/internal/fit"
	"github.com/adaflow/adaflow/internal/plane"
	"github.com/adaflow/adaflow/internal/solver"
)

// bench solves pairs with a design whose constants may change between solves.
type bench struct {
	design *solver.Design
	static bool
	quiet  float64
	bySize map[image.Point]station
}

type station struct {
	*solver.Solver
	field *flow.Field
}

func (b *bench) solve(p *pair) (*flow.Field, error) {
	size := p.first.Rect.Size()
	s, made := b.bySize[size]
	if !made {
		sets := plane.Supported()
		fresh, err := solver.New(plane.NewCPU(sets[len(sets)-1], 1), size.X, size.Y, b.design)
		if err != nil {
			return nil, err
		}
		s = station{fresh, flow.NewField(size.X, size.Y)}
		b.bySize[size] = s
	}
	s.Rule = b.design.Rule()
	s.Rule.Static = b.static
	return s.field, s.Pair(p.first, p.second, s.field.U, s.field.V, s.field.Lambda)
}

func (b *bench) task(pairs []*pair) *fit.Task {
	task := &fit.Task{Constants: []any{&b.design.Constants}, Cases: len(pairs), Loss: func(i int) (float64, error) {
		b.design.Static = min(b.design.Static, 0.999)
		return b.loss(pairs[i])
	}}
	if b.design.Paper != nil {
		task.Constants = append(task.Constants, b.design.Paper)
	}
	return task
}

// loss is the logarithm of the error, so that each pair counts alike. Still and very slow pairs, which pull
// in opposite directions, count only until they are good enough; so does λ's skill at finding occlusions.
func (b *bench) loss(p *pair) (float64, error) {
	field, err := b.solve(p)
	var epe float64
	for _, i := range p.probes {
		du, dv := field.U[i]-p.truth.U[i], field.V[i]-p.truth.V[i]
		epe += math.Sqrt(float64(du*du+dv*dv)) / float64(len(p.probes))
	}
	switch {
	case p.motion == 0:
		return 0.4 * math.Log(math.Hypot(epe, b.quiet)), err
	case p.motion < 0.5:
		return math.Hypot(epe/p.motion, 0.2), err
	case p.occluded != nil && !b.static:
		return math.Log(epe) + max(0.92-occlusionSkill(field, p, p.probes), 0), err
	}
	return math.Log(epe), err
}

// occlusionSkill is the area under the ROC curve of low λ as a detector of occlusions, over the given pixels.
func occlusionSkill(field *flow.Field, p *pair, pixels []int) float64 {
	var counts [4096][2]float64 // by λ: visible, occluded
	for _, i := range pixels {
		counts[int(field.Lambda[i]*float32(len(counts)-1))][p.occluded.Pix[i]>>7]++
	}
	var area, visible, occluded float64
	for _, count := range counts {
		area += count[0] * (occluded + count[1]/2)
		visible, occluded = visible+count[0], occluded+count[1]
	}
	return area / (visible * occluded)
}

// report prints each set's mean errors, the geometric mean of its end-point errors, and λ's mean skill.
func (b *bench) report(out io.Writer, pairs []*pair) error {
	scores, skills := map[string][]eval.Score{}, map[string][]float64{}
	for _, p := range pairs {
		field, err := b.solve(p)
		if err != nil {
			return err
		}
		score, err := eval.Compare(field, p.truth)
		if err != nil {
			return err
		}
		scores[p.set] = append(scores[p.set], score)
		if p.motion >= 0.5 {
			scores["(moving)"] = append(scores["(moving)"], score)
		}
		if p.occluded != nil {
			all := make([]int, len(field.Lambda))
			for i := range all {
				all[i] = i
			}
			skills[p.set] = append(skills[p.set], occlusionSkill(field, p, all))
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "set\tpairs\tEPE\tAAE\tgeometric EPE\tocclusion AUC")
	for _, set := range slices.Sorted(maps.Keys(scores)) {
		var logarithm, skill float64
		for _, score := range scores[set] {
			logarithm += math.Log(score.EPE) / float64(len(scores[set]))
		}
		for _, s := range skills[set] {
			skill += s / float64(len(skills[set]))
		}
		mean := eval.Mean(scores[set])
		fmt.Fprintf(table, "%s\t%d\t%.3f\t%.2f\t%.4f\t%.3f\n", set, len(scores[set]), mean.EPE, mean.AAE, math.Exp(logarithm), skill)
	}
	return table.Flush()
}
