package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"maps"
	"math"
	"os"
	"time"

	"github.com/adaflow/adaflow/adaptive"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/flow/flowio"
	"github.com/adaflow/adaflow/internal/atomicfile"
	"github.com/adaflow/adaflow/viz"
)

// imagingFlags are the flags that denoise, segment and depth share.
type imagingFlags struct {
	Lambda string `placeholder:"FILE" help:"Write λ here: as .npy (float32, height × width), or in colour as .png."`
	Energy string `placeholder:"FILE.csv" help:"Write the energy at each iteration here."`
	Repeat int    `default:"1" placeholder:"N" help:"Solve N times, for --json to report the fastest."`
	JSON   bool   `help:"Print what was found, and the time of a solve in milliseconds, as JSON."`
	solverFlags
}

// optionsWith returns the solver's options, with a problem's own α and β in place of those for flow.
func (f *imagingFlags) optionsWith(rule adaptive.Rule) (flow.Options, error) {
	options, err := f.options()
	options.Rule.Alpha, options.Rule.Beta = rule.Alpha, rule.Beta
	return options, err
}

// check finds wrong names before any work is done.
func (f *imagingFlags) check(inputs []string, outputs ...outputFile) error {
	outputs = append(outputs, outputFile{"--lambda", f.Lambda, lambdaEndings}, outputFile{"--energy", f.Energy, []string{".csv"}})
	return cmp.Or(checkOutputs(inputs, outputs...), checkRepeat(f.Repeat))
}

// roomForLambda returns a plane if λ is wanted, and otherwise nil, which saves the solver writing it.
func (f *imagingFlags) roomForLambda(size image.Point) []float32 {
	if f.Lambda == "" {
		return nil
	}
	return make([]float32, size.X*size.Y)
}

// solved is what the shared flags may ask to be written.
type solved struct {
	size    image.Point
	rule    adaptive.Rule
	lambda  []float32
	energy  []adaptive.Iteration
	fastest time.Duration
	found   map[string]any
}

func (f *imagingFlags) fastest(ctx context.Context, solve func() error) (time.Duration, error) {
	fastest := time.Duration(math.MaxInt64)
	for range f.Repeat {
		start := time.Now()
		if err := solve(); err != nil {
			return 0, err
		}
		if fastest = min(fastest, time.Since(start)); ctx.Err() != nil {
			return 0, ctx.Err()
		}
	}
	return fastest, nil
}

func (f *imagingFlags) report(s solved) error {
	if f.Lambda != "" {
		if err := writeLambda(f.Lambda, s); err != nil {
			return err
		}
	}
	if f.Energy != "" {
		table := []byte("iteration,width,height,data,smoothness,total\n")
		for i, e := range s.energy {
			table = fmt.Appendf(table, "%d,%d,%d,%.6g,%.6g,%.6g\n", i, e.Width, e.Height, e.Data, e.Smoothness, e.Data+e.Smoothness)
		}
		if err := atomicfile.Write(f.Energy, table); err != nil {
			return err
		}
	}
	if !f.JSON {
		return nil
	}
	summary := map[string]any{"ms": float64(s.fastest) / float64(time.Millisecond), "width": s.size.X, "height": s.size.Y}
	maps.Copy(summary, s.found)
	return json.NewEncoder(os.Stdout).Encode(summary)
}

func writeLambda(path string, s solved) error {
	plane := flowio.Plane{Width: s.size.X, Height: s.size.Y, Values: s.lambda}
	if ending(path) == ".npy" {
		return flowio.WritePlaneFile(path, plane)
	}
	return writeImage(path, viz.PlaneImage(plane.Values, plane.Width, viz.LambdaTop(s.rule)))
}
