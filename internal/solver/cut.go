package solver

import (
	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/plane"
)

type resemblance struct{ agreement, evidence []float32 }

const (
	// resemblanceSide picks the level at which frames are compared: fine enough that flow cannot make
	// two scenes alike, and coarse enough that noise and blur cannot make one scene differ.
	resemblanceSide   = 200
	outlineSide       = 50
	resemblancePoints = 1500
	// benefitOfDoubt is evidence, per point, that blank frames show one scene.
	benefitOfDoubt = 0.03
)

func (s *Solver) buildResemblance(p *plane.Program) {
	within := func(side int) *level {
		l := s.levels[s.design.Finest]
		for max(l.width, l.height) > side {
			l = s.levels[l.index+1]
		}
		return l
	}
	l, outline := within(resemblanceSide), within(outlineSide)
	grid, columns, rows := kernel.GridOver(l.width, l.height, resemblancePoints)
	k := plane.Add(p, columns, rows, &kernel.Resemble{
		Grid: grid, First: l.first, Second: l.second, Flow: s.result.Flow, Zoom: l.zoom(),
		Outlines: [2]plane.Floats{outline.first, outline.second}, Shrink: l.pixel() / outline.pixel(),
	})
	s.resemblance = resemblance{make([]float32, columns*rows), make([]float32, columns*rows)}
	p.Export(&s.resemblance.agreement, k.Agreement)
	p.Export(&s.resemblance.evidence, k.Evidence)
}

// Resemblance says how well the last solve's flow makes its frames agree: near 1 for one scene, and near 0 across a cut.
func (s *Solver) Resemblance() (float32, error) {
	if err := s.compare.Run(s.Spent); err != nil {
		return 0, err
	}
	agreement := benefitOfDoubt * float32(len(s.resemblance.evidence))
	evidence := agreement
	for i, e := range s.resemblance.evidence {
		agreement, evidence = agreement+s.resemblance.agreement[i], evidence+e
	}
	return agreement / evidence, nil
}
