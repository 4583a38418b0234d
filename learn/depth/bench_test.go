package depth

import (
	"image"
	"testing"

	"github.com/adaflow/adaflow/learn/internal/street"
)

// streets is generated pairs of one size.
type streets struct{ count, width, height int }

func (s streets) Len() int { return s.count }

func (s streets) Pair(i int) (left, right image.Image, err error) {
	left, right, _ = street.New(1, uint64(i)).Render(s.width, s.height)
	return left, right, nil
}

func BenchmarkStep(b *testing.B) {
	settings := DefaultSettings()
	model, err := New(settings)
	if err != nil {
		b.Fatal(err)
	}
	const warmUp = 2
	err = model.Train(b.Context(), streets{settings.Batch, settings.Width, settings.Height}, warmUp+b.N, func(float64) error {
		if model.Steps() == warmUp {
			b.ResetTimer()
		}
		return nil
	})
	if err != nil {
		b.Fatal(err)
	}
}
