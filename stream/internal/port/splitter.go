package port

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// MaxConnections bounds the open TCP connections of a port. Further ones are closed at once.
const MaxConnections = 2000

// splitter sorts TCP connections by their first byte. ICE starts with the length of a small message,
// high byte first (RFC 4571), where TLS has 22 and HTTP a letter.
type splitter struct {
	listener   net.Listener
	ice, http  *branch
	servesHTTP atomic.Bool
	open       atomic.Int32
	closed     context.Context
	stop       context.CancelFunc
	workers    sync.WaitGroup
}

func split(listener net.Listener, patience time.Duration) *splitter {
	s := &splitter{listener: listener}
	s.closed, s.stop = context.WithCancel(context.Background())
	s.ice, s.http = s.newBranch(), s.newBranch()
	s.workers.Go(func() {
		for {
			conn, err := listener.Accept()
			switch {
			case errors.Is(err, net.ErrClosed):
				return
			case err != nil: // out of file descriptors, for now
				time.Sleep(100 * time.Millisecond)
			case s.open.Load() >= MaxConnections:
				_ = conn.Close()
			default:
				s.open.Add(1)
				s.workers.Go(func() { s.sort(conn, patience) })
			}
		}
	})
	return s
}

func (s *splitter) sort(raw net.Conn, patience time.Duration) {
	conn := &sortedConn{Conn: raw, unread: make([]byte, 1)}
	keep := context.AfterFunc(s.closed, func() { _ = raw.Close() })
	conn.release = sync.OnceFunc(func() {
		keep()
		s.open.Add(-1)
	})
	_ = raw.SetReadDeadline(time.Now().Add(patience))
	_, err := io.ReadFull(raw, conn.unread)
	_ = raw.SetReadDeadline(time.Time{})
	switch {
	case err == nil && conn.unread[0] <= 2:
		s.ice.give(iceConn{conn})
	case err == nil && s.servesHTTP.Load():
		s.http.give(conn)
	default:
		_ = conn.Close()
	}
}

// close also closes every connection.
func (s *splitter) close() error {
	s.stop()
	err := s.listener.Close()
	s.workers.Wait()
	return err
}

// branch is a [net.Listener] for one kind of connection.
type branch struct {
	address net.Addr
	conns   chan net.Conn
	closed  context.Context
	stop    context.CancelFunc
}

func (s *splitter) newBranch() *branch {
	b := &branch{address: s.listener.Addr(), conns: make(chan net.Conn)}
	b.closed, b.stop = context.WithCancel(s.closed)
	return b
}

func (b *branch) give(conn net.Conn) {
	select {
	case b.conns <- conn:
	case <-b.closed.Done():
		_ = conn.Close()
	}
}

func (b *branch) Accept() (net.Conn, error) {
	select {
	case conn := <-b.conns:
		return conn, nil
	case <-b.closed.Done():
		return nil, net.ErrClosed
	}
}

func (b *branch) Close() error {
	b.stop()
	return nil
}

func (b *branch) Addr() net.Addr { return b.address }

// sortedConn gives back the byte by which it was sorted.
type sortedConn struct {
	net.Conn
	unread  []byte
	release func()
}

func (c *sortedConn) Read(b []byte) (int, error) {
	if len(c.unread) == 0 {
		return c.Conn.Read(b)
	}
	n := copy(b, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

// CloseWrite lets net/http deliver a refusal to a client that is still sending.
func (c *sortedConn) CloseWrite() error { return c.Conn.(*net.TCPConn).CloseWrite() }

func (c *sortedConn) Close() error {
	c.release()
	return c.Conn.Close()
}

// iceConn claims to have arrived at the stand-in address, under which pion looks for its session.
type iceConn struct{ net.Conn }

func (c iceConn) LocalAddr() net.Addr {
	local := *c.Conn.LocalAddr().(*net.TCPAddr)
	if local.IP.To4() != nil {
		local.IP = standIn4.AsSlice()
	} else {
		local.IP = standIn6.AsSlice()
	}
	return &local
}
