package capture

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"

	"gocv.io/x/gocv"

	"github.com/adaflow/adaflow/capture/internal/av"
)

var errStopped = errors.New("the stream has stopped")

func openStream(ctx context.Context, source string, options Options) (_ decoder, err error) {
	a, _ := parseAddress(source)
	if err := a.check(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = a.redact(err)
		}
	}()
	timeout := fmt.Sprintf("timeout;%d", options.timeout().Microseconds())
	ffmpegOptions := timeout + "|fpsprobesize;2" // or FFmpeg watches 20 frames before it gives the first
	if a.scheme == "rtsp" || a.scheme == "rtsps" {
		// Over UDP, lost packets smear the picture, and the smear would be measured as motion.
		ffmpegOptions += fmt.Sprintf("|rtsp_transport;tcp|allowed_media_types;video|probesize;50000000|analyzeduration;%d",
			firstFrameTimeout.Microseconds())
	}
	demuxer, err := av.Open(ctx, a.url, ffmpegOptions)
	if err != nil {
		return nil, err
	}
	if !demuxer.Endless() {
		return openVideo(a.name, a.url, timeout, demuxer)
	}
	return openLive(ctx, a.name, options.timeout(), func(ctx context.Context) (connection, error) { return relay(ctx, demuxer) })
}

// relay takes a demuxer over, and passes its packets to OpenCV through a pipe. On the network itself, OpenCV
// could not be interrupted, and would hold up every other source while it waited for a dead one.
func relay(ctx context.Context, demuxer *av.Demuxer) (connection, error) {
	ctx, cancel := context.WithCancel(ctx)
	context.AfterFunc(ctx, demuxer.Interrupt)
	_, about, err := describeVideo(demuxer)
	var pipeOut, pipeIn *os.File
	if err == nil {
		pipeOut, pipeIn, err = os.Pipe()
	}
	if err != nil {
		cancel()
		demuxer.Close()
		return connection{}, err
	}
	about.live, about.stamped, about.frames = true, demuxer.Stamped(), 0
	if about.rate > 1000 { // a stream with no rate gives its 90 kHz clock
		about.rate = defaultRate
	}
	c := connection{about: about, read: func(d *decoded, capture *gocv.VideoCapture) bool { return d.grab(capture, true) }}

	flowing, ended := make(chan bool, 1), make(chan struct{})
	var cause error
	go func() {
		defer pipeIn.Close()
		defer close(flowing)
		defer close(ended) // before the pipe, so that the cause is there when the pictures stop
		defer demuxer.Close()
		cause = copyPackets(ctx, demuxer, pipeIn, flowing)
	}()
	c.lost = func() error {
		select {
		case <-ended:
			return cause
		default:
			return errors.New("the stream cannot be decoded")
		}
	}
	c.release = func() {
		cancel()
		_ = pipeOut.Close()
		<-ended
	}
	if <-flowing { // even if the stream has ended since: its packets wait in the pipe
		c.capture, err = openFFmpeg(fmt.Sprint("pipe:", pipeOut.Fd()), av.RemuxOptions, liveThreads(about))
	} else {
		err = cause
	}
	if err != nil {
		c.release()
	}
	return c, err
}

// liveThreads returns as few decoding threads as will keep up, as each after the first holds back a frame.
func liveThreads(about description) int {
	const pixelsPerThread = 1920 * 1080 * 30 // in a second
	size := about.layout.stored
	threads := int(math.Round(float64(size.X*size.Y) * about.rate / pixelsPerThread))
	return min(max(threads, 1), runtime.GOMAXPROCS(0), maxDecoderThreads)
}

// copyPackets runs from the first key frame, at which it sends true on flowing, until there is an error.
func copyPackets(ctx context.Context, demuxer *av.Demuxer, pipe *os.File, flowing chan<- bool) error {
	remuxer, err := demuxer.Remux(pipe.Fd())
	if err != nil {
		return err
	}
	defer remuxer.Close()
	var pace pacer
	for started := false; ; {
		packet, err := demuxer.Next()
		switch {
		case err != nil:
			return errStopped
		case !started && !packet.Key:
			continue
		case !started:
			started = true
			flowing <- true
		}
		if demuxer.Segmented() { // seconds of video come at once
			if err := pace.wait(ctx, packet.Time); err != nil {
				return err
			}
		}
		if err := remuxer.Write(packet.Time); err != nil {
			return err
		}
	}
}
