// Command tune scores a design of the solver on pairs with true flow, and fits its constants to them.
//
//	go run ./internal/tune --preset balanced --rounds 40 --out balanced.json DATASET...
//
// The same effort goes into a constant λ with --static, which makes the two comparable.
package main

import (
	"encoding/json"
	"fmt"
	"image"
	"os"

	"github.com/alecthomas/kong"

	"github.com/adaflow/adaflow/internal/solver"
)

type cli struct {
	Datasets []string `arg:"" help:"Data sets, as adaflow eval takes them. A picture occluded.png beside a first frame marks its occlusions."`
	Preset   string   `enum:"fast,balanced,best,paper" default:"balanced" help:"The design to start from."`
	From     []byte   `type:"filecontent" placeholder:"FILE" help:"JSON that overrides parts of the design."`
	Static   bool     `help:"Hold λ at the design's Static."`
	Rounds   int      `help:"Rounds of fitting. With none, the design is only scored."`
	Quiet    float64  `default:"0.04" help:"False motion on still pairs, in pixels, below which fitting hardly cares."`
	Seed     uint64   `default:"1" help:"Seed of the random probes."`
	Out      string   `type:"path" placeholder:"FILE" help:"Write the design here, as JSON."`
}

func main() {
	command := kong.Parse(&cli{}, kong.Name("tune"))
	command.FatalIfErrorf(command.Run())
}

func (c *cli) Run() error {
	design := solver.Preset(c.Preset)
	if len(c.From) > 0 {
		if err := json.Unmarshal(c.From, design); err != nil {
			return fmt.Errorf("--from: %w", err)
		}
	}
	pairs, err := loadPairs(c.Datasets)
	if err != nil {
		return err
	}
	bench := &bench{design: design, static: c.Static, quiet: c.Quiet, bySize: map[image.Point]station{}}
	if err := bench.task(pairs).Run(c.Rounds, c.Seed); err != nil {
		return err
	}
	if err := bench.report(os.Stdout, pairs); err != nil || c.Out == "" {
		return err
	}
	text, err := json.MarshalIndent(design, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(c.Out, append(text, '\n'), 0o644)
}
