package imaging

import (
	"math"

	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/plane"
)

// steps adds kernels of one size to a program.
type steps struct {
	*plane.Program
	width, height int
}

func add[K plane.Kernel](s steps, k K) K { return plane.Add(s.Program, s.width, s.height, k) }

// like returns the steps for the size of a plane.
func (s steps) like(f plane.Floats) steps { return steps{s.Program, f.Width, f.Height} }

func (s steps) fill(value float32) plane.Floats { return add(s, &kernel.Fill{Value: value}).Out }

func (s steps) halve(f plane.Floats) plane.Floats {
	return plane.Add(s.Program, plane.Half(f.Width), plane.Half(f.Height), &kernel.HalveAny{In: f}).Out
}

// double enlarges a plane of half the size.
func (s steps) double(f plane.Floats) plane.Floats { return add(s, &kernel.Double{In: f, Gain: 1}).Out }

// mix is a weighted sum of up to three planes. The weights that are left over must be 0.
func (s steps) mix(weights *[3]float32, planes ...plane.Floats) plane.Floats {
	last := len(planes) - 1
	return add(s, &kernel.Mix{In: [3]plane.Floats{planes[0], planes[min(1, last)], planes[last]}, Weights: weights}).Out
}

// export gives the host a copy of a plane in each run.
func (s steps) export(f plane.Floats) []float32 {
	values := make([]float32, f.Width*f.Height)
	s.Export(&values, f)
	return values
}

// sample gives the host about so many pixels of a plane, spread evenly.
func (s steps) sample(f plane.Floats, points int) []float32 {
	grid, columns, rows := kernel.GridOver(f.Width, f.Height, points)
	return s.export(plane.Add(s.Program, columns, rows, &kernel.Sample{Grid: grid, In: f}).Out)
}

func keptPlanes(width, height, count int) (planes []plane.Floats) {
	for range count {
		planes = append(planes, plane.NewFloats(width, height))
	}
	return planes
}

// opponent turns R, G and B into brightness and two colour differences. It is a rotation, so white noise stays white.
var opponent = [3][3]float32{{0.57735027, 0.57735027, 0.57735027}, {0.70710678, 0, -0.70710678}, {0.40824829, -0.81649658, 0.40824829}}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func power(x, exponent float32) float32 { return float32(math.Pow(float64(x), float64(exponent))) }
