package sample

import (
	"math"
	"slices"

	"github.com/adaflow/adaflow/picture"
)

// PSNR is the peak signal-to-noise ratio, in decibels, of a picture clipped to 0..255.
func PSNR(got, want *picture.Planes) float64 {
	var sum float64
	for c, values := range got.Channels {
		for i, value := range values {
			d := value - want.Channels[c][i]
			if value < 0 || value > 255 {
				d = min(max(value, 0), 255) - want.Channels[c][i]
			}
			sum += float64(d * d)
		}
	}
	return 10 * math.Log10(255*255*float64(len(got.Channels)*got.Width*got.Height)/sum)
}

// MeanError is the mean absolute error of a disparity, where the truth is above 0.
func MeanError(got, want []float32) float64 {
	var sum, known float64
	for i, truth := range want {
		if truth > 0 {
			sum, known = sum+math.Abs(float64(got[i]-truth)), known+1
		}
	}
	return sum / known
}

// Overlap holds the share of the pixels that have each pair of labels, in one labelling and in another.
type Overlap [][]float64

// NewOverlap compares two labellings.
func NewOverlap(first, second []uint8) Overlap {
	side := int(max(slices.Max(first), slices.Max(second))) + 1
	counts := make([]int32, side*side)
	for i, label := range first {
		counts[int(label)*side+int(second[i])]++
	}
	o := make(Overlap, side)
	for i, count := range counts {
		o[i/side] = append(o[i/side], float64(count)/float64(len(first)))
	}
	return o
}

// Pairing matches the first's labels with the second's, one to one and greatest overlap first.
func (o Overlap) Pairing() []int {
	pairing := slices.Repeat([]int{-1}, len(o))
	for range o {
		first, second := -1, -1
		for i, row := range o {
			for j, share := range row {
				if pairing[i] < 0 && !slices.Contains(pairing, j) && (first < 0 || share > o[first][second]) {
					first, second = i, j
				}
			}
		}
		pairing[first] = second
	}
	return pairing
}

// Accuracy is the share of the pixels whose labels are paired.
func (o Overlap) Accuracy() (share float64) {
	for first, second := range o.Pairing() {
		share += o[first][second]
	}
	return share
}

// distance is 2·Σ f(joint shares) − Σ f(the first's) − Σ f(the second's).
func (o Overlap) distance(f func(share float64) float64) (sum float64) {
	for i := range o {
		var first, second float64
		for j := range o {
			sum += 2 * f(o[i][j])
			first, second = first+o[i][j], second+o[j][i]
		}
		sum -= f(first) + f(second)
	}
	return sum
}

// Rand is the share of the pairs of pixels that both labellings put together, or both apart.
func (o Overlap) Rand() float64 { return 1 + o.distance(func(p float64) float64 { return p * p }) }

// Variation is the variation of information, in bits.
func (o Overlap) Variation() float64 {
	return o.distance(func(p float64) float64 { return -p * math.Log2(max(p, 1e-300)) })
}
