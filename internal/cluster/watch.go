package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/temporal"

	"github.com/adaflow/adaflow/internal/batch"
	"github.com/adaflow/adaflow/internal/wait"
)

const (
	pollInterval = 500 * time.Millisecond
	// patience is how long the job may stand still before the client asks why.
	patience = 3 * time.Second
)

// Observer is told how a job goes. Rebase comes after what was done before the watch began.
type Observer interface {
	batch.Observer
	Rebase()
}

// Watch reports on the job until it ends. Ending the context leaves the job running.
func (j *Job) Watch(ctx context.Context, observer Observer) error {
	var failed int
	ended := make(chan error, 1)
	go func() { ended <- j.wait(ctx, &failed) }()

	w := watcher{job: j, observer: observer, open: map[int]*report{}, complete: make([]bool, j.Shares)}
	if w.poll() {
		observer.Rebase()
	}
	moved, said := time.Now(), map[string]bool{}
	for tick := time.Tick(pollInterval); ; {
		select {
		case err := <-ended:
			return w.end(ctx, err, failed)
		case <-tick:
		}
		if w.poll() {
			moved = time.Now()
		} else if time.Since(moved) > patience {
			if reason := j.obstacle(ctx); reason != "" && !said[reason] {
				said[reason] = true
				slog.Warn(reason)
			}
			moved = time.Now()
		}
	}
}

// wait outlasts a server that is away.
func (j *Job) wait(ctx context.Context, failed *int) error {
	for {
		err := j.client.temporal.GetWorkflow(ctx, j.id, j.run).Get(ctx, failed)
		_, ended := errors.AsType[*temporal.WorkflowExecutionError](err)
		_, unknown := errors.AsType[*serviceerror.NotFound](err)
		if err == nil || ended || unknown || ctx.Err() != nil {
			return err
		}
		slog.Warn("waiting for the server", "error", err)
		_ = wait.For(ctx, time.Second)
	}
}

// obstacle returns what keeps the job from moving, if the server knows.
func (j *Job) obstacle(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	server := j.client.temporal
	queue, err := server.DescribeTaskQueue(ctx, mainQueue, enums.TASK_QUEUE_TYPE_ACTIVITY)
	if _, away := errors.AsType[*serviceerror.Unavailable](err); away || errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return "waiting for the server"
	} else if err == nil && len(queue.GetPollers()) == 0 {
		return "waiting for a worker: start one with adaflow worker --cluster ADDRESS"
	}
	for id := j.id; id != ""; {
		description, err := server.DescribeWorkflow(ctx, id, "")
		if id = ""; err != nil {
			break
		}
		for _, share := range description.RawResponse.GetPendingActivities() {
			if failure := share.GetLastFailure(); failure.GetApplicationFailureInfo() != nil {
				return "waiting: " + failure.GetMessage()
			}
		}
		if children := description.RawResponse.GetPendingChildren(); len(children) > 0 {
			id = children[0].GetWorkflowId()
		}
	}
	return ""
}

// watcher passes on what is new in the shares' reports.
type watcher struct {
	job      *Job
	observer batch.Observer
	// open holds what has been passed on of each unfinished share.
	open     map[int]*report
	complete []bool
	failed   int
}

// poll reports whether anything was new.
func (w *watcher) poll() (moved bool) {
	for _, leaf := range numbersIn(w.job.Store.path("reports")) {
		first := min(leaf*leafSize, len(w.complete))
		if !slices.Contains(w.complete[first:min(first+leafSize, len(w.complete))], false) {
			continue
		}
		for _, share := range numbersIn(w.job.Store.path("reports", strconv.Itoa(leaf))) {
			moved = w.read(share) || moved
		}
	}
	return moved
}

func (w *watcher) read(share int) (moved bool) {
	now := &report{}
	if share >= len(w.complete) || w.complete[share] || load(w.job.Store.reportPath(share), now) != nil {
		return false
	}
	before := cmp.Or(w.open[share], &report{})
	if len(now.Outcomes) < len(before.Outcomes) { // from a worker that was given up for lost
		return false
	}
	w.observer.Advance(now.Progress.Plus(-1, before.Progress))
	for _, outcome := range now.Outcomes[len(before.Outcomes):] {
		w.observer.Finish(outcome)
		if outcome.Failure != "" {
			w.failed++
		}
	}
	if w.open[share], w.complete[share] = now, now.complete(); now.complete() {
		delete(w.open, share)
	}
	return now.Progress != before.Progress
}

func (w *watcher) end(ctx context.Context, err error, failed int) error {
	_, cancelled := errors.AsType[*temporal.CanceledError](err)
	_, terminated := errors.AsType[*temporal.TerminatedError](err)
	_, unknown := errors.AsType[*serviceerror.NotFound](err)
	switch {
	case err == nil:
		for share := range w.complete { // a network file system may list a folder as it was
			w.read(share)
		}
	case ctx.Err() != nil:
		return err
	case cancelled || terminated:
		err = errors.New("the job was cancelled: the same command will finish it")
	case unknown:
		err = errors.New("the server has forgotten the job: the same command will finish it")
	}
	w.job.Store.remove()
	if err == nil && failed > w.failed { // another client cleared the reports away first
		err = fmt.Errorf("%d inputs failed: the workers' logs name them", failed)
	}
	return err
}

func numbersIn(folder string) (numbers []int) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if number, err := strconv.Atoi(entry.Name()); err == nil && number >= 0 {
			numbers = append(numbers, number)
		}
	}
	return numbers
}
