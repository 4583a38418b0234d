package depth

import (
	"context"
	"errors"
	"image"
	"math/rand/v2"
	"runtime"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"
	mlctx "github.com/gomlx/gomlx/pkg/ml/context"
	"github.com/gomlx/gomlx/pkg/ml/train/optimizers"
	"golang.org/x/sync/errgroup"

	"github.com/adaflow/adaflow/learn/internal/nn"
)

// Pairs is a set of rectified stereo pairs from one rig.
type Pairs interface {
	Len() int
	// Pair returns two pictures of one size. It is called from several goroutines at once.
	Pair(i int) (left, right image.Image, err error)
}

// ErrDiverged reports a loss that is infinite or not a number. The model's weights are then useless.
var ErrDiverged = nn.ErrDiverged

// Train trains until the model has made the given number of steps in all, and calls afterStep, if
// not nil, with the loss of each. An error from afterStep ends the training.
//
// A training that is stopped, saved, loaded and continued gives the same weights as an unbroken one.
func (m *Model) Train(ctx context.Context, pairs Pairs, steps int, afterStep func(loss float64) error) error {
	if pairs.Len() == 0 {
		return errors.New("there are no stereo pairs to train on")
	}
	trainer, err := nn.NewTrainer(m.vars, optimizer(), m.loss)
	if err != nil {
		return err
	}
	source := batches{model: m, pairs: pairs, cache: map[int]scaledPair{}}
	for m.step < steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		left, right, err := source.at(m.step)
		if err != nil {
			return err
		}
		loss, err := trainer.Step(left, right, m.settings.LearningRate*nn.Schedule(m.step, steps))
		if err != nil {
			return err
		}
		m.step++
		if afterStep != nil {
			if err := afterStep(loss); err != nil {
				return err
			}
		}
	}
	return nil
}

func optimizer() optimizers.Interface { return optimizers.Adam().Done() }

func (m *Model) loss(vars *mlctx.Context, left, right *graph.Node) *graph.Node {
	return m.settings.Loss.Graph(left, right, m.network(vars, left))
}

// cacheBytes bounds the memory that scaled pairs are kept in. Further pairs are read each time.
const cacheBytes = 2 << 30

type scaledPair struct{ left, right *image.RGBA }

// batches makes each step's batch from the seed and the step's number alone.
type batches struct {
	model *Model
	pairs Pairs
	cache map[int]scaledPair
	epoch int
	order []int // of the pairs in that epoch
}

func (b *batches) at(step int) (left, right *tensors.Tensor, err error) {
	settings := b.model.settings
	chosen := make([]int, settings.Batch)
	for i := range chosen {
		chosen[i] = b.pairAt(step*settings.Batch + i)
	}
	pairs, err := b.load(chosen)
	if err != nil {
		return nil, nil, err
	}
	random := rand.New(rand.NewPCG(^uint64(settings.Seed), uint64(step)))
	var lefts, rights []view
	for _, pair := range pairs {
		// In a mirror the cameras change places.
		mirrored := random.IntN(2) == 1
		if mirrored {
			pair.left, pair.right = pair.right, pair.left
		}
		var tint [3]float32
		exposure := 0.3 * (random.Float32() - 0.5)
		for c := range tint {
			tint[c] = exposure + 0.1*(random.Float32()-0.5)
		}
		lefts = append(lefts, view{pair.left, mirrored, tint})
		rights = append(rights, view{pair.right, mirrored, tint})
	}
	return toTensor(lefts), toTensor(rights), nil
}

// pairAt returns the pair at a position in the endless run of shuffled epochs.
func (b *batches) pairAt(position int) int {
	count := b.pairs.Len()
	if b.order == nil || b.epoch != position/count {
		b.epoch = position / count
		b.order = rand.New(rand.NewPCG(uint64(b.model.settings.Seed), uint64(b.epoch))).Perm(count)
	}
	return b.order[position%count]
}

func (b *batches) load(chosen []int) ([]scaledPair, error) {
	pairs := make([]scaledPair, len(chosen))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, index := range chosen {
		if pairs[i] = b.cache[index]; pairs[i].left != nil {
			continue
		}
		group.Go(func() error {
			left, right, err := b.pairs.Pair(index)
			if err == nil {
				pairs[i] = scaledPair{b.model.scale(left), b.model.scale(right)}
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, index := range chosen {
		if int64(len(b.cache))*int64(2*len(pairs[i].left.Pix)) < cacheBytes {
			b.cache[index] = pairs[i]
		}
	}
	return pairs, nil
}
