package stream

import (
	"bytes"
	"context"
	"errors"
	"image/color"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/pion/webrtc/v3"
	"github.com/pion/webrtc/v3/pkg/media"

	"github.com/adaflow/adaflow/internal/testkit"
	"github.com/adaflow/adaflow/picture"
	"github.com/adaflow/adaflow/stream/internal/streamtest"
	"github.com/adaflow/adaflow/stream/internal/vp8"
)

// startSender returns a WHIP client and its way to send a frame.
func startSender(t *testing.T, s *Server) (*streamtest.Client, func([]byte)) {
	c := streamtest.NewClient(t, webrtc.NetworkTypeUDP4)
	t.Cleanup(c.Close)
	track := testkit.Must(webrtc.NewTrackLocalStaticSample(vp8Codec, "video", "camera"))
	testkit.Must(c.Peer.AddTrack(track))
	c.Connect(t, s.URL()+"whip")
	return c, func(data []byte) { _ = track.WriteSample(media.Sample{Data: data, Duration: 40 * time.Millisecond}) }
}

func keyFrame(p *picture.I420) []byte {
	encoder := testkit.Must(vp8.NewEncoder(p.Width, p.Height, 1e6))
	defer encoder.Close()
	return bytes.Clone(testkit.Must(encoder.Encode(p, 3000, true)))
}

func TestCameraOutlivesBadFramesAndSenders(t *testing.T) {
	s := startServer(t, Options{})
	camera := s.Camera()
	var got picture.I420
	var last time.Duration
	expect := func(send func([]byte), width, height int, want color.RGBA) {
		t.Helper()
		data := keyFrame(solid(width, height, want))
		testkit.Eventually(t, "the picture arrives", func() bool {
			send(data)
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			defer cancel()
			at, err := camera.Read(ctx, &got)
			if err != nil {
				return false
			}
			if at <= last {
				t.Errorf("time went from %v to %v", last, at)
			}
			last = at
			c := got.At(width-1, height-1).(color.RGBA)
			return got.Width == width && got.Height == height && near([3]int{int(c.R), int(c.G), int(c.B)}, want, 4)
		})
	}
	first, send := startSender(t, s)
	expect(send, 65, 33, red)
	send(bytes.Repeat([]byte{0x10, 0x02, 0x00}, 900))
	expect(send, 48, 64, green)

	camera.mu.Lock()
	camera.heard = time.Now().Add(time.Hour)
	camera.mu.Unlock()
	if r := streamtest.Post(t, s.URL()+"whip", streamtest.DeadOffer("sendonly")); r.Status != http.StatusConflict {
		t.Errorf("a second sender: %d", r.Status)
	}
	huge := keyFrame(solid(MaxCameraSide+16, 16, red))
	testkit.Eventually(t, "a huge picture ends the session", func() bool {
		send(huge)
		return streamtest.Call(t, "GET", first.Session, "").Status == http.StatusNotFound
	})

	silent, send := startSender(t, s)
	expect(send, 32, 32, red)
	testkit.Eventually(t, "the sender counts as silent", func() bool { return !camera.Sending() })
	_, send = startSender(t, s)
	expect(send, 16, 16, green)
	testkit.Eventually(t, "the silent sender is gone", func() bool { return streamtest.Call(t, "GET", silent.Session, "").Status == http.StatusNotFound })

	_ = s.Close()
	testkit.Eventually(t, "the camera ends", func() bool {
		_, err := camera.Read(t.Context(), &got)
		return errors.Is(err, io.EOF)
	})
}
