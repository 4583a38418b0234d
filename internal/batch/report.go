package batch

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// Report is an [Observer] for people: a bar on a terminal, and plain lines elsewhere.
type Report struct {
	total int
	// unit is what Progress.Pairs counts.
	unit    string
	verbose bool
	start   time.Time
	bar     *progressbar.ProgressBar
	stop    chan struct{}
	stopped sync.WaitGroup

	mutex                     sync.Mutex
	progress, before          Progress
	finished, wasDone, failed int
}

const (
	barSteps     = 1000
	barInterval  = 200 * time.Millisecond
	lineInterval = 10 * time.Second
)

// NewReport starts to show the progress of a number of items on standard error. If verbose, it names each as it ends.
func NewReport(total int, unit string, verbose bool) *Report {
	r := &Report{total: total, unit: unit, verbose: verbose, start: time.Now(), stop: make(chan struct{})}
	interval := lineInterval
	if term.IsTerminal(int(os.Stderr.Fd())) {
		interval = barInterval
		r.bar = progressbar.NewOptions(barSteps, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetWidth(20),
			progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false))
	}
	r.stopped.Go(func() {
		for tick := time.Tick(interval); ; {
			select {
			case <-r.stop:
				return
			case <-tick:
				r.show()
			}
		}
	})
	return r
}

// Rebase leaves the progress so far out of the rate, as it was made before the report began.
func (r *Report) Rebase() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.start, r.before = time.Now(), r.progress
}

// Advance implements [Observer].
func (r *Report) Advance(p Progress) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.progress = r.progress.Plus(1, p)
}

// Finish implements [Observer].
func (r *Report) Finish(o Outcome) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.finished++
	if o.WasDone {
		r.wasDone++
	}
	if r.bar != nil && (o.Failure != "" || r.verbose) {
		_ = r.bar.Clear()
	}
	switch {
	case o.Failure != "":
		r.failed++
		slog.Error(o.Failure)
	case r.verbose && o.WasDone:
		slog.Info("already done", "name", o.Name)
	case r.verbose:
		slog.Info("done", "name", o.Name, r.unit+"s", o.Pairs)
	}
}

func (r *Report) show() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	seconds, recent := time.Since(r.start).Seconds(), r.progress.Plus(-1, r.before)
	share := min((r.progress.Worked+r.progress.Skipped)/float64(r.total), 0.999)
	text := fmt.Sprintf("%d/%d inputs, %.0f %ss/s", r.finished, r.total, float64(recent.Pairs)/seconds, r.unit)
	if recent.Worked > 0 {
		left := (1 - share) * float64(r.total) / recent.Worked * seconds
		text += fmt.Sprintf(", %v left", time.Duration(min(left, 1e9)+0.5)*time.Second)
	}
	if r.bar == nil {
		slog.Info(fmt.Sprintf("%d%%: %s", int(100*share), text))
		return
	}
	r.bar.Describe(text)
	_ = r.bar.Set(int(share * barSteps))
}

// Close takes the bar down and writes a summary of the work in a folder. It returns an error if any item failed.
func (r *Report) Close(summary io.Writer, folder string) error {
	close(r.stop)
	r.stopped.Wait()
	if r.bar != nil {
		_ = r.bar.Clear()
	}
	seconds := time.Since(r.start).Seconds()
	text := fmt.Sprintf("%d of %s done", r.finished-r.failed, count(r.total, "input"))
	if r.wasDone > 0 {
		text += fmt.Sprintf(" (%d already)", r.wasDone)
	}
	if r.failed > 0 {
		text += fmt.Sprintf(", %d failed", r.failed)
	}
	if pairs := r.progress.Pairs; pairs > 0 {
		text += fmt.Sprintf(": %s in %.1f s, %.0f a second", count(pairs, r.unit), seconds, float64(pairs-r.before.Pairs)/seconds)
	}
	if r.finished > r.failed {
		text += ". The outputs are in " + strings.TrimSuffix(folder, "/") + "/"
	}
	_, err := fmt.Fprintln(summary, text)
	if r.failed > 0 {
		return fmt.Errorf("%d of %s failed", r.failed, count(r.total, "input"))
	}
	return err
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprint(n, " ", noun, "s")
}
