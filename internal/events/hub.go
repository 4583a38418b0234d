package events

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/adaflow/adaflow/internal/sse"
)

const (
	// history is how many past events a new subscriber gets.
	history = 100
	// heartbeat keeps proxies from closing a quiet stream.
	heartbeat = 15 * time.Second
)

// hub fans events out to subscribers who come and go.
type hub struct {
	mu          sync.Mutex
	recent      []*message
	subscribers map[chan *message]bool
	closed      bool
	lost        atomic.Uint64
}

func (h *hub) publish(m *message) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.recent) == history {
		h.recent = slices.Delete(h.recent, 0, 1)
	}
	h.recent = append(h.recent, m)
	for subscriber := range h.subscribers {
		select {
		case subscriber <- m:
		default:
			h.lost.Add(1)
		}
	}
}

// subscribe starts with the recent events after the one of the given ID, or with all of them.
func (h *hub) subscribe(after string) (messages chan *message, cancel func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	messages = make(chan *message, 2*history)
	for _, m := range h.recent[slices.IndexFunc(h.recent, func(m *message) bool { return m.ID == after })+1:] {
		messages <- m
	}
	if h.closed {
		close(messages)
		return messages, func() {}
	}
	if h.subscribers == nil {
		h.subscribers = map[chan *message]bool{}
	}
	h.subscribers[messages] = true
	return messages, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.subscribers, messages)
	}
}

func (h *hub) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for subscriber := range h.subscribers {
		close(subscriber)
	}
	h.subscribers, h.closed = nil, true
}

// ServeHTTP streams the recent events, and then each new one, as server-sent events whose data is a [Record].
// A browser that reconnects gets only those that it missed.
func (d *Dispatcher) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	messages, cancel := d.hub.subscribe(r.Header.Get("Last-Event-ID"))
	defer cancel()
	send := sse.Start(w, r, 4*patience)
	for alive := send([]byte("retry: 1000\n\n")); alive; {
		select {
		case m, open := <-messages:
			alive = open && send(fmt.Appendf(nil, "id: %s\ndata: %s\n\n", m.ID, m.json(true)))
		case <-time.After(heartbeat):
			alive = send([]byte(":\n\n"))
		case <-r.Context().Done():
			alive = false
		}
	}
}
