package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/internal/batch"
	"github.com/adaflow/adaflow/internal/cluster"
	"github.com/adaflow/adaflow/internal/config"
	"github.com/adaflow/adaflow/viz"
)

type processCommand struct {
	Inputs    []string    `arg:"" name:"input" sep:"none" help:"Videos, folders of videos or pictures, patterns such as shot_%04d.png, or .txt lists of those."`
	Output    string      `short:"o" required:"" placeholder:"DIR" help:"The folder that gets a folder for each input."`
	Overwrite bool        `help:"Replace outputs of another input or other settings."`
	Parents   uint8       `placeholder:"N" help:"Repeat N of each input's enclosing folders in the output, such as a dataset's classes."`
	Shard     batch.Shard `placeholder:"I/N" help:"Do every Nth input, from the Ith."`
	Verbose   bool        `short:"v" help:"Name each input as it ends."`

	Format    []batch.Format `group:"Outputs" default:"video" enum:"video,flo,npy,kitti,jpg,lambda" help:"What to write: any of ${enum}."`
	View      viz.View       `group:"Outputs" default:"flow" enum:"flow,lambda,source,overlay,mosaic,segments" help:"What the video shows: ${enum}."`
	Scale     float32        `group:"Outputs" placeholder:"PX/S" help:"Give full colour to this speed, in pixels a second (default: follow the motion)."`
	Legend    bool           `group:"Outputs" default:"true" negatable:"" help:"Draw the key to the colours in the video."`
	Bound     float32        `group:"Outputs" default:"20" help:"JPEG spans motions of ± this many pixels."`
	Quality   int            `group:"Outputs" default:"95" help:"JPEG's quality, 1 to 100."`
	Stabilize bool           `group:"Outputs" help:"Take the camera's motion out of the flow."`

	Size         config.Size `group:"Frames" placeholder:"WxH" help:"Resize before solving. A side of 0 keeps the shape."`
	ShortSide    int         `group:"Frames" placeholder:"N" help:"Resize so that the shorter side has N pixels."`
	Rate         float64     `group:"Frames" placeholder:"FPS" help:"Keep at most this many frames a second."`
	Start        moment      `group:"Frames" placeholder:"TIME" help:"Start here: 90, 1:30 or 1m30s."`
	End          *moment     `group:"Frames" placeholder:"TIME" help:"Stop before this time."`
	Step         int         `group:"Frames" default:"1" help:"Pair each frame with the one this many later."`
	Backward     bool        `group:"Frames" help:"Find the flow from the later frame to the earlier."`
	Pad          bool        `group:"Frames" help:"Repeat the nearest flow for frames with no partner, so that each frame has one."`
	SequenceRate float64     `group:"Frames" placeholder:"FPS" help:"Pictures a second in a sequence (default: 25)."`

	Cluster string `group:"Cluster" placeholder:"ADDRESS" help:"Hand the job to the workers of this Temporal server, or attach to it if it is running."`
	Cancel  bool   `group:"Cluster" help:"Stop the job that this command started."`

	solverFlags
}

func (c *processCommand) Run(ctx context.Context) error {
	options, err := c.jobOptions()
	if err != nil {
		return err
	}
	job := batch.Job{Output: c.Output, Overwrite: c.Overwrite, Settings: batch.Settings{
		Formats: c.Format, Solver: options, Device: batch.Device(c.Device), Width: c.Size.X, Height: c.Size.Y, ShortSide: c.ShortSide,
		Rate: c.Rate, SequenceRate: c.SequenceRate, Start: float64(c.Start), Step: c.Step, Backward: c.Backward, Pad: c.Pad,
		Stabilize: c.Stabilize, View: c.View, Scale: c.Scale, Legend: c.Legend, Bound: c.Bound, Quality: c.Quality,
	}}
	if c.End != nil {
		if job.Settings.End = float64(*c.End); *c.End <= c.Start {
			return usageError{errors.New("--end must come after --start")}
		}
	}
	if slices.ContainsFunc(c.Inputs, func(input string) bool { return strings.Contains(input, "://") }) {
		return usageError{errors.New("process reads only from the disk: download the video, or give a stream to serve or analyze")}
	}
	if info, err := os.Stat(c.Output); capture.IsVideo(c.Output) && (err != nil || !info.IsDir()) {
		return usageError{errors.New("-o names a folder, not a file: the video is written as DIR/NAME/flow.mp4")}
	}
	if (c.View != viz.Flow || c.Scale != 0) && !slices.Contains(c.Format, batch.Video) {
		return usageError{errors.New("--view and --scale are for the video: add it to --format, as in video,flo")}
	}
	if c.Cancel && c.Cluster == "" {
		return usageError{errors.New("--cancel needs --cluster")}
	}
	plan, err := planJob(ctx, job, batch.Inputs{Paths: c.Inputs, Parents: int(c.Parents)}, c.Shard)
	if err != nil {
		return err
	}
	if c.SequenceRate != 0 && plan.OnlyVideos {
		return usageError{errors.New("a video has its own times: --sequence-rate is only for pictures, and --rate keeps fewer frames")}
	}
	if c.Cluster != "" {
		return c.runOnCluster(ctx, plan)
	}
	return runLocally(ctx, plan, options.Threads, batch.NewReport(plan.Count, "pair", c.Verbose))
}

func (c *processCommand) runOnCluster(ctx context.Context, plan *batch.Plan) error {
	client, err := cluster.Dial(ctx, c.Cluster)
	if err != nil {
		return err
	}
	defer client.Close()
	if c.Cancel {
		return client.Cancel(ctx, plan)
	}
	job, err := client.Submit(ctx, plan)
	if err != nil {
		return err
	}
	report := batch.NewReport(plan.Count, "pair", c.Verbose)
	err = job.Watch(ctx, report)
	failures := report.Close(os.Stdout, plan.Job.Output)
	if err != nil && ctx.Err() != nil {
		return errors.New("the job goes on: run the same command to attach to it, or add --cancel to stop it")
	}
	return cmp.Or(err, failures)
}

func planJob(ctx context.Context, job batch.Job, inputs batch.Inputs, shard batch.Shard) (*batch.Plan, error) {
	if err := job.Settings.Normalize(); err != nil {
		return nil, usageError{err}
	}
	if job.Output == "" {
		return nil, usageError{errors.New("the output folder has no name")}
	}
	if err := os.MkdirAll(job.Output, 0o777); err != nil {
		return nil, err
	}
	return batch.NewPlan(ctx, job, inputs, shard)
}

func runLocally(ctx context.Context, plan *batch.Plan, threads int, report *batch.Report) error {
	if _, err := plan.Job.Settings.Device.Open(); err != nil {
		return err
	}
	runner := batch.NewRunner(threads)
	defer runner.Close()
	err := runner.Run(ctx, &plan.Job, plan.Items(), plan.Count, report)
	failures := report.Close(os.Stdout, plan.Job.Output)
	switch {
	case err == nil:
		return failures
	case ctx.Err() != nil:
		err = errors.New("interrupted")
	}
	return fmt.Errorf("%w: the same command will finish the job", err)
}

// moment is a time in a video, in seconds.
type moment float64

func (m *moment) UnmarshalText(text []byte) error {
	if duration, err := time.ParseDuration(string(text)); err == nil {
		*m = moment(duration.Seconds())
		return nil
	}
	*m = 0
	for field := range strings.SplitSeq(string(text), ":") {
		value, err := strconv.ParseFloat(field, 64)
		if err != nil || value < 0 {
			return fmt.Errorf("%q is not a time such as 90, 1:30 or 1m30s", text)
		}
		*m = *m*60 + moment(value)
	}
	return nil
}
