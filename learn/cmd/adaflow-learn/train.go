package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/adaflow/adaflow/learn/depth"
	"github.com/adaflow/adaflow/learn/internal/stereo"
)

type trainCommand struct {
	Folder    string `arg:"" help:"Stereo pairs: left/ and right/, or a KITTI download, at any depth."`
	Output    string `short:"o" required:"" placeholder:"MODEL" help:"The model's file. If it exists, its training continues."`
	Steps     int    `default:"4000" help:"Steps in all."`
	SaveEvery int    `default:"500" help:"Steps between checkpoints."`

	Weighting    string  `default:"${weighting}" enum:"constant,falling,rising" help:"How smoothness follows the residual: ${enum}."`
	Smoothness   float64 `default:"${smoothness}" help:"Weight of smoothness."`
	Levels       int     `default:"${levels}" help:"Pyramid levels in the loss; add one for each doubling of the width."`
	Width        int     `default:"${width}" help:"Pictures are scaled to this width, a multiple of 16."`
	Height       int     `default:"${height}" help:"Pictures are scaled to this height, a multiple of 16."`
	Channels     int     `default:"${channels}" help:"Channels of the network's first level."`
	Batch        int     `default:"${batch}" help:"Pairs in a step."`
	LearningRate float64 `default:"${rate}" help:"Adam's peak learning rate."`
	Seed         int64   `default:"1" help:"Decides the first weights and the order of the pairs."`
}

func (t *trainCommand) settings() depth.Settings {
	loss := depth.DefaultLoss()
	loss.Weighting, loss.Smoothness, loss.Levels = depth.Weighting(t.Weighting), t.Smoothness, t.Levels
	return depth.Settings{
		Width: t.Width, Height: t.Height, Channels: t.Channels,
		Batch: t.Batch, LearningRate: t.LearningRate, Seed: t.Seed, Loss: loss,
	}
}

func (t *trainCommand) Validate() error {
	if min(t.Steps, t.SaveEvery) < 1 {
		return errors.New("--steps and --save-every must be at least 1")
	}
	return t.settings().Validate()
}

func (t *trainCommand) Run(ctx context.Context, c console) error {
	pairs, err := stereo.Find(t.Folder)
	if err != nil {
		return err
	}
	model, err := t.open()
	if err != nil {
		return err
	}
	first := model.Steps()
	_, _ = fmt.Fprintf(c.log, "%d pairs; %s is at step %d of %d\n", pairs.Len(), t.Output, first, t.Steps)
	if first >= t.Steps {
		return nil
	}
	if err := model.Save(t.Output); err != nil { // find an unwritable path before any work is done
		return err
	}
	bar := c.progress(t.Steps-first, "")
	var recentLoss float64
	err = model.Train(ctx, pairs, t.Steps, func(loss float64) error {
		recentLoss += (loss - recentLoss) / float64(min(model.Steps()-first, 100))
		bar.Describe(fmt.Sprintf("loss %.4f", recentLoss))
		_ = bar.Add(1)
		if model.Steps()%t.SaveEvery == 0 {
			return model.Save(t.Output)
		}
		return nil
	})
	if errors.Is(err, depth.ErrDiverged) {
		return err
	}
	// An interrupt or an unreadable picture loses no steps.
	if saveErr := model.Save(t.Output); saveErr != nil {
		return saveErr
	}
	return err
}

// open returns the model in the output file, or a new one if no training would be lost by that.
func (t *trainCommand) open() (*depth.Model, error) {
	model, err := depth.Load(t.Output)
	switch {
	case errors.Is(err, os.ErrNotExist) || err == nil && model.Steps() == 0:
		return depth.New(t.settings())
	case err == nil && model.Settings() != t.settings():
		return nil, fmt.Errorf("%s was trained with other settings; repeat them or name another file: %+v", t.Output, model.Settings())
	}
	return model, err
}
