package live

import (
	"math"
	"time"

	"github.com/adaflow/adaflow/internal/pipeline"
	"github.com/adaflow/adaflow/motion"
	"github.com/adaflow/adaflow/viz"
)

type state string

const (
	starting state = "starting"
	online   state = "online"
	offline  state = "offline"
)

// figures are how a camera is doing now. Rates and times are means over about the last second.
type figures struct {
	Name   string `json:"name"`
	State  state  `json:"state"`
	Reason string `json:"reason,omitempty"`

	Width  int `json:"width"`
	Height int `json:"height"`
	// Rate is the pairs solved in a second, and DropShare the part of the frames that was passed over.
	Rate      float64 `json:"rate"`
	DropShare float64 `json:"drop_share"`
	// Delay runs from a frame's arrival until its views go to the encoder, in milliseconds.
	Delay  float64    `json:"delay_ms"`
	Stages stageTimes `json:"stages_ms"`
	// Scale is the speed that has full colour, in pixels a second, and LambdaTop the λ that is lightest.
	Scale     float32 `json:"scale"`
	LambdaTop float32 `json:"lambda_top"`
	// Report is that of the last pair, and nil unless the camera is online.
	Report *motion.Report `json:"report"`

	totals stageTimes // in seconds, since the start
}

type stageTimes struct {
	Capture float64 `json:"capture"`
	Solve   float64 `json:"solve"`
	Analyse float64 `json:"analyse"`
	Render  float64 `json:"render"`
	Encode  float64 `json:"encode"`
}

// plus returns keep·s + weight·other.
func (s stageTimes) plus(keep float64, other stageTimes, weight float64) stageTimes {
	return stageTimes{
		keep*s.Capture + weight*other.Capture, keep*s.Solve + weight*other.Solve, keep*s.Analyse + weight*other.Analyse,
		keep*s.Render + weight*other.Render, keep*s.Encode + weight*other.Encode,
	}
}

// meter holds sums in which each pair's part fades by 1/e a second. Their ratios are recent means.
type meter struct {
	pairs, seconds, dropped, delay float64
	stages                         stageTimes

	// The running totals at the last pair.
	at         time.Time
	drops      int64
	encodeTime time.Duration
}

// measure updates the figures after a pair.
func (c *camera) measure(pair *pipeline.Pair, report *motion.Report, analyse, render time.Duration) {
	m, now, drops := &c.meter, time.Now(), c.pipeline.Counts().Dropped
	var encodeTime time.Duration
	for i := range c.views.outputs {
		encodeTime += c.views.outputs[i].stats().EncodeTime
	}
	if m.at.IsZero() {
		m.at, m.drops, m.encodeTime = now.Add(-pair.Interval()), drops, encodeTime
	}
	took := stageTimes{
		pair.Second.Busy.Seconds(), pair.SolveTime.Seconds(), analyse.Seconds(), render.Seconds(),
		(encodeTime - m.encodeTime).Seconds(),
	}
	elapsed := now.Sub(m.at).Seconds()
	keep := math.Exp(-elapsed)
	*m = meter{
		pairs: keep*m.pairs + 1, seconds: keep*m.seconds + elapsed, dropped: keep*m.dropped + float64(drops-m.drops),
		delay: keep*m.delay + now.Sub(pair.Arrived).Seconds(), stages: m.stages.plus(keep, took, 1),
		at: now, drops: drops, encodeTime: encodeTime,
	}

	c.lock.Lock()
	defer c.lock.Unlock()
	c.figures = figures{
		Name: c.name, State: online, Width: pair.Field.Width, Height: pair.Field.Height,
		Rate: m.pairs / m.seconds, DropShare: m.dropped / (m.dropped + m.pairs),
		Delay: 1000 * m.delay / m.pairs, Stages: stageTimes{}.plus(0, m.stages, 1000/m.pairs),
		Scale: c.scale.Speed(), LambdaTop: viz.LambdaTop(pair.Options.Rule), Report: report,
		totals: c.figures.totals.plus(1, took, 1),
	}
}

func (c *camera) currentFigures() figures {
	c.lock.Lock()
	defer c.lock.Unlock()
	return c.figures
}
