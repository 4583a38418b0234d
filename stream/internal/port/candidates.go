package port

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
)

// LocalAddresses returns the addresses that others may reach this machine by, IPv4 first.
func LocalAddresses() []netip.Addr {
	var found []netip.Addr
	interfaces, _ := net.Interfaces()
	for _, device := range interfaces {
		if device.Flags&net.FlagRunning == 0 {
			continue
		}
		addresses, _ := device.Addrs()
		for _, address := range addresses {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil && prefix.Addr().IsGlobalUnicast() {
				found = append(found, prefix.Addr())
			}
		}
	}
	slices.SortStableFunc(found, func(a, b netip.Addr) int { return a.BitLen() - b.BitLen() })
	return found
}

// Candidates returns the ICE host candidates (RFC 8839) of the port: for the addresses that are known
// to lead to it from outside, then for its own. Any over UDP ranks above all over TCP.
func (p *Port) Candidates(outside []netip.AddrPort) []string {
	own := []netip.Addr{p.address.Addr()}
	if p.address.Addr().IsUnspecified() {
		own = LocalAddresses()
	}
	addresses := slices.Clone(outside)
	for _, ip := range own {
		addresses = append(addresses, netip.AddrPortFrom(ip, p.address.Port()))
	}
	const udpPriority, tcpPriority, mostAddresses = 126<<24 | 0xffff<<8 | 255, 90<<24 | 0xffff<<8 | 255, 12
	var candidates []string
	for i, a := range addresses {
		if slices.Index(addresses, a) == i && len(candidates) < 2*mostAddresses {
			candidates = append(candidates,
				fmt.Sprintf("u%d 1 udp %d %s %d typ host", i, udpPriority-i<<8, a.Addr(), a.Port()),
				fmt.Sprintf("t%d 1 tcp %d %s %d typ host tcptype passive", i, tcpPriority-i<<8, a.Addr(), a.Port()))
		}
	}
	return candidates
}

// IsTarget reports whether a client's candidate is one to send checks to. Clients cannot aim the server
// at its own loopback, at a link-local or multicast address, or at a system port.
func IsTarget(candidate string) bool {
	fields := strings.Fields(candidate)
	if len(fields) < 8 || fields[1] != "1" || !strings.EqualFold(fields[2], "udp") {
		return false
	}
	target, _ := netip.ParseAddrPort(net.JoinHostPort(fields[4], fields[5]))
	return target.Addr().IsGlobalUnicast() && target.Port() >= 1024
}
