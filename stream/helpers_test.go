package stream

import (
	"context"
	"fmt"
	"image/color"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pion/ice/v2"
	"github.com/pion/interceptor"
	"github.com/pion/logging"
	"github.com/pion/webrtc/v3"

	"github.com/adaflow/adaflow/picture"
	"github.com/adaflow/adaflow/stream/internal/vp8"
)

// startServer serves on a free loopback port, with the view "flow", and a bare page that has the client module as `client`.
func startServer(t testing.TB, options Options) *Server {
	t.Helper()
	if options.Listen == "" {
		options.Listen = "127.0.0.1:0"
	}
	if options.Logger == nil {
		options.Logger = slog.New(slog.DiscardHandler)
	}
	s, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	s.View("flow")
	s.Handle("GET /webrtc.js", Public, http.FileServer(http.Dir("page")))
	s.Handle("GET /{$}", Public, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!DOCTYPE html><video></video><p></p><script type="module">
			import * as client from "./webrtc.js";
			const show = (status) => { window.state = status.state; document.querySelector("p").innerText = status.message; };
			Object.assign(window, {client, show, video: document.querySelector("video")});
		</script>`)
	}))
	served := make(chan error)
	go func() { served <- s.Serve(context.Background()) }()
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	return s
}

func eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for start := time.Now(); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("never happened:", what)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type reply struct {
	status int
	header http.Header
	body   string
}

// call sends a request with headers given as name, value, …
func call(t testing.TB, method, target, body string, headers ...string) reply {
	t.Helper()
	request := must(http.NewRequest(method, target, strings.NewReader(body)))
	for i := 0; i < len(headers); i += 2 {
		if headers[i] == "Host" {
			request.Host = headers[i+1]
		} else if headers[i+1] != "" {
			request.Header.Set(headers[i], headers[i+1])
		}
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	return reply{response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
}

func post(t testing.TB, endpoint, offer string, headers ...string) reply {
	t.Helper()
	return call(t, "POST", endpoint, offer, append([]string{"Content-Type", typeSDP}, headers...)...)
}

func (r reply) location(endpoint string) string {
	return must(must(url.Parse(endpoint)).Parse(r.header.Get("Location"))).String()
}

// deadOffer is a good offer behind which there is nobody.
func deadOffer(direction string) string {
	return strings.ReplaceAll(`v=0
o=- 1 2 IN IP4 127.0.0.1
s=-
t=0 0
a=group:BUNDLE 0
m=video 9 UDP/TLS/RTP/SAVPF 96
c=IN IP4 0.0.0.0
a=ice-ufrag:abcd
a=ice-pwd:0123456789012345678901
a=fingerprint:sha-256 `+strings.Repeat("AB:", 31)+`AB
a=setup:actpass
a=mid:0
a=`+direction+`
a=rtcp-mux
a=rtpmap:96 VP8/90000
`, "\n", "\r\n")
}

func solid(width, height int, c color.RGBA) *picture.I420 {
	p := picture.NewI420(width, height)
	y, cb, cr := picture.FromRGB(c)
	for i := range p.Y {
		p.Y[i] = y
	}
	for i := range p.Cb {
		p.Cb[i], p.Cr[i] = cb, cr
	}
	return p
}

var (
	red   = color.RGBA{255, 0, 0, 255}
	green = color.RGBA{40, 200, 90, 255}
)

func near(got [3]int, want color.RGBA, tolerance int) bool {
	for i, value := range []uint8{want.R, want.G, want.B} {
		if max(got[i]-int(value), int(value)-got[i]) > tolerance {
			return false
		}
	}
	return true
}

// publish shows the pictures that draw returns at 30 a second, until the test ends.
func publish(t testing.TB, v *View, draw func(index int) *picture.I420) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		start := time.Now()
		for i, tick := 0, time.Tick(time.Second/30); ctx.Err() == nil; i++ {
			if <-tick; v.Watched() {
				v.Publish(draw(i), time.Since(start))
			}
		}
	})
	t.Cleanup(func() {
		cancel()
		running.Wait()
	})
}

// noise draws pictures that take all the bits they are given.
func noise(width, height int) func(int) *picture.I420 {
	p, random := solid(width, height, green), rand.New(rand.NewPCG(1, 2))
	return func(int) *picture.I420 {
		for i := range p.Y {
			p.Y[i] = uint8(120 + random.IntN(16))
		}
		return p
	}
}

// client is a WHEP or WHIP client made of pion, on loopback.
type client struct {
	peer          *webrtc.PeerConnection
	socket        *faultySocket
	session, etag string
	track         atomic.Pointer[webrtc.TrackRemote]

	frames, keyFrames, width atomic.Int64
	onFrame                  func(data []byte, t time.Duration)
}

// faultySocket loses every nth large packet in either direction, or all packets.
type faultySocket struct {
	net.PacketConn
	loseEvery, count atomic.Int64
	dead             atomic.Bool
}

func (s *faultySocket) loses(size int) bool {
	n := s.loseEvery.Load()
	return s.dead.Load() || n > 0 && size > 300 && s.count.Add(1)%n == 0
}

func (s *faultySocket) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		if n, from, err := s.PacketConn.ReadFrom(b); err != nil || !s.loses(n) {
			return n, from, err
		}
	}
}

func (s *faultySocket) WriteTo(b []byte, to net.Addr) (int, error) {
	if s.loses(len(b)) {
		return len(b), nil
	}
	return s.PacketConn.WriteTo(b, to)
}

func newClient(t testing.TB, network webrtc.NetworkType) *client {
	c := &client{socket: &faultySocket{PacketConn: must(net.ListenPacket("udp", "127.0.0.1:0"))}}
	var settings webrtc.SettingEngine
	settings.LoggerFactory = &logging.DefaultLoggerFactory{Writer: io.Discard}
	settings.SetNetworkTypes([]webrtc.NetworkType{network})
	settings.SetIncludeLoopbackCandidate(true)
	settings.SetIPFilter(net.IP.IsLoopback)
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	settings.SetSRTPReplayProtectionWindow(maxHeldPackets)
	settings.SetICETimeouts(time.Minute, time.Minute, 100*time.Millisecond)
	if network == webrtc.NetworkTypeUDP4 {
		settings.SetICEUDPMux(webrtc.NewICEUDPMux(settings.LoggerFactory.NewLogger(""), c.socket))
	}
	codecs, interceptors := new(webrtc.MediaEngine), new(interceptor.Registry)
	if err := codecs.RegisterDefaultCodecs(); err != nil {
		t.Fatal(err)
	}
	if err := webrtc.RegisterDefaultInterceptors(codecs, interceptors); err != nil {
		t.Fatal(err)
	}
	api := webrtc.NewAPI(webrtc.WithSettingEngine(settings), webrtc.WithMediaEngine(codecs), webrtc.WithInterceptorRegistry(interceptors))
	c.peer = must(api.NewPeerConnection(webrtc.Configuration{}))
	c.peer.OnTrack(func(track *webrtc.TrackRemote, _ *webrtc.RTPReceiver) { c.receive(track) })
	return c
}

func (c *client) close() {
	_ = c.peer.Close()
	_ = c.socket.Close()
}

func (c *client) receive(track *webrtc.TrackRemote) {
	c.track.Store(track)
	var frames assembler
	for {
		packet, _, err := track.ReadRTP()
		if err != nil {
			return
		}
		frames.push(packet, time.Now())
		for data, t := frames.pop(); data != nil; data, t = frames.pop() {
			if width, _, isKey := vp8.KeyFrameSize(data); isKey {
				c.width.Store(int64(width))
				c.keyFrames.Add(1)
			}
			if c.onFrame != nil {
				c.onFrame(data, t)
			}
			c.frames.Add(1)
		}
	}
}

func (c *client) connect(t testing.TB, endpoint string, headers ...string) {
	t.Helper()
	offer := must(c.peer.CreateOffer(nil))
	gathered := webrtc.GatheringCompletePromise(c.peer)
	if err := c.peer.SetLocalDescription(offer); err != nil {
		t.Fatal(err)
	}
	<-gathered
	r := post(t, endpoint, offer.SDP, headers...)
	if r.status != http.StatusCreated {
		t.Fatalf("offer: %d %s", r.status, r.body)
	}
	c.session, c.etag = r.location(endpoint), r.header.Get("ETag")
	if err := c.peer.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: r.body}); err != nil {
		t.Fatal(err)
	}
}

// play offers audio as well, as most players do.
func (c *client) play(t testing.TB, endpoint string, headers ...string) *client {
	t.Helper()
	for _, kind := range []webrtc.RTPCodecType{webrtc.RTPCodecTypeAudio, webrtc.RTPCodecTypeVideo} {
		must(c.peer.AddTransceiverFromKind(kind, webrtc.RTPTransceiverInit{Direction: webrtc.RTPTransceiverDirectionRecvonly}))
	}
	c.connect(t, endpoint, headers...)
	return c
}

func watch(t testing.TB, endpoint string, headers ...string) *client {
	t.Helper()
	c := newClient(t, webrtc.NetworkTypeUDP4)
	t.Cleanup(c.close)
	return c.play(t, endpoint, headers...)
}

// waitFrames waits for n more frames.
func (c *client) waitFrames(t testing.TB, n int64) {
	t.Helper()
	want := c.frames.Load() + n
	eventually(t, fmt.Sprint(n, " more frames"), func() bool { return c.frames.Load() >= want })
}
