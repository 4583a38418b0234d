// Command imaging scores a design for denoising, segmentation or stereo, and fits its constants.
//
//	go run ./internal/tune/imaging denoise --rounds 30 --out fitted.json CLEAN.png...
//
// It fits to generated cases and to the files that it is given. The same effort goes into a constant λ with --static.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"os"

	"github.com/alecthomas/kong"

	"github.com/adaflow/adaflow/adaptive"
	"github.com/adaflow/adaflow/internal/fit"
	"github.com/adaflow/adaflow/internal/plane"
)

type flags struct {
	Preset string `enum:"fast,balanced,best,paper" default:"balanced" help:"The design to start from."`
	From   []byte `type:"filecontent" placeholder:"FILE" help:"JSON that overrides parts of the design."`
	Static bool   `help:"Hold λ at the design's Static."`
	Rounds int    `help:"Rounds of fitting. With none, the design is only scored."`
	Polish int    `help:"Passes of fitting one constant at a time, after the rounds."`
	Seed   uint64 `default:"1" help:"Seed of the random probes and of the generated cases."`
	Out    string `type:"path" placeholder:"FILE" help:"Write the design here, as JSON."`
}

type cli struct {
	flags
	Denoise denoiseCommand `cmd:"" help:"Denoising."`
	Segment segmentCommand `cmd:"" help:"Segmentation."`
	Stereo  stereoCommand  `cmd:"" help:"Stereo."`
	Models  modelsCommand  `cmd:"" help:"Compare TV-L1, TV-L2 and Huber-Huber on two labels."`
	Samples samplesCommand `cmd:"" help:"Write generated pictures to try the commands on."`
}

func main() {
	var c cli
	command := kong.Parse(&c, kong.Name("imaging"))
	command.FatalIfErrorf(command.Run(&c.flags))
}

// trial solves one case with the constants as they stand. The scores are for people, and the loss for the fit.
type trial struct {
	set string
	run func() (loss float64, scores []float64, err error)
}

func (f *flags) override(design any) error {
	if len(f.From) == 0 {
		return nil
	}
	return json.Unmarshal(f.From, design)
}

func (f *flags) rule(rule adaptive.Rule) adaptive.Rule {
	rule.Static, rule.Constant = f.Static, min(rule.Constant, 0.999)
	return rule
}

// study fits the constants, prints each set's mean scores, and writes the design.
func (f *flags) study(design any, trials []trial, constants ...any) error {
	task := fit.Task{Constants: constants, Cases: len(trials), Loss: func(i int) (float64, error) {
		loss, _, err := trials[i].run()
		return loss, err
	}}
	if err := errors.Join(task.Run(f.Rounds, f.Seed), task.Polish(f.Polish)); err != nil {
		return err
	}
	if err := report(trials); err != nil || f.Out == "" {
		return err
	}
	text, err := json.Marshal(design)
	if err != nil {
		return err
	}
	return os.WriteFile(f.Out, append(text, '\n'), 0o644)
}

func report(trials []trial) error {
	var sets []string
	var total float64
	means, counts := map[string][]float64{}, map[string]float64{}
	for _, t := range trials {
		loss, scores, err := t.run()
		if err != nil {
			return err
		}
		if counts[t.set]++; means[t.set] == nil {
			sets, means[t.set] = append(sets, t.set), scores
		}
		for i, score := range scores {
			means[t.set][i] += (score - means[t.set][i]) / counts[t.set]
		}
		total += loss
	}
	for _, set := range sets {
		fmt.Printf("%s\t%.4g\n", set, means[set])
	}
	fmt.Printf("loss\t%.4f\n", total/float64(len(trials)))
	return nil
}

func newDevice() plane.Device {
	sets := plane.Supported()
	return plane.NewCPU(sets[len(sets)-1], 1)
}

func readPicture(path string) (image.Image, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	img, _, err := image.Decode(file)
	return img, err
}
