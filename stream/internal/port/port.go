// Package port carries every WebRTC session, and HTTP too, on one port number: UDP and TCP.
package port

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"time"

	"github.com/pion/ice/v2"
	"github.com/pion/logging"
	"github.com/pion/transport/v2"
	"github.com/pion/transport/v2/stdnet"
	"github.com/pion/webrtc/v3"
)

// Port is the pair of sockets that all sessions share.
type Port struct {
	address  netip.AddrPort
	udp      ice.UDPMux
	tcp      ice.TCPMux
	splitter *splitter
}

// silent keeps pion from writing to standard output.
var silent = &logging.DefaultLoggerFactory{Writer: io.Discard}

// Open listens on HOST:PORT. A client has the time patience to say what it wants.
func Open(address string, patience time.Duration) (*Port, error) {
	listener, socket, err := listenBoth(address)
	if err != nil {
		return nil, err
	}
	// Room for the key frames of many viewers. The system grants what it allows.
	_ = socket.SetReadBuffer(4 << 20)
	_ = socket.SetWriteBuffer(4 << 20)
	bound := listener.Addr().(*net.TCPAddr).AddrPort()
	p := &Port{address: unmap(bound), splitter: split(listener, patience)}
	p.udp = newUDPMux(socket)
	p.tcp = lastingTCPMux{ice.NewTCPMuxDefault(ice.TCPMuxParams{
		Listener: p.splitter.ice, Logger: silent.NewLogger(""), ReadBufferSize: 16,
		WriteBufferSize:      512 << 10, // beyond this a stalled viewer loses packets; a write never blocks
		FirstStunBindTimeout: patience, AliveDurationForConnFromStun: patience,
	})}
	return p, nil
}

func listenBoth(address string) (net.Listener, *net.UDPConn, error) {
	_, number, _ := net.SplitHostPort(address)
	for attempt := 0; ; attempt++ {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return nil, nil, err
		}
		socket, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(listener.Addr().(*net.TCPAddr).AddrPort()))
		if err == nil {
			return listener, socket, nil
		}
		_ = listener.Close()
		if number != "0" || attempt == 20 { // a free TCP port may be taken for UDP
			return nil, nil, fmt.Errorf("video needs the UDP port too: %w", err)
		}
	}
}

// Address returns where the port listens.
func (p *Port) Address() netip.AddrPort { return p.address }

// HTTP returns the TCP connections that are not ICE's. Until it is called, they are closed.
func (p *Port) HTTP() net.Listener {
	p.splitter.servesHTTP.Store(true)
	return p.splitter.http
}

// Configure makes peer connections use the port. Their host candidates are stand-ins: see [Port.Candidates].
func (p *Port) Configure(settings *webrtc.SettingEngine) {
	configure(settings, standInNet{new(stdnet.Net)})
	settings.SetICEUDPMux(p.udp)
	settings.SetICETCPMux(p.tcp)
}

func configure(settings *webrtc.SettingEngine, network transport.Net) {
	settings.LoggerFactory = silent
	settings.SetNet(network)
	settings.DisableActiveTCP(true)
	settings.SetIncludeLoopbackCandidate(true)
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	settings.SetNetworkTypes([]webrtc.NetworkType{
		webrtc.NetworkTypeUDP4, webrtc.NetworkTypeUDP6, webrtc.NetworkTypeTCP4, webrtc.NetworkTypeTCP6,
	})
}

// Close closes the sockets.
func (p *Port) Close() error {
	return errors.Join(p.splitter.close(), p.udp.Close(), p.tcp.Close())
}

// pion wants a socket for each address that it offers, and can offer none beside the machine's.
// So it is shown one address of each family, which never reaches a packet or a client.
var (
	standIn4 = netip.MustParseAddr("127.0.0.1")
	standIn6 = netip.MustParseAddr("100::1")
)

type standInNet struct{ *stdnet.Net }

func (standInNet) Interfaces() ([]*transport.Interface, error) {
	return interfaceWith(standIn4, standIn6), nil
}

func interfaceWith(addresses ...netip.Addr) []*transport.Interface {
	only := transport.NewInterface(net.Interface{Name: "any", Flags: net.FlagUp})
	for _, address := range addresses {
		only.AddAddress(&net.IPAddr{IP: address.AsSlice()})
	}
	return []*transport.Interface{only}
}

// lastingTCPMux keeps a session reading when one of its TCP connections ends.
// Browsers open several and close the spare ones, and pion would stop at the first.
type lastingTCPMux struct{ ice.TCPMux }

func (m lastingTCPMux) GetConnByUfrag(ufrag string, isIPv6 bool, local net.IP) (net.PacketConn, error) {
	conn, err := m.TCPMux.GetConnByUfrag(ufrag, isIPv6, local)
	if err != nil {
		return nil, err
	}
	return lastingConn{conn}, nil
}

type lastingConn struct{ net.PacketConn }

func (c lastingConn) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		if n, from, err := c.PacketConn.ReadFrom(b); err == nil || from == nil {
			return n, from, err
		}
	}
}
