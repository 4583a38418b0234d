package capture

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"gocv.io/x/gocv"

	"github.com/adaflow/adaflow/capture/internal/av"
	"github.com/adaflow/adaflow/flow"
)

// video decodes a recording with OpenCV, while a demuxer reads the same packets to check on it.
type video struct {
	capture  *gocv.VideoCapture
	open     func() (*gocv.VideoCapture, error)
	demuxer  *av.Demuxer
	timeline timeline
	about    description
	bgr      gocv.Mat
	frames   int
	// calls counts the attempts to decode a frame, failures included.
	calls  int
	delay  int
	damage *damageLog
	// since is time.Since, except in a test.
	since func(time.Time) time.Duration
}

// openCVPatience is just under the 30 s after which OpenCV abandons a call, and fails all later ones. A local
// file takes that long only if the process was suspended meanwhile, or its disk hung.
const openCVPatience = 29 * time.Second

// maxStalls is how often one step may outlast that patience before it counts as failed.
const maxStalls = 20

var errNoFrames = errors.New("it holds no frames that can be decoded")

func openVideoFile(path string) (decoder, error) {
	if err := checkFile(path); err != nil {
		return nil, err
	}
	url := "file:" + path // or FFmpeg would take what precedes a colon for a protocol
	demuxer, err := av.Open(context.Background(), url, "")
	if err != nil {
		return nil, err
	}
	return openVideo(path, url, "", demuxer)
}

// openVideo takes the demuxer over, and closes it on failure.
func openVideo(name, url, ffmpegOptions string, demuxer *av.Demuxer) (_ decoder, err error) {
	defer func() {
		if err != nil {
			demuxer.Close()
		}
	}()
	stream, about, err := describeVideo(demuxer)
	if err != nil {
		return nil, err
	}
	if stream.Undercounted && !strings.ContainsAny(url, "\r\n") { // a line break would end the name in the playlist
		url, ffmpegOptions = hideFrameCount(url, ffmpegOptions)
	}
	open := func() (*gocv.VideoCapture, error) {
		for stalls := 1; ; stalls++ {
			start := time.Now()
			capture, err := openFFmpeg(url, ffmpegOptions)
			if time.Since(start) < openCVPatience || stalls == maxStalls {
				return capture, err
			}
			if err == nil {
				_ = capture.Close()
			}
		}
	}
	capture, err := open()
	if err != nil {
		return nil, err
	}
	return &video{
		open: open, capture: capture, demuxer: demuxer, bgr: gocv.NewMat(), damage: newDamageLog(name), delay: stream.Delay,
		timeline: timeline{packets: demuxer, size: stream.Size, step: interval(about.rate)},
		about:    about, since: time.Since,
	}, nil
}

func describeVideo(demuxer *av.Demuxer) (av.Video, description, error) {
	stream, err := demuxer.Video(flow.MaxSide)
	if err == nil && stream.Size.X == 0 {
		err = errNoFrames
	}
	return stream, description{
		layout: layout{stream.Size, stream.PixelAspect, stream.Orientation, stream.Scan, stream.BT709},
		rate:   cmp.Or(stream.Rate, defaultRate), frames: stream.Frames,
	}, cmp.Or(err, checkSize(stream.Size))
}

// hideFrameCount wraps a URL in a playlist of one. OpenCV stops at the header's count of frames, and a playlist has none.
func hideFrameCount(url, ffmpegOptions string) (string, string) {
	quoted := "'" + strings.ReplaceAll(url, "'", `'\''`) + "'"
	playlist := base64.StdEncoding.EncodeToString([]byte("ffconcat version 1.0\nfile " + quoted + "\n"))
	protocols := "data,file"
	if !strings.HasPrefix(url, "file:") {
		protocols = "data,http,https,tcp,tls"
	}
	return "data:text/plain;base64," + playlist, strings.TrimPrefix(ffmpegOptions+"|safe;0|protocol_whitelist;"+protocols, "|")
}

func (v *video) describe() description { return v.about }

// next takes a failure of OpenCV's for the end only when no packet is left: it fails on a damaged one too.
func (v *video) next(ctx context.Context, keep func(time.Duration) bool) (*gocv.Mat, time.Duration, error) {
	due, expected := v.timeline.upcoming()
	wanted := !expected || keep(v.timeline.timeOf(due))
	for lost := 0; ctx.Err() == nil; lost++ {
		_, more := v.timeline.upcoming()
		// OpenCV gives stale pictures from the moment that its decoder meets another size.
		for i, packet := range v.timeline.ahead(v.delay + 1) {
			if stored := v.about.layout.stored; packet.Size != stored {
				return nil, 0, sizeChanged(stored, packet.Size, fmt.Sprint("frame ", v.frames+i))
			}
		}
		if !v.decode(wanted) {
			if !more {
				return nil, 0, v.end(lost)
			}
			v.timeline.lose()
			continue
		}
		v.frames++
		at := v.timeline.show(timestamp(v.capture))
		v.damage.note(at, lost > 0)
		if !wanted || !expected && !keep(at) {
			return nil, at, nil
		}
		return &v.bgr, at, nil
	}
	return nil, 0, ctx.Err()
}

// decode moves on by a frame. After a suspension, it finds its place again with a new capture.
func (v *video) decode(wanted bool) bool {
	defer func() { v.calls++ }()
	for behind, stalls := 0, 0; stalls < maxStalls; {
		start := time.Now()
		decoded := v.advance(wanted && behind == 0)
		switch {
		case v.since(start) >= openCVPatience:
			capture, err := v.open()
			if err != nil {
				return false
			}
			_ = v.capture.Close()
			v.capture, behind, stalls = capture, v.calls, stalls+1
		case behind == 0:
			return decoded
		default:
			behind--
		}
	}
	return false
}

func (v *video) advance(wanted bool) bool {
	if wanted {
		return readPicture(v.capture, &v.bgr)
	}
	before := v.capture.Get(gocv.VideoCapturePosFrames) // gocv drops the result of Grab
	v.capture.Grab(1)
	return v.capture.Get(gocv.VideoCapturePosFrames) > before
}

// end tells how the file ended, given the number of packets at its end that gave no frame.
func (v *video) end(lost int) error {
	switch {
	case v.demuxer.Truncated():
		return fmt.Errorf("%w: it ends after %d frames", ErrTruncated, v.frames)
	case v.frames == 0:
		return errNoFrames
	case lost > 1: // one is ordinary: the second field of the last frame
		return fmt.Errorf("%w: the %d frames after frame %d cannot be decoded", ErrTruncated, lost, v.frames-1)
	}
	return io.EOF
}

func (v *video) close() {
	_ = v.capture.Close()
	_ = v.bgr.Close()
	v.demuxer.Close()
	v.damage.close()
}
