// Command adaflow computes dense optical flow from cameras, videos and pictures.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"github.com/adaflow/adaflow/capture"
)

type cli struct {
	Version kong.VersionFlag `help:"Print the version."`

	Serve     serveCommand     `cmd:"" help:"Show the flow of a camera or video live in a browser."`
	Pair      pairCommand      `cmd:"" help:"Compute the flow between two pictures."`
	Analyze   analyzeCommand   `cmd:"" help:"Measure motion in a video or camera: speeds, zones, crossings and events."`
	Process   processCommand   `cmd:"" help:"Turn recorded video into flow videos or flow files."`
	Denseflow denseflowCommand `cmd:"" passthrough:"" help:"Extract frames or flow with denseflow's flags, names and encodings."`
	Denoise   denoiseCommand   `cmd:"" help:"Remove the noise from a picture or a video."`
	Segment   segmentCommand   `cmd:"" help:"Divide a picture or a flow field into regions."`
	Depth     depthCommand     `cmd:"" help:"Find disparity and depth from a rectified stereo pair."`
	Eval      evalCommand      `cmd:"" help:"Score the flow on a data set that has the truth."`
	Bench     benchCommand     `cmd:"" help:"Time the presets and their stages on this machine."`
	Worker    workerCommand    `cmd:"" help:"Take the work of process --cluster."`
}

// usageError marks a mistake on the command line that only a command's Run can see.
type usageError struct{ error }

const (
	exitFailure = 1
	exitUsage   = 2
)

func main() {
	args := os.Args[1:]
	if filepath.Base(os.Args[0]) == "denseflow" { // linked under that name, for existing scripts
		args = append([]string{"denseflow"}, args...)
	}
	os.Exit(run(args))
}

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the program at once

	parser := kong.Must(&cli{},
		kong.Name("adaflow"),
		kong.Description("Dense optical flow with adaptive regularization, in real time on a CPU."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.KindMapper(reflect.String, kong.MapperFunc(verbatim)),
		kong.Vars{"version": version()},
		kong.BindTo(ctx, (*context.Context)(nil)))
	kongplete.Complete(parser) // answers and exits, if a shell is asking
	if len(args) == 0 || args[0] == "help" {
		args = append(slices.Clone(args[min(1, len(args)):]), "--help")
	}
	command, err := parser.Parse(args)
	if err != nil {
		err = usageError{withoutPasswords(err, args)}
	} else if err = command.Run(); err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "adaflow:", err)
	if errors.As(err, &usageError{}) {
		fmt.Fprintln(os.Stderr, "Run with --help for usage.")
		return exitUsage
	}
	return exitFailure
}

// verbatim takes a string as it is. Kong's own way, through JSON, spoils a file's name that is not UTF-8.
func verbatim(ctx *kong.DecodeContext, target reflect.Value) error {
	token, err := ctx.Scan.PopValue("string")
	target.SetString(token.String())
	return err
}

// withoutPasswords hides the secrets of any camera's URL that the parser quotes in an error.
func withoutPasswords(err error, args []string) error {
	text := err.Error()
	for _, arg := range args {
		if strings.HasPrefix(arg, "-") {
			_, arg, _ = strings.Cut(arg, "=")
		}
		if arg != "" {
			text = strings.ReplaceAll(text, arg, capture.Name(arg))
		}
	}
	return errors.New(text)
}
