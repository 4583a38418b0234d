package scene

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// Texture is a smooth random pattern with detail at every scale from 3 to about 100 pixels. It repeats without a seam.
type Texture struct {
	// Mean and Contrast are the mean and standard deviation of the brightness, in grey levels.
	Mean, Contrast float64
	// Cb and Cr are its colour.
	Cb, Cr float64

	side   int
	values []float32 // mean 0, deviation 1
}

// NewTexture returns the texture of a seed. It repeats after the given number of pixels or more, up to 1024.
func NewTexture(seed uint64, extent int) *Texture {
	side := 1 << min(max(bits.Len(uint(extent)), 7), 10)
	random := rand.New(rand.NewPCG(seed, 2))
	sin, cos := math.Sincos(2 * math.Pi * random.Float64())
	t := &Texture{Mean: 128, Contrast: 36, Cb: 128 + 36*cos, Cr: 128 + 36*sin, side: side, values: make([]float32, side*side)}
	for cell := 3.0; cell < 100; cell *= 1.9 {
		t.addOctave(random, max(int(float64(side)/cell), 2))
	}
	var sum, squares float64
	for _, v := range t.values {
		sum += float64(v)
		squares += float64(v * v)
	}
	mean := sum / float64(len(t.values))
	deviation := math.Sqrt(squares/float64(len(t.values)) - mean*mean)
	for i, v := range t.values {
		t.values[i] = (v - float32(mean)) / float32(deviation)
	}
	return t
}

// addOctave adds a lattice of cells×cells random values, joined by a quadratic B-spline.
func (t *Texture) addOctave(random *rand.Rand, cells int) {
	type tap struct {
		at     [3]int
		weight [3]float32
	}
	taps := make([]tap, t.side)
	for i := range taps {
		whole, f := math.Modf(float64(i*cells) / float64(t.side))
		c := int(whole)
		taps[i] = tap{
			[3]int{c, (c + 1) % cells, (c + 2) % cells},
			[3]float32{float32((1 - f) * (1 - f) / 2), float32(0.5 + f*(1-f)), float32(f * f / 2)},
		}
	}
	lattice, rows := make([]float32, cells), make([]float32, cells*t.side)
	for y := range cells {
		for x := range lattice {
			lattice[x] = random.Float32() - 0.5
		}
		for x, p := range taps {
			rows[y*t.side+x] = p.weight[0]*lattice[p.at[0]] + p.weight[1]*lattice[p.at[1]] + p.weight[2]*lattice[p.at[2]]
		}
	}
	for y, p := range taps {
		out, a, b, c := t.values[y*t.side:][:t.side], rows[p.at[0]*t.side:], rows[p.at[1]*t.side:], rows[p.at[2]*t.side:]
		for x := range out {
			out[x] += p.weight[0]*a[x] + p.weight[1]*b[x] + p.weight[2]*c[x]
		}
	}
}

// at returns the pattern, of mean 0 and deviation 1, between its samples.
func (t *Texture) at(x, y float64) float64 {
	left, top := math.Floor(x), math.Floor(y)
	fx, fy, wrap := float32(x-left), float32(y-top), t.side-1
	x0, x1 := int(left)&wrap, (int(left)+1)&wrap
	above, below := t.values[(int(top)&wrap)*t.side:], t.values[((int(top)+1)&wrap)*t.side:]
	a, b := above[x0]+fx*(above[x1]-above[x0]), below[x0]+fx*(below[x1]-below[x0])
	return float64(a + fy*(b-a))
}

func (t *Texture) brightness(p complex128) float64 { return t.Mean + t.Contrast*t.at(real(p), imag(p)) }
