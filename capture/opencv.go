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
	var tapped bool
	complaint := av.Listen(func() {
		tapped = av.WithThreads(threads, func() { capture, err = gocv.VideoCaptureFileWithAPI(url, gocv.VideoCaptureFFmpeg) })
	})
	if err != nil {
		err = errors.New(cmp.Or(complaint, "no answer that OpenCV can read as video"))
	} else if !tapped {
		err = errors.New("OpenCV's decoder is out of reach: link FFmpeg as shared libraries, and do not hide the program's avcodec_* symbols")
	}
	if err != nil {
		_ = capture.Close()
		return nil, err
	}
	capture.Set(autoRotation, 0) // some versions turn the wrong way, and none mirrors
	return capture, nil
}

// decoded is a picture from OpenCV: a video's or stream's as its decoder has it, and any other as BGR in mat.
type decoded struct {
	size image.Point
	mat  gocv.Mat
	av.Picture
	frame av.Frame
}

// grab moves a video or stream on by a frame, and reports whether there was one. Of one that is not wanted, it notes only the size.
func (d *decoded) grab(capture *gocv.VideoCapture, wanted bool) bool {
	ok := d.frame.Receive(func() { capture.Grab(1) })
	if ok {
		if d.size = d.frame.Size(); wanted {
			d.Picture, ok = d.frame.Picture()
		}
	}
	return ok
}

// read takes a camera's next picture, and reports whether there was one.
func (d *decoded) read(capture *gocv.VideoCapture) bool {
	ok := readPicture(capture, &d.mat)
	d.size = sizeOf(d.mat)
	return ok
}

func (d *decoded) close() {
	_ = d.mat.Close()
	d.frame.Close()
}

// timestamp returns the time that OpenCV has for the last frame, or 0.
func timestamp(capture *gocv.VideoCapture) time.Duration {
	ms := capture.Get(gocv.VideoCapturePosMsec)
	if !(math.Abs(ms) < 1e12) {
		return 0
	}
	return time.Duration(math.Round(ms * float64(time.Millisecond)))
}
