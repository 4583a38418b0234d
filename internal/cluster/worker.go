package cluster

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/adaflow/adaflow/internal/batch"
	"github.com/adaflow/adaflow/internal/wait"
)

// maxDeaths is how often an item may be under way when its worker dies, with no progress between, before it fails.
// A file that crashes a decoder would otherwise take down every worker in turn.
const maxDeaths = 4

// headway is the number of pairs that counts as progress: far more than a crash can undo.
const headway = 2000

// Work does shares on the given number of threads until the context ends, and then hands back those under way.
func (c *Client) Work(ctx context.Context, threads int) error {
	host, _ := os.Hostname()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	w := &shareWorker{name: fmt.Sprint(os.Getpid(), "@", host), runner: batch.NewRunner(threads), life: ctx}
	defer w.runner.Close()
	var fatal error
	var once sync.Once
	for _, queue := range []string{mainQueue, rescueQueue} {
		temporalWorker := worker.New(c.temporal, queue, worker.Options{
			// One more than the threads keeps them busy while a share is fetched or reported.
			MaxConcurrentActivityExecutionSize: threads + 1,
			MaxHeartbeatThrottleInterval:       heartbeatInterval,
			DisableWorkflowWorker:              queue == rescueQueue,
			WorkerStopTimeout:                  5 * time.Second,
			DeadlockDetectionTimeout:           8 * time.Second, // the solver may keep a workflow waiting for a core
			OnFatalError:                       func(err error) { once.Do(func() { fatal = err; fail(err) }) },
		})
		if queue == mainQueue {
			temporalWorker.RegisterWorkflowWithOptions(process, workflow.RegisterOptions{Name: workflowName})
		}
		temporalWorker.RegisterActivityWithOptions(w.do, activity.RegisterOptions{Name: activityName})
		if err := temporalWorker.Start(); err != nil {
			return err
		}
		defer temporalWorker.Stop()
	}
	slog.Info("waiting for work", "worker", w.name, "threads", threads)
	<-ctx.Done()
	once.Do(func() {})
	return fatal
}

type shareWorker struct {
	name   string
	runner *batch.Runner
	// life ends when the worker is to stop.
	life context.Context
}

// do is the activity. It returns the number of the share's items that failed.
func (w *shareWorker) do(ctx context.Context, folder string, number int) (failed int, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(w.life, cancel)()

	failed, err = w.doShare(ctx, store(folder), number)
	benign := temporal.ApplicationErrorOptions{Category: temporal.ApplicationErrorCategoryBenign}
	switch {
	case err == nil:
		return failed, nil
	case w.life.Err() != nil:
		return 0, temporal.NewApplicationErrorWithOptions("worker "+w.name+" stopped", stoppedError, benign)
	case ctx.Err() != nil:
		return 0, ctx.Err()
	}
	message := fmt.Sprintf("worker %s %v", w.name, err)
	slog.Error(message)
	_ = wait.For(ctx, time.Second) // or a worker that can do nothing would take every share first
	return 0, temporal.NewApplicationErrorWithOptions(message, "", benign)
}

func (w *shareWorker) doShare(ctx context.Context, s store, number int) (failed int, err error) {
	h, items, err := s.read(number)
	if err != nil {
		return 0, fmt.Errorf("cannot see the job's output folder, which must have the same path on every machine: %w", err)
	}
	if h.Program != batch.Program() {
		return 0, fmt.Errorf("runs %s, but the job needs %s", batch.Program(), h.Program)
	}
	a := &attempt{store: s, number: number, report: report{Items: len(items)}}
	_ = load(s.reportPath(number), &a.report) // there is one if another attempt came before
	a.resume()
	stop := a.beat(ctx)
	for i := len(a.report.Outcomes); i < len(items) && err == nil; i++ {
		item := items[i]
		if err = checkVisible(item); err != nil {
			break
		}
		if a.deaths() > maxDeaths {
			item.Problem = fmt.Sprintf("%s: given up, as %d workers in a row died while they had it", item.Input, maxDeaths)
		}
		if err = a.save(); err == nil {
			err = w.runner.Do(ctx, &h.Job, item, 1, a)
		}
		if err != nil {
			err = fmt.Errorf("cannot go on: %w", err)
		}
	}
	stop()
	a.report.Deaths = 0
	for _, outcome := range a.report.Outcomes {
		if outcome.Failure != "" {
			failed++
		}
	}
	return failed, cmp.Or(err, a.save())
}

// checkVisible tells a file system that is not mounted here from a file that is gone, which is the item's own fault.
func checkVisible(item batch.Item) error {
	if _, err := os.Stat(item.Input); err != nil && item.Problem == "" {
		if siblings, _ := os.ReadDir(filepath.Dir(item.Input)); len(siblings) == 0 {
			return fmt.Errorf("cannot see the inputs, which must have the same paths on every machine: %w", err)
		}
	}
	return nil
}

// attempt is a [batch.Observer] that keeps a share's report.
type attempt struct {
	store  store
	number int
	mutex  sync.Mutex
	report report
	solved int
}

// resume counts this attempt as a death until it gets somewhere or ends in order. The unfinished item reports its
// progress afresh.
func (a *attempt) resume() {
	a.report.Deaths++
	a.report.Progress.Skipped = float64(len(a.report.Outcomes)) - a.report.Progress.Worked
}

func (a *attempt) deaths() int {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.report.Deaths
}

func (a *attempt) Advance(p batch.Progress) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.report.Progress = a.report.Progress.Plus(1, p)
	if a.solved += p.Pairs; a.solved > headway {
		a.report.Deaths = 1
	}
}

func (a *attempt) Finish(outcome batch.Outcome) {
	if outcome.Failure != "" {
		slog.Error(outcome.Failure)
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.report.Outcomes, a.report.Deaths = append(a.report.Outcomes, outcome), 1
}

func (a *attempt) save() error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.store.saveReport(a.number, &a.report)
}

// beat tells the server that the attempt is alive, and the client how far it is, until it is stopped.
func (a *attempt) beat(ctx context.Context) (stop func()) {
	done := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for tick := time.Tick(heartbeatInterval); ; {
			select {
			case <-done:
				return
			case <-tick:
				activity.RecordHeartbeat(ctx)
				_ = a.save() // the save that ends the attempt reports a lasting fault
			}
		}
	})
	return func() { close(done); running.Wait() }
}
