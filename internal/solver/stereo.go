package solver

import (
	"image"
	"slices"

	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/plane"
	"github.com/adaflow/adaflow/internal/relax"
)

// Stereo makes a design solve a rectified pair, whose flow is (−disparity, 0).
type Stereo struct {
	RowConstants
	// Trace, if set, records the energy.
	Trace *relax.Trace `json:"-"`
}

// RowConstants are the numbers that only stereo has. They are described beside [kernel.Scanning] and [kernel.Polling].
type RowConstants struct {
	ScanShade, ScanTint, ScanCap, ScanShare, ScanAmount Graded
	Lead, Near, ScanOutside                             float32
	PollSelf, PollShade, PollTint, PollBehind           Graded
	PollFloor                                           float32
}

// row holds what a level has for stereo alone.
type row struct {
	*Stereo
	look     kernel.Look
	likeness kernel.Likeness
	scanning kernel.Scanning
	polling  kernel.Polling
}

// buildStereo is buildSolve, with the left picture's colours to tell its surfaces apart.
func (s *Solver) buildStereo(p *plane.Program) {
	for i, l := range s.levels {
		l.row = &row{Stereo: s.design.Stereo, look: kernel.Look{Channels: [3]plane.Floats{l.first}}}
		for c := range s.tints {
			switch at, to := (steps{program: p, level: l}), &l.row.look.Channels[1+c]; i {
			case 0:
				s.tints[c] = plane.NewBytes(l.width, l.height)
				*to = add(at, &kernel.Soften{In: s.tints[c]}).Out
			case 1:
				*to = add(at, &kernel.HalveBytes{In: s.tints[c]}).Out
			default:
				*to = add(at, &kernel.Halve{In: s.levels[i-1].row.look.Channels[1+c]}).Out
			}
		}
	}
	if s.design.Paper != nil {
		s.buildPaper(p)
	} else {
		s.buildSolve(p, false)
	}
}

func (l *level) configureRow() {
	r := l.row
	if r == nil {
		return
	}
	r.likeness = kernel.Likeness{Shade: r.ScanShade.at(l.up), Tint: r.ScanTint.at(l.up)}
	r.scanning = kernel.Scanning{
		Lead: r.Lead, Near: r.Near, Cap: r.ScanCap.at(l.up), Outside: r.ScanOutside * r.ScanCap.at(l.up),
		Handicap: kernel.Handicap{Share: r.ScanShare.at(l.up), Amount: r.ScanAmount.at(l.up)},
	}
	r.polling = kernel.Polling{
		Scale: l.spreading.Scale, Self: r.PollSelf.at(l.up), Floor: r.PollFloor, Behind: r.PollBehind.at(l.up),
		Likeness: kernel.Likeness{Shade: r.PollShade.at(l.up), Tint: r.PollTint.at(l.up)},
	}
}

func (s steps) alongRow(u plane.Floats) kernel.Flow { return kernel.Flow{U: u, V: s.zero().V} }

// scan gives each pixel the disparity that suits the pixels around it that look like it.
// That finds what is too thin for coarser levels, and puts edges where the picture has them.
func (s steps) scan(flow kernel.Flow, second plane.Ints) kernel.Flow {
	type reach struct {
		dx, dy int
		like   plane.Floats
	}
	var reaches []reach
	for _, distance := range s.Scan {
		for _, r := range []reach{{dx: distance}, {dy: distance}} {
			r.like = add(s, &kernel.Liken{Here: s.row.look, There: s.row.look.Shifted(r.dx, r.dy), Likeness: &s.row.likeness}).Out
			reaches = append(reaches, r)
		}
	}
	base, first := s.landing().Base.U, s.describe(s.first)
	best := kernel.Favourite{U: flow.U, Cost: add(s, &kernel.Fill{Value: 1e9}).Out}
	for place := 0; place < kernel.ScanLength; place += 4 {
		// A change of stage ends a pass, so each four places use the same part of the cache in turn.
		s.program.Stage = []string{StageRefine, StageMatch}[place/4%2]
		places := kernel.Places{Base: base, U: flow.U, Place: int32(place), Scanning: &s.row.scanning}
		costs := add(s, &kernel.Probe{Places: places, First: first, Second: second}).Out
		for _, r := range reaches {
			pool := &kernel.PoolAlike{Here: costs, LikeAhead: r.like, LikeBehind: r.like.Shifted(-r.dx, -r.dy)}
			for i, cost := range costs.Planes {
				pool.Ahead.Planes[i], pool.Behind.Planes[i] = cost.Shifted(r.dx, r.dy), cost.Shifted(-r.dx, -r.dy)
			}
			costs = add(s, pool).Out
		}
		best = add(s, &kernel.Prefer{Places: places, Costs: costs, Before: best}).Out
	}
	return s.median(s.alongRow(best.U))
}

func (s steps) iterateAlongRow(problem kernel.Problem, weights *kernel.Weigh) kernel.Flow {
	if trace := s.row.Trace; trace != nil {
		trace.Record(s.program, &s.energy.Smoothness, relax.Term{Cost: add(s, &kernel.FlowCost{Problem: problem}).Out, U: problem.U, Links: weights.Links})
	}
	data := add(s, &kernel.HoldToRow{Problem: problem, Lambda: weights.Lambda}).Out
	return s.alongRow(relax.Step(s.program, problem.U, data, weights.Links, s.series[:s.Sweeps-1]))
}

// poll takes a weighted median over each of the level's distances.
func (s steps) poll(now kernel.Trusted) kernel.Flow {
	u := now.U
	for _, distance := range s.Spreads {
		k := kernel.Poll{Here: kernel.Voter{U: u, Lambda: now.Lambda, Look: s.row.look}, Polling: &s.row.polling}
		for i := range k.Around {
			dx, dy := compass(i, distance)
			k.Around[i] = kernel.Voter{U: u.Shifted(dx, dy), Lambda: now.Lambda.Shifted(dx, dy), Look: s.row.look.Shifted(dx, dy)}
		}
		u = add(s, &k).Out
	}
	return s.alongRow(u)
}

// Disparity solves a rectified pair, given also the left picture's two differences of colour. A nil lambda is skipped.
// It returns the share of the pixels that lay the wrong way, and sets their disparity to 0.
func (s *Solver) Disparity(left, right *image.Gray, tints [2][]uint8, disparity, lambda []float32) (reversed float64, err error) {
	for c, tint := range tints {
		s.device.LoadBytes(s.tints[c], tint, left.Rect.Dx())
	}
	err = s.Pair(left, right, disparity, nil, lambda)
	for _, tint := range s.tints {
		s.device.LoadBytes(tint, nil, 0)
	}
	count := 0
	for i, u := range disparity {
		if disparity[i] = 0; u < 0 {
			disparity[i] = -u
		} else if u > 1 {
			count++
		}
	}
	reversed = float64(count) / float64(len(disparity))
	// Coarse levels can be wrong, so their word counts only if the end result does not fit.
	const fitting = 0.65
	if early := s.reversedBeforeScan(); err == nil && early > max(reversed, 0.25) {
		var resemblance float32
		if resemblance, err = s.Resemblance(); resemblance < fitting {
			reversed = early
		}
	}
	return reversed, err
}

// reversedBeforeScan is the share that lay the wrong way before the first scan, which offers the right way alone.
func (s *Solver) reversedBeforeScan() (share float64) {
	for _, l := range slices.Backward(s.levels[s.design.Finest:]) {
		if len(s.design.workAt(l).Scan) > 0 {
			break
		}
		share = 0
		for _, u := range l.surveyed[0] {
			if u > 1 {
				share += 1 / float64(len(l.surveyed[0]))
			}
		}
	}
	return share
}

// traceSplit records the energy of the published model, if this is stereo and that is wanted.
func (s *Solver) traceSplit(at steps, state kernel.Split, constraint kernel.Constraint) {
	if s.design.Stereo == nil || s.design.Stereo.Trace == nil {
		return
	}
	data, smoothness := kernel.NewHuber(s.design.Paper.Mu), kernel.NewHuber(s.design.Paper.Eta)
	k := add(at, &kernel.JudgeSplit{Constraint: constraint, U: state.V.U, Lambda: state.Lambda, Data: data, Smoothness: smoothness})
	s.design.Stereo.Trace.Record(at.program, &smoothness, relax.Term{Cost: k.Cost, U: k.U, Links: kernel.Links{East: k.Link, South: k.Link}})
}
