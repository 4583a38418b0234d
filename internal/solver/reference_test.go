package solver

import (
	"image"
	"math"
	"slices"
)

// This file and reference_steps_test.go state the real-time solver again in plain float64, whole planes at a time,
// with true exponentials and roots and no packing. They share only the constants and the trend's fit with it.

type grid struct {
	w, h int
	pix  []float64
}

type field [2]grid

func tabulate(w, h int, f func(x, y int) float64) grid {
	g := grid{w, h, make([]float64, w*h)}
	for i := range g.pix {
		g.pix[i] = f(i%w, i/w)
	}
	return g
}

func (g grid) at(x, y int) float64 {
	return g.pix[min(max(y, 0), g.h-1)*g.w+min(max(x, 0), g.w-1)]
}

func (g grid) each(f func(x, y int) float64) grid { return tabulate(g.w, g.h, f) }

func (f field) each(value func(c, x, y int) float64) (out field) {
	for c := range out {
		out[c] = f[0].each(func(x, y int) float64 { return value(c, x, y) })
	}
	return out
}

func (f field) at(x, y int) (u, v float64) { return f[0].at(x, y), f[1].at(x, y) }

// filter applies the same taps each way, the first of them one pixel back.
func (g grid) filter(taps ...float64) grid {
	return g.each(func(x, y int) (sum float64) {
		for j, b := range taps {
			for i, a := range taps {
				sum += a * b * g.at(x+i-1, y+j-1)
			}
		}
		return sum
	})
}

func (g grid) blur() grid { return g.filter(1.0/8, 3.0/8, 3.0/8, 1.0/8) }

func (g grid) halve() grid {
	blurred := g.blur()
	return tabulate((g.w+1)/2, (g.h+1)/2, func(x, y int) float64 { return blurred.at(2*x, 2*y) })
}

// sample interpolates with a kernel that reaches two pixels at most.
func (g grid) sample(x, y float64, kernel func(distance float64) float64) (sum float64) {
	for j := int(math.Floor(y)) - 1; j <= int(math.Floor(y))+2; j++ {
		for i := int(math.Floor(x)) - 1; i <= int(math.Floor(x))+2; i++ {
			sum += kernel(math.Abs(x-float64(i))) * kernel(math.Abs(y-float64(j))) * g.at(i, j)
		}
	}
	return sum
}

func tent(d float64) float64 { return max(1-d, 0) }

func bSpline(d float64) float64 { return (math.Pow(max(2-d, 0), 3) - 4*math.Pow(max(1-d, 0), 3)) / 6 }

func (g grid) double(w, h int, gain float64) grid {
	return tabulate(w, h, func(x, y int) float64 { return gain * g.sample(float64(x)/2-0.25, float64(y)/2-0.25, tent) })
}

func (f field) median() field {
	return f.each(func(c, x, y int) float64 {
		var window []float64
		for i := range 9 {
			window = append(window, f[c].at(x+i%3-1, y+i/3-1))
		}
		slices.Sort(window)
		return window[4]
	})
}

func pyramidOf(frame *image.Gray, levels []*level) []grid {
	pyramid := []grid{tabulate(frame.Rect.Dx(), frame.Rect.Dy(), func(x, y int) float64 { return float64(frame.GrayAt(x, y).Y) })}
	for i := range levels[1:] {
		pyramid = append(pyramid, pyramid[i].halve())
	}
	return pyramid
}

// referenceSolve takes each level's settings and trend from a solver that has just solved the same pair.
func referenceSolve(s *Solver, a, b *image.Gray) (flow field, lambda grid) {
	firsts, seconds := pyramidOf(a, s.levels), pyramidOf(b, s.levels)
	var tie grid
	for i, l := range slices.Backward(s.levels) {
		if flow[0].pix == nil {
			flow = field{firsts[i]}.each(func(int, int, int) float64 { return 0 })
			tie = tabulate(1, 1, func(int, int) float64 { return 1 })
		} else {
			flow = field{flow[0].double(l.width, l.height, 2), flow[1].double(l.width, l.height, 2)}
		}
		if l.up < 0 {
			lambda = lambda.double(l.width, l.height, 1)
			continue
		}
		r := referenceLevel{level: l, Work: s.design.workAt(l), constants: &s.design.Constants, tie: tie, first: firsts[i], second: seconds[i]}
		if i == 0 {
			r.first, r.second = r.first.filter(1.0/6, 4.0/6, 1.0/6), r.second.filter(1.0/6, 4.0/6, 1.0/6)
			r.sampleSecond = func(x, y float64) float64 { return seconds[0].sample(x, y, bSpline) }
		} else {
			below := seconds[i-1].blur()
			r.sampleSecond = func(x, y float64) float64 { return below.sample(2*x, 2*y, tent) }
		}
		flow = plusTrend(flow, &l.rebase)
		if r.Search || len(r.Hops) > 0 {
			flow = r.match(flow)
		}
		flow, lambda, tie = r.refine(flow)
		for _, distance := range r.Fills {
			flow = r.spread(flow, lambda, [2]int{distance, distance}, &l.filling)
		}
		for _, distance := range r.Spreads {
			flow = r.spread(flow, lambda, [2]int{distance, (distance + 1) / 2}, &l.spreading)
		}
		if l.up == 0 {
			flow = plusTrend(flow, &l.trend)
		}
	}
	return flow, lambda
}
