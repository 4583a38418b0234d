package capture

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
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
	picture  decoded
	frames   int
	// calls counts the attempts to decode a frame, failures included.
	calls  int
	damage *damageLog
	// since is time.Since, except in a test.
	since func(time.Time) time.Duration
}

// openCVPatience is just under the 30 s after which OpenCV abandons a call, and fails all later ones. A local
// file takes that long only if the process was suspended meanwhile, or its disk hung.
const openCVPatience = 29 * time.Second

// maxStalls is how often one step may outlast that patience before it counts as failed.
const maxStalls = 20

// maxDecoderThreads is the most that FFmpeg recommends. Each takes memory for its frames.
const maxDecoderThreads = 16

var errNoFrames = errors.New("it holds no frames that can be decoded")

var videoExtensions = strings.Fields(`.3g2 .3gp .264 .265 .asf .avi .divx .dv .f4v .flv .gif .h264 .h265 .hevc .ivf .m2t .m2ts
	.m2v .m4v .mjpeg .mjpg .mkv .mov .mp4 .mpeg .mpg .mts .mxf .nut .ogv .qt .rm .rmvb .ts .vob .webm .wmv .y4m`)

// IsVideo reports whether a file's name is that of a video. [Open] reads a video of any name.
func IsVideo(path string) bool {
	return slices.Contains(videoExtensions, strings.ToLower(filepath.Ext(path)))
}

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
			capture, err := openFFmpeg(url, ffmpegOptions, min(runtime.GOMAXPROCS(0), maxDecoderThreads))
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
		open: open, capture: capture, demuxer: demuxer, picture: decoded{mat: gocv.NewMat()}, damage: newDamageLog(name),
		timeline: timeline{packets: demuxer, step: interval(about.rate)},
		about:    about, since: time.Since,
	}, nil
}

func describeVideo(demuxer *av.Demuxer) (av.Video, description, error) {
	stream, err := demuxer.Video(flow.MaxSide)
	if err == nil && stream.Size.X == 0 {
		err = errNoFrames
	}
	return stream, description{
		layout: layout{stream.Size, stream.PixelAspect, stream.Orientation, stream.Scan},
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
func (v *video) next(ctx context.Context, keep func(time.Duration) bool) (*decoded, time.Duration, error) {
	due, expected := v.timeline.upcoming()
	wanted := !expected || keep(v.timeline.timeOf(due))
	for lost := 0; ctx.Err() == nil; lost++ {
		_, more := v.timeline.upcoming()
		if !v.decode(wanted) {
			if !more {
				return nil, 0, v.end(lost)
			}
			v.timeline.lose()
			continue
		}
		if stored := v.about.layout.stored; v.picture.size != stored {
			return nil, 0, sizeChanged(stored, v.picture.size, fmt.Sprint("frame ", v.frames))
		}
		v.frames++
		at := v.timeline.show(timestamp(v.capture))
		v.damage.note(at, lost > 0)
		if !wanted || !expected && !keep(at) {
			return nil, at, nil
		}
		return &v.picture, at, nil
	}
	return nil, 0, ctx.Err()
}

// decode moves on by a frame. After a suspension, it finds its place again with a new capture.
func (v *video) decode(wanted bool) bool {
	defer func() { v.calls++ }()
	for behind, stalls := 0, 0; stalls < maxStalls; {
		start := time.Now()
		advanced := v.picture.grab(v.capture, wanted && behind == 0)
		switch {
		case v.since(start) >= openCVPatience:
			capture, err := v.open()
			if err != nil {
				return false
			}
			_ = v.capture.Close()
			v.capture, behind, stalls = capture, v.calls, stalls+1
		case behind == 0:
			return advanced
		default:
			behind--
		}
	}
	return false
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
	v.picture.close()
	v.demuxer.Close()
	v.damage.close()
}
