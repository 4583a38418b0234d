package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/adaflow/adaflow/adaptive/stereo"
	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/flow/flowio"
	"github.com/adaflow/adaflow/viz"
)

type depthCommand struct {
	Left    string `arg:"" help:"The left picture of a rectified pair."`
	Right   string `arg:"" help:"The right picture, of the same size."`
	Output  string `short:"o" placeholder:"OUT" help:"Write the disparity here: as .png (× 256, 16 bits), .pfm or .npy."`
	Picture string `placeholder:"FILE" help:"Write the disparity in colour here, as .png, .tif or .jpg. Near is light."`

	Metric   string  `group:"Metric depth" placeholder:"FILE" help:"Write the depth here, in the baseline's unit and in a format of -o."`
	Focal    float32 `group:"Metric depth" placeholder:"PIXELS" help:"The focal length."`
	Baseline float32 `group:"Metric depth" placeholder:"METRES" help:"The distance between the lenses."`
	Offset   float32 `group:"Metric depth" placeholder:"PIXELS" help:"The x of the right picture's principal point less the left's."`
	imagingFlags
}

// Validate is called by kong, so that a wrong name is found before any work is done.
func (c *depthCommand) Validate() error {
	geometry := float64(c.Focal*c.Baseline + c.Offset)
	switch {
	case c.Right == "": // kong reports the missing argument
	case c.Metric == "" && (c.Focal != 0 || c.Baseline != 0 || c.Offset != 0):
		return errors.New("-o is always the disparity: give --metric FILE for the depth")
	case c.Metric != "" && (c.Focal <= 0 || c.Baseline <= 0 || math.IsNaN(geometry) || math.IsInf(geometry, 0)):
		return errors.New("--metric needs --focal and --baseline, both finite and above 0")
	case c.Output+c.Picture+c.Metric+c.Lambda+c.Energy == "" && !c.JSON:
		return errors.New("nothing to write: give -o OUT.png, --picture, --metric, --lambda, --energy or --json")
	}
	maps := []string{".png", ".pfm", ".npy"}
	return c.check([]string{c.Left, c.Right},
		outputFile{"-o", c.Output, maps}, outputFile{"--metric", c.Metric, maps}, outputFile{"--picture", c.Picture, pictureEndings})
}

func (c *depthCommand) Run(ctx context.Context) (err error) {
	options := stereo.Defaults(c.Preset)
	if options.Options, err = c.optionsWith(options.Rule); err != nil {
		return err
	}
	options.Trace = c.Energy != ""
	left, err := capture.ReadImage(c.Left)
	if err != nil {
		return err
	}
	right, err := capture.ReadImage(c.Right)
	if err != nil {
		return err
	}
	size := left.Bounds().Size()
	if other := right.Bounds().Size(); other != size {
		return fmt.Errorf("%w: %s is %d×%d and %s is %d×%d", capture.ErrSizeChanged, c.Left, size.X, size.Y, c.Right, other.X, other.Y)
	}
	matcher, err := stereo.New(size.X, size.Y, options)
	if err != nil {
		return err
	}
	defer matcher.Close()
	result := &stereo.Map{Width: size.X, Height: size.Y, Disparity: make([]float32, size.X*size.Y), Lambda: c.roomForLambda(size)}
	fastest, err := c.fastest(ctx, func() error { return matcher.Match(result, left, right) })
	if err != nil {
		return err
	}
	if err := c.write(result); err != nil {
		return err
	}
	return c.report(solved{size: size, rule: options.Rule, lambda: result.Lambda, energy: matcher.Energy(), fastest: fastest})
}

func (c *depthCommand) write(result *stereo.Map) error {
	plane, greatest := flowio.Plane{Width: result.Width, Height: result.Height, Values: result.Disparity}, slices.Max(result.Disparity)
	if ending(c.Output) == ".png" && greatest > flowio.MaxPNGValue {
		return fmt.Errorf("the disparity reaches %.0f pixels, and a PNG holds less than 256: write .pfm or .npy", greatest)
	}
	if c.Output != "" {
		if err := flowio.WriteMapFile(c.Output, plane); err != nil {
			return err
		}
	}
	if c.Picture != "" {
		if err := writeImage(c.Picture, viz.PlaneImage(plane.Values, plane.Width, max(greatest, 1))); err != nil {
			return err
		}
	}
	if c.Metric == "" {
		return nil
	}
	camera := stereo.Camera{Focal: c.Focal, Baseline: c.Baseline, Offset: c.Offset}
	for i, disparity := range plane.Values {
		plane.Values[i] = camera.Depth(disparity)
	}
	return flowio.WriteMapFile(c.Metric, plane)
}
