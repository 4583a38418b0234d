package port

import (
	"io"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestTargets(t *testing.T) {
	open, local := &Port{address: netip.MustParseAddrPort("[::]:8080")}, &Port{address: netip.MustParseAddrPort("127.0.0.1:8080")}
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
		if got := open.Targets(candidate, false); (got != nil) != want {
			t.Errorf("%s: %v", candidate, got)
		}
		if got := local.Targets(candidate, false); got != nil {
			t.Errorf("%s, from loopback: %v", candidate, got)
		}
		for _, target := range local.Targets(candidate, true) {
			if !slices.Contains(LocalAddresses(), netip.MustParseAddr(strings.Fields(target)[4])) {
				t.Errorf("%s: a loopback port would knock at %s", candidate, target)
			}
		}
	}
}

func TestATakenUDPPortIsNamed(t *testing.T) {
	p, err := Open("127.0.0.1:0", time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = p.Close() }()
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
	defer func() { _ = p.Close() }()
	p.splitter.open.Add(MaxConnections)
	conn, err := net.Dial("tcp", p.Address().String())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close() }()
	_ = conn.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := conn.Read(make([]byte, 1)); err != io.EOF {
		t.Errorf("got %v", err)
	}
}
