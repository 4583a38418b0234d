package batch

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/adaflow/adaflow/capture"
)

// Runner shares a machine's cores among the items that it is given. It is safe for concurrent use.
type Runner struct {
	lanes   chan *lane
	solvers *solverPool
}

// Progress is work done, or an increase in it.
type Progress struct {
	// Pairs counts the pairs solved.
	Pairs int
	// Worked and Skipped count items, and parts of items, that took work and that did not.
	Worked, Skipped float64
}

// Plus returns the sum of p and times·q.
func (p Progress) Plus(times int, q Progress) Progress {
	return Progress{p.Pairs + times*q.Pairs, p.Worked + float64(times)*q.Worked, p.Skipped + float64(times)*q.Skipped}
}

// Outcome is how an item ended.
type Outcome struct {
	Name string
	// Pairs counts the pairs in the item's folder.
	Pairs int
	// WasDone is true when there was nothing to do.
	WasDone bool
	// Failure, if set, names the input and says what went wrong.
	Failure string
}

// Observer is told how a job goes, from any goroutine.
type Observer interface {
	Advance(Progress)
	Finish(Outcome)
}

// NewRunner returns a runner that solves this many chunks at once. It must be closed.
func NewRunner(threads int) *Runner {
	r := &Runner{make(chan *lane, threads), newSolverPool(threads)}
	for range threads {
		r.lanes <- &lane{}
	}
	return r
}

// Close waits for the work under way, and frees the runner.
func (r *Runner) Close() {
	for range cap(r.lanes) {
		<-r.lanes
	}
	r.solvers.close()
}

// Run does the given number of items, several at a time. One that fails is reported and the rest go on. An error
// means that the run was cancelled, that the storage failed or that there is no GPU; running the same items again
// finishes the work.
func (r *Runner) Run(ctx context.Context, job *Job, items iter.Seq[Item], count int, observer Observer) error {
	group, groupCtx := errgroup.WithContext(ctx)
	// One more than the lanes keeps them busy while an item is opened or finished.
	group.SetLimit(cap(r.lanes) + min(cap(r.lanes)-1, 1))
	for item := range items {
		if groupCtx.Err() != nil {
			break
		}
		group.Go(func() error { return r.Do(groupCtx, job, item, max(1, cap(r.lanes)/max(count, 1)), observer) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// Do does one item, which can expect to have the given number of cores to itself. Its errors are those of Run.
func (r *Runner) Do(ctx context.Context, job *Job, item Item, cores int, observer Observer) error {
	s := &job.Settings
	t := &task{runner: r, job: job, settings: s, item: item, options: s.Solver, series: s.series(s.Formats), progress: observer.Advance}
	device, err := s.Device.Open()
	if err != nil {
		return err
	}
	t.options.Device, t.options.Threads = device, cores
	outcome := Outcome{Name: item.Name, WasDone: item.Repeat, Failure: item.Problem}
	if item.Problem == "" && !item.Repeat {
		outcome.Pairs, outcome.WasDone, err = t.do(ctx)
		if err != nil && (ctx.Err() != nil || isStorageFault(err)) {
			return err
		} else if name := capture.Name(item.Input); err != nil {
			outcome.Failure = fmt.Sprintf("%s: %s", name, withoutName(err, name))
		}
	}
	if outcome.WasDone || t.folder == nil {
		observer.Advance(Progress{Skipped: 1})
	} else {
		observer.Advance(Progress{Worked: 1 - t.reported})
	}
	observer.Finish(outcome)
	return nil
}

// isStorageFault reports whether an error is no fault of the item's, and would fail every other item too.
func isStorageFault(err error) bool {
	errno, _ := errors.AsType[syscall.Errno](err)
	return slices.Contains([]syscall.Errno{syscall.ENOSPC, syscall.EDQUOT, syscall.EROFS, syscall.ESTALE}, errno)
}

func withoutName(err error, name string) string { return strings.TrimPrefix(err.Error(), name+": ") }
