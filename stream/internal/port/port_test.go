package port

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/pion/transport/v2/stdnet"
)

func TestIsTarget(t *testing.T) {
	for candidate, want := range map[string]bool{
		"1 1 udp 1 203.0.113.5 50000 typ srflx raddr 0.0.0.0 rport 0": true,
		"1 1 UDP 1 2001:db8::1 50000 typ host":                        true,
		"1 2 udp 1 203.0.113.5 50000 typ host":                        false,
		"1 1 tcp 1 203.0.113.5 50000 typ host tcptype passive":        false,
		"1 1 udp 1 203.0.113.5 53 typ host":                           false,
		"1 1 udp 1 127.0.0.1 50000 typ host":                          false,
		"1 1 udp 1 169.254.0.9 50000 typ host":                        false,
		"1 1 udp 1 224.0.0.251 5353 typ host":                         false,
		"1 1 udp 1 name.local 50000 typ host":                         false,
		"1 1 udp":                                                     false,
	} {
		if IsTarget(candidate) != want {
			t.Errorf("%s: want %v", candidate, want)
		}
	}
}

func TestADetourHearsOnlyItsOwnAddresses(t *testing.T) {
	socket, err := detourNet{new(stdnet.Net), []netip.Addr{netip.MustParseAddr("127.0.0.1")}}.ListenUDP("udp", &net.UDPAddr{IP: net.IP{127, 0, 0, 1}})
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	for _, from := range []byte{2, 1} {
		sender, err := net.DialUDP("udp", &net.UDPAddr{IP: net.IP{127, 0, 0, from}}, socket.LocalAddr().(*net.UDPAddr))
		if err != nil {
			t.Skip("this system has only one loopback address:", err)
		}
		_, _ = sender.Write([]byte{from})
		_ = sender.Close()
	}
	got := make([]byte, 1)
	if _, from, err := socket.ReadFrom(got); err != nil || got[0] != 1 {
		t.Errorf("heard %v, %v", from, err)
	}
}

func TestATakenUDPPortIsNamed(t *testing.T) {
	p, err := Open("127.0.0.1:0", time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	_ = p.splitter.close()
	if _, err := Open(p.Address().String(), time.Minute); err == nil || !strings.Contains(err.Error(), "UDP") {
		t.Errorf("got %v", err)
	}
}

func TestConnectionsPastTheLimitAreClosed(t *testing.T) {
	p, err := Open("127.0.0.1:0", time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	p.splitter.open.Add(MaxConnections)
	conn, err := net.Dial("tcp", p.Address().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_ = conn.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}
