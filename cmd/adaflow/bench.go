package main

import (
	"context"
	"encoding/json"
	"fmt"
	"image"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/flow/eval"
	"github.com/adaflow/adaflow/internal/config"
	"github.com/adaflow/adaflow/internal/scene"
)

type benchCommand struct {
	Size   []config.Size `default:"640x480,1280x720,1920x1080" placeholder:"WxH" help:"Sizes to time (default: ${default})."`
	Repeat int           `default:"10" placeholder:"N" help:"Report the fastest of N solves (default: ${default})."`
	JSON   bool          `help:"Print a line of JSON for each size and preset."`
	solverFlags
}

type benchResult struct {
	Width   int         `json:"width"`
	Height  int         `json:"height"`
	Preset  flow.Preset `json:"preset"`
	Device  string      `json:"device"`
	Threads int         `json:"threads"`
	// EPE is over the pixels that are visible in both frames.
	EPE float64 `json:"epe"`
	eval.Timing
}

func (c *benchCommand) Help() string {
	return "Without --preset, it times fast, balanced and best. The scene is generated, so its true flow is known."
}

func (c *benchCommand) Validate() error {
	for _, size := range c.Size {
		if err := flow.CheckSize(size.X, size.Y); err != nil {
			return err
		}
	}
	return checkRepeat(c.Repeat)
}

func (c *benchCommand) Run(ctx context.Context, line *kong.Context) error {
	presets := []flow.Preset{flow.Fast, flow.Balanced, flow.Best}
	if slices.ContainsFunc(line.Path, func(p *kong.Path) bool { return p.Flag != nil && p.Flag.Name == "preset" }) {
		presets = []flow.Preset{c.Preset}
	}
	if _, err := c.options(); err != nil {
		return err
	}
	if !c.JSON {
		fmt.Println("size       preset    threads        ms  pairs/s  EPE px  stages (ms)")
	}
	for _, size := range c.Size {
		s := scene.Bench(size.X, size.Y)
		first, second, truth := s.Gray(0), s.Gray(1), s.Truth(0, 1)
		field := newField(image.Pt(size.X, size.Y), false)
		for _, c.Preset = range presets {
			options, err := c.options()
			if err != nil {
				return err
			}
			timing, err := eval.Time(ctx, field, first, second, options, c.Repeat)
			if err != nil {
				return err
			}
			if err := c.print(benchResult{size.X, size.Y, c.Preset, c.Device, options.Threads, truth.MeanError(field.U, field.V), timing}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *benchCommand) print(r benchResult) error {
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(r)
	}
	var stages []string
	for _, stage := range r.Stages {
		stages = append(stages, fmt.Sprintf("%s %.2f", stage.Name, stage.Milliseconds))
	}
	threads := fmt.Sprint(r.Threads)
	if c.onGPU() {
		threads = r.Device
	}
	_, err := fmt.Printf("%-10s %-9s %7s %9.2f %8.1f %7.3f  %s\n", fmt.Sprintf("%dx%d", r.Width, r.Height),
		r.Preset, threads, r.Milliseconds, 1000/r.Milliseconds, r.EPE, strings.Join(stages, ", "))
	return err
}
