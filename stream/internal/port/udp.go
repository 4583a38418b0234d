package port

import (
	"bytes"
	"errors"
	"maps"
	"net"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/pion/stun"
)

// udpMux shares a socket between sessions, and implements ice.UDPMux. pion's own goes by the client's address
// alone, so that a client who gets the address of a vanished one, as behind NAT, is not heard until that times out.
// Here checks go by the session that they name, and a session takes an address over by answering one.
type udpMux struct {
	socket *net.UDPConn

	mu       sync.RWMutex
	sessions map[sessionKey]*udpSession
	owners   map[netip.AddrPort]*udpSession
}

type sessionKey struct {
	ufrag string
	is4   bool
}

type datagram struct {
	data []byte
	from netip.AddrPort
}

func newUDPMux(socket *net.UDPConn) *udpMux {
	m := &udpMux{socket: socket, sessions: map[sessionKey]*udpSession{}, owners: map[netip.AddrPort]*udpSession{}}
	go m.read()
	return m
}

func (m *udpMux) read() {
	buffer := make([]byte, 2048)
	for {
		n, from, err := m.socket.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if from = unmap(from); err == nil {
			m.deliver(buffer[:n], from)
		}
	}
}

func (m *udpMux) deliver(data []byte, from netip.AddrPort) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	session := m.owners[from]
	if check := parseSTUN(data, stun.BindingRequest); check != nil {
		names, _ := check.Get(stun.AttrUsername)
		ufrag, _, _ := strings.Cut(string(names), ":")
		session = m.sessions[sessionKey{ufrag, from.Addr().Is4()}]
	}
	if session != nil {
		select {
		case session.received <- datagram{bytes.Clone(data), from}:
		default:
		}
	}
}

// parseSTUN returns nil unless data is a message of the given type.
func parseSTUN(data []byte, kind stun.MessageType) *stun.Message {
	if !stun.IsMessage(data) {
		return nil
	}
	if message := (&stun.Message{Raw: data}); message.Decode() == nil && message.Type == kind {
		return message
	}
	return nil
}

func unmap(a netip.AddrPort) netip.AddrPort { return netip.AddrPortFrom(a.Addr().Unmap(), a.Port()) }

func (m *udpMux) GetListenAddresses() []net.Addr {
	number := m.socket.LocalAddr().(*net.UDPAddr).Port
	return []net.Addr{&net.UDPAddr{IP: standIn4.AsSlice(), Port: number}, &net.UDPAddr{IP: standIn6.AsSlice(), Port: number}}
}

func (m *udpMux) GetConn(ufrag string, local net.Addr) (net.PacketConn, error) {
	key := sessionKey{ufrag, local.(*net.UDPAddr).IP.To4() != nil}
	s := &udpSession{mux: m, key: key, received: make(chan datagram, 256), closed: make(chan struct{})}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sessions[key] = s
	return s, nil
}

// RemoveConnByUfrag has nothing to do, as pion also closes each connection.
func (m *udpMux) RemoveConnByUfrag(string) {}

func (m *udpMux) Close() error { return m.socket.Close() }

// udpSession is one session's share of the socket, for one address family.
type udpSession struct {
	mux      *udpMux
	key      sessionKey
	received chan datagram
	closed   chan struct{}
}

func (s *udpSession) ReadFrom(b []byte) (int, net.Addr, error) {
	select {
	case d := <-s.received:
		return copy(b, d.data), net.UDPAddrFromAddrPort(d.from), nil
	case <-s.closed:
		return 0, nil, net.ErrClosed
	}
}

func (s *udpSession) WriteTo(b []byte, address net.Addr) (int, error) {
	m, to := s.mux, unmap(address.(*net.UDPAddr).AddrPort())
	m.mu.RLock()
	owner := m.owners[to]
	m.mu.RUnlock()
	if owner != s {
		if owner != nil && parseSTUN(b, stun.BindingSuccess) == nil {
			return len(b), nil
		}
		m.mu.Lock()
		if m.sessions[s.key] == s {
			m.owners[to] = s
		}
		m.mu.Unlock()
	}
	return m.socket.WriteToUDPAddrPort(b, to)
}

func (s *udpSession) Close() error {
	m := s.mux
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.sessions[s.key] == s {
		delete(m.sessions, s.key)
		maps.DeleteFunc(m.owners, func(_ netip.AddrPort, owner *udpSession) bool { return owner == s })
		close(s.closed)
	}
	return nil
}

func (s *udpSession) LocalAddr() net.Addr              { return s.mux.socket.LocalAddr() }
func (s *udpSession) SetDeadline(time.Time) error      { return nil }
func (s *udpSession) SetReadDeadline(time.Time) error  { return nil }
func (s *udpSession) SetWriteDeadline(time.Time) error { return nil }
