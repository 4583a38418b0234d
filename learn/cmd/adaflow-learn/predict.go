package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/adaflow/adaflow/learn/depth"
	"github.com/adaflow/adaflow/learn/internal/stereo"
)

type predictCommand struct {
	Model   string `arg:"" help:"A file written by train."`
	Input   string `arg:"" help:"A PNG or JPEG picture, or a folder of them."`
	Output  string `short:"o" required:"" placeholder:"OUT" help:"Disparity in the picture's pixels: .png (16 bits, × 256), .pfm or .npy. For a folder, a folder."`
	Format  string `default:"png" enum:"png,pfm,npy" help:"For a folder: ${enum}."`
	Picture string `placeholder:"OUT.png" help:"Also draw the disparity in colour. For a folder, a folder."`
}

// prediction is the paths of one picture and of what is written for it.
type prediction struct{ input, output, picture string }

func (p *predictCommand) Validate() error {
	if info, err := os.Stat(p.Input); err != nil || info.IsDir() {
		return nil
	}
	if !stereo.IsDisparityFile(p.Output) || p.Picture != "" && !strings.EqualFold(filepath.Ext(p.Picture), ".png") {
		return errors.New("--output must end in .png, .pfm or .npy, and --picture in .png")
	}
	return nil
}

func (p *predictCommand) Run(ctx context.Context, c console) error {
	model, err := loadTrained(p.Model)
	if err != nil {
		return err
	}
	jobs, err := p.jobs()
	if err != nil {
		return err
	}
	if err := refuseClashes(jobs); err != nil {
		return err
	}
	bar := c.progress(len(jobs), "pictures")
	for _, job := range jobs {
		if err := cmp.Or(ctx.Err(), job.run(model)); err != nil {
			return err
		}
		_ = bar.Add(1)
	}
	return nil
}

func loadTrained(path string) (*depth.Model, error) {
	model, err := depth.Load(path)
	if err == nil && model.Steps() == 0 {
		return nil, fmt.Errorf("%s has not been trained yet", path)
	}
	return model, err
}

func (p *predictCommand) jobs() ([]prediction, error) {
	if info, err := os.Stat(p.Input); err != nil || !info.IsDir() {
		return []prediction{{p.Input, p.Output, p.Picture}}, err
	}
	names, err := stereo.ListPictures(p.Input)
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("no PNG or JPEG pictures in %s", p.Input)
	}
	jobs := make([]prediction, len(names))
	for i, name := range names {
		jobs[i].input = filepath.Join(p.Input, name)
		jobs[i].output = filepath.Join(p.Output, stereo.Stem(name)+"."+p.Format)
		if p.Picture != "" {
			jobs[i].picture = filepath.Join(p.Picture, stereo.Stem(name)+".png")
		}
	}
	return jobs, err
}

// refuseClashes keeps an output from replacing an input or another output.
func refuseClashes(jobs []prediction) error {
	seen := map[string]bool{}
	for _, job := range jobs {
		input, _ := os.Stat(job.input)
		for _, path := range []string{job.output, job.picture} {
			if path == "" {
				continue
			}
			if existing, err := os.Stat(path); err == nil && os.SameFile(existing, input) {
				return fmt.Errorf("writing %s would replace an input", path)
			}
			absolute, err := filepath.Abs(path)
			if err != nil {
				return err
			}
			if seen[absolute] {
				return fmt.Errorf("two results would be written to %s", path)
			}
			seen[absolute] = true
		}
	}
	return nil
}

func (p prediction) run(model *depth.Model) error {
	picture, err := stereo.ReadPicture(p.input)
	if err != nil {
		return err
	}
	disparity, err := model.Predict(picture)
	if err != nil {
		return err
	}
	if err := stereo.WriteDisparity(p.output, disparity); err != nil || p.picture == "" {
		return err
	}
	return stereo.WritePicture(p.picture, stereo.Colour(disparity))
}
