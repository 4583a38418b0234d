// Package sse answers a request with server-sent events.
package sse

import (
	"net/http"
	"time"
)

// Start sets the response's headers. The function that it returns sends whole events at once, and reports whether
// the client wants more: it has not left, stalled for as long as patience, or asked for the headers alone.
func Start(w http.ResponseWriter, r *http.Request, patience time.Duration) (send func(events []byte) bool) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no") // for nginx
	control := http.NewResponseController(w)
	return func(events []byte) bool {
		if r.Method == http.MethodHead {
			return false
		}
		_ = control.SetWriteDeadline(time.Now().Add(patience)) // without one, a stalled client lingers longer
		_, err := w.Write(events)
		return err == nil && control.Flush() == nil
	}
}
