// Command adaflow-learn compares adaptive weight decay with other optimisers, and trains and runs
// a network that predicts depth from one picture.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
	"github.com/schollz/progressbar/v3"

	"github.com/adaflow/adaflow/learn/decay"
	"github.com/adaflow/adaflow/learn/depth"
)

type cli struct {
	Threads uint `help:"Processors to use (default: all)." placeholder:"N"`

	Table   tableCommand   `cmd:"" help:"Compare SGD, RMSprop, Adam and adaptive weight decay on idx files."`
	Scenes  scenesCommand  `cmd:"" help:"Write generated stereo pairs of streets, with true disparity."`
	Train   trainCommand   `cmd:"" help:"Train a depth network on a folder of stereo pairs."`
	Predict predictCommand `cmd:"" help:"Predict disparity from one picture."`
	Eval    evalCommand    `cmd:"" help:"Score a depth network against true disparity."`
}

// console is where a command writes: results to out, progress to log.
type console struct{ out, log io.Writer }

func (c console) progress(total int, description string) *progressbar.ProgressBar {
	return progressbar.NewOptions(total,
		progressbar.OptionSetWriter(c.log),
		progressbar.OptionSetDescription(description),
		progressbar.OptionSetWidth(20),
		progressbar.OptionShowCount(),
		progressbar.OptionThrottle(time.Second),
		progressbar.OptionOnCompletion(func() { _, _ = fmt.Fprintln(c.log) }))
}

const (
	exitFailure = 1
	exitUsage   = 2
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	os.Exit(run(ctx, os.Args[1:], console{os.Stdout, os.Stderr}))
}

func run(ctx context.Context, args []string, c console) int {
	var flags cli
	parser := kong.Must(&flags,
		kong.Name("adaflow-learn"),
		kong.Description("Adaptive regularization in learning: weight decay, and depth from one picture."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Writers(c.out, c.log),
		defaults(),
		kong.Bind(c),
		kong.BindTo(ctx, (*context.Context)(nil)))
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		_, _ = fmt.Fprintf(c.log, "adaflow-learn: %v\nRun with --help for usage.\n", err)
		return exitUsage
	}
	runtime.GOMAXPROCS(int(min(flags.Threads, uint(runtime.NumCPU()))))
	if err := command.Run(); err != nil {
		if errors.Is(err, context.Canceled) {
			err = errors.New("interrupted")
		}
		_, _ = fmt.Fprintln(c.log, "adaflow-learn:", err)
		return exitFailure
	}
	return 0
}

// defaults hands the libraries' defaults to the flags.
func defaults() kong.Vars {
	settings := depth.DefaultSettings()
	return kong.Vars{
		"width":      fmt.Sprint(settings.Width),
		"height":     fmt.Sprint(settings.Height),
		"channels":   fmt.Sprint(settings.Channels),
		"batch":      fmt.Sprint(settings.Batch),
		"rate":       fmt.Sprint(settings.LearningRate),
		"weighting":  fmt.Sprint(settings.Loss.Weighting),
		"smoothness": fmt.Sprint(settings.Loss.Smoothness),
		"levels":     fmt.Sprint(settings.Loss.Levels),
		"lambda":     fmt.Sprint(decay.DefaultLambda),
		"alpha":      fmt.Sprint(decay.DefaultAlpha),
	}
}
