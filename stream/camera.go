package stream

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/pion/interceptor"
	"github.com/pion/rtcp"
	"github.com/pion/webrtc/v3"

	"github.com/adaflow/adaflow/internal/wait"
	"github.com/adaflow/adaflow/picture"
	"github.com/adaflow/adaflow/stream/internal/vp8"
)

// senderSilence is how long a sender must have given no picture before another may take its place.
const senderSilence = 3 * time.Second

// Camera gives the pictures that a browser, or another WHIP client, sends. It takes one sender at a time,
// and outlives them.
type Camera struct {
	log           *slog.Logger
	arrived, shut chan struct{}

	mu     sync.Mutex
	sender *session
	heard  time.Time
	clock  mediaClock
	latest timedPicture
	isNew  bool
}

func newCamera(log *slog.Logger) *Camera {
	return &Camera{log: log, arrived: make(chan struct{}, 1), shut: make(chan struct{})}
}

// Read waits for a picture that it has not given before, puts the newest in dst, and returns its time.
// It resizes dst as needed. Times keep the sender's intervals, and always rise.
// Once the server is closed it returns [io.EOF].
func (c *Camera) Read(ctx context.Context, dst *picture.I420) (time.Duration, error) {
	for {
		select {
		case <-ctx.Done():
			return 0, ctx.Err()
		case <-c.shut:
			return 0, io.EOF
		case <-c.arrived:
		}
		c.mu.Lock()
		isNew, t := c.isNew, c.latest.time
		if c.isNew = false; isNew {
			dst.CopyFrom(&c.latest.I420)
		}
		c.mu.Unlock()
		if isNew {
			return t, nil
		}
	}
}

// Sending reports whether a sender has the camera and keeps it supplied.
func (c *Camera) Sending() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.isTaken()
}

func (c *Camera) isTaken() bool { return c.sender != nil && time.Since(c.heard) < senderSilence }

func (c *Camera) close() { close(c.shut) }

// deliver takes p, and leaves another picture in its place.
func (c *Camera) deliver(from *session, p *picture.I420, t time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sender != from {
		return
	}
	c.heard, c.isNew = time.Now(), true
	c.latest.I420, *p = *p, c.latest.I420
	c.latest.time = c.clock.next(c.heard, t, true)
	wait.Wake(c.arrived)
}

// sender is the WHIP end of a session.
type sender struct {
	camera *Camera
	video  chan *webrtc.TrackRemote
}

func (*sender) direction() string { return "sendonly" }

// configure asks for retransmissions, and gives the reports by which the sender sets its bitrate.
func (*sender) configure(codecs *webrtc.MediaEngine, interceptors *interceptor.Registry) error {
	return webrtc.RegisterDefaultInterceptors(codecs, interceptors)
}

func (s *sender) attach(c *session) error {
	camera := s.camera
	camera.mu.Lock()
	defer camera.mu.Unlock()
	if camera.isTaken() {
		return refusal{http.StatusConflict, "another camera is sending"}
	}
	if camera.sender != nil {
		camera.sender.end()
	}
	camera.sender, camera.heard = c, time.Now()
	s.video = make(chan *webrtc.TrackRemote, 1)
	c.peer.OnTrack(func(track *webrtc.TrackRemote, receiver *webrtc.RTPReceiver) {
		if track.Kind() == webrtc.RTPCodecTypeVideo {
			select {
			case s.video <- track:
				readRTCP(c.ctx, receiver.Read, func(rtcp.Packet) {}) // for the interceptors
				return
			default:
			}
		}
		for err := error(nil); c.ctx.Err() == nil && !isClosed(err); { // sound is of no use here
			_, _, err = track.ReadRTP()
		}
	})
	return nil
}

func (s *sender) run(c *session) {
	camera := s.camera
	select {
	case track := <-s.video:
		camera.log.Info("a camera is sending")
		if err := s.receive(c, track); err != nil {
			camera.log.Error("dropping the camera", "error", err)
		} else {
			camera.log.Info("the camera has left")
		}
	case <-c.ctx.Done():
	}
	camera.mu.Lock()
	defer camera.mu.Unlock()
	if camera.sender == c {
		camera.sender = nil
	}
}

func (s *sender) receive(c *session, track *webrtc.TrackRemote) error {
	decoder, err := vp8.NewDecoder()
	if err != nil {
		return err
	}
	defer decoder.Close()
	var (
		frames   vp8.Assembler
		decoded  picture.I420
		askedKey time.Time
	)
	for c.ctx.Err() == nil {
		_ = track.SetReadDeadline(time.Now().Add(100 * time.Millisecond))
		packet, _, err := track.ReadRTP()
		now := time.Now()
		if isClosed(err) {
			break
		} else if err == nil {
			frames.Push(packet, now)
		}
		for data, t := frames.Pop(); data != nil; data, t = frames.Pop() {
			switch shown, err := decoder.Decode(&decoded, data); {
			case errors.Is(err, vp8.ErrTooLarge):
				return err
			case err != nil:
				frames.BreakOff()
			case shown:
				s.camera.deliver(c, &decoded, t)
			}
		}
		if frames.NeedsKey(now) && now.Sub(askedKey) > keyRequestGap/2 {
			askedKey = now
			_ = c.peer.WriteRTCP([]rtcp.Packet{&rtcp.PictureLossIndication{MediaSSRC: uint32(track.SSRC())}})
		}
	}
	return nil
}

// isClosed tells the end of a stream from a bad packet or a time-out.
func isClosed(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrClosedPipe) || errors.Is(err, net.ErrClosed)
}
