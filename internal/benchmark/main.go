// Command benchmark times each feature of adaflow through the library, the command line and the server,
// and sets each beside what its decoding, solving and encoding cost alone. It needs Linux.
package main

import (
	"fmt"
	"image"
	"io"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/alecthomas/kong"

	"github.com/adaflow/adaflow/internal/config"
)

type settings struct {
	Size    []config.Size  `default:"320x240,1920x1080,3840x2160" placeholder:"WxH" help:"Sizes to time."`
	Only    *regexp.Regexp `default:"." placeholder:"REGEXP" help:"Time only the paths with such a name, and the parts that they are set beside."`
	Time    time.Duration  `default:"300ms" help:"How long to repeat each call of the library. The server gets ten times that."`
	Frames  int            `help:"The length of the clip (default: by its size)."`
	Seed    uint64         `default:"7" help:"Chooses the scene."`
	Adaflow string         `default:"./adaflow" type:"existingfile" help:"The program."`
}

// path is one way to do one job.
type path struct {
	name string
	// floor names the earlier paths whose work this one cannot avoid.
	floor []string
	run   func(*input) (cost, error)
}

func allPaths() []path {
	return slices.Concat(libraryPaths(), commandPaths(), imagingPaths(), serverPaths())
}

func main() {
	var s settings
	parser := kong.Parse(&s, kong.Name("benchmark"))
	parser.FatalIfErrorf(s.run(os.Stdout))
}

func (s settings) run(out io.Writer) error {
	paths := choose(allPaths(), s.Only)
	if len(paths) == 0 {
		return fmt.Errorf("no path has a name like %s", s.Only)
	}
	var columns []column
	for _, size := range s.Size {
		name := fmt.Sprintf("%dx%d", size.X, size.Y)
		if min(size.X, size.Y) < 16 {
			return fmt.Errorf("%s has a side of less than 16", name)
		}
		costs, err := s.measure(paths, image.Point(size))
		if err != nil {
			return err
		}
		columns = append(columns, column{name, costs})
	}
	_, err := io.WriteString(out, table(paths, columns))
	return err
}

func (s settings) measure(paths []path, size image.Point) (map[string]cost, error) {
	folder, err := os.MkdirTemp("", "adaflow-benchmark")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	in, err := generate(s, size, folder)
	if err != nil {
		return nil, err
	}
	costs := map[string]cost{}
	for _, p := range paths {
		c, err := p.run(in)
		if err == nil {
			err = in.clean()
		}
		if err != nil {
			return nil, fmt.Errorf("%s at %d×%d: %w", p.name, size.X, size.Y, err)
		}
		fmt.Fprintf(os.Stderr, "%d×%d %s: %s ms, %s ms of CPU\n", size.X, size.Y, p.name, ms(c.wall), ms(c.cpu))
		costs[p.name] = c
	}
	return costs, nil
}

// choose keeps the paths that match, and their floors.
func choose(paths []path, only *regexp.Regexp) []path {
	wanted := map[string]bool{}
	for _, p := range paths {
		if only.MatchString(p.name) {
			for _, name := range append([]string{p.name}, p.floor...) {
				wanted[name] = true
			}
		}
	}
	return slices.DeleteFunc(paths, func(p path) bool { return !wanted[p.name] })
}
