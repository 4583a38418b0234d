package stream

import (
	"context"
	"errors"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/adaflow/adaflow/stream/internal/port"
)

// Serve answers HTTP on [Options.Listen] until ctx ends or the server is closed. The contexts of requests end with ctx.
func (s *Server) Serve(ctx context.Context) (err error) {
	if s.web == nil {
		return errors.New("the server has no address to listen on")
	}
	server := &http.Server{
		Handler:           s,
		TLSConfig:         s.options.TLS.Clone(),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: RequestTimeout,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    MaxBodySize,
		ErrorLog:          log.New(httpLog{s.log()}, "", 0),
	}
	defer server.Close()
	defer context.AfterFunc(ctx, func() { _ = s.web.Close() })()
	if s.options.TLS != nil {
		err = server.ServeTLS(s.web, "", "")
	} else {
		err = server.Serve(s.web)
	}
	if errors.Is(err, net.ErrClosed) {
		return nil
	}
	return err
}

// httpLog passes on net/http's complaints. Browsers break off handshakes as a matter of course.
type httpLog struct{ *slog.Logger }

func (l httpLog) Write(line []byte) (int, error) {
	if message := strings.TrimSpace(string(line)); strings.Contains(message, "TLS handshake error") {
		l.Debug(message)
	} else {
		l.Error(message)
	}
	return len(line), nil
}

// URL returns the first of [Server.URLs], or "" without [Options.Listen].
func (s *Server) URL() string { return append(s.URLs(), "")[0] }

// URLs returns the addresses of the server's root, each with a final slash. The first works on this machine.
func (s *Server) URLs() []string {
	if s.web == nil {
		return nil
	}
	bound := s.web.Addr().(*net.TCPAddr)
	hosts := []string{bound.IP.String()}
	if bound.IP.IsUnspecified() {
		hosts = []string{"127.0.0.1"}
		for _, ip := range port.LocalAddresses() {
			if ip.Is4() {
				hosts = append(hosts, ip.String())
			}
		}
	}
	scheme := "http://"
	if s.options.TLS != nil {
		scheme = "https://"
	}
	for i, host := range hosts {
		hosts[i] = scheme + net.JoinHostPort(host, strconv.Itoa(bound.Port)) + "/"
	}
	return hosts
}

// outsideAddresses returns where r's client may find the media port, besides the port's own addresses:
// at the advertised ones, and where it found HTTP. The latter sees through Docker, routers and SSH tunnels.
func (s *Server) outsideAddresses(r *http.Request) []netip.AddrPort {
	media := s.media.Address()
	var found []netip.AddrPort
	add := func(host, number string, patience time.Duration) error {
		ips, err := resolve(r.Context(), host, patience)
		for _, ip := range ips {
			if n, err := strconv.ParseUint(number, 10, 16); err == nil {
				found = append(found, netip.AddrPortFrom(ip.Unmap().WithZone(""), uint16(n)))
			} else {
				found = append(found, netip.AddrPortFrom(ip.Unmap().WithZone(""), media.Port()))
			}
		}
		return err
	}
	for _, address := range s.options.Advertise {
		host, number := splitAddress(address)
		if err := add(host, number, 2*time.Second); err != nil {
			s.log().Warn("cannot resolve the advertised address", "address", address, "error", err)
		}
	}
	if !media.Addr().IsLoopback() || IsLoopback(r.Host) {
		host, number := splitAddress(r.Host)
		if !s.sharesPort || isProxied(r) {
			number = ""
		}
		_ = add(host, number, 300*time.Millisecond) // only a guess
	}
	return found
}

func resolve(ctx context.Context, host string, patience time.Duration) ([]netip.Addr, error) {
	if strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
}
