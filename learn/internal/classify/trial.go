package classify

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/gomlx/gomlx/pkg/core/graph"
	mlctx "github.com/gomlx/gomlx/pkg/ml/context"
	"github.com/gomlx/gomlx/pkg/ml/train/optimizers"
	"github.com/gomlx/gomlx/pkg/support/xslices"

	"github.com/adaflow/adaflow/learn/decay"
	"github.com/adaflow/adaflow/learn/internal/nn"
)

// The optimisers that are compared.
const (
	SGD      = "SGD"
	RMSprop  = "RMSprop"
	Adam     = "Adam"
	Adaptive = "adaptive"
)

// Trial is all that decides the outcome of one training. Trials with one seed start from the same
// weights and see the same batches.
type Trial struct {
	Data         string  `json:"data"` // a checksum
	Network      string  `json:"network"`
	Optimizer    string  `json:"optimizer"`
	Seed         int     `json:"seed"`
	Epochs       int     `json:"epochs"`
	Batch        int     `json:"batch"`
	LearningRate float64 `json:"learning_rate"`
	Lambda       float64 `json:"lambda"`
	Alpha        float64 `json:"alpha"`
}

func (t Trial) String() string { return fmt.Sprintf("%s, %s, seed %d", t.Network, t.Optimizer, t.Seed) }

func (t Trial) optimizer() decay.Optimizer {
	optimizer := decay.New(t.LearningRate)
	optimizer.Lambda, optimizer.Alpha = t.Lambda, t.Alpha
	switch t.Optimizer {
	case RMSprop:
		optimizer.Base = optimizers.RMSProp().Betas(0, 0.99).Done()
	case Adam:
		optimizer.Base = optimizers.Adam().Done()
	}
	return optimizer
}

// run trains, and returns the percentage of test pictures that the final weights classify correctly.
func (t Trial) run(ctx context.Context, data *Data, epochDone func()) (float64, error) {
	vars, err := nn.NewContext(int64(t.Seed))
	if err != nil {
		return 0, err
	}
	defer vars.Finalize()
	network := func(vars *mlctx.Context, pictures *graph.Node) *graph.Node {
		return architectures[t.Network].logits(vars, pictures, data.classes)
	}
	trainer, err := nn.NewTrainer(vars, t.optimizer(), func(vars *mlctx.Context, pictures, labels *graph.Node) *graph.Node {
		return crossEntropy(network(vars, pictures), labels)
	})
	if err != nil {
		return 0, err
	}
	random := rand.New(rand.NewPCG(uint64(t.Seed), 0))
	count := len(data.train.labels)
	step, steps := 0, t.Epochs*((count+t.Batch-1)/t.Batch)
	for range t.Epochs {
		for chosen := range slices.Chunk(random.Perm(count), t.Batch) {
			if err := ctx.Err(); err != nil {
				return 0, err
			}
			pictures, labels := data.batch(data.train, chosen)
			if _, err := trainer.Step(pictures, labels, t.LearningRate*nn.Schedule(step, steps)); err != nil {
				return 0, err
			}
			step++
		}
		epochDone()
	}
	classifier, err := mlctx.NewExec(nn.Backend(), vars, network)
	if err != nil {
		return 0, err
	}
	return accuracy(classifier, data)
}

func accuracy(classifier *mlctx.Exec, data *Data) (float64, error) {
	const batch = 250
	count, correct := len(data.test.labels), 0
	for chosen := range slices.Chunk(xslices.Iota(0, count), batch) {
		pictures, _ := data.batch(data.test, chosen)
		logits, err := nn.Run(classifier, pictures)
		if err != nil {
			return 0, err
		}
		for i, example := range chosen {
			scores := logits[i*data.classes:][:data.classes]
			if slices.Index(scores, slices.Max(scores)) == int(data.test.labels[example]) {
				correct++
			}
		}
	}
	return 100 * float64(correct) / float64(count), nil
}
