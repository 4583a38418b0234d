package depth

import (
	"bytes"
	"compress/gzip"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/gomlx/gomlx/pkg/core/dtypes"
	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"
	"github.com/gomlx/gomlx/pkg/core/tensors"
	"github.com/gomlx/gomlx/pkg/ml/train/optimizers"
	"github.com/gomlx/gomlx/pkg/support/exceptions"

	"github.com/adaflow/adaflow/learn/internal/atomicfile"
	"github.com/adaflow/adaflow/learn/internal/nn"
)

// format names the layout of the file and of the network. Change it with either.
const format = "adaflow depth 1"

// checkpoint is stored as gob inside gzip, whose checksum finds damage. GoMLX's own checkpoints
// are two files written in place, which a crash can leave unreadable.
type checkpoint struct {
	Format    string
	Settings  Settings
	Step      int
	Variables map[string][]float32
}

// Save writes the weights and the state of the training to one file, which is replaced atomically.
// It refuses to save weights that have diverged.
func (m *Model) Save(path string) error {
	saved := checkpoint{format, m.settings, m.step, map[string][]float32{}}
	for variable := range m.vars.IterVariables() {
		if variable.DType() != dtypes.Float32 {
			continue // counters follow from Step
		}
		value, err := variable.Value()
		if err != nil {
			return err
		}
		values := tensors.MustCopyFlatData[float32](value)
		if slices.ContainsFunc(values, func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) }) {
			return ErrDiverged
		}
		saved.Variables[variable.ScopeAndName()] = values
	}
	var file bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&file, gzip.HuffmanOnly) // fails only for an unknown level
	if err := errors.Join(gob.NewEncoder(zipper).Encode(saved), zipper.Close()); err != nil {
		return err
	}
	return atomicfile.Write(path, file.Bytes())
}

// Load reads a model that Save wrote.
func Load(path string) (*Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	m, err := read(file)
	if err != nil {
		return nil, fmt.Errorf("%s is not a depth model, or is damaged: %w", path, err)
	}
	return m, nil
}

func read(r io.Reader) (*Model, error) {
	unzipper, err := gzip.NewReader(r)
	if err != nil {
		return nil, err
	}
	var saved checkpoint
	if err := gob.NewDecoder(unzipper).Decode(&saved); err != nil {
		return nil, err
	}
	if _, err := io.Copy(io.Discard, unzipper); err != nil { // the checksum is at the end
		return nil, err
	}
	if saved.Format != format || saved.Step < 0 {
		return nil, fmt.Errorf("its format is %q, not %q", saved.Format, format)
	}
	m, err := New(saved.Settings)
	if err != nil {
		return nil, err
	}
	m.step = saved.Step
	return m, m.restore(saved.Variables)
}

func (m *Model) restore(saved map[string][]float32) error {
	if m.step == 0 {
		return nil // the seed gives the weights
	}
	if err := m.declareVariables(); err != nil {
		return err
	}
	for variable := range m.vars.IterVariables() {
		var value *tensors.Tensor
		switch values := saved[variable.ScopeAndName()]; {
		case variable.Name() == optimizers.GlobalStepVariableName:
			value = tensors.FromScalar(int64(m.step))
		case variable.DType() != dtypes.Float32:
			continue
		case len(values) != variable.Shape().Size():
			return fmt.Errorf("%s has %d values, not %d", variable.ScopeAndName(), len(values), variable.Shape().Size())
		default:
			value = tensors.FromFlatDataAndDimensions(values, variable.Shape().Dimensions...)
		}
		if err := variable.SetValue(value); err != nil {
			return err
		}
	}
	return nil
}

// declareVariables builds a training step without running it, which makes every variable exist.
func (m *Model) declareVariables() error {
	return exceptions.TryCatch[error](func() {
		g := graph.NewGraph(nn.Backend(), "declare")
		defer g.Finalize()
		pictures := graph.Zeros(g, shapes.Make(dtypes.Float32, 1, 2*Stride, 2*Stride, 3))
		optimizer().UpdateGraph(m.vars, g, graph.ReduceAllSum(m.network(m.vars, pictures)))
	})
}
