// Package stream shows live pictures in browsers over WebRTC.
package stream

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/adaflow/adaflow/picture"
)

const typeSDP = "application/sdp"

// Server is an [http.Handler] that offers views over WHEP.
type Server struct {
	access   Access
	mux      *http.ServeMux
	listener net.Listener
	mu       sync.Mutex
	views    map[string]*View
}

// New opens the server's ports.
func New(options Options) (*Server, error) {
	access, err := options.Access.checked()
	if err != nil {
		return nil, err
	}
	s := &Server{access: access, mux: http.NewServeMux(), views: map[string]*View{}}
	if options.Listen != "" {
		s.listener, err = net.Listen("tcp", options.Listen)
	}
	return s, err
}

// Handle adds a route, with a pattern of [http.ServeMux], that only requests with at least the given role reach.
func (s *Server) Handle(pattern string, role Role, handler http.Handler) {
	s.mux.Handle(pattern, s.access.require(role, handler))
}

// ServeHTTP implements [http.Handler].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.access.admit(w, r) {
		s.mux.ServeHTTP(w, r)
	}
}

// URL returns the address of the server's root, as seen from this machine, with a final slash.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() + "/" }

// Serve answers HTTP on [Options.Listen] until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	server := &http.Server{Handler: s, ReadHeaderTimeout: RequestTimeout}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Close ends every session and closes the ports.
func (s *Server) Close() error { return nil }

// View returns the view with this name, which it makes on first use.
func (s *Server) View(name string) *View {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.views[name] == nil {
		s.views[name] = &View{}
	}
	return s.views[name]
}

// View is one video that any number of viewers can play.
type View struct{}

// Watched reports whether the view has a viewer.
func (v *View) Watched() bool { return false }

// Notify makes the view send on c, without blocking, when it gains its first viewer.
func (v *View) Notify(c chan<- struct{}) {}

// Publish shows p, whose time in its source is t.
func (v *View) Publish(p *picture.I420, t time.Duration) {}

// ViewStats counts what a view has done since it was made.
type ViewStats struct {
	Viewers                                int
	Encoded, Dropped, KeyFrames, SentBytes int64
	EncodeTime                             time.Duration
}

// Stats returns the view's figures.
func (v *View) Stats() ViewStats { return ViewStats{} }
