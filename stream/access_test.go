package stream

import (
	"bytes"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/adaflow/adaflow/stream/internal/streamtest"
)

var tokens = Access{Token: "control-secret", WatchToken: "watch-secret"}

const (
	asControl = "Bearer control-secret"
	asWatcher = "Bearer watch-secret"
)

func tellRole(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, RoleOf(r).String()) }

func TestEveryGuardedRouteRefusesABadToken(t *testing.T) {
	var logged bytes.Buffer
	s := startServer(t, Options{Access: tokens, Logger: slog.New(slog.NewTextHandler(&logged, &slog.HandlerOptions{Level: slog.LevelDebug}))})
	s.Camera()
	s.Handle("/figures", Watch, http.HandlerFunc(tellRole))
	s.Handle("/settings", Control, http.HandlerFunc(tellRole))
	endpoint := s.URL() + "whep/flow"
	session := streamtest.Post(t, endpoint, streamtest.DeadOffer("recvonly"), "Authorization", asWatcher).Location(endpoint)

	for _, target := range []string{endpoint, s.URL() + "whep/none", s.URL() + "whip", session, s.URL() + "figures", s.URL() + "settings"} {
		for _, method := range []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"} {
			for _, token := range []string{"", "Bearer ", "Bearer wrong", asControl + "x", asControl[:12], "Basic control-secret", "control-secret"} {
				r := streamtest.Call(t, method, target+"?token=control-secret", streamtest.DeadOffer("recvonly"), "Authorization", token, "Content-Type", typeSDP)
				if r.Status != http.StatusUnauthorized || !strings.HasPrefix(r.Header.Get("WWW-Authenticate"), "Bearer") {
					t.Errorf("%s %s with %q: %d", method, target, token, r.Status)
				}
			}
		}
	}
	if viewers := s.View("flow").Stats().Viewers; viewers != 1 {
		t.Errorf("%d viewers, want the one with a token", viewers)
	}
	if r := streamtest.Call(t, "GET", s.URL(), ""); r.Status != http.StatusOK {
		t.Errorf("the page: %d", r.Status)
	}
	for token, want := range map[string]string{asControl: "control", asWatcher: "watch", "bearer  watch-secret": "watch"} {
		if r := streamtest.Call(t, "GET", s.URL()+"figures", "", "Authorization", token); r.Body != want {
			t.Errorf("%s has the role %q", token, r.Body)
		}
	}
	_ = s.Close()
	if strings.Contains(logged.String(), "secret") {
		t.Errorf("a token is in the log: %s", &logged)
	}
}

func TestTheWatchingTokenChangesNothing(t *testing.T) {
	s := startServer(t, Options{Access: tokens})
	s.Camera()
	s.Handle("/settings", Control, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("settings were reached") }))
	whip, whep := s.URL()+"whip", s.URL()+"whep/flow"
	camera := streamtest.Post(t, whip, streamtest.DeadOffer("sendonly"), "Authorization", asControl).Location(whip)
	viewer := streamtest.Post(t, whep, streamtest.DeadOffer("recvonly"), "Authorization", asControl).Location(whep)
	for _, target := range []string{whip, camera, viewer, s.URL() + "settings"} {
		for _, method := range []string{"POST", "PUT", "PATCH", "DELETE"} {
			if r := streamtest.Call(t, method, target, streamtest.DeadOffer("sendonly"), "Authorization", asWatcher, "Content-Type", typeSDP); r.Status != http.StatusForbidden {
				t.Errorf("%s %s: %d", method, target, r.Status)
			}
		}
	}
	for _, session := range []string{camera, viewer} {
		if r := streamtest.Call(t, "DELETE", session, "", "Authorization", asControl); r.Status != http.StatusOK {
			t.Errorf("the session did not last: %d", r.Status)
		}
	}
}

func TestHostAndOrigin(t *testing.T) {
	named := Access{Origins: []string{"HTTPS://Example.org:443/"}}
	own := Access{Authorize: func(r *http.Request) Role {
		if r.Header.Get("Cookie") == "user=1" {
			return Watch
		}
		return Public
	}}
	for _, c := range []struct {
		name         string
		access       Access
		from, host   string
		header       map[string]string
		status       int
		allowsOrigin bool
	}{
		{name: "a program", host: "127.0.0.1:8080", status: 200},
		{name: "IPv6", from: "[::1]:1", host: "[::1]", status: 200},
		{name: "its own page", host: "localhost:8080", header: map[string]string{"Origin": "http://localhost:8080"}, status: 200},
		{name: "DNS rebinding", host: "evil.example:8080", header: map[string]string{"Origin": "http://evil.example:8080"}, status: 403},
		{name: "a look-alike", host: "localhost.evil.example", status: 403},
		{name: "another site", host: "localhost:8080", header: map[string]string{"Origin": "https://evil.example"}, status: 403},
		{name: "another port", host: "localhost:8080", header: map[string]string{"Origin": "http://localhost:3000"}, status: 403},
		{name: "a sandbox", host: "localhost:8080", header: map[string]string{"Origin": "null"}, status: 403},
		{name: "another site's tag", host: "localhost", header: map[string]string{"Sec-Fetch-Site": "cross-site"}, status: 403},
		{name: "another machine", from: "192.0.2.7:1", host: "localhost", status: 403},
		{name: "a proxy", host: "localhost", header: map[string]string{"X-Forwarded-For": "192.0.2.7"}, status: 403},
		{
			name: "a named site", access: named, host: "localhost", status: 200, allowsOrigin: true,
			header: map[string]string{"Origin": "https://example.org", "Sec-Fetch-Site": "cross-site"},
		},
		{name: "its other scheme", access: named, host: "localhost", header: map[string]string{"Origin": "http://example.org"}, status: 403},
		{name: "a token from afar", access: tokens, from: "192.0.2.7:1", host: "cam.example", header: map[string]string{"Authorization": asWatcher}, status: 200},
		{
			name: "a token on another site", access: tokens, host: "cam.example", status: 403,
			header: map[string]string{"Authorization": asWatcher, "Origin": "https://evil.example"},
		},
		{
			name: "a proxy that rewrites Host", access: tokens, host: "127.0.0.1:8080", status: 200,
			header: map[string]string{"Authorization": asWatcher, "Origin": "https://cam.example", "Sec-Fetch-Site": "same-origin"},
		},
		{name: "a log-in", access: own, host: "cam.example", header: map[string]string{"Cookie": "user=1"}, status: 200},
		{name: "no log-in", access: own, host: "localhost", status: 401},
	} {
		s := startServer(t, Options{Access: c.access})
		s.Handle("/figures", Watch, http.HandlerFunc(tellRole))
		request := httptest.NewRequest(http.MethodGet, "/figures", nil)
		request.Host, request.RemoteAddr = c.host, "127.0.0.1:1"
		if c.from != "" {
			request.RemoteAddr = c.from
		}
		for name, value := range c.header {
			request.Header.Set(name, value)
		}
		response := httptest.NewRecorder()
		s.ServeHTTP(response, request)
		if allows := response.Header().Get("Access-Control-Allow-Origin") != ""; response.Code != c.status || allows != c.allowsOrigin {
			t.Errorf("%s: status %d, CORS %v", c.name, response.Code, allows)
		}
	}
}

func TestAPreflightNeedsNoTokenAndLearnsNothing(t *testing.T) {
	s := startServer(t, Options{
		Access:     Access{Token: "secret", Origins: []string{"https://example.org"}},
		ICEServers: []ICEServer{{URL: "turn:127.0.0.1:3478", Username: "me", Password: `pass"word`}},
	})
	r := streamtest.Call(t, "OPTIONS", s.URL()+"whep/flow", "", "Origin", "https://example.org", "Access-Control-Request-Method", "POST")
	if r.Status != http.StatusOK || r.Header.Get("Link") != "" || r.Header.Get("Accept-Post") != typeSDP ||
		r.Header.Get("Access-Control-Allow-Origin") != "https://example.org" ||
		!strings.Contains(r.Header.Get("Access-Control-Allow-Headers"), "Authorization") {
		t.Errorf("preflight: %d %v", r.Status, r.Header)
	}
	r = streamtest.Call(t, "OPTIONS", s.URL()+"whep/flow", "", "Authorization", "Bearer secret")
	if link := r.Header.Get("Link"); link != `<turn:127.0.0.1:3478>; rel="ice-server"; username="me"; credential="pass\"word"` {
		t.Errorf("with the token: Link: %s", link)
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for want, options := range map[string]Options{
		"needs a token":           {Listen: ":0"},
		"beyond loopback":         {Media: "0.0.0.0:0"},
		"not like HOST:PORT":      {Listen: "localhost"},
		"different token":         {Access: Access{WatchToken: "a"}},
		"printable ASCII":         {Access: Access{Token: "a secret"}},
		"not like https://":       {Access: Access{Origins: []string{"*"}}},
		"advertised address":      {Advertise: []string{"http://example.org/"}},
		"user name":               {ICEServers: []ICEServer{{URL: "turn:example.org"}}},
		"its password given apar": {ICEServers: []ICEServer{{URL: "turn:me:secret@example.org"}}},
		"negative":                {MaxViewers: -1},
	} {
		if err := options.Validate(); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
