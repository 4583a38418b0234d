package stream

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Role is what a request may do. Each role includes those before it.
type Role int

// The roles.
const (
	// Public needs no token. It is for what tells nothing: a health check, a page's static files.
	Public Role = iota
	// Watch may play views and read figures.
	Watch
	// Control may also change settings and send a camera.
	Control
)

// String returns "public", "watch" or "control".
func (r Role) String() string { return [...]string{"public", "watch", "control"}[r] }

// Access says who may do what. With neither Token nor Authorize, programs and pages on this machine
// have the [Control] role, and everyone else is refused.
type Access struct {
	// Token grants [Control] to requests that carry it as "Authorization: Bearer TOKEN".
	Token string
	// WatchToken grants [Watch]. It needs Token.
	WatchToken string
	// Authorize takes the place of the tokens in a program that has its own log-in.
	Authorize func(*http.Request) Role
	// Origins lists the other web sites whose pages may call the server, like https://example.org.
	Origins []string
}

type roleKey struct{}

// RoleOf returns the role of a request that came through a [Server].
func RoleOf(r *http.Request) Role {
	role, _ := r.Context().Value(roleKey{}).(Role)
	return role
}

// localOnly reports whether nothing but the client's place tells who it is.
func (a Access) localOnly() bool { return a.Token == "" && a.Authorize == nil }

// checked returns the rules with each origin spelt as browsers send it.
func (a Access) checked() (Access, error) {
	if a.WatchToken != "" && (a.Token == "" || a.Token == a.WatchToken) {
		return a, errors.New("a watching token needs a different token for control")
	}
	if strings.ContainsFunc(a.Token+a.WatchToken, func(c rune) bool { return c <= ' ' || c > '~' }) {
		return a, errors.New("a token must be printable ASCII without spaces")
	}
	a.Origins = slices.Clone(a.Origins)
	for i, origin := range a.Origins {
		u, err := url.Parse(strings.ToLower(strings.TrimSpace(origin)))
		if err != nil || u.Scheme == "" || u.Host == "" || strings.Trim(u.Path, "/") != "" || strings.Contains(u.Host, "*") {
			return a, fmt.Errorf("origin %q is not like https://example.org", origin)
		}
		defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
		a.Origins[i] = u.Scheme + "://" + strings.TrimSuffix(u.Host, defaultPort)
	}
	return a, nil
}

// admit applies the rules that hold for every route, and reports whether the request still needs an answer.
func (a Access) admit(w http.ResponseWriter, r *http.Request) bool {
	header := w.Header()
	header.Add("Vary", "Origin")
	origin := r.Header.Get("Origin")
	switch {
	case a.localOnly() && !isLocalRequest(r):
		http.Error(w, "without a token, this server answers only its own machine, as localhost", http.StatusForbidden)
		return false
	case slices.Contains(a.Origins, origin):
		header.Set("Access-Control-Allow-Origin", origin)
		header.Set("Access-Control-Expose-Headers", "Location, Link, ETag, Accept-Patch, Accept-Post, Retry-After")
	case origin != "" && !a.isOwnOrigin(r, origin):
		http.Error(w, "requests from other web sites are refused", http.StatusForbidden)
		return false
	}
	// A browser's preflight never carries the token.
	if r.Method == http.MethodOptions && r.Header.Get("Access-Control-Request-Method") != "" {
		header.Set("Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE, OPTIONS")
		header.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, If-Match")
		header.Set("Access-Control-Max-Age", "600")
		header.Set("Accept-Post", typeSDP)
		return false
	}
	return true
}

// isLocalRequest is false for other machines, for what a proxy passes on, and for a foreign name
// that was made to resolve to loopback (DNS rebinding).
func isLocalRequest(r *http.Request) bool {
	return !isProxied(r) && IsLoopback(r.RemoteAddr) && IsLoopback(r.Host)
}

func isProxied(r *http.Request) bool {
	return slices.ContainsFunc([]string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-Ip"},
		func(name string) bool { return r.Header.Get(name) != "" })
}

func (a Access) isOwnOrigin(r *http.Request, origin string) bool {
	u, err := url.Parse(origin)
	if err != nil || u.Host == "" {
		return false
	}
	if strings.EqualFold(u.Host, r.Host) {
		return true
	}
	// A proxy may have rewritten Host. A foreign page can set neither of these headers.
	return !a.localOnly() &&
		(r.Header.Get("Sec-Fetch-Site") == "same-origin" || strings.EqualFold(u.Host, r.Header.Get("X-Forwarded-Host")))
}

// IsLoopback reports whether address, a HOST or HOST:PORT, can mean only this machine.
func IsLoopback(address string) bool {
	host, _ := splitAddress(address)
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

// splitAddress splits HOST or HOST:PORT.
func splitAddress(address string) (host, port string) {
	if host, port, err := net.SplitHostPort(address); err == nil {
		return host, port
	}
	return strings.Trim(address, "[]"), ""
}

func (a Access) role(r *http.Request) Role {
	if a.Authorize != nil {
		return a.Authorize(r)
	}
	if a.localOnly() {
		// Another site's <img> or <script> sends no Origin.
		if site := r.Header.Get("Sec-Fetch-Site"); strings.HasSuffix(site, "-site") && r.Header.Get("Origin") == "" {
			return Public
		}
		return Control
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	token = strings.TrimSpace(token)
	switch {
	case !strings.EqualFold(scheme, "Bearer") || token == "":
		return Public
	case sameSecret(token, a.Token):
		return Control
	case sameSecret(token, a.WatchToken):
		return Watch
	}
	return Public
}

// sameSecret compares hashes, so that the time taken tells neither content nor length.
func sameSecret(a, b string) bool {
	hashA, hashB := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(hashA[:], hashB[:]) == 1
}

// require lets through the requests that have at least the needed role.
func (a Access) require(needed Role, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		role := a.role(r)
		if role < needed {
			a.refuse(w, role)
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), roleKey{}, role)))
	})
}

// refuse answers as RFC 6750, section 3, has it.
func (a Access) refuse(w http.ResponseWriter, role Role) {
	switch {
	case a.localOnly():
		http.Error(w, "requests from other web sites are refused", http.StatusForbidden)
	case role == Public:
		w.Header().Set("WWW-Authenticate", `Bearer realm="adaflow"`)
		http.Error(w, "the token is missing or wrong", http.StatusUnauthorized)
	default:
		w.Header().Set("WWW-Authenticate", `Bearer realm="adaflow", error="insufficient_scope"`)
		http.Error(w, "this token may only watch", http.StatusForbidden)
	}
}
