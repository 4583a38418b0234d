package main

import (
	"context"
	"fmt"

	"github.com/adaflow/adaflow/learn/internal/stereo"
)

type evalCommand struct {
	Model  string `arg:"" help:"A file written by train."`
	Folder string `arg:"" help:"Stereo pairs with true disparity."`
}

func (e *evalCommand) Run(ctx context.Context, c console) error {
	model, err := loadTrained(e.Model)
	if err != nil {
		return err
	}
	pairs, err := stereo.Find(e.Folder)
	if err != nil {
		return err
	}
	report, err := stereo.Evaluate(ctx, pairs, model.Predict)
	if err != nil {
		return err
	}
	row := func(name string, score stereo.Score) string {
		return fmt.Sprintf("%-16s%-22.4f%.1f%%\n", name, score.RelativeError(), 100*score.Close())
	}
	_, err = fmt.Fprintf(c.out, "%-16srelative depth error  within 1.25\n%s%serror ratio     %.3f\n",
		fmt.Sprint(report.Pairs, " pairs"), row("network", report.Predicted), row("per-pixel mean", report.Baseline),
		report.Predicted.RelativeError()/report.Baseline.RelativeError())
	return err
}
