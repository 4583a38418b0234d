package main

import (
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/adaflow/adaflow/adaptive/segment"
	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/flow/flowio"
	"github.com/adaflow/adaflow/picture"
	"github.com/adaflow/adaflow/viz"
)

type segmentCommand struct {
	Input      string  `arg:"" help:"A picture, or a flow field as .flo or .npy."`
	Output     string  `short:"o" placeholder:"OUT.png" help:"Write each pixel's label here, as grey levels 0, 1, 2, …"`
	Labels     int     `default:"4" placeholder:"N" help:"The number of labels, from 2 to 64 (default: ${default})."`
	Picture    string  `placeholder:"FILE" help:"Write the regions in their mean colours here, as .png, .tif or .jpg."`
	Smoothness float32 `default:"1" help:"Above 1 gives larger and rounder regions, and below 1 more detail."`
	imagingFlags
}

// Validate is called by kong, so that a wrong name is found before any work is done.
func (c *segmentCommand) Validate() error {
	if c.Input != "" && c.Output+c.Picture+c.Lambda+c.Energy == "" && !c.JSON { // kong reports a missing argument
		return errors.New("nothing to write: give -o OUT.png, --picture, --lambda, --energy or --json")
	}
	return c.check([]string{c.Input}, outputFile{"-o", c.Output, []string{".png"}}, outputFile{"--picture", c.Picture, pictureEndings})
}

func (c *segmentCommand) Run(ctx context.Context) (err error) {
	options := segment.Defaults(c.Preset)
	if options.Options, err = c.optionsWith(options.Rule); err != nil {
		return err
	}
	options.Labels, options.Smoothness, options.Trace = c.Labels, c.Smoothness, c.Energy != ""
	if err := options.Validate(); err != nil {
		return usageError{err}
	}
	planes, draw, err := c.read()
	if err != nil {
		return err
	}
	segmenter, err := segment.New(planes.Width, planes.Height, len(planes.Channels), options)
	if err != nil {
		return err
	}
	defer segmenter.Close()
	size := image.Pt(planes.Width, planes.Height)
	result := &segment.Result{Lambda: c.roomForLambda(size)}
	fastest, err := c.fastest(ctx, func() error { return segmenter.Segment(result, planes) })
	if err != nil {
		return err
	}
	if c.Output != "" {
		if err := writeImage(c.Output, &image.Gray{Pix: result.Labels, Stride: size.X, Rect: image.Rectangle{Max: size}}); err != nil {
			return err
		}
	}
	if c.Picture != "" {
		result.Paint(planes)
		if err := writeImage(c.Picture, draw()); err != nil {
			return err
		}
	}
	return c.report(solved{size, options.Rule, result.Lambda, segmenter.Energy(), fastest, map[string]any{"regions": result.Regions}})
}

// read returns the input, and a function that makes a picture of what its planes hold by then.
func (c *segmentCommand) read() (*picture.Planes, func() image.Image, error) {
	if format := flowio.Format(ending(c.Input)); format != flowio.Flo && format != flowio.NPY {
		img, err := capture.ReadImage(c.Input)
		if err != nil {
			return nil, nil, err
		}
		planes := picture.PlanesOf(img)
		return planes, func() image.Image { planes.Store(img); return img }, nil
	}
	field, err := flowio.ReadFile(c.Input)
	if err != nil {
		return nil, nil, err
	}
	if !fillUnknown(field) {
		return nil, nil, fmt.Errorf("%s: none of the flow is known", c.Input)
	}
	planes := &picture.Planes{Width: field.Width, Height: field.Height, Channels: [][]float32{field.U, field.V}}
	return planes, func() image.Image { return viz.FlowImage(field, viz.Reach(field)) }, nil
}

// fillUnknown gives each pixel whose flow is unknown that of the last one before it, or else after it.
func fillUnknown(field *flow.Field) (anyKnown bool) {
	last := 0
	for last < len(field.U) && !flowio.Known(field.U[last], field.V[last]) {
		last++
	}
	if last == len(field.U) {
		return false
	}
	for i, u := range field.U {
		if flowio.Known(u, field.V[i]) {
			last = i
		}
		field.U[i], field.V[i] = field.U[last], field.V[last]
	}
	return true
}
