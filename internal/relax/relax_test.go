package relax_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/plane"
	"github.com/adaflow/adaflow/internal/relax"
)

// After enough steps, the slope of Σ curvature·s²/2 − force·s + link·(difference of u + s)²/2 is zero at every pixel.
func TestStepReachesTheMinimum(t *testing.T) {
	const width, height = 21, 13
	device, random := plane.NewCPU(plane.Portable, 1), rand.New(rand.NewPCG(1, 1))
	defer device.Close()
	noise := func() (plane.Floats, []float32) {
		p, values := plane.NewFloats(width, height), make([]float32, width*height)
		for i := range values {
			values[i] = 0.1 + random.Float32()
		}
		device.LoadFloats(p, values)
		return p, values
	}
	start, u := noise()
	var data kernel.Parabola
	var links kernel.Links
	var curvature, force, east, south []float32
	data.Curvature, curvature = noise()
	data.Force, force = noise()
	links.East, east = noise()
	links.South, south = noise()

	program, series, got := &plane.Program{}, make([]kernel.Coefficient, kernel.MaxSweeps-1), make([]float32, width*height)
	kernel.NewStride(1).Expand(series, 1.3)
	minus := func(a, b plane.Floats) plane.Floats {
		return plane.Add(program, width, height, &kernel.Mix{In: [3]plane.Floats{a, b, b}, Weights: &[3]float32{1, -1}}).Out
	}
	for range 10 {
		next := relax.Step(program, start, data, links, series)
		spent := plane.Add(program, width, height, &kernel.Product{First: data.Curvature, Second: minus(next, start)}).Out
		start, data.Force = next, minus(data.Force, spent)
	}
	program.Export(&got, start)
	compiled, err := device.Compile(program)
	if err != nil || compiled.Run(nil) != nil {
		t.Fatal(err)
	}

	slopes := make([]float32, len(got))
	tie := func(i, j int, link float32) {
		slopes[i] += link * (got[i] - got[j])
		slopes[j] += link * (got[j] - got[i])
	}
	for i := range got {
		slopes[i] += curvature[i]*(got[i]-u[i]) - force[i]
		if i%width < width-1 {
			tie(i, i+1, east[i])
		}
		if i+width < len(got) {
			tie(i, i+width, south[i])
		}
	}
	for i, slope := range slopes {
		if math.Abs(float64(slope)) > 1e-4 {
			t.Fatalf("the slope at pixel %d is %g", i, slope)
		}
	}
}
