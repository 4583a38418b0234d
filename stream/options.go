package stream

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/pion/stun"

	"github.com/adaflow/adaflow/stream/internal/port"
	"github.com/adaflow/adaflow/stream/internal/vp8"
)

// Options configures a [Server]. The zero value is a handler for this machine alone.
type Options struct {
	// Listen is the HOST:PORT on which [Server.Serve] answers HTTP. Leave it empty to mount the
	// Server in an HTTP server of your own.
	Listen string
	// TLS turns HTTP on Listen into HTTPS.
	TLS *tls.Config
	// Media is the HOST:PORT that carries video, over UDP and, where UDP is blocked, TCP.
	// It defaults to Listen, whose TCP port it then shares with HTTP, or else to a free loopback port.
	Media string
	// Advertise lists further addresses at which viewers reach Media, such as a router's: HOST or HOST:PORT.
	Advertise []string
	// ICEServers lists STUN and TURN servers. With none, no other host is contacted.
	ICEServers []ICEServer

	// Access says who may watch and who may control.
	Access Access

	// MaxViewers bounds the WHEP sessions of all views together. It defaults to [DefaultMaxViewers].
	MaxViewers int
	// Bitrate is the most that a view sends to one viewer, in bits a second. The default follows
	// the picture's size: 4 Mbit/s at 1280×720.
	Bitrate int
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
}

// ICEServer is a STUN or TURN server. The server uses it, and names it to its viewers.
type ICEServer struct {
	// URL is like stun:example.org:3478 or turn:example.org:3478?transport=tcp.
	URL                string
	Username, Password string
}

// Limits on clients.
const (
	// DefaultMaxViewers is the default of [Options.MaxViewers].
	DefaultMaxViewers = 100
	// MaxBodySize bounds the body of every request, in bytes.
	MaxBodySize = 64 << 10
	// RequestTimeout bounds the time that a client may take over a request's header, and again over its body.
	RequestTimeout = 10 * time.Second
	// SessionTimeout is how long a session may take to connect, or stay silent, before it is removed.
	SessionTimeout = 15 * time.Second
	// MaxOfferRate bounds the offers and patches of each role, in requests a second. Four seconds' worth may come at once.
	MaxOfferRate = 100
	// MaxConnections bounds the open TCP connections of a port.
	MaxConnections = port.MaxConnections
	// MaxCameraSide bounds the width and height of a camera's pictures.
	MaxCameraSide = vp8.MaxDecodedSide
)

// checked returns the options with their defaults, or what is wrong with them.
func (o Options) checked() (_ Options, err error) {
	if o.Access, err = o.Access.checked(); err != nil {
		return o, err
	}
	for _, address := range []string{o.Listen, o.Media} {
		if address == "" {
			continue
		}
		if _, number := splitAddress(address); !isPort(number) {
			return o, fmt.Errorf("address %q is not like HOST:PORT", address)
		}
		if o.Access.localOnly() && !IsLoopback(address) {
			return o, fmt.Errorf("listening on %s, beyond loopback, needs a token", address)
		}
	}
	for _, address := range o.Advertise {
		host, number := splitAddress(address)
		if _, err := netip.ParseAddr(host); err != nil && !hostName.MatchString(host) || number != "" && !isPort(number) {
			return o, fmt.Errorf("advertised address %q is not like HOST or HOST:PORT", address)
		}
	}
	for _, server := range o.ICEServers {
		if err := server.check(); err != nil {
			return o, err
		}
	}
	if o.MaxViewers < 0 || o.Bitrate < 0 {
		return o, errors.New("the viewer limit and the bitrate cannot be negative")
	}
	o.MaxViewers = cmp.Or(o.MaxViewers, DefaultMaxViewers)
	return o, nil
}

// Validate reports what is wrong with the options, short of opening ports.
func (o Options) Validate() error {
	_, err := o.checked()
	return err
}

var hostName = regexp.MustCompile(`^[\w.-]+$`)

func isPort(number string) bool {
	_, err := strconv.ParseUint(number, 10, 16)
	return err == nil
}

func (s ICEServer) relays() bool { return strings.HasPrefix(strings.ToLower(s.URL), "turn") }

// check quotes no URL, as a mistaken one may hold a password.
func (s ICEServer) check() error {
	if _, err := stun.ParseURI(s.URL); err != nil || strings.ContainsAny(s.URL, "@<> ") {
		return errors.New("a STUN or TURN server must be like stun:HOST:PORT or turn:HOST:PORT?transport=tcp, with its password given apart")
	}
	if s.relays() && (s.Username == "" || s.Password == "") {
		return errors.New("a TURN server needs a user name and a password")
	}
	return nil
}
