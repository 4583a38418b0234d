package stream

import (
	"cmp"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/pion/webrtc/v3"
	"golang.org/x/net/netutil"
	"golang.org/x/time/rate"

	"github.com/adaflow/adaflow/stream/internal/port"
)

// Server is an [http.Handler] that offers views over WHEP and takes a camera over WHIP.
// Its methods, and those of its views, are safe for concurrent use.
type Server struct {
	options    Options
	mux        *http.ServeMux
	media      *port.Port
	web        net.Listener // nil without Options.Listen
	sharesPort bool         // web is media's TCP port
	iceServers []webrtc.ICEServer
	patience   time.Duration          // SessionTimeout
	pace       map[Role]*rate.Limiter // of offers and patches; watchers cannot use up control's share
	running    sync.WaitGroup         // sessions

	mu       sync.Mutex
	views    map[string]*View
	camera   *Camera
	sessions map[string]*session
	viewers  int
	closed   bool
}

// New checks the options and opens the server's ports. Close the server after use.
func New(options Options) (*Server, error) {
	options, err := options.checked()
	if err != nil {
		return nil, err
	}
	s := &Server{
		options: options, mux: http.NewServeMux(), patience: SessionTimeout,
		views: map[string]*View{}, sessions: map[string]*session{},
		pace: map[Role]*rate.Limiter{
			Watch:   rate.NewLimiter(MaxOfferRate, 4*MaxOfferRate),
			Control: rate.NewLimiter(MaxOfferRate, 4*MaxOfferRate),
		},
	}
	for _, server := range options.ICEServers {
		s.iceServers = append(s.iceServers,
			webrtc.ICEServer{URLs: []string{server.URL}, Username: server.Username, Credential: server.Password})
	}
	if err := s.openPorts(); err != nil {
		return nil, err
	}
	s.Handle("/whep/{view...}", Watch, http.HandlerFunc(s.serveWHEP))
	s.Handle("/whip", Control, http.HandlerFunc(s.serveWHIP))
	s.Handle("/session/{id}", Watch, http.HandlerFunc(s.serveSession))
	return s, nil
}

func (s *Server) openPorts() (err error) {
	listen := s.options.Listen
	media := cmp.Or(s.options.Media, listen, "127.0.0.1:0")
	if s.media, err = port.Open(media, RequestTimeout); err != nil {
		return fmt.Errorf("cannot listen on %s: %w", media, err)
	}
	switch listen {
	case "":
	case media:
		s.web, s.sharesPort = s.media.HTTP(), true
	default:
		if s.web, err = net.Listen("tcp", listen); err != nil {
			_ = s.media.Close()
			return fmt.Errorf("cannot listen on %s: %w", listen, err)
		}
		s.web = netutil.LimitListener(s.web, MaxConnections)
	}
	return nil
}

// Handle adds a route that only requests with at least the given role reach. The pattern is one of
// [http.ServeMux]. The paths /whip, /whep/… and /session/… are taken.
func (s *Server) Handle(pattern string, role Role, handler http.Handler) {
	s.mux.Handle(pattern, s.options.Access.require(role, handler))
}

// ServeHTTP implements [http.Handler].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if r.ContentLength != 0 {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(RequestTimeout))
		r.Body = http.MaxBytesReader(w, r.Body, MaxBodySize)
	}
	switch {
	case !s.options.Access.admit(w, r):
	case r.ContentLength > MaxBodySize:
		w.Header().Set("Connection", "close")
		fail(w, errBodyTooLarge)
	default:
		s.mux.ServeHTTP(w, r)
	}
}

// View returns the view with this name, which it makes on first use. Viewers play it at /whep/NAME.
// A name may have slashes, like "door/flow".
func (s *Server) View(name string) *View {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.views[name] == nil {
		s.views[name] = newView(s.options.Bitrate, s.log().With("view", name))
	}
	return s.views[name]
}

// Camera returns the receiving end of /whip, which answers 404 until the first call.
func (s *Server) Camera() *Camera {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.camera == nil {
		s.camera = newCamera(s.log())
		if s.closed {
			s.camera.close()
		}
	}
	return s.camera
}

// Close ends every session and closes the ports.
func (s *Server) Close() error {
	s.mu.Lock()
	wasClosed, camera := s.closed, s.camera
	s.closed = true
	for _, session := range s.sessions {
		session.end()
	}
	s.mu.Unlock()
	if wasClosed {
		return nil
	}
	s.running.Wait()
	if camera != nil {
		camera.close()
	}
	if s.web != nil {
		_ = s.web.Close() // Serve may have closed it
	}
	return s.media.Close()
}

func (s *Server) log() *slog.Logger { return cmp.Or(s.options.Logger, slog.Default()) }
