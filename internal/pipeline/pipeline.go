// Package pipeline carries frames from a source through the solver to a sink, for live and recorded work alike.
//
// Reading, solving and the sink each have a goroutine, so the slowest of the three sets the pace:
//
//	source → one-frame queue → solver → sink
//
// Frames are dropped only at the queue, before they are paired. The sink sees every pair that is solved.
package pipeline

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/motion"
)

// Policy says what happens to a frame that arrives while the solver is behind.
type Policy int

// The policies.
const (
	EveryFrame  Policy = iota // the source waits
	NewestFrame               // it replaces the frame that was waiting, so that delay cannot grow
)

// Pair is the flow between two frames. A sink borrows it, and all that it points to, for one call.
type Pair struct {
	// First and Second are the two frames. Their indices differ by more than one where frames were dropped.
	First, Second *capture.Frame
	// Field lies on the grid of First. The sink may change it.
	Field *flow.Field
	// Cut is true when the frames show different scenes, so that the field means nothing.
	Cut bool
	// Fresh is true when no pair leads up to this one: at the start of a run, and after a break or a change of size.
	Fresh bool
	// Options are those that the field was solved with.
	Options flow.Options
	// Arrived is when the source handed over Second.
	Arrived time.Time
	// SolveTime is how long the solver took.
	SolveTime time.Duration
}

// Interval returns the true time between the two frames.
func (p *Pair) Interval() time.Duration { return p.Second.Time - p.First.Time }

// ForAnalysis returns the pair as a [motion.Analyzer] takes it.
func (p *Pair) ForAnalysis(source capture.Info) motion.Pair {
	return motion.Pair{
		Field: p.Field, First: p.First.Gray, Second: p.Second.Gray, Index: p.First.Index, Time: p.First.Time,
		Interval: p.Interval(), Cut: p.Cut, SourceWidth: source.DisplaySize.X,
	}
}

// Source is the part of a [capture.Source] that a pipeline uses.
type Source interface {
	Read(ctx context.Context, frame *capture.Frame) error
}

// Sink takes the pairs in order. An error ends the run.
type Sink func(*Pair) error

// Counts are totals over all of a pipeline's runs.
type Counts struct{ Frames, Dropped, Pairs int64 }

// Pipeline keeps its estimator and buffers from one run to the next, for as long as the frame size stays the same.
type Pipeline struct {
	// SkipLambda leaves each field's Lambda nil, which saves writing it. Set it before the first run.
	SkipLambda bool

	policy  Policy
	options atomic.Pointer[flow.Options]
	solver  Solver

	// One frame is being read, one waits, the solver holds two and the sink one more.
	frames [5]arrival
	// One pair is being solved while the sink has the other.
	pairs [2]Pair
	// latest holds the last pair, or nil, while nobody is using it. Whoever takes it out puts it, or the next one, back.
	latest chan *Pair

	read, dropped, solved atomic.Int64
}

// arrival is a frame buffer and the moment it was last filled.
type arrival struct {
	capture.Frame
	at time.Time
}

// New returns an idle pipeline. Close it to stop the solver's threads.
func New(policy Policy, options flow.Options) (*Pipeline, error) {
	p := &Pipeline{policy: policy, latest: make(chan *Pair, 1)}
	p.latest <- nil
	if err := p.SetOptions(options); err != nil {
		return nil, err
	}
	return p, nil
}

// SetOptions takes effect from the next pair on, with no pair lost. It may be called during a run.
func (p *Pipeline) SetOptions(options flow.Options) error {
	if err := options.Validate(); err != nil {
		return err
	}
	p.options.Store(&options)
	return nil
}

// Counts may be called during a run.
func (p *Pipeline) Counts() Counts {
	return Counts{Frames: p.read.Load(), Dropped: p.dropped.Load(), Pairs: p.solved.Load()}
}

// Inspect lends visit the last pair that the sink saw, or nil if no run has one. It may be called from any goroutine
// but the sink's. Visits and calls of the sink never overlap, and a long visit holds up the pipeline.
func (p *Pipeline) Inspect(visit func(*Pair)) {
	pair := <-p.latest
	defer func() { p.latest <- pair }()
	visit(pair)
}

// Close stops the solver's threads. No run may be under way.
func (p *Pipeline) Close() { p.solver.Close() }

// Run calls sink, on the calling goroutine, for each pair of frames until the source ends, and then returns nil.
// If the source fails, the frames before the failure reach the sink first. Run does not close the source.
//
// Nothing that the solver learnt in an earlier run affects this one. No pair spans a break or a change of size.
func (p *Pipeline) Run(parent context.Context, source Source, sink Sink) error {
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)

	free := make(chan *arrival, len(p.frames))
	for i := range p.frames {
		free <- &p.frames[i]
	}
	queue, deliveries := make(chan *arrival, 1), make(chan *Pair)

	var stages sync.WaitGroup
	var readErr error
	stages.Go(func() {
		defer close(queue)
		readErr = p.readAll(ctx, source, free, queue)
	})
	stages.Go(func() {
		defer close(deliveries)
		if err := p.solveAll(ctx, free, queue, deliveries); err != nil {
			stop(err)
		}
	})
	for pair := range deliveries {
		if ctx.Err() == nil {
			if err := sink(pair); err != nil {
				stop(err)
			}
		}
		p.latest <- pair
	}
	<-p.latest
	p.latest <- nil
	stages.Wait()

	if err := context.Cause(ctx); err != nil || errors.Is(readErr, io.EOF) {
		return err
	}
	return readErr
}

func (p *Pipeline) readAll(ctx context.Context, source Source, free, queue chan *arrival) error {
	for {
		var frame *arrival
		select {
		case frame = <-free:
		case <-ctx.Done():
			return nil
		}
		if err := source.Read(ctx, &frame.Frame); err != nil {
			return err
		}
		frame.at = time.Now()
		p.read.Add(1)
		if p.policy == NewestFrame {
			select {
			case stale := <-queue:
				p.dropped.Add(1)
				frame.Break = frame.Break || stale.Break
				free <- stale
			default:
			}
		}
		select {
		case queue <- frame:
		case <-ctx.Done():
			return nil
		}
	}
}

func (p *Pipeline) solveAll(ctx context.Context, free, queue chan *arrival, deliveries chan<- *Pair) error {
	var first *arrival
	var lent [2]*arrival // the frames of the latest pair
	turn := 0
	p.solver.SkipLambda = p.SkipLambda
	for second := range queue {
		if ctx.Err() != nil {
			break
		}
		if first == nil || second.Break || first.Gray.Rect.Size() != second.Gray.Rect.Size() {
			if first != nil && first != lent[1] {
				free <- first
			}
			first = second
			continue
		}
		pair := &p.pairs[turn]
		pair.First, pair.Second, pair.Arrived = &first.Frame, &second.Frame, second.at
		pair.Fresh, pair.Options = first != lent[1], *p.options.Load()
		if err := p.solver.Solve(pair); err != nil {
			return err
		}
		p.solved.Add(1)

		<-p.latest // everyone has now finished with the pair before, whose buffers can be used again
		for _, frame := range lent {
			if frame != nil && frame != first {
				free <- frame
			}
		}
		deliveries <- pair
		lent, first, turn = [2]*arrival{first, second}, second, 1-turn
	}
	return nil
}
