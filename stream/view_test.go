package stream

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/pion/rtcp"
	"github.com/pion/webrtc/v3"
	"go.uber.org/goleak"

	"github.com/adaflow/adaflow/internal/testkit"
	"github.com/adaflow/adaflow/stream/internal/streamtest"
)

func TestEncodesOnceAndOnlyWhileWatched(t *testing.T) {
	s := startServer(t, Options{})
	view, wake := s.View("flow"), make(chan struct{}, 1)
	view.Notify(wake)
	view.Publish(solid(64, 48, red), 0)
	if view.Watched() || view.Stats() != (ViewStats{}) || len(wake) != 0 {
		t.Fatalf("with no viewer: %+v", view.Stats())
	}
	// The source is paused, and yet each viewer gets a picture.
	var clients []*streamtest.Client
	for range 3 {
		clients = append(clients, streamtest.Watch(t, s.URL()+"whep/flow"))
		clients[len(clients)-1].WaitFrames(t, 1)
	}
	if !view.Watched() || len(wake) != 1 {
		t.Error("the view does not know of its viewers")
	}
	publish(t, view, noise(64, 48))
	clients[2].WaitFrames(t, 20)
	for _, c := range clients {
		streamtest.Call(t, "DELETE", c.Session, "")
	}
	stats := view.Stats()
	received := func() (sum int64) {
		for _, c := range clients {
			sum += c.Frames.Load()
		}
		return sum
	}
	testkit.Eventually(t, "viewers share frames", func() bool { return received() > 3*stats.Encoded/2 })
	view.Publish(solid(64, 48, red), 0)
	if view.Watched() || view.Stats() != stats || stats.SentBytes == 0 {
		t.Errorf("after the last viewer: %+v, then %+v", stats, view.Stats())
	}
}

func TestMountedUnderAPathOverTCP(t *testing.T) {
	s := testkit.Must(New(Options{}))
	defer s.Close()
	web := httptest.NewServer(http.StripPrefix("/video", s))
	defer web.Close()
	s.View("a b/flow").Publish(solid(8192, 1024, red), 0)
	c := streamtest.NewClient(t, webrtc.NetworkTypeTCP4)
	defer c.Close()
	c.Play(t, web.URL+"/video/whep/a%20b/flow").WaitFrames(t, 1)
	if width := c.Width.Load(); width != 4096 {
		t.Errorf("a huge picture came %d wide, want it halved", width)
	}
	if r := streamtest.Call(t, "DELETE", c.Session, ""); r.Status != http.StatusOK {
		t.Errorf("DELETE %s: %d", c.Session, r.Status)
	}
}

func TestKeyFrameRequestsAreGrantedAndLimited(t *testing.T) {
	s := startServer(t, Options{})
	publish(t, s.View("flow"), noise(64, 48))
	c := streamtest.Watch(t, s.URL()+"whep/flow")
	c.WaitFrames(t, 1)
	start := time.Now()
	testkit.Eventually(t, "three key frames", func() bool {
		_ = c.Peer.WriteRTCP([]rtcp.Packet{&rtcp.PictureLossIndication{MediaSSRC: uint32(c.Track.Load().SSRC())}})
		return c.KeyFrames.Load() >= 3
	})
	if elapsed := time.Since(start); elapsed < keyRequestGap {
		t.Errorf("two requests were granted within %v", elapsed)
	}
}

func TestLostPacketsAreSentAgain(t *testing.T) {
	s := startServer(t, Options{})
	publish(t, s.View("flow"), noise(160, 120))
	c := streamtest.Watch(t, s.URL()+"whep/flow")
	c.WaitFrames(t, 1)
	c.Socket.LoseEvery.Store(20)
	// This client never asks for a key frame, and counts a frame only if it has all before it.
	testkit.Eventually(t, "five losses", func() bool { return c.Socket.Count.Load() > 100 })
	c.WaitFrames(t, 20)
}

func TestAStalledViewerSkipsToAKeyFrame(t *testing.T) {
	w := &viewer{frames: make(chan *frame, queueLength)}
	w.enqueue(&frame{})
	if len(w.frames) != 0 || !w.wantsKey() {
		t.Fatal("a viewer must start with a key frame")
	}
	w.enqueue(&frame{key: true})
	for range 2 * queueLength {
		w.enqueue(&frame{})
	}
	if w.wantsKey() {
		t.Error("a viewer who cannot take a key frame costs the others one")
	}
	for range queueLength {
		<-w.frames
	}
	if w.enqueue(&frame{}); len(w.frames) != 0 || !w.wantsKey() {
		t.Error("after a gap, a viewer must wait for a key frame")
	}
}

func TestVanishedViewersAndDeadOffersAreRemoved(t *testing.T) {
	t.Cleanup(http.DefaultClient.CloseIdleConnections)
	before := goleak.IgnoreCurrent()
	t.Run("serve", func(t *testing.T) {
		s := startServer(t, Options{})
		s.Camera()
		view := s.View("flow")
		publish(t, view, noise(64, 48))
		s.patience = 3 * time.Second
		var gone *streamtest.Client
		testkit.Eventually(t, "a viewer connects in time", func() bool {
			if !view.Watched() {
				gone = streamtest.Watch(t, s.URL()+"whep/flow")
			}
			return gone.Frames.Load() > 0
		})
		gone.Socket.Dead.Store(true)
		streamtest.Post(t, s.URL()+"whep/flow", streamtest.DeadOffer("recvonly"))
		streamtest.Post(t, s.URL()+"whip", streamtest.DeadOffer("sendonly"))
		testkit.Eventually(t, "all sessions end", func() bool {
			s.mu.Lock()
			defer s.mu.Unlock()
			return len(s.sessions) == 0 && s.viewers == 0 && !view.Watched()
		})
	})
	http.DefaultClient.CloseIdleConnections()
	var leak error
	defer func() { t.Log(leak) }()
	testkit.Eventually(t, "all goroutines end", func() bool {
		leak = goleak.Find(before)
		return leak == nil
	})
}

func TestAViewerMayHaveTheAddressOfAVanishedOne(t *testing.T) {
	s := startServer(t, Options{})
	s.patience = time.Hour
	publish(t, s.View("flow"), noise(64, 48))
	gone := streamtest.Watch(t, s.URL()+"whep/flow")
	gone.WaitFrames(t, 1)
	gone.Socket.Dead.Store(true)
	gone.Close()
	next := streamtest.NewClientAt(t, webrtc.NetworkTypeUDP4, gone.Socket.LocalAddr().String())
	defer next.Close()
	next.Play(t, s.URL()+"whep/flow").WaitFrames(t, 5)
}

func TestMediaClock(t *testing.T) {
	const ms = time.Millisecond
	var clock mediaClock
	start := time.Now()
	first := clock.next(start, time.Hour, true)
	for _, step := range []struct {
		why                string
		wall, source, want time.Duration
		isNew              bool
	}{
		{"the source's interval, not the wall's", 45 * ms, time.Hour + 33*ms, 33 * ms, true},
		{"a dropped frame", 100 * ms, time.Hour + 100*ms, 100 * ms, true},
		{"a repeat", 600 * ms, time.Hour + 100*ms, 600 * ms, false},
		{"a slow source", 700 * ms, time.Hour + 710*ms, 710 * ms, true},
		{"a loop", 740 * ms, 0, 750 * ms, true},
		{"after it", 770 * ms, 33 * ms, 783 * ms, true},
		{"a jump ahead", 800 * ms, time.Minute, 813 * ms, true},
		{"the same time twice", 800 * ms, time.Minute, 814 * ms, true},
	} {
		if got := clock.next(start.Add(step.wall), step.source, step.isNew) - first; got != step.want {
			t.Errorf("%s: %v, want %v", step.why, got, step.want)
		}
	}
}
