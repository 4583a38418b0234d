package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/internal/analyze"
	"github.com/adaflow/adaflow/internal/config"
	"github.com/adaflow/adaflow/motion"
)

type analyzeCommand struct {
	Source string         `arg:"" optional:"" help:"A video, pictures, a camera's index, an RTSP or HTTP URL, or the name of a camera in the config file."`
	Config string         `placeholder:"FILE" help:"Cameras, zones, lines, real units and where events go, as YAML."`
	Format analyze.Format `default:"jsonl" enum:"jsonl,csv" help:"How to print: ${enum}."`
	Only   analyze.Kind   `default:"" enum:",frames,regions,events" placeholder:"KIND" help:"Print only frames, regions or events."`

	Line      []lineFlag  `group:"Analysis" sep:"none" placeholder:"X1,Y1,X2,Y2" help:"Count what crosses this line, in 0..1 of the picture. May be repeated."`
	Scale     *scaleFlag  `group:"Analysis" placeholder:"LENGTH" help:"The length of a pixel, such as 0.1mm, for speeds in real units."`
	Stabilize *bool       `group:"Analysis" negatable:"" help:"Take the camera's motion out (the default). Turn it off where the whole picture moves, as over a belt."`
	Size      config.Size `group:"Analysis" placeholder:"WxH" help:"Resize before solving. A side of 0 keeps the shape."`
	Rate      float64     `group:"Analysis" placeholder:"FPS" help:"Pictures a second in a sequence (default: 25), or to ask a camera for."`

	solverFlags
}

func (c *analyzeCommand) Run(ctx context.Context) error {
	solver, err := c.options()
	if err != nil {
		return err
	}
	if !(c.Rate >= 0 && c.Rate <= 1e6) {
		return usageError{errors.New("--rate must be between 0 and 1000000")}
	}
	file, err := config.Load(c.Config)
	if err != nil {
		return err
	}
	cameras, err := file.Choose(c.Source)
	if err != nil {
		return usageError{err}
	}
	for i := range cameras {
		if err := c.apply(&cameras[i]); err != nil {
			return usageError{err}
		}
	}
	if err := checkUsed(capture.Options{Rate: c.Rate}, cameras); err != nil {
		return err
	}
	job := analyze.Job{Cameras: cameras, Events: file.Events, Solver: solver, Rate: c.Rate, Format: c.Format, Only: c.Only}
	return analyze.Run(ctx, job, os.Stdout)
}

// apply lays the flags over a camera's settings.
func (c *analyzeCommand) apply(camera *config.Camera) error {
	if camera.Source == "" {
		return errors.New("nothing to analyse: give a SOURCE, or a --config file that has one")
	}
	options := &camera.Options
	for _, line := range c.Line {
		line.Name = "line" + strconv.Itoa(len(options.Lines)+1)
		options.Lines = append(slices.Clip(options.Lines), motion.Line(line))
	}
	if c.Scale != nil {
		options.Scale = motion.Scale(*c.Scale)
	}
	if c.Stabilize != nil {
		options.Stabilize = *c.Stabilize
	}
	if c.Size != (config.Size{}) {
		camera.Size = image.Point(c.Size)
	}
	return options.Validate()
}

type lineFlag motion.Line

func (l *lineFlag) UnmarshalText(text []byte) error {
	fields := strings.ReplaceAll(string(text), ",", " ")
	if _, err := fmt.Sscanln(fields, &l.From[0], &l.From[1], &l.To[0], &l.To[1]); err != nil {
		return fmt.Errorf("%q is not a line such as 0.5,1,0.5,0", text)
	}
	return nil
}

type scaleFlag motion.Scale

func (s *scaleFlag) UnmarshalText(text []byte) (err error) {
	length := strings.TrimSuffix(string(text), "/px")
	digits := strings.TrimRightFunc(length, unicode.IsLetter)
	s.Unit = length[len(digits):]
	if s.PerPixel, err = strconv.ParseFloat(strings.TrimSpace(digits), 64); err != nil || s.Unit == "" {
		return fmt.Errorf("%q is not a length such as 0.1mm", text)
	}
	return nil
}
