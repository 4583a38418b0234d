package stream

// This file is the HTTP side of WHIP (RFC 9725) and WHEP (draft-ietf-wish-whep), which is the same for both.

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"
)

// refusal is an error with its HTTP status.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

var (
	errBodyTooLarge = refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over %d bytes", MaxBodySize)}
	errNoSession    = refusal{http.StatusNotFound, "no such session"}
)

func fail(w http.ResponseWriter, err error) {
	reason := refusal{http.StatusInternalServerError, err.Error()}
	errors.As(err, &reason)
	switch reason.status {
	case http.StatusConflict, http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "2")
	}
	http.Error(w, reason.message, reason.status)
}

func (s *Server) serveWHEP(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("view")
	s.mu.Lock()
	view := s.views[name]
	s.mu.Unlock()
	if view == nil {
		http.Error(w, "no such view", http.StatusNotFound)
		return
	}
	s.serveEndpoint(w, r, strings.Count(r.URL.EscapedPath(), "/")-1, &viewer{view: view})
}

func (s *Server) serveWHIP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	camera := s.camera
	s.mu.Unlock()
	if camera == nil {
		http.Error(w, "this server takes no camera", http.StatusNotFound)
		return
	}
	s.serveEndpoint(w, r, 0, &sender{camera: camera})
}

// serveEndpoint answers at a path that lies depth folders below the server's root.
func (s *Server) serveEndpoint(w http.ResponseWriter, r *http.Request, depth int, e endpoint) {
	w.Header().Set("Allow", "GET, HEAD, OPTIONS, POST")
	w.Header().Set("Accept-Post", typeSDP)
	switch r.Method {
	case http.MethodGet, http.MethodHead:
		w.WriteHeader(http.StatusNoContent)
	case http.MethodOptions:
		s.nameICEServers(w.Header())
	case http.MethodPost:
		if err := s.answer(w, r, depth, e); err != nil {
			fail(w, err)
		}
	default:
		http.Error(w, "POST an SDP offer here", http.StatusMethodNotAllowed)
	}
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, depth int, e endpoint) error {
	body, err := s.readBody(r, typeSDP)
	if err != nil {
		return err
	}
	offer, err := parseOffer(body, e.direction())
	if err != nil {
		return err
	}
	c, err := s.startSession(r, offer, e)
	if err != nil {
		return err
	}
	text, etag, err := c.answer(r)
	if err != nil {
		c.close()
		return err
	}
	header := w.Header()
	s.nameICEServers(header)
	header.Set("Content-Type", typeSDP)
	header.Set("Location", strings.Repeat("../", depth)+"session/"+c.id) // relative, to hold under any proxy's path
	header.Set("ETag", etag)
	header.Set("Accept-Patch", typeFragment)
	w.WriteHeader(http.StatusCreated)
	_, _ = w.Write(text)
	return nil
}

func (c *session) answer(r *http.Request) (text []byte, etag string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	answer, err := c.negotiate(r, c.offer.ice)
	if err != nil {
		return nil, "", err
	}
	text, err = answer.Marshal()
	return text, c.etag, err
}

func (s *Server) readBody(r *http.Request, wantType string) (string, error) {
	if !s.pace[RoleOf(r)].Allow() {
		return "", refusal{http.StatusTooManyRequests, "too many requests at once"}
	}
	if gotType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); gotType != wantType {
		return "", refusal{http.StatusUnsupportedMediaType, "the Content-Type must be " + wantType}
	}
	body, err := io.ReadAll(r.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return "", errBodyTooLarge
	} else if err != nil {
		return "", refusal{http.StatusRequestTimeout, "the body did not arrive"}
	}
	return string(body), nil
}

var quoteEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func (s *Server) nameICEServers(header http.Header) {
	header.Set("Cache-Control", "no-store")
	for _, server := range s.options.ICEServers {
		link := "<" + server.URL + `>; rel="ice-server"`
		if server.Username != "" {
			link += `; username="` + quoteEscaper.Replace(server.Username) + `"; credential="` + quoteEscaper.Replace(server.Password) + `"`
		}
		header.Add("Link", link)
	}
}

func (s *Server) serveSession(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	c := s.sessions[r.PathValue("id")]
	s.mu.Unlock()
	if c == nil {
		fail(w, errNoSession)
		return
	}
	if RoleOf(r) < c.role {
		s.options.Access.refuse(w, RoleOf(r))
		return
	}
	w.Header().Set("Allow", "DELETE, GET, HEAD, OPTIONS, PATCH")
	w.Header().Set("Accept-Patch", typeFragment)
	w.Header().Set("Cache-Control", "no-store")
	switch r.Method {
	case http.MethodGet, http.MethodHead:
		w.WriteHeader(http.StatusNoContent)
	case http.MethodOptions:
	case http.MethodDelete:
		c.close()
	case http.MethodPatch:
		if err := c.patch(w, r); err != nil {
			fail(w, err)
		}
	default:
		http.Error(w, "PATCH or DELETE a session", http.StatusMethodNotAllowed)
	}
}

// patch takes trickled candidates, or restarts ICE if the client's credentials are new.
func (c *session) patch(w http.ResponseWriter, r *http.Request) error {
	body, err := c.server.readBody(r, typeFragment)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch match := r.Header.Get("If-Match"); {
	case match == "":
		return refusal{http.StatusPreconditionRequired, "a PATCH needs If-Match"}
	case strings.Trim(match, `"`) != "*" && !strings.Contains(match, c.etag): // the specifications spell it both * and "*"
		return refusal{http.StatusPreconditionFailed, "If-Match names another ICE session"}
	}
	ice, err := parseFragment(body)
	if err != nil {
		return err
	}
	if (ice.ufrag == "" || ice.ufrag == c.ice.ufrag) && (ice.password == "" || ice.password == c.ice.password) {
		c.addCandidates(ice.candidates)
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	if !ice.hasCredentials() {
		return refusal{http.StatusBadRequest, "an ICE restart needs a valid ice-ufrag and ice-pwd"}
	}
	answer, err := c.negotiate(r, ice)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", typeFragment)
	w.Header().Set("ETag", c.etag)
	_, _ = io.WriteString(w, restartFragment(answer))
	return nil
}
