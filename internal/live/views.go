package live

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/adaflow/adaflow/internal/pipeline"
	"github.com/adaflow/adaflow/picture"
	"github.com/adaflow/adaflow/stream"
	"github.com/adaflow/adaflow/viz"
)

// views are a camera's videos. Each is drawn once for all its viewers, and only while it has one.
type views struct {
	outputs  []output
	renderer viz.Renderer
	// joined is signalled when a view gains its first viewer.
	joined chan struct{}
	// shownAt is the time of the last picture that was sent.
	shownAt time.Duration
}

type output struct {
	view    viz.View
	streams []*stream.View
	picture *picture.I420
}

func (v *views) attach(server *stream.Server, camera string, first bool) {
	v.joined = make(chan struct{}, 1)
	for _, view := range viz.Views() {
		streams := []*stream.View{server.View(camera + "/" + string(view))}
		if first {
			streams = append(streams, server.View(string(view)))
		}
		for _, s := range streams {
			s.Notify(v.joined)
		}
		v.outputs = append(v.outputs, output{view: view, streams: streams})
	}
}

// stats sums over the names that the view goes by.
func (o *output) stats() (sum stream.ViewStats) {
	for _, s := range o.streams {
		stats := s.Stats()
		sum.Viewers += stats.Viewers
		sum.Encoded += stats.Encoded
		sum.Dropped += stats.Dropped
		sum.SentBytes += stats.SentBytes
		sum.EncodeTime += stats.EncodeTime
	}
	return sum
}

// noSignal replaces the last picture, so that no player shows that as live.
var noSignal = sync.OnceValue(func() *picture.I420 { return viz.Notice("No signal") })

// show sends a pair, or a notice if it is nil, to every view that is watched.
func (c *camera) show(pair *pipeline.Pair) {
	v := &c.views
	if pair != nil {
		v.shownAt = pair.Second.Time
	}
	for i := range v.outputs {
		out := &v.outputs[i]
		if !slices.ContainsFunc(out.streams, (*stream.View).Watched) {
			out.picture = nil
			continue
		}
		var shown *picture.I420
		if pair == nil {
			shown = noSignal()
		} else {
			out.picture = v.renderer.Render(out.picture, out.view, c.input(pair, out.view))
			shown = out.picture
		}
		for _, s := range out.streams {
			if s.Watched() {
				s.Publish(shown, v.shownAt)
			}
		}
	}
}

func (c *camera) input(pair *pipeline.Pair, view viz.View) viz.Input {
	in := viz.Input{
		Field: pair.Field, Picture: pair.First.Color,
		Reach: c.scale.Reach(pair.Interval()), LambdaTop: viz.LambdaTop(pair.Options.Rule),
	}
	if view == viz.Source {
		in.Picture = pair.Second.Color // with no flow drawn on it, it need not be a frame behind
	}
	return in
}

// greetViewers gives a view's first viewer the last result at once, however slow the source.
func (c *camera) greetViewers(ctx context.Context) {
	for {
		select {
		case <-c.views.joined:
			c.inspect(func(pair *pipeline.Pair) {
				if pair != nil || !c.online && !c.offlineAt.IsZero() {
					c.show(pair)
				}
			})
		case <-ctx.Done():
			return
		}
	}
}

// drawSnapshot draws a view at full size, with its legend.
func (c *camera) drawSnapshot(pair *pipeline.Pair, view viz.View) *picture.I420 {
	in := c.input(pair, view)
	p := new(viz.Renderer).Render(nil, view, in)
	new(viz.Legend).Draw(p, view, c.scale.Speed(), "px/s", in.LambdaTop)
	return p
}
