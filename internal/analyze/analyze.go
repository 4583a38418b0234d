// Package analyze runs motion analysis over recordings and cameras, and prints what it finds.
package analyze

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/config"
	"github.com/adaflow/adaflow/internal/events"
	"github.com/adaflow/adaflow/internal/pipeline"
	"github.com/adaflow/adaflow/motion"
)

// Job is what to analyse, and how to print it.
type Job struct {
	Cameras []config.Camera
	Events  config.Events
	Solver  flow.Options
	// Rate is [capture.Options.Rate].
	Rate   float64
	Format Format
	Only   Kind
}

// Run analyses all the cameras at once, until each has ended or the context does. A recording is read as fast as it can be,
// with every frame. A live source drops the frames that there is no time for, and is waited for when it fails.
// It is an error if a recording was not finished, or an event not delivered.
func Run(ctx context.Context, job Job, stdout io.Writer) error {
	watchers, anyLive := make([]*watcher, len(job.Cameras)), false
	for i, camera := range job.Cameras {
		w := &watcher{camera: camera}
		var err error
		if w.analyzer, err = motion.New(camera.Options); err != nil {
			return err
		}
		options := capture.Options{Size: camera.Size, Rate: job.Rate, Color: job.Events.Snapshots}
		if w.source, err = capture.Reconnect(camera.Source, options, w.status); err != nil {
			return err
		}
		defer w.source.Close()
		watchers[i], anyLive = w, anyLive || w.source.Info().Live
	}
	dispatcher, err := events.Open(job.Events, job.Cameras, nil)
	if err != nil {
		return err
	}
	var backlog *events.Printer
	if anyLive { // a reader that stalls must not stop the alarms
		backlog = events.NewPrinter(stdout)
		stdout = backlog
	}
	out := newOutput(stdout, job.Format, job.Only)

	job.Solver.Threads = max(job.Solver.Threads/len(watchers), 1)
	failures := make([]error, len(watchers))
	var running sync.WaitGroup
	for i, w := range watchers {
		w.dispatcher, w.out = dispatcher, out
		running.Go(func() {
			if failures[i] = w.run(ctx, job.Solver); failures[i] != nil && len(watchers) > 1 {
				failures[i] = fmt.Errorf("%s: %w", w.camera.Name, failures[i])
			}
		})
	}
	running.Wait()

	dispatcher.Drain(ctx)
	dispatcher.Close()
	lost := dispatcher.Lost()
	if backlog != nil {
		lost["stdout"] = backlog.Close()
	}
	return errors.Join(append(failures, undelivered(lost))...)
}

func undelivered(lost map[string]uint64) error {
	var counts []string
	for _, receiver := range slices.Sorted(maps.Keys(lost)) {
		if lost[receiver] > 0 {
			counts = append(counts, fmt.Sprintf("%s %d", receiver, lost[receiver]))
		}
	}
	if len(counts) == 0 {
		return nil
	}
	return fmt.Errorf("some records were not delivered: %s", strings.Join(counts, ", "))
}

// watcher analyses one source.
type watcher struct {
	camera     config.Camera
	source     capture.Source
	dispatcher *events.Dispatcher
	out        *output

	mu       sync.Mutex // pairs and changes of status come from different goroutines
	analyzer *motion.Analyzer
	offline  bool
	pairs    int
}

func (w *watcher) run(ctx context.Context, solver flow.Options) error {
	live, policy := w.source.Info().Live, pipeline.EveryFrame
	if live {
		policy = pipeline.NewestFrame
	} else {
		w.status(nil)
	}
	p, err := pipeline.New(policy, solver)
	if err != nil {
		return err
	}
	defer p.Close()
	err = p.Run(ctx, w.source, w.analyze)
	switch {
	case ctx.Err() != nil && live: // the only way to end
		err = nil
	case ctx.Err() != nil:
		err = errors.New("interrupted")
	case err == nil && w.pairs == 0:
		err = fmt.Errorf("%s has fewer than two frames", w.source.Info().Name)
	}
	w.publish(w.analyzer.Reset(), nil)
	if err != nil {
		return err
	}
	return w.out.failure()
}

func (w *watcher) analyze(pair *pipeline.Pair) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.offline { // it was on its way when the camera failed
		return nil
	}
	if pair.Fresh {
		w.publish(w.analyzer.Reset(), nil)
	}
	report, err := w.analyzer.Analyze(pair.ForAnalysis(w.source.Info()))
	if err != nil {
		return err
	}
	w.pairs++
	w.dispatcher.Reached(w.camera.Name, report.Index, report.Time)
	w.out.frame(w.camera.Name, &report)
	w.publish(report.Events, pair.First)
	return w.out.failure()
}

func (w *watcher) status(offline error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.offline = offline != nil; w.offline {
		w.publish(w.analyzer.Reset(), nil)
	}
	if record, changed := w.dispatcher.Status(w.camera.Name, offline); changed && w.source.Info().Live {
		w.out.event(record)
		if w.offline { // the events may go to a file, or be left out
			slog.Warn("camera offline", "camera", w.camera.Name, "cause", offline)
		}
	}
}

func (w *watcher) publish(happened []motion.Event, frame *capture.Frame) {
	for _, event := range happened {
		w.out.event(w.dispatcher.Publish(w.camera.Name, event, frame))
	}
}
