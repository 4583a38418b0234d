package solver

import (
	"slices"

	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/plane"
)

func (s *Solver) buildPyramid(p *plane.Program) {
	for i, l := range s.levels {
		switch at := (steps{program: p, level: l}); {
		case i > 1:
			add(at, &kernel.Halve{In: s.levels[i-1].second, Out: l.second})
		case i == 1:
			add(at, &kernel.HalveBytes{In: s.frame, Out: l.second})
		case l.second.Plane != nil:
			add(at, &kernel.Soften{In: s.frame, Out: l.second})
		}
	}
}

// packSecond readies the second frame for warping at a level.
func (s *Solver) packSecond(p *plane.Program, l *level) plane.Ints {
	below := steps{program: p, level: s.levels[max(l.index-1, 0)]}
	switch l.index {
	case 0:
		return add(below, &kernel.Stack{In: s.frame}).Out
	case 1:
		return add(below, &kernel.BlurColumn{In: add(below, &kernel.BlurByteRow{In: s.frame}).Out}).Out
	}
	return add(below, &kernel.BlurColumn{In: add(below, &kernel.BlurRow{In: below.second}).Out}).Out
}

func (s *Solver) buildSolve(p *plane.Program, withHistory bool) {
	var flow kernel.Flow
	for _, l := range slices.Backward(s.levels[s.design.Finest:]) {
		at := steps{p, l, s.design.workAt(l)}
		at.Recall = at.Recall && withHistory
		p.Stage = StagePyramid
		packed := s.packSecond(p, l)

		p.Stage = StageRefine
		var described plane.Ints
		matches := at.Search || len(at.Hops) > 0
		if matches || len(at.Scan) > 0 {
			p.Stage = StageMatch
			described = at.describe(l.second)
		}
		if flow.U.Plane == nil {
			flow = at.zero()
		} else {
			flow = add(at, &kernel.AddTrend{In: at.enlarge(flow), Trend: &l.rebase}).Out
		}
		var earlier kernel.Trusted
		if matches {
			rival, handicap := at.zero(), &l.rival
			if at.Recall {
				earlier = at.recall(s.previous)
				rival, handicap = earlier.Flow, &l.past
			}
			flow = at.match(flow, rival, handicap, described)
		}
		if len(at.Scan) > 0 {
			flow = at.scan(flow, described)
		}

		p.Stage = StageRefine
		var lambda plane.Floats
		if l.up == 0 {
			lambda = s.result.Lambda
		}
		refined := at.refine(flow, packed, lambda)
		if at.Recall && !matches {
			earlier = at.recall(s.previous)
		}
		flow = at.spread(refined, earlier)
		if l.up == 0 {
			add(at, &kernel.AddTrend{In: flow, Out: s.result.Flow, Trend: &l.trend})
			return
		}
		survey, finer := newSurvey(p, l, s.unitsOf(l), kernel.Trusted{Flow: flow, Lambda: refined.Lambda}), s.levels[l.index-1]
		l.surveyed = [2][]float32{make([]float32, len(survey.lambda)), make([]float32, len(survey.lambda))}
		p.Call(func() {
			change, agreement := survey.fit(&s.trend, &s.design.Constants, l.slack)
			agreement.lurch = survey.lurch(&l.trend, s.pace, &l.surveyed)
			s.follow(finer, change, agreement)
		})
	}
}

// buildOutput enlarges a plane of the result to the frame's size, times gain for each doubling.
func (s *Solver) buildOutput(p *plane.Program, to *[]float32, from plane.Floats, gain float32) {
	for _, l := range slices.Backward(s.levels[:s.design.Finest]) {
		from = add(steps{program: p, level: l}, &kernel.Double{In: from, Gain: gain}).Out
	}
	p.Export(to, from)
}
