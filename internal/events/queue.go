package events

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/adaflow/adaflow/internal/wait"
)

const (
	// eventBacklog is how many events wait for a receiver that is down. Beyond it the oldest give way.
	eventBacklog = 512
	// lineBacklog is how many lines wait for standard output: half a minute of four cameras' frames.
	lineBacklog = 4096
	retryAfter  = time.Second
	// patience is how long a receiver may take over one step.
	patience = 5 * time.Second
)

// refusal is an error that trying again will not cure.
type refusal struct{ error }

// queue feeds one receiver in order, and tries an item again until it is delivered, refused, or pushed out by newer ones.
type queue[T any] struct {
	name  string
	limit int
	wake  chan struct{}
	stop  context.CancelFunc

	mu     sync.Mutex
	items  []T    // the first may be on its way
	first  uint64 // counts the items that have left
	moved  time.Time
	lost   uint64
	closed bool
}

// anyQueue is what can be asked of a queue without knowing its items.
type anyQueue interface {
	missed() uint64
	drain(ctx context.Context)
	close()
}

func startQueue[T any](name string, limit int, deliver func(context.Context, T) error) *queue[T] {
	ctx, stop := context.WithCancel(context.Background())
	q := &queue[T]{name: name, limit: limit, wake: make(chan struct{}, 1), stop: stop}
	go q.feed(ctx, deliver)
	return q
}

func (q *queue[T]) push(item T) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		q.lost++
		return
	}
	if len(q.items) == q.limit {
		q.pop()
		q.lost++
	}
	q.items = append(q.items, item)
	wait.Wake(q.wake)
}

func (q *queue[T]) pop() {
	clear(q.items[:1])
	q.items, q.first = q.items[1:], q.first+1
}

func (q *queue[T]) feed(ctx context.Context, deliver func(context.Context, T) error) {
	health := health{name: q.name}
	for ctx.Err() == nil {
		q.mu.Lock()
		if len(q.items) == 0 {
			q.mu.Unlock()
			select {
			case <-q.wake:
			case <-ctx.Done():
			}
			continue
		}
		item, number := q.items[0], q.first
		q.mu.Unlock()

		err := deliver(ctx, item)
		if ctx.Err() != nil {
			return
		}
		health.note(err)
		if err == nil || errors.As(err, &refusal{}) {
			q.settle(number, err == nil)
		} else {
			_ = wait.For(ctx, retryAfter)
		}
	}
}

// settle ends the journey of an item, which may have been pushed out, and counted as lost, on its way.
func (q *queue[T]) settle(number uint64, delivered bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return
	}
	if number == q.first {
		q.pop()
		q.lost++
	}
	if delivered {
		q.lost, q.moved = q.lost-1, time.Now()
	}
}

func (q *queue[T]) missed() uint64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.lost
}

func (q *queue[T]) drain(ctx context.Context) {
	for start := time.Now(); ctx.Err() == nil; _ = wait.For(ctx, 2*time.Millisecond) {
		q.mu.Lock()
		over := len(q.items) == 0 || min(time.Since(start), time.Since(q.moved)) > patience
		q.mu.Unlock()
		if over {
			return
		}
	}
}

// close does not wait for the goroutine, which a blocked write may hold for ever.
func (q *queue[T]) close() {
	q.stop()
	q.mu.Lock()
	defer q.mu.Unlock()
	q.lost, q.items, q.closed = q.lost+uint64(len(q.items)), nil, true
}

// health logs when a receiver starts and stops failing, and not each failure.
type health struct {
	name    string
	failing bool
}

func (h *health) note(err error) {
	if err != nil && !h.failing {
		slog.Warn("cannot deliver events", "to", h.name, "error", err)
	} else if err == nil && h.failing {
		slog.Info("delivering events again", "to", h.name)
	}
	h.failing = err != nil
}

// Printer is a writer that never waits, for the output of a live camera. Each write is passed on whole, or lost whole.
type Printer struct{ queue *queue[[]byte] }

// NewPrinter returns a printer to w.
func NewPrinter(w io.Writer) *Printer {
	return &Printer{startQueue("stdout", lineBacklog, func(_ context.Context, line []byte) error {
		if _, err := w.Write(line); err != nil {
			return refusal{err}
		}
		return nil
	})}
}

func (p *Printer) Write(line []byte) (int, error) {
	p.queue.push(bytes.Clone(line))
	return len(line), nil
}

// Close waits for the backlog as long as it moves, and returns the number of writes that were lost.
func (p *Printer) Close() (lost uint64) {
	p.queue.drain(context.Background())
	p.queue.close()
	return p.queue.missed()
}
