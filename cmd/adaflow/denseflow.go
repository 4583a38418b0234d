package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/batch"
)

const denseflowUsage = `Usage: denseflow INPUT [flags]

Extracts frames or flow with denseflow's flags, names and encodings. It needs no GPU.
The flow is adaflow's own: it is not TV-L1, Farnebäck, Brox or NVIDIA's.

INPUT is a video, a folder of frames, or a .txt list of those.

  -o,  --outputDir=.       root of the output
  -a,  --algorithm=tvl1    tvl1 or brox: preset best; farn: balanced; nv: fast
  -s,  --step=0            second frame minus first; 0 writes the frames themselves
  -b,  --bound=32          JPEG spans motions of ± this many pixels
  -nw, --newWidth=0        resize to this width
  -nh, --newHeight=0       resize to this height
  -ns, --newShort=0        shrink to this short side
  -cf, --classFolder       with a list, write to OUTPUT/CLASS/VIDEO
  -if, --inputFrames       the inputs are folders of frames
  -st, --saveType=jpg      jpg, png or h5
  -f,  --force             disregard the markers in OUTPUT/.done
  -v,  --verbose           name each input as it ends

The solver's flags of adaflow process work too, such as --preset=balanced and --threads=N.
`

// denseflowCommand reads its own flags: denseflow's take one dash or two, whatever their length.
type denseflowCommand struct {
	Arguments []string `arg:"" optional:"" sep:"none"`
}

type denseflowFlags struct {
	inputs                      []string
	output, algorithm, saveType string
	step, width, height, short  int
	bound                       float64
	classes, force, verbose     bool
	solver                      []string
}

var denseflowPresets = map[string]flow.Preset{"tvl1": flow.Best, "brox": flow.Best, "farn": flow.Balanced, "nv": flow.Fast}

func parseDenseflow(arguments []string) (*denseflowFlags, error) {
	d := &denseflowFlags{}
	set := flag.NewFlagSet("denseflow", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.StringVar(&d.output, "o", ".", "outputDir")
	set.StringVar(&d.algorithm, "a", "tvl1", "algorithm")
	set.IntVar(&d.step, "s", 0, "step")
	set.Float64Var(&d.bound, "b", 32, "bound")
	set.IntVar(&d.width, "nw", 0, "newWidth")
	set.IntVar(&d.height, "nh", 0, "newHeight")
	set.IntVar(&d.short, "ns", 0, "newShort")
	set.BoolVar(&d.classes, "cf", false, "classFolder")
	set.Bool("if", false, "inputFrames") // a folder speaks for itself
	set.StringVar(&d.saveType, "st", "jpg", "saveType")
	set.BoolVar(&d.force, "f", false, "force")
	set.BoolVar(&d.verbose, "v", false, "verbose")
	set.Int("d", 0, "deviceId") // older scripts choose a GPU
	set.VisitAll(func(f *flag.Flag) { set.Var(f.Value, f.Usage, "") })
	for _, solverFlag := range solverParser(&solverFlags{}).Model.Flags {
		set.Func(solverFlag.Name, "", func(value string) error {
			d.solver = append(d.solver, "--"+solverFlag.Name+"="+value)
			return nil
		})
	}
	for { // flags may follow the input
		if err := set.Parse(arguments); err != nil || set.NArg() == 0 {
			return d, err
		}
		d.inputs, arguments = append(d.inputs, set.Arg(0)), set.Args()[1:]
	}
}

func solverParser(flags *solverFlags) *kong.Kong { return kong.Must(flags, kong.NoDefaultHelp()) }

func (d *denseflowFlags) job() (job batch.Job, threads int, err error) {
	preset, known := denseflowPresets[d.algorithm]
	if slices.Contains(flow.Presets(), flow.Preset(d.algorithm)) {
		preset, known = flow.Preset(d.algorithm), true
	}
	format := batch.Format(d.saveType)
	switch {
	case len(d.inputs) != 1:
		return job, 0, fmt.Errorf("give one video, folder or list, not %d", len(d.inputs))
	case !known:
		return job, 0, fmt.Errorf("-a=%s: the algorithms are tvl1, brox, farn and nv, or a preset's name", d.algorithm)
	case !slices.Contains([]batch.Format{batch.JPEG, batch.PNG, batch.HDF5}, format):
		return job, 0, fmt.Errorf("-st=%s: the types are jpg, png and h5", d.saveType)
	case d.step == 0:
		format = batch.Frames
	}
	var solver solverFlags
	if _, err := solverParser(&solver).Parse(append([]string{"--preset=" + string(preset)}, d.solver...)); err != nil {
		return job, 0, err
	}
	options, err := solver.jobOptions()
	const openCVQuality = 95
	return batch.Job{Output: d.output, Overwrite: d.force, Markers: batch.IsList(d.inputs[0]), Settings: batch.Settings{
		Denseflow: true, Formats: []batch.Format{format}, Solver: options, Device: batch.Device(solver.Device),
		Width: d.width, Height: d.height, ShortSide: d.short,
		Step: max(d.step, -d.step), Backward: d.step < 0, Bound: float32(d.bound), Quality: openCVQuality,
	}}, options.Threads, err
}

func (c *denseflowCommand) Run(ctx context.Context) error {
	d, err := parseDenseflow(c.Arguments)
	if errors.Is(err, flag.ErrHelp) || len(c.Arguments) == 0 {
		_, err = fmt.Print(denseflowUsage)
		return err
	} else if err != nil {
		return usageError{err}
	}
	job, threads, err := d.job()
	if err != nil {
		return usageError{err}
	}
	inputs := batch.Inputs{Paths: d.inputs}
	if d.classes && job.Markers {
		inputs.Parents = 1
	}
	plan, err := planJob(ctx, job, inputs, batch.Shard{})
	if err != nil {
		return err
	}
	unit := "frame"
	if d.step != 0 {
		unit = "pair"
		slog.Info("the flow is adaflow's own, not that of TV-L1 or denseflow's other algorithms", "preset", job.Settings.Solver.Preset)
	}
	return runLocally(ctx, plan, threads, batch.NewReport(plan.Count, unit, d.verbose))
}
