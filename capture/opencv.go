package capture

import (
	"cmp"
	"errors"
	"image"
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
func openFFmpeg(url, options string, threads int) (capture *gocv.VideoCapture, err error) {
	ffmpegOptionsLock.Lock()
	defer ffmpegOptionsLock.Unlock()
	// The variable is never left empty or unset: OpenCV has its own default for the second, and C may be reading.
	if err := os.Setenv(ffmpegOptionsVariable, cmp.Or(options, "analyzeduration;0")); err != nil {
		return nil, err
	}
	complaint := av.Listen(func() {
		av.WithThreads(threads, func() { capture, err = gocv.VideoCaptureFileWithAPI(url, gocv.VideoCaptureFFmpeg) })
	})
	if err != nil {
		_ = capture.Close()
		return nil, errors.New(cmp.Or(complaint, "no answer that OpenCV can read as video"))
	}
	capture.Set(autoRotation, 0) // some versions turn the wrong way, and none mirrors
	return capture, nil
}

// decoded is a picture from OpenCV, with what it holds.
type decoded struct {
	mat gocv.Mat
	av.Picture
}

// read takes the next picture of a capture whose frames should be of the given size. It reports whether there was one.
func (d *decoded) read(capture *gocv.VideoCapture, size image.Point) (ok bool) {
	d.Picture = av.Tap(size, func() { ok = readPicture(capture, &d.mat) })
	if ok && d.Size == (image.Point{}) { // a camera's pictures do not pass through FFmpeg
		d.Size = sizeOf(d.mat)
	}
	return ok || d.Size != image.Point{} && d.Size != size
}

// skip is read for a picture of which only the size is wanted.
func (d *decoded) skip(capture *gocv.VideoCapture, size image.Point) bool {
	d.Picture = av.Tap(size, func() { capture.Grab(1) })
	return d.Size != image.Point{}
}

// timestamp returns the time that OpenCV has for the last frame, or 0.
func timestamp(capture *gocv.VideoCapture) time.Duration {
	ms := capture.Get(gocv.VideoCapturePosMsec)
	if !(math.Abs(ms) < 1e12) {
		return 0
	}
	return time.Duration(math.Round(ms * float64(time.Millisecond)))
}
