package pipeline_test

import (
	"context"
	"errors"
	"image"
	"io"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/pipeline"
	"github.com/adaflow/adaflow/internal/scene"
)

// clip plays a pan, with one frame for each of the widths, and then fails with end.
type clip struct {
	widths  []int
	end     error
	breakAt int
	next    int
	atEnd   chan struct{}
}

func newClip(frames int) *clip { return &clip{widths: slices.Repeat([]int{48}, frames), end: io.EOF} }

func (c *clip) Read(_ context.Context, frame *capture.Frame) error {
	if c.next == len(c.widths) {
		if c.atEnd != nil {
			close(c.atEnd)
		}
		return c.end
	}
	gray := picture(c.widths[c.next], c.next)
	if frame.Gray == nil || frame.Gray.Rect != gray.Rect {
		frame.Gray = image.NewGray(gray.Rect)
	}
	copy(frame.Gray.Pix, gray.Pix)
	frame.Index, frame.Time = c.next, time.Duration(c.next)*40*time.Millisecond
	frame.Break = c.next == c.breakAt
	c.next++
	return nil
}

var pan = scene.Pan(64, 32, 1, 0, 1)

func picture(width, index int) *image.Gray {
	narrowed := *pan
	narrowed.Width = width
	return narrowed.Gray(float64(index))
}

func start(t *testing.T, policy pipeline.Policy) *pipeline.Pipeline {
	t.Helper()
	p, err := pipeline.New(policy, flow.Balanced.Options())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

func TestEveryPairArrivesInOrderWithItsFramesIntact(t *testing.T) {
	p := start(t, pipeline.EveryFrame)
	for _, frames := range []int{0, 1, 2, 30} {
		seen := 0
		err := p.Run(t.Context(), newClip(frames), func(pair *pipeline.Pair) error {
			time.Sleep(time.Millisecond) // lets the other stages run ahead
			if pair.First.Index != seen || pair.Interval() != 40*time.Millisecond || pair.Fresh != (seen == 0) {
				t.Errorf("pair %d: first frame %d, interval %v, fresh %v", seen, pair.First.Index, pair.Interval(), pair.Fresh)
			}
			if !slices.Equal(pair.First.Gray.Pix, picture(48, seen).Pix) || !slices.Equal(pair.Second.Gray.Pix, picture(48, seen+1).Pix) {
				t.Errorf("pair %d: a frame was overwritten while borrowed", seen)
			}
			seen++
			return nil
		})
		if err != nil || seen != max(frames-1, 0) {
			t.Errorf("%d frames gave %d pairs and %v", frames, seen, err)
		}
	}
	if got, want := p.Counts(), (pipeline.Counts{Frames: 33, Pairs: 30}); got != want {
		t.Errorf("counts are %+v, want %+v", got, want)
	}
}

func TestRunsShareBuffersButNotHistory(t *testing.T) {
	p := start(t, pipeline.EveryFrame)
	fields := map[*flow.Field]bool{}
	var runs [2][]float32
	for i := range runs {
		err := p.Run(t.Context(), newClip(5), func(pair *pipeline.Pair) error {
			fields[pair.Field] = true
			runs[i] = append(runs[i], pair.Field.U...)
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if len(fields) != 2 || !slices.Equal(runs[0], runs[1]) {
		t.Errorf("two runs used %d fields; same flow: %v", len(fields), slices.Equal(runs[0], runs[1]))
	}
}

func TestNoPairSpansABreakOrAChangeOfSize(t *testing.T) {
	source := &clip{widths: []int{48, 48, 48, 20, 33, 20, 33, 20, 33, 64, 64, 64, 64, 64}, breakAt: 12, end: io.EOF}
	var firsts, fresh []int
	err := start(t, pipeline.EveryFrame).Run(t.Context(), source, func(pair *pipeline.Pair) error {
		if pair.Field.Width != pair.First.Gray.Rect.Dx() {
			t.Errorf("a field %d wide for frame %d", pair.Field.Width, pair.First.Index)
		}
		if firsts = append(firsts, pair.First.Index); pair.Fresh {
			fresh = append(fresh, pair.First.Index)
		}
		return nil
	})
	if err != nil || !slices.Equal(firsts, []int{0, 1, 9, 10, 12}) || !slices.Equal(fresh, []int{0, 9, 12}) {
		t.Errorf("pairs %v, fresh %v, error %v", firsts, fresh, err)
	}
}

func TestOptionsChangeWithoutLosingAPair(t *testing.T) {
	p := start(t, pipeline.EveryFrame)
	changed := flow.Fast.Options()
	changed.Rule.Static = true
	pairs := 0
	err := p.Run(t.Context(), newClip(10), func(pair *pipeline.Pair) error {
		if pairs++; pairs > 4 && pair.Options != changed {
			t.Errorf("pair %d was solved with %+v", pairs, pair.Options)
		}
		if pairs == 3 {
			return p.SetOptions(changed)
		}
		return nil
	})
	if err != nil || pairs != 9 {
		t.Errorf("%d pairs and %v", pairs, err)
	}
	changed.Rule.Constant = 7
	if p.SetOptions(changed) == nil {
		t.Error("a constant λ of 7 was accepted")
	}
}

func TestASlowSinkDropsAllButTheNewestFrame(t *testing.T) {
	p := start(t, pipeline.NewestFrame)
	source := newClip(200)
	source.atEnd = make(chan struct{})
	gate := gated{source, make(chan struct{})}
	var seconds []int
	err := p.Run(t.Context(), gate, func(pair *pipeline.Pair) error {
		if pair.Fresh {
			close(gate.open)
			<-source.atEnd
		}
		if want := time.Duration(pair.Second.Index-pair.First.Index) * 40 * time.Millisecond; pair.Interval() != want {
			t.Errorf("an interval of %v, want %v", pair.Interval(), want)
		}
		seconds = append(seconds, pair.Second.Index)
		return nil
	})
	counts := p.Counts()
	if err != nil || len(seconds) > 3 || seconds[len(seconds)-1] != 199 || counts.Dropped+counts.Pairs+1 != 200 {
		t.Errorf("pairs ended at %v, counts %+v, error %v", seconds, counts, err)
	}
}

// gated gives frames slowly until it is opened.
type gated struct {
	pipeline.Source
	open chan struct{}
}

func (g gated) Read(ctx context.Context, frame *capture.Frame) error {
	select {
	case <-g.open:
	case <-time.After(100 * time.Millisecond):
	}
	return g.Source.Read(ctx, frame)
}

func TestErrorsEndTheRun(t *testing.T) {
	p, broken := start(t, pipeline.EveryFrame), errors.New("broken")

	source, pairs := newClip(6), 0
	source.end = broken
	err := p.Run(t.Context(), source, func(*pipeline.Pair) error { pairs++; return nil })
	if !errors.Is(err, broken) || pairs != 5 {
		t.Errorf("a failing source gave %d pairs and %v", pairs, err)
	}

	pairs = 0
	err = p.Run(t.Context(), newClip(50), func(*pipeline.Pair) error { pairs++; return broken })
	if !errors.Is(err, broken) || pairs != 1 {
		t.Errorf("a failing sink was called %d times and gave %v", pairs, err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err = p.Run(ctx, newClip(50), func(*pipeline.Pair) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run gave %v", err)
	}
}

func TestInspectSeesTheSinksLastPair(t *testing.T) {
	p := start(t, pipeline.EveryFrame)
	last, done := -1, make(chan error)
	go func() {
		done <- p.Run(t.Context(), newClip(200), func(pair *pipeline.Pair) error { last = pair.First.Index; return nil })
	}()
	for running := true; running; {
		select {
		case <-done:
			running = false
		default:
		}
		p.Inspect(func(pair *pipeline.Pair) {
			if pair != nil && (!running || pair.First.Index != last || !slices.Equal(pair.First.Gray.Pix, picture(48, last).Pix)) {
				t.Errorf("saw pair %d after the sink saw %d; running: %v", pair.First.Index, last, running)
			}
		})
	}
}

func TestABreakSurvivesBeingDropped(t *testing.T) {
	source := newClip(200)
	source.atEnd, source.breakAt = make(chan struct{}), 150
	gate := gated{source, make(chan struct{})}
	open := sync.OnceFunc(func() { close(gate.open); <-source.atEnd })
	err := start(t, pipeline.NewestFrame).Run(t.Context(), gate, func(pair *pipeline.Pair) error {
		if open(); pair.First.Index < 150 && pair.Second.Index >= 150 {
			t.Errorf("frames %d and %d were paired", pair.First.Index, pair.Second.Index)
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}
