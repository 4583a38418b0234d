package main

import (
	"context"
	"errors"
	"image"
	"os"
	"os/signal"
	"syscall"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/internal/config"
	"github.com/adaflow/adaflow/internal/live"
)

type serveCommand struct {
	Source string `arg:"" optional:"" help:"A camera (0, /dev/video0), an RTSP or HTTP stream, a video, a folder of pictures, or \"browser\" for the viewer's own camera (default: the config file's cameras, or else a demo scene)."`

	Config string `placeholder:"FILE" help:"YAML file of cameras, zones and receivers of events. Zones drawn on the page are saved to it."`

	Size       config.Size `group:"Frames" placeholder:"WxH" help:"Resize before solving. A side of 0 keeps the shape."`
	CameraSize config.Size `group:"Frames" placeholder:"WxH" help:"Size to ask a camera for."`
	Rate       float64     `group:"Frames" placeholder:"FPS" help:"Frames a second to ask a camera for, or at which to play pictures or the demo."`

	Scale     float32 `group:"Views" placeholder:"PX/S" help:"Give full colour to this speed, in pixels a second (default: follow the motion)."`
	Stabilize bool    `group:"Views" help:"Take the camera's motion out of the views."`
	ViewSide  int     `group:"Views" default:"1920" placeholder:"N" help:"Send video at most this wide and high (default: ${default}). Flow is solved at full size."`

	solverFlags
	networkFlags
}

// smallestViewSide is a codec's block.
const smallestViewSide = 16

func (c *serveCommand) Run(ctx context.Context) error {
	options, err := c.serviceOptions()
	if err != nil {
		return err
	}
	live.KeepMemoryFlat()
	signal.Ignore(syscall.SIGPIPE) // a script may read the link and leave
	service, err := live.New(options)
	if err != nil {
		return err
	}
	defer service.Close()
	server, err := c.open()
	if err != nil {
		return err
	}
	defer server.Close()
	return service.Run(ctx, server)
}

func (c *serveCommand) serviceOptions() (live.Options, error) {
	solver, err := c.solverFlags.options()
	if err != nil {
		return live.Options{}, err
	}
	options := live.Options{
		Capture:  capture.Options{Size: image.Point(c.Size), CameraSize: image.Point(c.CameraSize), Rate: c.Rate},
		Settings: live.SettingsOf(solver), Device: solver.Device, Instructions: solver.Instructions,
		MaxViewSide: c.ViewSide, Stdout: os.Stdout,
	}
	options.Settings.Scale, options.Settings.Stabilize = c.Scale, c.Stabilize
	if c.Threads != nil {
		options.Threads = *c.Threads
	}
	if err := options.Settings.Validate(); err != nil {
		return options, usageError{err}
	}
	if c.ViewSide < smallestViewSide {
		return options, usageError{errors.New("--view-side must be at least 16")}
	}
	if options.Config, err = config.LoadOrStart(c.Config); err != nil {
		return options, err
	}
	if options.Cameras, err = options.Config.Choose(c.Source); err != nil {
		return options, usageError{err}
	}
	return options, checkUsed(options.Capture, options.Cameras)
}

// checkUsed refuses a --rate or --camera-size that no camera would heed.
func checkUsed(options capture.Options, cameras []config.Camera) error {
	var sources []string
	for _, camera := range cameras {
		sources = append(sources, camera.Source)
	}
	if err := options.CheckUsed(sources...); err != nil {
		return usageError{err}
	}
	return nil
}
