package streamtest

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pion/ice/v2"
	"github.com/pion/interceptor"
	"github.com/pion/logging"
	"github.com/pion/webrtc/v3"

	"github.com/adaflow/adaflow/internal/testkit"
	"github.com/adaflow/adaflow/stream/internal/vp8"
)

// Client is a WHEP or WHIP client made of pion, on loopback. It counts the frames that could be decoded.
type Client struct {
	Peer          *webrtc.PeerConnection
	Socket        *FaultySocket
	Session, ETag string
	Setup         string // the DTLS role to offer, if not "actpass"
	Track         atomic.Pointer[webrtc.TrackRemote]

	Frames, KeyFrames, Width atomic.Int64
}

// FaultySocket loses every nth large packet in either direction, or all packets.
type FaultySocket struct {
	net.PacketConn
	LoseEvery, Count atomic.Int64
	Dead             atomic.Bool
}

func (s *FaultySocket) loses(size int) bool {
	n := s.LoseEvery.Load()
	return s.Dead.Load() || n > 0 && size > 300 && s.Count.Add(1)%n == 0
}

// ReadFrom implements [net.PacketConn].
func (s *FaultySocket) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		if n, from, err := s.PacketConn.ReadFrom(b); err != nil || !s.loses(n) {
			return n, from, err
		}
	}
}

// WriteTo implements [net.PacketConn].
func (s *FaultySocket) WriteTo(b []byte, to net.Addr) (int, error) {
	if s.loses(len(b)) {
		return len(b), nil
	}
	return s.PacketConn.WriteTo(b, to)
}

// NewClient returns a client that uses one kind of network.
func NewClient(t testing.TB, network webrtc.NetworkType) *Client {
	return NewClientAt(t, network, "127.0.0.1:0")
}

// NewClientAt is NewClient with the address of the UDP socket.
func NewClientAt(t testing.TB, network webrtc.NetworkType, address string) *Client {
	c := &Client{Socket: &FaultySocket{PacketConn: testkit.Must(net.ListenPacket("udp", address))}}
	var settings webrtc.SettingEngine
	settings.LoggerFactory = &logging.DefaultLoggerFactory{Writer: io.Discard}
	settings.SetNetworkTypes([]webrtc.NetworkType{network})
	settings.SetIncludeLoopbackCandidate(true)
	settings.SetIPFilter(net.IP.IsLoopback)
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	settings.SetSRTPReplayProtectionWindow(vp8.MaxHeldPackets)
	settings.SetICETimeouts(time.Minute, time.Minute, 100*time.Millisecond)
	if network == webrtc.NetworkTypeUDP4 {
		settings.SetICEUDPMux(webrtc.NewICEUDPMux(settings.LoggerFactory.NewLogger(""), c.Socket))
	}
	codecs, interceptors := new(webrtc.MediaEngine), new(interceptor.Registry)
	if err := codecs.RegisterDefaultCodecs(); err != nil {
		t.Fatal(err)
	}
	if err := webrtc.RegisterDefaultInterceptors(codecs, interceptors); err != nil {
		t.Fatal(err)
	}
	api := webrtc.NewAPI(webrtc.WithSettingEngine(settings), webrtc.WithMediaEngine(codecs), webrtc.WithInterceptorRegistry(interceptors))
	c.Peer = testkit.Must(api.NewPeerConnection(webrtc.Configuration{}))
	c.Peer.OnTrack(func(track *webrtc.TrackRemote, _ *webrtc.RTPReceiver) { c.receive(track) })
	return c
}

// Close ends the connection, but leaves the session undeleted.
func (c *Client) Close() {
	_ = c.Peer.Close()
	_ = c.Socket.Close()
}

func (c *Client) receive(track *webrtc.TrackRemote) {
	c.Track.Store(track)
	var frames vp8.Assembler
	for {
		packet, _, err := track.ReadRTP()
		if err != nil {
			return
		}
		frames.Push(packet, time.Now())
		for data, _ := frames.Pop(); data != nil; data, _ = frames.Pop() {
			if width, _, isKey := vp8.KeyFrameSize(data); isKey {
				c.Width.Store(int64(width))
				c.KeyFrames.Add(1)
			}
			c.Frames.Add(1)
		}
	}
}

// Connect offers the tracks added so far.
func (c *Client) Connect(t testing.TB, endpoint string, headers ...string) {
	t.Helper()
	offer := testkit.Must(c.Peer.CreateOffer(nil))
	gathered := webrtc.GatheringCompletePromise(c.Peer)
	if err := c.Peer.SetLocalDescription(offer); err != nil {
		t.Fatal(err)
	}
	<-gathered
	r := Post(t, endpoint, strings.ReplaceAll(offer.SDP, "actpass", cmp.Or(c.Setup, "actpass")), headers...)
	if r.Status != http.StatusCreated {
		t.Fatalf("offer: %d %s", r.Status, r.Body)
	}
	c.Session, c.ETag = r.Location(endpoint), r.Header.Get("ETag")
	if err := c.Peer.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: r.Body}); err != nil {
		t.Fatal(err)
	}
}

// Play offers audio as well, as most players do.
func (c *Client) Play(t testing.TB, endpoint string, headers ...string) *Client {
	t.Helper()
	for _, kind := range []webrtc.RTPCodecType{webrtc.RTPCodecTypeAudio, webrtc.RTPCodecTypeVideo} {
		testkit.Must(c.Peer.AddTransceiverFromKind(kind, webrtc.RTPTransceiverInit{Direction: webrtc.RTPTransceiverDirectionRecvonly}))
	}
	c.Connect(t, endpoint, headers...)
	return c
}

// Watch plays a view over UDP until the test ends.
func Watch(t testing.TB, endpoint string, headers ...string) *Client {
	t.Helper()
	c := NewClient(t, webrtc.NetworkTypeUDP4)
	t.Cleanup(c.Close)
	return c.Play(t, endpoint, headers...)
}

// WaitFrames waits for n more frames.
func (c *Client) WaitFrames(t testing.TB, n int64) {
	t.Helper()
	want := c.Frames.Load() + n
	testkit.Eventually(t, fmt.Sprint(n, " more frames"), func() bool { return c.Frames.Load() >= want })
}
