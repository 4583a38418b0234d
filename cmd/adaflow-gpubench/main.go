// Command adaflow-gpubench times the presets on the best OpenCL device, and counts their work.
// It builds with Go alone: no cgo and no OpenCV.
package main

import (
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"slices"
	"time"

	"github.com/alecthomas/kong"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/flow/gpu"
	"github.com/adaflow/adaflow/internal/scene"
)

type command struct {
	Height []int         `default:"1080,2160" placeholder:"N" help:"Heights of the 16:9 frames (default: ${default})."`
	Preset []flow.Preset `default:"fast,balanced,best" enum:"fast,balanced,best,paper" help:"Presets to time."`
	Frames int           `default:"200" placeholder:"N" help:"Report the median of N frames (default: ${default})."`
}

func main() {
	var c command
	line := kong.Parse(&c, kong.Description("Time the flow of a generated video on a GPU, transfers included."))
	line.FatalIfErrorf(c.run(os.Stdout))
}

func widthOf(height int) int { return height * 16 / 9 }

// Validate is called by kong.
func (c *command) Validate() error {
	for _, height := range c.Height {
		if err := flow.CheckSize(widthOf(height), height); err != nil {
			return err
		}
	}
	if c.Frames < 1 {
		return errors.New("--frames must be at least 1")
	}
	return nil
}

func (c *command) run(out io.Writer) error {
	device, err := gpu.Open()
	if err != nil {
		return err
	}
	fmt.Fprintln(out, device)
	if err := printFloor(out, device, slices.Max(c.Height)); err != nil {
		return err
	}
	fmt.Fprintln(out, "\nsize       preset           ms     fps  locked ms     fps  launches  waits   MB up  MB down  MB touched  MB held  EPE px  CPU's EPE")
	for _, height := range c.Height {
		s := scene.Bench(widthOf(height), height)
		video := clip{[2]*image.Gray{s.Gray(0), s.Gray(1)}, s.Truth(0, 1)}
		for _, preset := range c.Preset {
			if err := c.printRow(out, device, video, preset); err != nil {
				return err
			}
		}
	}
	return nil
}

// clip is two frames, shown in turn. The work of a solve does not depend on what they show.
type clip struct {
	frames [2]*image.Gray
	truth  *scene.Truth
}

func (c *command) printRow(out io.Writer, device *gpu.Device, video clip, preset flow.Preset) error {
	size, options := video.frames[0].Rect.Size(), preset.Options()
	field := flow.NewField(size.X, size.Y)
	locked, free, err := device.NewField(size.X, size.Y)
	if err != nil {
		return err
	}
	defer free()
	field.Lambda, locked.Lambda = nil, nil

	onCPU, err := flow.New(size.X, size.Y, options)
	if err != nil {
		return err
	}
	err = onCPU.Pair(field, video.frames[0], video.frames[1])
	if onCPU.Close(); err != nil {
		return err
	}
	cpuError := video.truth.MeanError(field.U, field.V)

	options.Device = device
	estimator, err := flow.New(size.X, size.Y, options)
	if err != nil {
		return err
	}
	defer estimator.Close()
	shown := 0
	next := func(dst *flow.Field) error {
		shown++
		_, err := estimator.Next(dst, video.frames[(shown+1)%2], time.Duration(shown)*time.Second)
		return err
	}
	if err := errors.Join(next(field), next(field)); err != nil {
		return err
	}
	gpuError := video.truth.MeanError(field.U, field.V)
	plain, err := medianTime(c.Frames, func() error { return next(field) })
	if err != nil {
		return err
	}
	before := device.Usage()
	direct, err := medianTime(c.Frames, func() error { return next(locked) })
	if err != nil {
		return err
	}
	used := device.Usage().Plus(-1, before)
	each := func(total int64) float64 { return float64(total) / float64(c.Frames) }
	_, err = fmt.Fprintf(out, "%-10s %-9s %9.2f %7.1f %10.2f %7.1f %9.0f %6.0f %7.2f %8.2f %11.1f %8.1f %7.4f %10.4f\n",
		fmt.Sprintf("%dx%d", size.X, size.Y), preset, 1e3*plain, 1/plain, 1e3*direct, 1/direct, each(used.Launches), each(used.Waits),
		each(used.BytesUp)/1e6, each(used.BytesDown)/1e6, each(used.BytesTouched)/1e6, float64(before.Memory)/1e6, gpuError, cpuError)
	return err
}

// medianTime returns the median of so many runs, in seconds.
func medianTime(runs int, run func() error) (float64, error) {
	times := make([]float64, runs)
	for i := range times {
		start := time.Now()
		if err := run(); err != nil {
			return 0, err
		}
		times[i] = time.Since(start).Seconds()
	}
	slices.Sort(times)
	return times[runs/2], nil
}
