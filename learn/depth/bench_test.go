package depth

import "testing"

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
