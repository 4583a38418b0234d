// Package solver builds and runs the programs that estimate flow, coarse to fine.
package solver

import (
	"cmp"
	"image"
	"time"

	"github.com/adaflow/adaflow/adaptive"
	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/plane"
)

// The stages whose time is told apart.
const (
	StagePyramid = "pyramid"
	StageMatch   = "match"
	StageRefine  = "refine"
	StageOutput  = "output"
)

// Stages lists the stages in order.
func Stages() []string { return []string{StagePyramid, StageMatch, StageRefine, StageOutput} }

// Solver estimates flow between the last two frames that were pushed.
type Solver struct {
	// Rule and the design's constants may change between solves.
	Rule adaptive.Rule
	// Spent, if set, is told the time that each stage takes.
	Spent func(stage string, d time.Duration)

	design *Design
	device plane.Device
	levels []*level
	frame  plane.Bytes
	// tints are the first frame's colour, for stereo.
	tints [2]plane.Bytes
	// noise is that of the first frame and of the second.
	noise [2]float32
	// result is the flow and λ at the finest level solved, and previous those of the pair before.
	result, previous kernel.Trusted
	trend            trend
	pace             float32
	splitting        kernel.Splitting
	resemblance      resemblance
	u, v, lambda     []float32

	pyramid, cold, warm, compare, writeFlow, writeLambda plane.Compiled
}

// coarsestSide ends the pyramid: the last level's longer side is no less.
const coarsestSide = 12

// New returns a solver for frames of one size.
func New(device plane.Device, width, height int, design *Design) (*Solver, error) {
	s := &Solver{Rule: design.Rule(), design: design, device: device, frame: plane.NewBytes(width, height)}
	for i := 0; i <= design.Finest || max(width, height) >= coarsestSide; i++ {
		l := &level{index: i, up: i - design.Finest, width: width, height: height}
		if l.up >= 0 {
			l.first, l.second = plane.NewFloats(width, height), plane.NewFloats(width, height)
		}
		s.levels = append(s.levels, l)
		width, height = plane.Half(width), plane.Half(height)
	}
	finest := s.levels[design.Finest]
	for _, t := range []*kernel.Trusted{&s.result, &s.previous} {
		for _, p := range []*plane.Floats{&t.U, &t.V, &t.Lambda} {
			*p = plane.NewFloats(finest.width, finest.height)
		}
	}
	var failure error
	compile := func(stage string, build func(*plane.Program)) plane.Compiled {
		program := &plane.Program{Stage: stage}
		build(program)
		compiled, err := device.Compile(program)
		failure = cmp.Or(failure, err)
		return compiled
	}
	s.pyramid = compile(StagePyramid, s.buildPyramid)
	if design.Stereo != nil {
		s.cold = compile(StageMatch, s.buildStereo)
	} else if design.Paper != nil {
		s.cold = compile(StageRefine, s.buildPaper)
		s.warm = s.cold
	} else {
		s.cold = compile(StageMatch, func(p *plane.Program) { s.buildSolve(p, false) })
		s.warm = compile(StageMatch, func(p *plane.Program) { s.buildSolve(p, true) })
	}
	s.compare = compile(StageOutput, s.buildResemblance)
	s.writeFlow = compile(StageOutput, func(p *plane.Program) {
		s.buildOutput(p, &s.u, s.result.U, 2)
		s.buildOutput(p, &s.v, s.result.V, 2)
	})
	s.writeLambda = compile(StageOutput, func(p *plane.Program) { s.buildOutput(p, &s.lambda, s.result.Lambda, 1) })
	return s, failure
}

// Pair solves two frames with no history, and writes the result.
func (s *Solver) Pair(first, second *image.Gray, u, v, lambda []float32) error {
	if err := s.Push(first); err != nil {
		return err
	}
	return s.Advance(second, 0, u, v, lambda)
}

// Advance pushes a frame, solves, and writes the result. A nil lambda is skipped. A pace above 0 says that
// the last solve was of the pair just before, and that this pair's interval is that many times as long.
func (s *Solver) Advance(frame *image.Gray, pace float32, u, v, lambda []float32) error {
	if err := s.take(frame, func() error { return s.solve(pace) }); err != nil {
		return err
	}
	return s.write(u, v, lambda)
}

// Push makes a frame the second of the pair, and the one before it the first.
func (s *Solver) Push(frame *image.Gray) error {
	return s.take(frame, func() error { return s.pyramid.Run(s.Spent) })
}

// take lends the device a new second frame, for as long as it takes to run a program that builds its pyramid.
func (s *Solver) take(frame *image.Gray, run func() error) error {
	start := time.Now()
	for _, l := range s.levels {
		if l.first.Plane != nil {
			s.device.Swap(l.first.Plane, l.second.Plane)
		}
	}
	s.device.LoadBytes(s.frame, frame.Pix, frame.Stride)
	defer s.device.LoadBytes(s.frame, nil, 0)
	s.noise = [2]float32{s.noise[1], estimateNoise(frame)}
	if s.Spent != nil {
		s.Spent(StagePyramid, time.Since(start))
	}
	return run()
}

func (s *Solver) solve(pace float32) error {
	s.swap(s.result.Flow, s.previous.Flow)
	s.device.Swap(s.result.Lambda.Plane, s.previous.Lambda.Plane)
	s.trend, s.pace = trend{}, pace
	for _, l := range s.levels[s.design.Finest:] {
		l.configure(s.design, s.Rule, max(s.noise[0], s.noise[1]), pace > 0)
		if l.evidence[0].U.Plane != nil {
			s.swap(l.evidence[0], l.evidence[1])
		}
		s.follow(l, trend{}, agreement{}, lurch{pace: pace})
	}
	if paper := s.design.Paper; paper != nil {
		s.splitting = kernel.Splitting{Rule: kernel.NewRule(s.Rule), Mu: paper.Mu, Eta: paper.Eta, Theta: paper.Theta}
	}
	if pace > 0 {
		return s.warm.Run(s.Spent)
	}
	return s.cold.Run(s.Spent)
}

func (s *Solver) swap(a, b kernel.Flow) {
	s.device.Swap(a.U.Plane, b.U.Plane)
	s.device.Swap(a.V.Plane, b.V.Plane)
}

// write enlarges the last solve's result to the frame's size.
func (s *Solver) write(u, v, lambda []float32) error {
	s.u, s.v, s.lambda = u, v, lambda
	err := s.writeFlow.Run(s.Spent)
	if err == nil && lambda != nil {
		err = s.writeLambda.Run(s.Spent)
	}
	s.u, s.v, s.lambda = nil, nil, nil
	return err
}

// follow changes the trend, as of a level.
func (s *Solver) follow(l *level, change trend, fit agreement, since lurch) {
	s.trend, change = s.trend.plus(&change, 1), trend{}.plus(&change, -1)
	units := s.unitsOf(l)
	l.rebase, l.trend = change.inPixels(units), s.trend.inPixels(units)
	l.base = l.trend
	l.memory = since.memory(l, &s.trend, units)
	l.base.U[1]++
	l.base.V[2]++
	l.energy.Anchor = l.anchor * square(fit.following)
	l.energy.Release = 1 / square(s.design.Hold/l.pixel()+s.design.HoldScatter*min(2*fit.scatter, l.slack))
	l.energy.Tether = l.tether * square(fit.following)
}
