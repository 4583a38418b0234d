package capture

import (
	"cmp"
	"context"
	"image"
	"time"

	"github.com/adaflow/adaflow/internal/scene"
)

// demo draws the built-in scene straight into frames, at the size that is asked for.
type demo struct {
	scene   *scene.Demo
	options Options
	info    Info
	index   int
}

const demoRate = 30

var demoSize = image.Pt(960, 540)

func openDemo(options Options) (Source, error) {
	display := demoSize
	if options.CameraSize.X > 0 && options.CameraSize.Y > 0 {
		display = options.CameraSize
	}
	size := options.outputSize(display)
	if err := checkSize(size); err != nil {
		return nil, err
	}
	info := Info{Name: Demo, Size: size, DisplaySize: display, Rate: cmp.Or(options.Rate, demoRate)}
	return &demo{scene: scene.NewDemo(size.X, size.Y), options: options, info: info}, nil
}

func (d *demo) Info() Info { return d.info }

func (d *demo) Read(ctx context.Context, frame *Frame) error {
	for ctx.Err() == nil {
		index, at := d.index, frameTime(d.index, d.info.Rate)
		d.index++
		if d.options.keeps(index, at) {
			frame.Index, frame.Time, frame.Break = index, at, false
			frame.allocate(d.info.Size, d.options.Color)
			start := time.Now()
			d.scene.Render(frame.Gray, frame.Color, at)
			frame.Busy = time.Since(start)
			return nil
		}
	}
	return ctx.Err()
}

func (d *demo) Close() error { return nil }
