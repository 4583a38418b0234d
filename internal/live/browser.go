package live

import (
	"context"
	"errors"
	"image"
	"time"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/picture"
	"github.com/adaflow/adaflow/stream"
)

// Browser is the source that a page, or another WHIP client, feeds with its own camera.
const Browser = "browser"

// browserSilence is how long the sender may be quiet before the camera counts as offline.
const browserSilence = 2 * time.Second

var errNoSender = errors.New("no browser is sending its camera")

// browserSource makes a [capture.Source] of the pictures that come in over WHIP.
type browserSource struct {
	camera *stream.Camera
	report func(offline error)
	index  int
}

func (b *browserSource) Info() capture.Info { return capture.Info{Name: Browser, Live: true} }

func (b *browserSource) Close() error { return nil }

func (b *browserSource) Read(ctx context.Context, frame *capture.Frame) (err error) {
	if frame.Color == nil {
		frame.Color = new(picture.I420)
	}
	soon, cancel := context.WithTimeout(ctx, browserSilence)
	defer cancel()
	frame.Time, err = b.camera.Read(soon, frame.Color)
	if frame.Break = errors.Is(err, context.DeadlineExceeded); frame.Break {
		b.report(errNoSender)
		frame.Time, err = b.camera.Read(ctx, frame.Color)
	}
	if err != nil {
		return err
	}
	start := time.Now()
	if frame.Gray == nil || frame.Gray.Rect != frame.Color.Bounds() {
		frame.Gray = image.NewGray(frame.Color.Bounds())
	}
	frame.Color.Brightness(frame.Gray)
	frame.Index, frame.Busy = b.index, time.Since(start)
	b.index++
	return nil
}
