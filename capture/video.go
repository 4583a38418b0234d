package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"gocv.io/x/gocv"

	"github.com/adaflow/adaflow/capture/internal/av"
	"github.com/adaflow/adaflow/flow"
)

// video decodes a recording with OpenCV, while a demuxer reads the same packets to check on it.
type video struct {
	name     string
	capture  *gocv.VideoCapture
	demuxer  *av.Demuxer
	timeline timeline
	about    description
	bgr      gocv.Mat
	frames   int
	// warned is the time of the last warning about damage.
	warned time.Duration
}

const warningInterval = 10 * time.Second

var errNoFrames = errors.New("it holds no frames that can be decoded")

func openVideoFile(path string) (decoder, error) {
	if err := checkFile(path); err != nil {
		return nil, err
	}
	url := "file:" + path // or FFmpeg would take what precedes a colon for a protocol
	demuxer, err := av.Open(url, "")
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
	stream, err := demuxer.Video(flow.MaxSide)
	if err != nil {
		return nil, err
	}
	if stream.Size.X == 0 {
		return nil, errNoFrames
	}
	if err := checkSize(stream.Size); err != nil {
		return nil, err
	}
	capture, err := openFFmpeg(url, ffmpegOptions)
	if err != nil {
		return nil, err
	}
	rate := cmp.Or(stream.Rate, defaultRate)
	return &video{
		name: name, capture: capture, demuxer: demuxer, bgr: gocv.NewMat(), warned: -warningInterval,
		timeline: timeline{packets: demuxer, size: stream.Size, step: interval(rate)},
		about: description{
			layout: layout{stream.Size, stream.PixelAspect, stream.Orientation, stream.Scan},
			rate:   rate, frames: stream.Frames,
		},
	}, nil
}

func (v *video) describe() description { return v.about }

// next takes a failure of OpenCV's for the end only when no packet is left: it fails on a damaged one too.
func (v *video) next(ctx context.Context, keep func(time.Duration) bool) (*gocv.Mat, time.Duration, error) {
	due, expected := v.timeline.upcoming()
	wanted := !expected || keep(v.timeline.timeOf(due))
	for lost := 0; ctx.Err() == nil; lost++ {
		packet, more := v.timeline.upcoming()
		if stored := v.about.layout.stored; more && packet.Size != stored { // OpenCV would give garbage
			return nil, 0, sizeChanged(stored, packet.Size, fmt.Sprint("frame ", v.frames))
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
		if lost > 0 && at-v.warned >= warningInterval {
			slog.Warn("skipped damaged video", "source", v.name, "frame", v.frames-1, "at", at)
			v.warned = at
		}
		if !wanted || !expected && !keep(at) {
			return nil, at, nil
		}
		return &v.bgr, at, nil
	}
	return nil, 0, ctx.Err()
}

func (v *video) decode(wanted bool) bool {
	if wanted {
		return v.capture.Read(&v.bgr) && !v.bgr.Empty()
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
}
