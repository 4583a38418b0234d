package solver

import (
	"slices"

	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/plane"
)

// Paper holds the constants of the published model, for grey levels in 0..1.
type Paper struct{ Mu, Eta, Theta float32 }

func paperDesign() *Design {
	return &Design{
		Work:      []Work{{Warps: 4, Iterations: 20, Sweeps: 2, Median: true}, {Warps: 6, Iterations: 20, Sweeps: 2, Median: true}},
		Paper:     &Paper{Mu: 0.0024, Eta: 0.2, Theta: 0.023},
		Constants: Constants{Alpha: 0.008, Beta: 10, Static: 0.99},
	}
}

// buildPaper is coarse-to-fine warping with the published ADMM, and none of the search, trend or spreading.
func (s *Solver) buildPaper(p *plane.Program) {
	s.buildPyramid(p)
	p.Stage = StageRefine
	var flow kernel.Flow
	for _, l := range slices.Backward(s.levels) {
		at := steps{p, l, s.design.workAt(l)}
		if flow.U.Plane == nil {
			flow = at.zero()
		} else {
			flow = at.enlarge(flow)
		}
		state := kernel.Split{W: at.zero(), Lambda: add(at, &kernel.Fill{Value: 0.5}).Out}
		for range at.Warps {
			constraint := add(at, &kernel.Constrain{Flow: flow, Warped: at.warp(flow)}).Out
			if s.design.Stereo != nil {
				constraint.B = at.zero().U // nothing then moves v from 0
			}
			state.U, state.V = flow, flow
			for range at.Iterations {
				s.traceSplit(at, state, constraint)
				state = at.alternate(state, constraint, &s.splitting)
			}
			flow = at.median(state.V)
		}
		if l.up == 0 {
			add(at, &kernel.Copy{In: flow.U, Out: s.result.U})
			add(at, &kernel.Copy{In: flow.V, Out: s.result.V})
			add(at, &kernel.Copy{In: state.Lambda, Out: s.result.Lambda})
		}
	}
}

// alternate is one iteration of the ADMM: r, z, u, v, w, ν, λ.
func (s steps) alternate(state kernel.Split, constraint kernel.Constraint, settings *kernel.Splitting) kernel.Split {
	shrunk := add(s, &kernel.ShrinkGradient{V: state.V, Lambda: state.Lambda, Splitting: settings})
	data := add(s, &kernel.SolveData{Split: state, Constraint: constraint, Splitting: settings})
	smooth := func(u, v, w plane.Floats, z kernel.Links) plane.Floats {
		for range s.Sweeps {
			v = add(s, &kernel.SolveSmooth{U: u, V: v, W: w, Links: kernel.Links{East: shrunk.Link, South: shrunk.Link}, Z: z, Splitting: settings}).Next
		}
		return v
	}
	v := kernel.Flow{U: smooth(data.NextU.U, state.V.U, state.W.U, shrunk.Z[0]), V: smooth(data.NextU.V, state.V.V, state.W.V, shrunk.Z[1])}
	last := add(s, &kernel.Reweigh{U: data.NextU, V: v, W: state.W, Constraint: constraint, R: data.R, Splitting: settings})
	return kernel.Split{U: data.NextU, V: v, W: last.NextW, Lambda: last.Lambda}
}
