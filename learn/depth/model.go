package depth

import (
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/gomlx/gomlx/pkg/core/graph"
	mlctx "github.com/gomlx/gomlx/pkg/ml/context"

	"github.com/adaflow/adaflow/learn/internal/nn"
)

// Settings decide a model's shape and how it is trained. Start from [DefaultSettings].
type Settings struct {
	// Width and Height are what pictures are scaled to: multiples of [Stride]. Time grows with their product.
	Width, Height int
	// Channels sets the network's size; see [Network].
	Channels int
	// Batch is the number of pairs in a step.
	Batch int
	// LearningRate is Adam's peak rate.
	LearningRate float64
	// Seed decides the first weights and the order of the pairs.
	Seed int64
	Loss Loss
}

// DefaultSettings returns a network that a CPU trains in minutes, for pictures shaped like KITTI's.
func DefaultSettings() Settings {
	return Settings{Width: 160, Height: 48, Channels: 8, Batch: 4, LearningRate: 0.003, Seed: 1, Loss: DefaultLoss()}
}

const (
	maxSide     = 2048
	maxChannels = 128
	// maxBatchValues bounds batch × pixels × channels, and so a step's memory to several GiB.
	maxBatchValues = 1 << 26
)

// Validate says what is wrong with the settings, if anything.
func (s Settings) Validate() error {
	switch {
	case min(s.Width, s.Height) < 2*Stride || max(s.Width, s.Height) > maxSide || s.Width%Stride != 0 || s.Height%Stride != 0:
		return fmt.Errorf("width and height (%d×%d) must be multiples of %d, from %d to %d", s.Width, s.Height, Stride, 2*Stride, maxSide)
	case s.Channels < 1 || s.Channels > maxChannels:
		return fmt.Errorf("channels (%d) must be from 1 to %d", s.Channels, maxChannels)
	case s.Batch < 1 || s.Batch > maxBatchValues/(s.Width*s.Height*max(s.Channels, 8)):
		return fmt.Errorf("the batch (%d) must be at least 1, and batch × width × height × max(channels, 8) at most %d", s.Batch, maxBatchValues)
	case !(s.LearningRate > 0) || math.IsInf(s.LearningRate, 0):
		return fmt.Errorf("the learning rate (%g) must be finite and above 0", s.LearningRate)
	}
	return s.Loss.validate(s.Width, s.Height)
}

// Model is a network with its weights and the state of its training. Use it from one goroutine at a time.
type Model struct {
	settings  Settings
	step      int
	vars      *mlctx.Context
	predictor *mlctx.Exec
}

// New returns an untrained model.
func New(settings Settings) (*Model, error) {
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	vars, err := nn.NewContext(settings.Seed)
	if err != nil {
		return nil, err
	}
	m := &Model{settings: settings, vars: vars}
	m.predictor, err = mlctx.NewExec(nn.Backend(), vars, m.network)
	return m, err
}

// Settings returns the settings that the model was made with.
func (m *Model) Settings() Settings { return m.settings }

// Steps returns the number of training steps made so far.
func (m *Model) Steps() int { return m.step }

func (m *Model) network(vars *mlctx.Context, pictures *graph.Node) *graph.Node {
	return Network(vars.In("network"), pictures, m.settings.Channels)
}

// Predict returns the disparity of a picture, at the picture's size and in its pixels.
func (m *Model) Predict(picture image.Image) (Map, error) {
	if picture.Bounds().Empty() {
		return Map{}, errors.New("the picture is empty")
	}
	values, err := nn.Run(m.predictor, toTensor([]view{{pixels: m.scale(picture)}}))
	if err != nil {
		return Map{}, err
	}
	size := picture.Bounds().Size()
	return Map{m.settings.Width, m.settings.Height, values}.resize(size.X, size.Y), nil
}
