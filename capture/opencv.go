package capture

import (
	"cmp"
	"errors"
	"math"
	"os"
	"sync"
	"time"

	"gocv.io/x/gocv"

	"github.com/adaflow/adaflow/capture/internal/av"
)

// OpenCV takes FFmpeg's options from this variable alone, when it opens a source.
const ffmpegOptionsVariable = "OPENCV_FFMPEG_CAPTURE_OPTIONS"

var ffmpegOptionsLock sync.Mutex

// autoRotation is CAP_PROP_ORIENTATION_AUTO, for which gocv has no name.
const autoRotation gocv.VideoCaptureProperties = 49

// openFFmpeg opens a URL through OpenCV's FFmpeg back end. The error can hold a password.
// The back end is always named, as OpenCV would otherwise go on to run the string as a GStreamer pipeline.
func openFFmpeg(url, options string) (capture *gocv.VideoCapture, err error) {
	ffmpegOptionsLock.Lock()
	defer ffmpegOptionsLock.Unlock()
	// The variable is never left empty or unset: OpenCV has its own default for the second, and C may be reading.
	if err := os.Setenv(ffmpegOptionsVariable, cmp.Or(options, "analyzeduration;0")); err != nil {
		return nil, err
	}
	complaint := av.Listen(func() { capture, err = gocv.VideoCaptureFileWithAPI(url, gocv.VideoCaptureFFmpeg) })
	if err != nil {
		_ = capture.Close()
		return nil, errors.New(cmp.Or(complaint, "no answer that OpenCV can read as video"))
	}
	capture.Set(autoRotation, 0) // some versions turn the wrong way, and none mirrors
	return capture, nil
}

// timestamp returns the time that OpenCV has for the last frame, or 0.
func timestamp(capture *gocv.VideoCapture) time.Duration {
	ms := capture.Get(gocv.VideoCapturePosMsec)
	if !(math.Abs(ms) < 1e12) {
		return 0
	}
	return time.Duration(math.Round(ms * float64(time.Millisecond)))
}
