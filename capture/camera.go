package capture

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"strconv"

	"gocv.io/x/gocv"
)

func openCamera(ctx context.Context, source string, options Options) (decoder, error) {
	device := source
	if index, err := strconv.Atoi(source); err == nil {
		device = "/dev/video" + strconv.Itoa(index)
	}
	return openLive(ctx, source, options.timeout(), func(context.Context) (connection, error) {
		if err := checkDevice(device); err != nil {
			return connection{}, err
		}
		capture, err := gocv.VideoCaptureFileWithAPI(device, gocv.VideoCaptureV4L2)
		if err != nil {
			_ = capture.Close()
			return connection{}, errors.New(device + " is not a camera, or another program is using it")
		}
		configureCamera(capture, options)
		about := description{rate: defaultRate, live: true, stamped: true}
		if rate := capture.Get(gocv.VideoCaptureFPS); rate > 0 {
			about.rate = rate
		}
		lost := func() error { return errors.New("the camera gives no pictures: is it unplugged, or in use?") }
		return connection{capture: capture, read: (*decoded).read, about: about, lost: lost, release: func() {}}, nil
	})
}

// checkDevice finds the causes of failure that OpenCV does not tell apart.
func checkDevice(device string) error {
	file, err := os.OpenFile(device, os.O_RDWR, 0)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("no such camera: there is no " + device)
	case errors.Is(err, fs.ErrPermission):
		return errors.New("no permission to use " + device + ": join the group video")
	case err != nil:
		return err
	}
	return file.Close()
}

func configureCamera(capture *gocv.VideoCapture, options Options) {
	size, rate := options.CameraSize, cmp.Or(options.Rate, 30)
	ask := func() (granted bool) {
		if size.X > 0 && size.Y > 0 {
			capture.Set(gocv.VideoCaptureFrameWidth, float64(size.X))
			capture.Set(gocv.VideoCaptureFrameHeight, float64(size.Y))
		}
		capture.Set(gocv.VideoCaptureFPS, rate)
		return capture.Get(gocv.VideoCaptureFPS) >= 0.8*rate && capture.Get(gocv.VideoCaptureFrameWidth) >= float64(size.X)
	}
	// OpenCV prefers raw pictures, of which USB 2 carries only a few a second at large sizes.
	if !ask() {
		capture.Set(gocv.VideoCaptureFOURCC, capture.ToCodec("MJPG"))
		ask()
	}
}
