package stream

import (
	"crypto/tls"
	"log/slog"
	"time"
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
)
