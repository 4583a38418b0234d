package solver

import (
	"slices"

	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/plane"
)

// buildPyramid makes every level of the second frame in one reading of it. Those that are not solved are not kept.
// What no later step needs, such as the packing in a program that does not solve, is dropped.
func (s *Solver) buildPyramid(p *plane.Program) {
	p.Stage = StagePyramid
	var below plane.Floats
	for i, l := range s.levels {
		at, atBelow := steps{program: p, level: l}, steps{program: p, level: s.levels[max(i-1, 0)]}
		switch i {
		case 0:
			l.packed = add(at, &kernel.Stack{In: s.frame}).Out
			add(at, &kernel.Soften{In: s.frame, Out: l.second})
		case 1:
			l.packed = add(atBelow, &kernel.BlurColumn{In: add(atBelow, &kernel.BlurByteRow{In: s.frame}).Out}).Out
			below = add(at, &kernel.HalveBytes{In: s.frame, Out: l.second}).Out
		default:
			l.packed = add(atBelow, &kernel.BlurColumn{In: add(atBelow, &kernel.BlurRow{In: below}).Out}).Out
			below = add(at, &kernel.Halve{In: below, Out: l.second}).Out
		}
	}
}

func (s *Solver) buildSolve(p *plane.Program, withHistory bool) {
	s.buildPyramid(p)
	var flow kernel.Flow
	var earlier kernel.Trusted
	for _, l := range slices.Backward(s.levels[s.design.Finest:]) {
		at := steps{p, l, s.design.workAt(l)}
		matches := at.Search || len(at.Hops) > 0
		at.Recall = at.Recall && withHistory && (matches || earlier.U.Plane != nil)

		p.Stage = StageRefine
		var described plane.Ints
		if matches || len(at.Scan) > 0 {
			p.Stage = StageMatch
			described = at.describe(l.second)
		}
		if flow.U.Plane == nil {
			l.tie = plane.Add(p, plane.Half(l.width), plane.Half(l.height), &kernel.Fill{Value: 1}).Out
			flow = at.zero()
		} else {
			flow = at.inherit(flow)
		}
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
		refined, term := at.refine(flow, lambda)
		if at.Recall && !matches { // the coarser level's is nearly as good as its own, and far cheaper
			earlier = kernel.Trusted{Flow: at.inherit(earlier.Flow), Lambda: add(at, &kernel.Double{In: earlier.Lambda, Gain: 1}).Out}
		}
		flow = at.spread(refined, earlier)
		if l.up == 0 {
			add(at, &kernel.AddTrend{In: flow, Out: s.result.Flow, Trend: &l.trend})
			return
		}
		finer := s.levels[l.index-1]
		if s.design.Stereo == nil {
			finer.tie = at.finerTie(term)
		}
		survey := newSurvey(p, l, s.unitsOf(l), kernel.Trusted{Flow: flow, Lambda: refined.Lambda})
		if !withHistory { // the program with history shares these
			l.surveyed = [2][]float32{make([]float32, len(survey.lambda)), make([]float32, len(survey.lambda))}
		}
		p.Call(func() {
			change, agreement := survey.fit(&s.trend, &s.design.Constants, l.slack)
			s.follow(finer, change, agreement, survey.lurch(l, s.pace))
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
