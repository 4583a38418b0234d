package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"log/slog"
	"sync"
	"time"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/internal/config"
	"github.com/adaflow/adaflow/internal/pipeline"
	"github.com/adaflow/adaflow/internal/wait"
	"github.com/adaflow/adaflow/motion"
	"github.com/adaflow/adaflow/viz"
)

// camera is one source with its pipeline.
type camera struct {
	service  *Service
	name     string
	config   config.Camera
	pipeline *pipeline.Pipeline

	// The reader's own.
	source capture.Source
	breaks int // how many frames in a row have followed a break

	// These belong to whoever holds the pipeline's pair: the sink, or a call of Inspect.
	analyzer  *motion.Analyzer
	views     views
	scale     viz.Scale
	online    bool
	offlineAt time.Time
	meter     meter

	// editing keeps changes of the set-up in one order.
	editing sync.Mutex

	lock    sync.Mutex
	setup   setup
	figures figures
}

// reopenAfter is the pause before a source that has failed for good is opened afresh.
const reopenAfter = time.Second

func newCamera(s *Service, wanted config.Camera) (*camera, error) {
	c, settings := &camera{service: s, name: wanted.Name, config: wanted}, s.options.Settings
	c.views.renderer.MaxSide = s.options.MaxViewSide
	err := settings.Validate()
	if err != nil {
		return nil, err
	}
	if c.analyzer, err = motion.New(wanted.Options); err != nil {
		return nil, err
	}
	if c.pipeline, err = pipeline.New(pipeline.NewestFrame, s.solverOptions(settings)); err != nil {
		return nil, err
	}
	if c.source, err = c.open(); err != nil {
		return nil, err
	}
	c.setup = setup{
		Name: c.name, Source: c.source.Info().Name, Saves: s.options.Config.Path != "",
		Settings: settings, Layout: layoutOf(wanted.Options),
	}
	c.figures = figures{Name: c.name, State: starting}
	return c, nil
}

func (c *camera) open() (capture.Source, error) {
	options := c.service.options.Capture
	options.Color, options.Size = true, cmp.Or(options.Size, c.config.Size)
	switch {
	case c.config.Source != Browser:
		return capture.Play(c.config.Source, options, c.report)
	case options.Size != image.Point{}:
		return nil, errors.New("a browser's camera cannot be resized")
	case c.service.browser != nil:
		return nil, errors.New("only one camera can have the browser as its source")
	}
	c.service.browser = &browserSource{report: c.report}
	return c.service.browser, nil
}

func (c *camera) close() {
	c.closeSource()
	c.pipeline.Close()
}

func (c *camera) closeSource() {
	if c.source != nil {
		_ = c.source.Close() // it was only read
		c.source = nil
	}
}

func (c *camera) run(ctx context.Context) error {
	defer c.pipeline.Inspect(func(*pipeline.Pair) { c.announce(nil, c.analyzer.Reset()) })
	for {
		var err error
		if c.source == nil {
			c.source, err = c.open()
		}
		if err == nil {
			err = c.pipeline.Run(ctx, c, c.take)
		}
		if ctx.Err() != nil {
			return nil
		}
		if err == nil {
			err = errors.New("the source has ended")
		}
		if c.pipeline.Counts().Pairs == 0 {
			return err
		}
		c.report(err)
		c.closeSource()
		if wait.For(ctx, reopenAfter) != nil {
			return nil
		}
	}
}

// Read implements [pipeline.Source]. It catches a single picture, which would loop for ever without giving a pair.
func (c *camera) Read(ctx context.Context, frame *capture.Frame) error {
	if err := c.source.Read(ctx, frame); err != nil {
		return err
	}
	if c.breaks++; !frame.Break {
		c.breaks = 0
	}
	if c.breaks >= 3 {
		return fmt.Errorf("%s has only one frame, and flow needs two", c.source.Info().Name)
	}
	return nil
}

// report takes the camera offline. It ignores a return, as the camera is online only once it has flow to show.
func (c *camera) report(cause error) {
	if cause == nil {
		return
	}
	c.breaks = 0
	c.pipeline.Inspect(func(*pipeline.Pair) {
		c.online, c.offlineAt, c.meter = false, time.Now(), meter{}
		c.lock.Lock()
		c.figures = figures{Name: c.name, State: offline, Reason: cause.Error(), totals: c.figures.totals}
		c.lock.Unlock()
		c.announce(nil, c.analyzer.Reset())
		if c.announceStatus(cause) {
			slog.Warn("camera offline", "camera", c.name, "cause", cause)
			c.show(nil)
		}
	})
}

// take is the pipeline's sink.
func (c *camera) take(pair *pipeline.Pair) error {
	if pair.Arrived.Before(c.offlineAt) {
		return nil // it was still being solved when the camera went
	}
	start := time.Now()
	if pair.Fresh {
		c.announce(nil, c.analyzer.Reset())
	}
	c.service.dispatcher.Reached(c.name, pair.First.Index, pair.First.Time.Seconds())
	if !c.online {
		c.online = true
		slog.Info("camera online", "camera", c.name, "size", fmt.Sprintf("%dx%d", pair.Field.Width, pair.Field.Height))
		c.announceStatus(nil)
	}
	report, err := c.analyzer.Analyze(pair.ForAnalysis(c.source.Info()))
	if err != nil {
		return err
	}
	analysed := time.Now()

	c.prepare(pair, report.Camera)
	c.show(pair)
	c.measure(pair, &report, analysed.Sub(start), time.Since(analysed))
	c.announce(pair.First, report.Events)
	return nil
}

// prepare turns the field into the one that viewers see, and sets the scale by it.
func (c *camera) prepare(pair *pipeline.Pair, background motion.Camera) {
	settings := c.currentSetup().Settings
	c.scale.Fixed = settings.Scale
	if pair.Cut {
		clear(pair.Field.U)
		clear(pair.Field.V)
		return
	}
	if settings.Stabilize {
		background.Remove(pair.Field, pair.Field)
	}
	c.scale.Update(pair.Field, pair.Interval())
}

// inspect is [pipeline.Pipeline.Inspect], except that a camera that is offline has no pair.
func (c *camera) inspect(visit func(*pipeline.Pair)) {
	c.pipeline.Inspect(func(pair *pipeline.Pair) {
		if !c.online {
			pair = nil
		}
		visit(pair)
	})
}

// announce publishes events. The frame, which may be nil, is for their snapshots.
func (c *camera) announce(frame *capture.Frame, events []motion.Event) {
	for _, event := range events {
		c.service.journal.add(c.service.dispatcher.Publish(c.name, event, frame))
	}
}

// announceStatus publishes that the camera is offline, or online if there is no cause, and reports whether that is news.
func (c *camera) announceStatus(cause error) bool {
	record, news := c.service.dispatcher.Status(c.name, cause)
	if news {
		c.service.journal.add(record)
	}
	return news
}
