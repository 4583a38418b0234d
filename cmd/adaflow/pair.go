package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"image"
	"os"

	"github.com/adaflow/adaflow/adaptive"
	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/flow/eval"
	"github.com/adaflow/adaflow/flow/flowio"
	"github.com/adaflow/adaflow/viz"
)

type pairCommand struct {
	First   string `arg:"" help:"The first picture: PNG, JPEG, BMP, TIFF, WebP, PPM or PGM."`
	Second  string `arg:"" help:"The second picture, of the same size."`
	Output  string `short:"o" placeholder:"OUT" help:"Write the flow here, as .flo, .npy or KITTI's .png."`
	Lambda  string `placeholder:"FILE" help:"Write λ here: as .npy (float32, height × width, 0 to 1), or in colour as .png."`
	Picture string `placeholder:"FILE" help:"Write the flow in colour here, as .png, .tif or .jpg."`
	Repeat  int    `default:"1" placeholder:"N" help:"Solve N times, for --json to report the fastest."`
	JSON    bool   `help:"Print the size and the time of a solve, in milliseconds, as JSON."`
	solverFlags
}

// Validate is called by kong, so that a wrong name is found before any work is done.
func (c *pairCommand) Validate() error {
	if c.Output != "" {
		if _, err := flowio.FormatOf(c.Output); err != nil {
			return err
		}
	}
	if c.Second != "" && c.Output+c.Lambda+c.Picture == "" && !c.JSON { // kong reports a missing argument
		return errors.New("nothing to write: give -o OUT.flo, --picture OUT.png, --lambda OUT.npy or --json")
	}
	return cmp.Or(checkOutputs([]string{c.First, c.Second}, outputFile{"-o", c.Output, []string{ending(c.Output)}},
		outputFile{"--lambda", c.Lambda, lambdaEndings}, outputFile{"--picture", c.Picture, pictureEndings}), checkRepeat(c.Repeat))
}

func checkRepeat(repeat int) error {
	if repeat < 1 {
		return errors.New("--repeat must be at least 1")
	}
	return nil
}

// newField returns a field that has λ only if that is wanted, which saves the solver writing it.
func newField(size image.Point, lambda bool) *flow.Field {
	field := flow.NewField(size.X, size.Y)
	if !lambda {
		field.Lambda = nil
	}
	return field
}

func (c *pairCommand) Run(ctx context.Context) error {
	options, err := c.options()
	if err != nil {
		return err
	}
	first, second, err := capture.ReadPair(c.First, c.Second)
	if err != nil {
		return err
	}
	size := first.Rect.Size()
	field := newField(size, c.Lambda != "")
	timing, err := eval.Time(ctx, field, first, second, options, c.Repeat)
	if err != nil {
		return err
	}
	if err := c.write(field, options.Rule); err != nil || !c.JSON {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]any{"ms": timing.Milliseconds, "width": size.X, "height": size.Y})
}

func (c *pairCommand) write(field *flow.Field, rule adaptive.Rule) error {
	if c.Output != "" {
		if err := flowio.WriteFile(c.Output, field); err != nil {
			return err
		}
	}
	if c.Lambda != "" {
		if err := writeLambda(c.Lambda, solved{size: image.Pt(field.Width, field.Height), rule: rule, lambda: field.Lambda}); err != nil {
			return err
		}
	}
	if c.Picture == "" {
		return nil
	}
	reach := viz.Reach(field)
	picture := viz.FlowImage(field, reach)
	viz.DrawWheelLegend(picture, reach, "px")
	return writeImage(c.Picture, picture)
}
