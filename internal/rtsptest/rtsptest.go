// Package rtsptest runs an RTSP camera on the loopback interface, for tests: MediaMTX's server library,
// playing H.264 in a loop. It can be stopped, silenced, and started again with another video.
package rtsptest

import (
	"bytes"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v5"
	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/description"
	"github.com/bluenviron/gortsplib/v5/pkg/format"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"

	"github.com/adaflow/adaflow/internal/testkit"
)

// Rate is the number of frames a second that a camera sends.
const Rate = 25

// Video is H.264, as the NAL units of each frame.
type Video [][][]byte

// Encode makes a video of an input of the ffmpeg program's, such as "-i", "clip.mp4".
func Encode(t testing.TB, input ...string) Video {
	t.Helper()
	coded := testkit.FFmpeg(t, nil, append(slices.Clip(input),
		"-c:v", "libx264", "-preset", "ultrafast", "-pix_fmt", "yuv420p", "-g", "10", "-x264-params", "aud=1", "-f", "h264", "-")...)
	var video Video
	for _, frame := range bytes.Split(coded, []byte{0, 0, 0, 1, byte(h264.NALUTypeAccessUnitDelimiter)})[1:] {
		var units h264.AnnexB
		if err := units.Unmarshal(frame[1:]); err != nil {
			t.Fatal(err)
		}
		video = append(video, units)
	}
	return video
}

// Camera is an RTSP server that keeps its port from one start to the next.
type Camera struct {
	// User and Password, if set before Start, are asked of viewers.
	User, Password string
	// Silent, while true, holds back the video but keeps connections open.
	Silent atomic.Bool

	t       testing.TB
	address string
	stop    func()
}

// New returns a camera that has an address but is not running. It stops at the end of the test.
func New(t testing.TB) *Camera {
	t.Helper()
	c := &Camera{t: t, address: testkit.ReservePort(t)}
	t.Cleanup(c.Stop)
	return c
}

// Address returns the camera's host and port.
func (c *Camera) Address() string { return c.address }

// URL returns the address of the video, without a user or password.
func (c *Camera) URL() string { return "rtsp://" + c.address + "/video" }

// listen waits for the last listener to go: a program that another test is starting holds a copy of it for a moment.
func (c *Camera) listen(h gortsplib.ServerHandler) (server *gortsplib.Server) {
	c.t.Helper()
	testkit.Eventually(c.t, c.address+" is free", func() bool {
		server = &gortsplib.Server{Handler: h, RTSPAddress: c.address}
		return server.Start() == nil
	})
	return server
}

// Start serves a video until Stop.
func (c *Camera) Start(video Video) {
	c.t.Helper()
	codec := &format.H264{PayloadTyp: 96, PacketizationMode: 1}
	media := &description.Media{Type: description.MediaTypeVideo, Formats: []format.Format{codec}}
	h := &handler{user: c.User, password: c.Password, ready: make(chan struct{})}
	server := c.listen(h)
	h.stream = &gortsplib.ServerStream{Server: server, Desc: &description.Session{Medias: []*description.Media{media}}}
	if err := h.stream.Initialize(); err != nil {
		c.t.Fatal(err)
	}
	close(h.ready)
	encoder, err := codec.CreateEncoder()
	if err != nil {
		c.t.Fatal(err)
	}
	done := make(chan struct{})
	var sending sync.WaitGroup
	sending.Go(func() {
		ticks := time.Tick(time.Second / Rate)
		for i := 0; ; i++ {
			select {
			case <-done:
				return
			case <-ticks:
			}
			if c.Silent.Load() {
				continue
			}
			packets, _ := encoder.Encode(video[i%len(video)]) // a failure shows as a lack of frames
			for _, packet := range packets {
				packet.Timestamp = uint32(i * codec.ClockRate() / Rate)
				_ = h.stream.WritePacketRTP(media, packet)
			}
		}
	})
	c.stop = func() {
		close(done)
		sending.Wait()
		h.stream.Close()
		server.Close()
	}
}

// Stop closes the port and every connection.
func (c *Camera) Stop() {
	if c.stop != nil {
		c.stop()
		c.stop = nil
	}
}

type handler struct {
	user, password string
	ready          chan struct{}
	stream         *gortsplib.ServerStream
}

func (h *handler) admit(conn *gortsplib.ServerConn, request *base.Request) (*base.Response, *gortsplib.ServerStream, error) {
	if h.user != "" && !conn.VerifyCredentials(request, h.user, h.password) {
		return &base.Response{StatusCode: base.StatusUnauthorized}, nil, liberrors.ErrServerAuth{}
	}
	<-h.ready
	return &base.Response{StatusCode: base.StatusOK}, h.stream, nil
}

func (h *handler) OnDescribe(ctx *gortsplib.ServerHandlerOnDescribeCtx) (*base.Response, *gortsplib.ServerStream, error) {
	return h.admit(ctx.Conn, ctx.Request)
}

func (h *handler) OnSetup(ctx *gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	return h.admit(ctx.Conn, ctx.Request)
}

func (h *handler) OnPlay(*gortsplib.ServerHandlerOnPlayCtx) (*base.Response, error) {
	return &base.Response{StatusCode: base.StatusOK}, nil
}
