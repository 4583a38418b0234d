package solver

import (
	"fmt"
	"image"
	"math"
	"time"

	"github.com/adaflow/adaflow/adaptive"
	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/plane"
)

type level struct {
	index, w, h int
	Level
	first, second plane.Floats
	model         kernel.Model
	matching      kernel.Matching
	strides       []kernel.Stride
}

type Solver struct {
	Design       *Design
	Rule         adaptive.Rule
	device       plane.Device
	frames       [2]plane.Bytes
	levels       []*level
	program      plane.Compiled
	u, v, lambda []float32
	Spent        func(string, time.Duration)
}

func New(device plane.Device, w, h int, d *Design, wantLambda bool) *Solver {
	s := &Solver{Design: d, device: device, Rule: d.Rule()}
	s.frames = [2]plane.Bytes{plane.NewBytes(w, h), plane.NewBytes(w, h)}
	for i := 0; i <= d.Finest || min(w, h) >= d.Coarsest; i++ {
		s.levels = append(s.levels, &level{index: i, w: w, h: h, Level: d.Levels[min(max(i-d.Finest, 0), len(d.Levels)-1)]})
		w, h = plane.Half(w), plane.Half(h)
	}
	p := &plane.Program{Stage: "pyramid"}
	for f, frame := range s.frames {
		var image plane.Floats
		for _, l := range s.levels {
			switch l.index {
			case 0:
				image = plane.Add(p, l.w, l.h, &kernel.Widen{In: frame}).Out
			case 1:
				image = plane.Add(p, l.w, l.h, &kernel.HalveBytes{In: frame}).Out
			default:
				image = plane.Add(p, l.w, l.h, &kernel.Halve{In: image, Gain: 1.0 / 64}).Out
			}
			if f == 0 {
				l.first = image
			} else {
				l.second = image
			}
		}
	}
	var flow kernel.Flow
	var lambda plane.Floats
	for i := len(s.levels) - 1; i >= 0; i-- {
		l := s.levels[i]
		b := builder{p, l, d}
		p.Stage = fmt.Sprint("match", min(i, d.Finest+2))
		var second plane.Ints
		if i >= d.Finest {
			second = add(b, &kernel.Describe{Image: l.second, Matching: &l.matching}).Out
		} else {
			p.Stage = "output"
		}
		if flow.U.Plane == nil {
			flow.U = add(b, &kernel.Fill{}).Out
			flow.V = flow.U
		} else {
			flow = kernel.Flow{U: b.double(flow.U, 2), V: b.double(flow.V, 2)}
		}
		if i >= d.Finest {
			scored := b.match(flow, second)
			p.Stage = fmt.Sprint("solve", min(i, d.Finest+2))
			flow, lambda = b.refine(scored)
		} else if wantLambda {
			lambda = b.double(lambda, 1)
		}
	}
	p.Export(&s.u, flow.U)
	p.Export(&s.v, flow.V)
	if wantLambda {
		p.Export(&s.lambda, lambda)
	}
	s.program, _ = device.Compile(p)
	return s
}

type builder struct {
	program *plane.Program
	*level
	d *Design
}

func add[K plane.Kernel](b builder, k K) K { return plane.Add(b.program, b.w, b.h, k) }

func (b builder) double(in plane.Floats, gain float32) plane.Floats {
	return add(b, &kernel.Double{In: in, Gain: gain / 16}).Out
}

func (b builder) median(f kernel.Flow) kernel.Flow {
	return kernel.Flow{U: add(b, &kernel.Median{In: f.U}).Out, V: add(b, &kernel.Median{In: f.V}).Out}
}

func (b builder) match(flow kernel.Flow, second plane.Ints) kernel.Scored {
	m := &b.matching
	descriptors := kernel.Descriptors{First: add(b, &kernel.Describe{Image: b.first, Matching: m}).Out, Second: second, Matching: m}
	columns := func(in plane.Ints) plane.Ints {
		if b.Short {
			return add(b, &kernel.SumColumn5{In: in}).Out
		}
		return add(b, &kernel.SumColumn{In: in}).Out
	}
	var best kernel.Scored
	if b.Search {
		c := add(b, &kernel.CompareAround{Descriptors: descriptors, Flow: flow}).Out
		best = add(b, &kernel.ChooseAround{In: flow, Columns: [3]plane.Ints{columns(c[0]), columns(c[1]), columns(c[2])}, Matching: m}).Out
	} else {
		c := add(b, &kernel.CompareOne{Descriptors: descriptors, Flow: flow}).Out
		best = kernel.Scored{Flow: flow, Cost: add(b, &kernel.Score{Columns: columns(c), Matching: m}).Out}
	}
	for _, hop := range b.Hops {
		choose := &kernel.Choose{In: best, Matching: m}
		offsets := [4][2]int{{hop, 0}, {-hop, 0}, {0, hop}, {0, -hop}}
		if hop < 0 {
			offsets = [4][2]int{{hop, hop}, {-hop, -hop}, {-hop, hop}, {hop, -hop}}
		}
		for i, o := range offsets {
			choose.Candidates[i] = best.Shifted(o[0], o[1])
			choose.Images[i], choose.Costs[i] = b.first.Shifted(o[0], o[1]), best.Cost.Shifted(o[0], o[1])
		}
		choose.Images[4] = b.first
		for i := range 2 {
			choose.Columns[i] = columns(add(b, &kernel.Compare{Descriptors: descriptors, Candidates: [2]kernel.Flow(choose.Candidates[2*i:])}).Out)
		}
		best = add(b, choose).Out
	}
	if !b.NoMedian && (b.Search || len(b.Hops) > 0) {
		best.Flow = b.median(best.Flow)
	}
	return best
}

func (b builder) refine(start kernel.Scored) (flow kernel.Flow, lambda plane.Floats) {
	flow = start.Flow
	m := &b.model
	b.strides = make([]kernel.Stride, b.Sweeps)
	for range b.Warps {
		edges := add(b, &kernel.Edges{Image: b.first, Model: m}).Out
		warp := &kernel.Warp{Flow: flow, First: b.first, Second: b.second}
		if b.Cubic {
			warp = &add(b, &kernel.WarpCubic{Warp: *warp, Sharp: 0.7}).Warp
		} else {
			add(b, warp)
		}
		linear := add(b, &kernel.Linearise{Flow: flow, Mean: warp.Mean, Change: warp.Change, Model: m})
		doubt := add(b, &kernel.Doubt{Flow: flow, Misfit: linear.Misfit, Cost: start.Cost, Model: m}).Out
		problem := kernel.Problem{Flow: flow, Term: linear.Out, Doubt: doubt, Edges: edges, Model: m}
		links := add(b, &kernel.Weigh{Problem: problem}).Out
		before := flow
		for i := range b.Sweeps {
			if b.Unlag {
				links = add(b, &kernel.Weigh{Problem: problem}).Out
			}
			sweep := add(b, &kernel.Sweep{Problem: problem, Before: before, Links: links, Stride: &b.strides[i]})
			before, problem.Flow, links = problem.Flow, sweep.Next, sweep.NextLinks
		}
		lambda = add(b, &kernel.Lambda{Problem: problem}).Out
		flow = problem.Flow
		if !b.NoPost {
			flow = b.median(flow)
		}
	}
	return flow, lambda
}

func pow(x float32, n int) float32 { return float32(math.Pow(float64(x), float64(n))) }

func (s *Solver) configure(noise float32) {
	d := s.Design
	for _, l := range s.levels[d.Finest:] {
		up := l.index - d.Finest
		sigma := noise * pow(d.NoiseLevel, l.index)
		sq := func(x float32) float32 { return x * x }
		doubt := pow(d.DoubtLevel, up)
		l.model = kernel.Model{Rule: kernel.NewRule(s.Rule), Data: kernel.NewHuber(d.Mu + d.NoiseMu*sigma), Smoothness: kernel.NewHuber(d.Eta * pow(d.EtaLevel, up)),
			Gain: d.Gain * pow(d.LevelGain, up), Damping: d.Damping, Brightness: d.Brightness, Floor2: sq(d.DataFloor) + sq(d.NoiseData*sigma),
			Wide: d.Wide, Cross: d.Cross, EdgeSlope: -d.Edge * pow(d.EdgeLevel, up), EdgeFloor: d.EdgeFloor,
			Pool: d.Pool * doubt / 9, PoolCost: d.PoolCost * doubt / 49 / 100, Squeeze: d.Squeeze * doubt, Own: 1, Leave: d.Leave, LastX: float32(l.w - 1), LastY: float32(l.h - 1)}
		l.matching = kernel.Matching{Floor2: sq(d.MatchFloor) + sq(d.NoiseMatch*sigma), Smooth: d.Smooth, Curve: d.Curve, Bright: min(d.Bright, 1), Cap: int32(d.Cap), Outside: int32(d.Outside),
			Keep: 1 / (1 + d.Keep), Step: 1 / (1 + d.Step), Edge: d.MatchEdge, Trust: d.Trust, Shift: d.Shift, LastX: float32(l.w - 1), LastY: float32(l.h - 1)}
		for i := range l.strides {
			m := d.Momentum / (1 + d.Momentum) * float32(i) / (float32(i) + d.Ramp)
			l.strides[i] = kernel.Stride{Momentum: m, Omega: (1 + m) * d.Omega / (1 + d.Omega)}
		}
		if len(l.strides) > 0 {
			l.strides[0].Omega = d.First
		}
	}
}

func (s *Solver) Pair(a, b *image.Gray, u, v, lambda []float32) {
	s.u, s.v, s.lambda = u, v, lambda
	s.device.LoadBytes(s.frames[0], a.Pix, a.Stride)
	s.device.LoadBytes(s.frames[1], b.Pix, b.Stride)
	s.configure(estimateNoise(a))
	_ = s.program.Run(s.Spent)
}
