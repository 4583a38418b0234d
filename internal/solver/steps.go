package solver

import (
	"math"

	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/plane"
)

// steps adds one level's kernels to a program. Every flow here is less the trend.
type steps struct {
	program *plane.Program
	*level
	Work
}

func add[K plane.Kernel](s steps, k K) K { return plane.Add(s.program, s.width, s.height, k) }

func (s steps) zero() kernel.Flow {
	zero := add(s, &kernel.Fill{}).Out
	return kernel.Flow{U: zero, V: zero}
}

// eachComponent filters the components that are being solved for: both, or for stereo only the one along the row.
func (s steps) eachComponent(f kernel.Flow, filter func(plane.Floats) plane.Floats) kernel.Flow {
	if s.row != nil {
		return s.alongRow(filter(f.U))
	}
	return kernel.Flow{U: filter(f.U), V: filter(f.V)}
}

func (s steps) enlarge(coarse kernel.Flow) kernel.Flow {
	return s.eachComponent(coarse, func(in plane.Floats) plane.Floats { return add(s, &kernel.Double{In: in, Gain: 2}).Out })
}

// inherit takes a flow from the coarser level, and from that level's trend to this one's.
func (s steps) inherit(coarse kernel.Flow) kernel.Flow {
	return add(s, &kernel.AddTrend{In: s.enlarge(coarse), Trend: &s.rebase}).Out
}

func (s steps) median(f kernel.Flow) kernel.Flow {
	if !s.Median {
		return f
	}
	return s.eachComponent(f, func(in plane.Floats) plane.Floats { return add(s, &kernel.Median{In: in}).Out })
}

// landing is drawn anew wherever it is needed, which costs less than keeping it.
func (s steps) landing() kernel.Landing {
	return kernel.Landing{Base: add(s, &kernel.DrawTrend{Trend: &s.base}).Out, LastX: float32(s.width - 1), LastY: float32(s.height - 1)}
}

func (s steps) recall(previous kernel.Trusted) kernel.Trusted {
	return add(s, &kernel.Recall{Previous: previous, Zoom: s.zoom(), LastX: float32(previous.U.Width - 1), LastY: float32(previous.U.Height - 1), Memory: &s.memory}).Out
}

func (s steps) describe(image plane.Floats) plane.Ints {
	return add(s, &kernel.Describe{Image: image, Matching: &s.matching}).Out
}

// match gives each pixel the vector whose window fits best: its own, a rival's, one a pixel off, or a neighbour's.
func (s steps) match(flow, rival kernel.Flow, handicap *kernel.Handicap, second plane.Ints) kernel.Flow {
	landing, first := s.landing(), s.describe(s.first)
	contest := func(handicap *kernel.Handicap, a, b kernel.Candidate) kernel.Contest {
		candidates := [2]kernel.Candidate{a, b}
		costs := add(s, &kernel.Compare{Landing: landing, First: first, Second: second, Candidates: candidates, Matching: &s.matching}).Out
		return kernel.Contest{Candidates: candidates, Columns: add(s, &kernel.SumColumn{In: costs}).Out, Handicap: handicap}
	}
	best := add(s, &kernel.Challenge{Contest: contest(handicap, kernel.Candidate{Flow: flow}, kernel.Candidate{Flow: rival})}).Out
	choose := func(handicap *kernel.Handicap, a, b kernel.Candidate) {
		best = add(s, &kernel.Choose{Contest: contest(handicap, a, b), In: best}).Out
	}
	const minSide = 4 // across less, a nudge only wins by leaving the frame
	if s.Search && s.width >= minSide {
		choose(&s.search, kernel.Candidate{Flow: best.Flow, NudgeU: 1}, kernel.Candidate{Flow: best.Flow, NudgeU: -1})
	}
	if s.Search && s.height >= minSide && s.row == nil {
		choose(&s.search, kernel.Candidate{Flow: best.Flow, NudgeV: 1}, kernel.Candidate{Flow: best.Flow, NudgeV: -1})
	}
	for i, hop := range s.Hops {
		dx, dy := hop*(1-i%2), hop*(i%2)
		choose(&s.hop, kernel.Candidate{Flow: best.Shifted(dx, dy)}, kernel.Candidate{Flow: best.Shifted(-dx, -dy)})
	}
	return s.median(best.Flow)
}

func (s steps) warp(flow kernel.Flow) kernel.Warped {
	warp := kernel.Warp{Landing: s.landing(), Flow: flow, First: s.first, Second: s.packed}
	if s.index == 0 {
		return add(s, &kernel.WarpCubic{Warp: warp}).Out
	}
	return add(s, &kernel.WarpFine{Warp: warp}).Out
}

// refine minimises the energy, warp by warp. It writes λ to the given plane, or to a new one.
// It also returns the last warp's data term.
func (s steps) refine(flow kernel.Flow, lambda plane.Floats) (kernel.Trusted, kernel.DataTerm) {
	var problem kernel.Problem
	var warped kernel.Warped
	for range s.Warps {
		warped = s.warp(flow)
		linear := add(s, &kernel.Linearise{Flow: flow, Warped: warped, Constancy: &s.constancy})
		doubt := add(s, &kernel.Doubt{Flow: flow, Misfit: linear.Misfit, Inset: warped.Inset, Suspicion: &s.before}).Out
		problem = kernel.Problem{Flow: flow, Term: linear.Out, Doubt: doubt, Energy: &s.energy}
		for range s.Iterations {
			problem.Flow = s.iterate(problem)
		}
		flow = s.median(problem.Flow)
	}
	if s.Review {
		misfit := add(s, &kernel.Misfit{Problem: problem}).Out
		problem.Doubt = add(s, &kernel.Doubt{Flow: flow, Misfit: misfit, Inset: warped.Inset, Suspicion: &s.after}).Out
	}
	return kernel.Trusted{Flow: flow, Lambda: add(s, &kernel.Lambda{Problem: problem, Out: lambda}).Out}, problem.Term
}

// iterate recomputes λ and the Huber weights, and sweeps the linear system that they give.
func (s steps) iterate(problem kernel.Problem) kernel.Flow {
	weights := add(s, &kernel.Weigh{Problem: problem, Image: s.first})
	if s.row != nil {
		return s.iterateAlongRow(problem, weights)
	}
	system := add(s, &kernel.Assemble{Problem: problem, Lambda: weights.Lambda, Tie: s.tie, Links: weights.Links}).Out
	sweep := kernel.Sweep{System: system, Links: weights.Links, Now: system.First, Coefficient: &s.series[0]}
	for i := 1; i < s.Sweeps-1; i++ {
		sweep.Now, sweep.Coefficient = add(s, new(sweep)).Next, &s.series[i]
	}
	return add(s, &kernel.LastSweep{Sweep: sweep, From: problem.Flow}).Next
}

// compass returns the offset of one of eight points on a circle.
func compass(point, radius int) (dx, dy int) {
	sin, cos := math.Sincos(math.Pi / 4 * float64(point))
	return int(math.Round(cos * float64(radius))), int(math.Round(sin * float64(radius)))
}

// spread averages the flow over each of the level's distances. The last takes in the earlier flow, if there is one.
func (s steps) spread(now, earlier kernel.Trusted) kernel.Flow {
	if s.row != nil {
		return s.poll(now)
	}
	over := func(radii [2]int, settings *kernel.Spreading) *kernel.Spread {
		k := &kernel.Spread{Here: kernel.Site{Flow: now.Flow, Lambda: now.Lambda, Image: s.first}, Spreading: settings}
		for j := range k.Around {
			k.Around[j] = k.Here.Shifted(compass(j, radii[j%2]))
		}
		return k
	}
	for _, distance := range s.Fills {
		now.Flow = add(s, over([2]int{distance, distance}, &s.filling)).Out
	}
	for i, distance := range s.Spreads {
		// The diagonal neighbours are nearer, so that a narrow figure has some of its own.
		if k := over([2]int{distance, (distance + 1) / 2}, &s.spreading); s.Recall && i == len(s.Spreads)-1 {
			now.Flow = add(s, &kernel.SpreadInTime{Spread: *k, Earlier: earlier}).Out
		} else {
			now.Flow = add(s, k).Out
		}
	}
	return now.Flow
}
