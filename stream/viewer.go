package stream

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/pion/interceptor"
	"github.com/pion/rtcp"
	"github.com/pion/sdp/v3"
	"github.com/pion/webrtc/v3"
)

const (
	queueLength     = 16          // frames that wait for one viewer; with more, it skips to a key frame
	keyRequestGap   = time.Second // the least time between the key frames that one viewer can ask for
	playoutDelayURI = "http://www.webrtc.org/experiments/rtp-hdrext/playout-delay"
)

// viewer is the WHEP end of a session.
type viewer struct {
	view   *View
	track  *track
	sender *webrtc.RTPSender
	link   link
	frames chan *frame

	ready    atomic.Bool // connected
	askedKey atomic.Bool

	// These belong to the view's broadcast.
	seat        seat
	lastGranted time.Time // a key frame that it asked for
}

func (*viewer) direction() string { return "recvonly" }

func (*viewer) configure(codecs *webrtc.MediaEngine, interceptors *interceptor.Registry) error {
	const video = webrtc.RTPCodecTypeVideo
	for _, feedback := range []webrtc.RTCPFeedback{
		{Type: "nack"}, {Type: "nack", Parameter: "pli"}, {Type: "ccm", Parameter: "fir"}, {Type: "transport-cc"},
	} {
		codecs.RegisterFeedback(feedback, video)
	}
	return errors.Join(
		codecs.RegisterHeaderExtension(webrtc.RTPHeaderExtensionCapability{URI: sdp.TransportCCURI}, video),
		codecs.RegisterHeaderExtension(webrtc.RTPHeaderExtensionCapability{URI: playoutDelayURI}, video),
		webrtc.ConfigureRTCPReports(interceptors))
}

// attach runs under the server's lock.
func (w *viewer) attach(c *session) error {
	s := c.server
	if s.viewers >= s.options.MaxViewers {
		return refusal{http.StatusServiceUnavailable, fmt.Sprintf("the server has reached its limit of %d viewers", s.options.MaxViewers)}
	}
	w.track, w.frames = newTrack(&w.link, &w.view.sentBytes), make(chan *frame, queueLength)
	transceiver, err := c.peer.AddTransceiverFromTrack(w.track,
		webrtc.RTPTransceiverInit{Direction: webrtc.RTPTransceiverDirectionSendonly})
	if err != nil {
		return err
	}
	w.sender = transceiver.Sender()
	s.viewers++
	w.view.join(w) // already, so that a picture is there when the connection is
	return nil
}

func (w *viewer) run(c *session) {
	defer func() {
		w.view.leave(w)
		c.server.mu.Lock()
		defer c.server.mu.Unlock()
		c.server.viewers--
	}()
	select {
	case <-c.connected:
	case <-c.ctx.Done():
		return
	}
	go readRTCP(c.ctx, w.sender.Read, w.takeFeedback)
	w.ready.Store(true)
	for {
		select {
		case f := <-w.frames:
			w.track.send(c.ctx, f)
		case <-c.ctx.Done():
			return
		}
	}
}

func (w *viewer) wantsKey() bool {
	if !w.seat.inStep {
		return len(w.frames) == 0 // one who is still behind would lose it
	}
	return w.askedKey.Load() && time.Since(w.lastGranted) >= keyRequestGap
}

// enqueue never waits.
func (w *viewer) enqueue(f *frame) {
	if !f.key && !w.seat.inStep {
		return
	}
	if f.key && w.askedKey.Swap(false) {
		w.lastGranted = time.Now()
	}
	select {
	case w.frames <- f:
		w.seat.inStep = true
	default:
		w.seat.inStep = false
	}
}

func (w *viewer) takeFeedback(packet rtcp.Packet) {
	switch p := packet.(type) {
	case *rtcp.PictureLossIndication, *rtcp.FullIntraRequest:
		w.askedKey.Store(true)
	case *rtcp.TransportLayerNack:
		if !w.track.resend(p) {
			w.askedKey.Store(true)
		}
	case *rtcp.TransportLayerCC:
		w.link.add(w.track.readArrivals(p), time.Now())
	case *rtcp.ReceiverReport:
		if r, ok := w.track.readReception(p); ok {
			w.link.add(r, time.Now())
		}
	}
}

// readRTCP hands over packets until ctx ends and the peer connection closes. It skips malformed ones.
func readRTCP(ctx context.Context, read func([]byte) (int, interceptor.Attributes, error), handle func(rtcp.Packet)) {
	buffer := make([]byte, 1500)
	for ctx.Err() == nil {
		n, _, err := read(buffer)
		if isClosed(err) {
			return
		}
		packets, _ := rtcp.Unmarshal(buffer[:n])
		for _, packet := range packets {
			handle(packet)
		}
	}
}
