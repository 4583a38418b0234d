package port

import (
	"net"
	"net/netip"
	"slices"

	"github.com/pion/transport/v2"
	"github.com/pion/transport/v2/stdnet"
	"github.com/pion/webrtc/v3"
)

// Detour is for a client on this machine that refuses loopback addresses, as Firefox does. Its peer connection
// gets a UDP socket of its own at each of the machine's other addresses, which hears this machine alone.
// Unlike with [Port.Configure], the host candidates are real.
func Detour(settings *webrtc.SettingEngine) {
	configure(settings, detourNet{new(stdnet.Net), LocalAddresses()})
}

type detourNet struct {
	*stdnet.Net
	own []netip.Addr
}

func (n detourNet) Interfaces() ([]*transport.Interface, error) { return interfaceWith(n.own...), nil }

func (n detourNet) ListenUDP(network string, address *net.UDPAddr) (transport.UDPConn, error) {
	socket, err := n.Net.ListenUDP(network, address)
	if err != nil || address == nil || address.IP == nil { // one without an address is for STUN
		return socket, err
	}
	return ownSocket{socket, n.own}, nil
}

type ownSocket struct {
	transport.UDPConn
	own []netip.Addr
}

func (s ownSocket) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		n, from, err := s.ReadFromUDP(b)
		if err != nil || slices.Contains(s.own, from.AddrPort().Addr().Unmap()) {
			return n, from, err
		}
	}
}
