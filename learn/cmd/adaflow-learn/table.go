package main

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/adaflow/adaflow/learn/internal/classify"
)

type tableCommand struct {
	Folder     string   `arg:"" optional:"" default:"/usr/share/datasets/fashion-mnist" help:"Folder with the four idx files of Fashion-MNIST or MNIST (default: ${default}, from Debian's dataset-fashion-mnist)."`
	Networks   []string `default:"NN-2,NN-3" enum:"NN-2,NN-3,LeNet-4" help:"Any of ${enum}."`
	Optimizers []string `default:"SGD,RMSprop,Adam,adaptive" enum:"SGD,RMSprop,Adam,adaptive" help:"Any of ${enum}."`
	Seeds      int      `default:"3" help:"Trainings for each row."`
	Epochs     int      `default:"20" help:"Passes over the training pictures."`
	Batch      int      `default:"128" help:"Pictures in a step."`
	SGDRate    float64  `name:"sgd-rate" default:"0.05" help:"Peak learning rate of SGD and adaptive decay."`
	AdamRate   float64  `default:"0.001" help:"Peak learning rate of Adam and RMSprop."`
	Lambda     float64  `default:"${lambda}" help:"Weight decay, for every optimiser."`
	Alpha      float64  `default:"${alpha}" help:"Slope of adaptive decay; 0 is ordinary decay."`
	Results    string   `placeholder:"FILE.json" help:"Keep each result here as it comes, and skip the trainings already there."`
}

func (t *tableCommand) Validate() error {
	switch {
	case min(t.Seeds, t.Epochs, t.Batch) < 1 || t.Seeds > 1000 || max(t.Epochs, t.Batch) > 1e6:
		return errors.New("--seeds must be from 1 to 1000, --epochs and --batch from 1 to 1000000")
	case !(t.SGDRate > 0 && t.AdamRate > 0 && t.Lambda >= 0):
		return errors.New("--sgd-rate and --adam-rate must be above 0, and --lambda at least 0")
	case !(t.SGDRate+t.AdamRate+t.Lambda+math.Abs(t.Alpha) < math.Inf(1)):
		return errors.New("--sgd-rate, --adam-rate, --lambda and --alpha must be finite")
	}
	return nil
}

func (t *tableCommand) Run(ctx context.Context, c console) error {
	data, err := classify.Load(t.Folder)
	if err != nil {
		return err
	}
	study := classify.Study{
		Networks: t.Networks, Optimizers: t.Optimizers, Seeds: t.Seeds, Epochs: t.Epochs, Batch: t.Batch,
		SGDRate: t.SGDRate, AdamRate: t.AdamRate, Lambda: t.Lambda, Alpha: t.Alpha, ResultsFile: t.Results,
	}
	bar := c.progress(1, "epochs")
	results, err := study.Run(ctx, data, func(done, total int) {
		bar.ChangeMax(total)
		_ = bar.Set(done)
	})
	if len(results) > 0 {
		_, printErr := fmt.Fprint(c.out, classify.Table(results))
		err = errors.Join(err, printErr)
	}
	return err
}
