package main

import (
	"cmp"
	"errors"
	"image"
	"image/draw"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/h264"
	"github.com/adaflow/adaflow/internal/pngenc"
	"github.com/adaflow/adaflow/internal/scene"
	"github.com/adaflow/adaflow/picture"
)

const interval = time.Second / 30

// The files in an input's folder.
const (
	clipName   = "clip.mp4"
	firstName  = "first.png"
	secondName = "second.png"
	outputName = "out"
)

// input is one generated clip, in each form that a path starts from.
type input struct {
	settings
	size   image.Point
	folder string
	// length is the clip's, in frames. It runs forth and back through the pictures, which are slow to make.
	length   int
	pictures []*picture.I420
	// rgb holds the first two pictures, and field their flow.
	rgb   [2]*image.RGBA
	field *flow.Field
}

func generate(s settings, size image.Point, folder string) (*input, error) {
	in := &input{settings: s, size: size, folder: folder, pictures: make([]*picture.I420, 8)}
	in.length = max(3, cmp.Or(s.Frames, min(max(2e8/(size.X*size.Y), 48), 960)))
	street := newScene(size, s.Seed)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range in.pictures {
		group.Go(func() error { in.pictures[i] = street.Color(float64(i)); return nil })
	}
	err := errors.Join(group.Wait(), in.writeClip(), in.writePicture(0, firstName), in.writePicture(1, secondName), in.clean())
	if err != nil {
		return nil, err
	}
	in.field, err = flow.Between(in.gray(0), in.gray(1), flow.Balanced.Options())
	return in, err
}

// newScene returns a noisy pan behind three things that move.
func newScene(size image.Point, seed uint64) *scene.Scene {
	w, h := float64(size.X), float64(size.Y)
	unit := h / 300
	s := scene.Pan(size.X, size.Y, -0.7*unit, 0.2*unit, seed)
	s.Noise = 2
	s.Add(scene.Box(70*unit, 30*unit), scene.Steady(scene.Pose{X: 0.2 * w, Y: 0.7 * h}, scene.Pose{X: 3 * unit}))
	s.Add(scene.Box(15*unit, 50*unit), scene.Steady(scene.Pose{X: 0.8 * w, Y: 0.5 * h}, scene.Pose{X: -unit, Y: unit / 2}))
	s.Add(scene.Disc(25*unit), scene.Steady(scene.Pose{X: 0.5 * w, Y: 0.2 * h}, scene.Pose{Y: 2 * unit, Angle: 0.03}))
	return s
}

func (in *input) file(name string) string { return filepath.Join(in.folder, name) }

// clean empties the folder that paths write to.
func (in *input) clean() error {
	return errors.Join(os.RemoveAll(in.file(outputName)), os.Mkdir(in.file(outputName), 0o777))
}

// turn returns which of the pictures a frame shows.
func (in *input) turn(frame int) int {
	period := 2 * (len(in.pictures) - 1)
	return min(frame%period, period-frame%period)
}

func (in *input) color(frame int) *picture.I420 { return in.pictures[in.turn(frame)] }

func (in *input) gray(frame int) *image.Gray {
	return &image.Gray{Pix: in.color(frame).Y, Stride: in.size.X, Rect: image.Rectangle{Max: in.size}}
}

func (in *input) writeClip() error {
	encoder, err := h264.NewEncoder(in.size.X, in.size.Y, h264.Footage)
	if err != nil {
		return err
	}
	defer encoder.Close()
	clip, err := h264.CreateMP4(in.file(clipName), encoder.Header())
	if err != nil {
		return err
	}
	for i := 0; i < in.length && err == nil; i++ {
		var packet h264.Packet
		if packet, err = encoder.Encode(in.color(i)); err == nil {
			err = clip.Write(packet, time.Duration(i)*interval, interval)
		}
	}
	return errors.Join(err, clip.Close())
}

func (in *input) writePicture(frame int, name string) error {
	in.rgb[frame] = image.NewRGBA(image.Rectangle{Max: in.size})
	draw.Draw(in.rgb[frame], in.rgb[frame].Rect, in.color(frame), image.Point{}, draw.Src)
	return os.WriteFile(in.file(name), pngenc.AppendOpaque(nil, in.rgb[frame]), 0o666)
}
