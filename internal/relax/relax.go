// Package relax adds to a program the steps that solvers with one unknown a pixel share.
package relax

import (
	"github.com/adaflow/adaflow/adaptive"
	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/plane"
)

// Step moves u towards the minimum of a data term and the regulariser, in one sweep more than the series has coefficients.
func Step(p *plane.Program, u plane.Floats, data kernel.Parabola, links kernel.Links, series []kernel.Coefficient) plane.Floats {
	system := plane.Add(p, u.Width, u.Height, &kernel.AssembleScalar{Parabola: data, Links: links, U: u}).Out
	sweep := kernel.SweepScalar{ScalarSystem: system, Links: links, Now: system.First, Coefficient: &series[0]}
	for i := 1; i < len(series); i++ {
		sweep.Now, sweep.Coefficient = plane.Add(p, u.Width, u.Height, new(sweep)).Next, &series[i]
	}
	return plane.Add(p, u.Width, u.Height, &kernel.LastSweepScalar{SweepScalar: sweep, From: u}).Next
}

// Trace records the energy at each iteration of a program.
type Trace struct {
	// Iterations is rewritten by each run.
	Iterations []adaptive.Iteration
	values     []float32
}

// Term is one unknown's part of the energy: the cost of its data, and the links that were set at U.
type Term struct {
	Cost, U plane.Floats
	Links   kernel.Links
}

// Record adds the steps that measure one iteration, as the sum of some terms of one size.
func (t *Trace) Record(p *plane.Program, smoothness *kernel.Huber, terms ...Term) {
	width, height, index := terms[0].U.Width, terms[0].U.Height, len(t.Iterations)
	t.Iterations = append(t.Iterations, adaptive.Iteration{})
	if len(t.values) < width*height {
		t.values = make([]float32, width*height)
	}
	mean := func() (sum float64) {
		for _, value := range t.values[:width*height] {
			sum += float64(value)
		}
		return sum / float64(width*height)
	}
	p.Call(func() { t.Iterations[index] = adaptive.Iteration{Width: width, Height: height} })
	for _, term := range terms {
		p.Export(&t.values, term.Cost)
		p.Call(func() { t.Iterations[index].Data += mean() })
		p.Export(&t.values, plane.Add(p, width, height, &kernel.Roughness{Links: term.Links, U: term.U, Smoothness: smoothness}).Out)
		p.Call(func() { t.Iterations[index].Smoothness += mean() })
	}
}
