package main

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"syscall"

	"github.com/adaflow/adaflow/stream"
)

// networkFlags say where a server listens and who may use it.
type networkFlags struct {
	Listen     string   `group:"Access" default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"Where to serve the page, and the video over UDP and TCP (default: ${default}). :8080 lets other machines in."`
	Token      string   `group:"Access" env:"ADAFLOW_TOKEN" placeholder:"T" help:"Token that may watch and control. Beyond loopback, one is made and printed if you give none."`
	WatchToken string   `group:"Access" env:"ADAFLOW_WATCH_TOKEN" placeholder:"T" help:"Token that may only watch."`
	Origin     []string `group:"Access" placeholder:"URL" help:"Another web site whose pages may use the server, like https://example.org."`
	TLS        bool     `group:"Access" name:"tls" help:"Serve HTTPS, with a self-made certificate unless you give one."`
	TLSCert    string   `group:"Access" name:"tls-cert" and:"certificate" type:"path" placeholder:"FILE" help:"Serve HTTPS with this certificate (PEM)."`
	TLSKey     string   `group:"Access" name:"tls-key" and:"certificate" type:"path" placeholder:"FILE" help:"The certificate's key (PEM)."`
	MaxViewers int      `group:"Access" default:"100" placeholder:"N" help:"Most videos played at once (default: ${default})."`

	Media        string   `group:"Reach" placeholder:"HOST:PORT" help:"A port of its own for video, UDP and TCP, as needed behind an HTTP proxy."`
	Advertise    []string `group:"Reach" placeholder:"HOST[:PORT]" help:"Address at which viewers reach the video's port through NAT."`
	STUN         []string `group:"Reach" name:"stun" placeholder:"HOST:PORT" help:"STUN server (default: none)."`
	TURN         []string `group:"Reach" name:"turn" placeholder:"URL" help:"TURN server, like turn:example.org:3478?transport=tcp."`
	TURNUser     string   `group:"Reach" name:"turn-user" placeholder:"NAME" help:"User name at the TURN server."`
	TURNPassword string   `group:"Reach" name:"turn-password" env:"ADAFLOW_TURN_PASSWORD" placeholder:"P" help:"Password at the TURN server."`
	Bitrate      float64  `group:"Reach" placeholder:"MBIT" help:"Most Mbit/s for one video (default: by its size, 4 at 720p)."`
}

// open opens the server's ports and prints the links to its page.
func (f networkFlags) open() (*stream.Server, error) { return f.openAndTell(os.Stdout) }

func (f networkFlags) openAndTell(out io.Writer) (*stream.Server, error) {
	options, made := f.options()
	if f.MaxViewers < 1 {
		return nil, usageError{errors.New("--max-viewers must be 1 or more")}
	}
	if f.Bitrate != 0 && !(f.Bitrate >= 0.1 && f.Bitrate <= 200) {
		return nil, usageError{errors.New("--bitrate is in Mbit/s, from 0.1 to 200")}
	}
	err := options.Validate()
	if err != nil {
		return nil, usageError{err}
	}
	if f.TLSCert != "" {
		options.TLS, err = stream.LoadTLS(f.TLSCert, f.TLSKey)
	} else if f.TLS {
		options.TLS, err = stream.SelfSignedTLS(f.Advertise...)
	}
	if err != nil {
		return nil, err
	}
	server, err := stream.New(options)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%w: choose another port", err)
	} else if err != nil {
		return nil, err
	}
	if options.TLS == nil && !stream.IsLoopback(options.Listen) {
		slog.Warn("the token crosses the network unencrypted; add --tls unless a proxy does HTTPS")
	}
	_, _ = io.WriteString(out, greeting(server.URLs(), options, made))
	return server, nil
}

// options also returns the tokens that it had to make.
func (f networkFlags) options() (options stream.Options, made stream.Access) {
	options = stream.Options{
		Listen: withHost(f.Listen, "127.0.0.1"), Media: withHost(f.Media, ""), Advertise: f.Advertise,
		MaxViewers: f.MaxViewers, Bitrate: int(f.Bitrate * 1e6),
		// A token that comes from a file often ends in a line break.
		Access: stream.Access{Token: strings.TrimSpace(f.Token), WatchToken: strings.TrimSpace(f.WatchToken), Origins: f.Origin},
	}
	access := &options.Access
	exposed := !stream.IsLoopback(options.Listen) || options.Media != "" && !stream.IsLoopback(options.Media)
	if access.Token == "" && (exposed || access.WatchToken != "") {
		made.Token = rand.Text()
		access.Token = made.Token
		if access.WatchToken == "" {
			made.WatchToken = rand.Text()
			access.WatchToken = made.WatchToken
		}
	}
	for _, url := range f.STUN {
		options.ICEServers = append(options.ICEServers, stream.ICEServer{URL: withScheme(url, "stun")})
	}
	for _, url := range f.TURN {
		options.ICEServers = append(options.ICEServers,
			stream.ICEServer{URL: withScheme(url, "turn"), Username: f.TURNUser, Password: f.TURNPassword})
	}
	return options, made
}

// withHost completes an address that is only a port number.
func withHost(address, host string) string {
	if _, err := strconv.Atoi(address); err == nil {
		return host + ":" + address
	}
	return address
}

func withScheme(url, scheme string) string {
	if strings.HasPrefix(url, scheme+":") || strings.HasPrefix(url, scheme+"s:") {
		return strings.Replace(url, "://", ":", 1)
	}
	return scheme + ":" + url
}

// greeting shows no token that the user gave. One that was made goes after "#", which browsers do not send.
func greeting(urls []string, options stream.Options, made stream.Access) string {
	var text strings.Builder
	for _, url := range urls {
		switch {
		case made.Token != "":
			url += "#token=" + made.Token
		case options.Access.Token != "":
			url += " and enter your token"
		}
		fmt.Fprintln(&text, "Open", url)
	}
	if made.WatchToken != "" {
		fmt.Fprintf(&text, "To watch only: %s#token=%s\n", urls[min(1, len(urls)-1)], made.WatchToken)
	}
	if options.TLS != nil && len(options.TLS.Certificates) > 0 {
		fmt.Fprintf(&text, "The browser will warn of the self-made certificate. Its SHA-256 is %x\n",
			sha256.Sum256(options.TLS.Certificates[0].Certificate[0]))
	}
	return text.String()
}
