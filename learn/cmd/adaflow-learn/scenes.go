package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/adaflow/adaflow/learn/depth"
	"github.com/adaflow/adaflow/learn/internal/stereo"
	"github.com/adaflow/adaflow/learn/internal/street"
)

type scenesCommand struct {
	Folder string `arg:"" help:"New or empty folder for left/, right/ and disparity/."`
	Count  int    `default:"2000" help:"Pairs to write."`
	Seed   uint64 `default:"1" help:"Each seed gives other streets."`
	Width  int    `default:"${width}" help:"Of the pictures."`
	Height int    `default:"${height}" help:"Of the pictures."`
}

func (s *scenesCommand) Validate() error {
	if s.Count < 1 || min(s.Width, s.Height) < 1 || s.Width > 2048 || s.Height > min(s.Width, 1024) {
		return errors.New("--count must be at least 1, --width from 1 to 2048, and --height from 1 to the width and at most 1024")
	}
	return nil
}

func (s *scenesCommand) Run(ctx context.Context, c console) error {
	if entries, _ := os.ReadDir(s.Folder); len(entries) > 0 {
		return fmt.Errorf("%s is not empty", s.Folder)
	}
	bar := c.progress(s.Count, "pairs")
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < s.Count && running.Err() == nil; i++ {
		group.Go(func() error {
			left, right, disparity := street.New(s.Seed, uint64(i)).Render(s.Width, s.Height)
			path := func(part string) string { return filepath.Join(s.Folder, part, fmt.Sprintf("%06d.png", i)) }
			_ = bar.Add(1)
			return cmp.Or(
				stereo.WritePicture(path("left"), left),
				stereo.WritePicture(path("right"), right),
				stereo.WriteDisparity(path("disparity"), depth.Map{Width: s.Width, Height: s.Height, Values: disparity}))
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
