package solver

import (
	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/plane"
)

// poolings is the number of halvings by which evidence is pooled: enough that noise cancels.
const poolings = 3

// finerTie returns the share of the tie to the trend that is to hold at the next finer level.
func (s steps) finerTie(term kernel.DataTerm) plane.Floats {
	return s.loosen(add(s, &kernel.Evidence{Term: term, Proof: &s.proof}).Out, poolings)
}

func (s steps) loosen(evidence kernel.Flow, halvings int) plane.Floats {
	width, height := evidence.U.Width, evidence.U.Height
	if halvings == 0 {
		for i, kept := range s.evidence {
			if kept.U.Plane == nil { // the programs with and without history share them
				s.evidence[i] = kernel.Flow{U: plane.NewFloats(width, height), V: plane.NewFloats(width, height)}
			}
		}
		return plane.Add(s.program, width, height, &kernel.Loosen{Evidence: evidence, Before: s.evidence[0], Now: s.evidence[1], Proof: &s.proof}).Out
	}
	halve := func(in plane.Floats) plane.Floats {
		return plane.Add(s.program, plane.Half(width), plane.Half(height), &kernel.HalveAny{In: in}).Out
	}
	tie := s.loosen(kernel.Flow{U: halve(evidence.U), V: halve(evidence.V)}, halvings-1)
	return plane.Add(s.program, width, height, &kernel.Double{In: tie, Gain: 1}).Out
}
