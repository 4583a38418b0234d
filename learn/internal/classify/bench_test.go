package classify

import (
	"math/rand/v2"
	"testing"
)

// BenchmarkStep times training steps on batches of 128 pictures of 28×28 pixels.
func BenchmarkStep(b *testing.B) {
	const batch, steps = 128, 50
	random := rand.NewChaCha8([32]byte{})
	train := examples{make([]byte, batch*steps*28*28), make([]byte, batch*steps), 28, 28}
	_, _ = random.Read(train.pixels)
	for i := range train.labels {
		train.labels[i] = byte(i % 10)
	}
	test := examples{train.pixels, train.labels[:1], 28, 28}
	data := &Data{train: train, test: test, classes: 10, levels: standardLevels(train.pixels)}
	study := Study{
		Networks: []string{"NN-2", "NN-3", "LeNet-4"}, Optimizers: []string{SGD, Adam, Adaptive},
		Seeds: 1, Epochs: 1, Batch: batch, SGDRate: 0.01, AdamRate: 0.001, Lambda: 5e-4, Alpha: 4,
	}
	for _, trial := range study.trials(data) {
		b.Run(trial.Network+"/"+trial.Optimizer, func(b *testing.B) {
			for b.Loop() {
				if _, err := trial.run(b.Context(), data, func() {}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*steps), "ms/step")
		})
	}
}
