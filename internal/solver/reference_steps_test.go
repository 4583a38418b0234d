package solver

import (
	"math"

	"github.com/adaflow/adaflow/internal/kernel"
)

type referenceLevel struct {
	*level
	Work
	constants          *Constants
	first, second, tie grid
	sampleSecond       func(x, y float64) float64
}

func f64(x float32) float64 { return float64(x) }
func sq(x float64) float64  { return x * x }

func trendAt(t *kernel.Trend, x, y int) (uv [2]float64) {
	for i, power := range []int{1, x, y, x * x, x * y, y * y} {
		uv[0] += f64(t.U[i]) * float64(power)
		uv[1] += f64(t.V[i]) * float64(power)
	}
	return uv
}

func plusTrend(f field, t *kernel.Trend) field {
	return f.each(func(c, x, y int) float64 { return f[c].at(x, y) + trendAt(t, x, y)[c] })
}

func (r *referenceLevel) land(f field, x, y int) (toX, toY float64, inside bool) {
	t := trendAt(&r.trend, x, y)
	toX, toY = float64(x)+t[0]+f[0].at(x, y), float64(y)+t[1]+f[1].at(x, y)
	return toX, toY, min(toX, toY, float64(r.width-1)-toX, float64(r.height-1)-toY) >= -0.5
}

func (r *referenceLevel) descriptor(g grid, x, y int) [4]float64 {
	x, y, m := min(max(x, 0), g.w-1), min(max(y, 0), g.h-1), &r.matching
	across := func(dx, dy int) float64 { return g.at(x+dx, y+dy) - g.at(x-dx, y-dy) }
	gx, gy := across(1, 0)+f64(m.Diagonal)*(across(1, 1)+across(1, -1)), across(0, 1)+f64(m.Diagonal)*(across(1, 1)+across(-1, 1))
	curve := f64(m.Curve) * (4*g.at(x, y) - g.at(x+1, y) - g.at(x-1, y) - g.at(x, y+1) - g.at(x, y-1))
	scale := 126 / math.Sqrt(f64(m.FloorSquared)+gx*gx+gy*gy+curve*curve)
	return [4]float64{math.RoundToEven(gx * scale), math.RoundToEven(gy * scale), math.RoundToEven(curve * scale), math.RoundToEven(g.at(x, y))}
}

func (r *referenceLevel) windowCost(f field) grid {
	cost := r.first.each(func(x, y int) (sum float64) {
		toX, toY, inside := r.land(f, x, y)
		if u, v := f.at(x, y); !inside {
			t := trendAt(&r.trend, x, y)
			length := 1 + sq(t[0]) + sq(t[1])
			stray := u*u + v*v - sq(max(u*t[0]+v*t[1], 0))/length
			return math.Floor(f64(r.matching.Outside) + f64(r.matching.Escape)*stray/(u*u+v*v+length))
		}
		there := r.descriptor(r.second, int(math.RoundToEven(toX)), int(math.RoundToEven(toY)))
		for i, here := range r.descriptor(r.first, x, y) {
			sum += math.Abs(here - there[i])
		}
		return min(sum, float64(r.matching.Cap))
	})
	return cost.each(func(x, y int) (sum float64) {
		const w, h = kernel.WindowWidth, kernel.WindowHeight
		for i := range w * h {
			sum += cost.at(x+i%w-w/2, y+i/w-h/2)
		}
		return sum
	})
}

func (r *referenceLevel) match(flow field) field {
	best := r.windowCost(flow)
	try := func(handicap kernel.Handicap, candidate func(sign, c, x, y int) float64) {
		var rivals [2]field
		for i, sign := range []int{1, -1} {
			rivals[i] = flow.each(func(c, x, y int) float64 { return candidate(sign, c, x, y) })
		}
		costs := [2]grid{r.windowCost(rivals[0]), r.windowCost(rivals[1])}
		for i := range best.pix {
			side := 0
			if costs[1].pix[i] < costs[0].pix[i] {
				side = 1
			}
			if cost := costs[side].pix[i]; cost*(1+f64(handicap.Share))+f64(handicap.Amount) < best.pix[i] {
				best.pix[i], flow[0].pix[i], flow[1].pix[i] = cost, rivals[side][0].pix[i], rivals[side][1].pix[i]
			}
		}
	}
	try(r.rival, func(int, int, int, int) float64 { return 0 })
	for axis := 0; r.Search && axis < 2; axis++ {
		try(r.search, func(sign, c, x, y int) float64 { return flow[c].at(x, y) + float64(sign*(1-(c^axis))) })
	}
	for i, hop := range r.Hops {
		try(r.hop, func(sign, c, x, y int) float64 { return flow[c].at(x+sign*hop*(1-i%2), y+sign*hop*(i%2)) })
	}
	return r.median(flow)
}

func (r *referenceLevel) median(f field) field {
	if r.Median {
		return f.median()
	}
	return f
}

// channels are a pixel's residuals, each a·u + b·v + c.
type channels [5][3]float64

func (ch *channels) residual(u, v float64) (size float64) {
	for _, row := range ch {
		size += sq(row[0]*u + row[1]*v + row[2])
	}
	return math.Sqrt(size)
}

// linearise returns nil for a pixel that leaves the frame.
func (r *referenceLevel) linearise(flow field) []*channels {
	warped := r.first.each(func(x, y int) float64 {
		toX, toY, _ := r.land(flow, x, y)
		return r.sampleSecond(toX, max(toY, 0))
	})
	mean := warped.each(func(x, y int) float64 { return (warped.at(x, y) + r.first.at(x, y)) / 2 })
	change := warped.each(func(x, y int) float64 { return warped.at(x, y) - r.first.at(x, y) })
	terms := make([]*channels, len(mean.pix))
	for i := range terms {
		x, y := i%mean.w, i/mean.w
		if _, _, inside := r.land(flow, x, y); !inside {
			continue
		}
		slope := func(g grid, dx, dy int) float64 { return (g.at(x+dx, y+dy) - g.at(x-dx, y-dy)) / 2 }
		bend := func(dx, dy int) float64 { return mean.at(x+dx, y+dy) + mean.at(x-dx, y-dy) - 2*mean.at(x, y) }
		xx, yy, xy := 0.36*bend(1, 0)+0.16*bend(2, 0), 0.36*bend(0, 1)+0.16*bend(0, 2), (bend(1, 1)-bend(1, -1))/4
		b := f64(r.constancy.Brightness)
		ch := channels{{xx, xy, slope(change, 1, 0)}, {xy, yy, slope(change, 0, 1)}, {b * slope(mean, 1, 0), b * slope(mean, 0, 1), b * change.at(x, y)}}
		energy := f64(r.constancy.FloorSquared)
		for _, row := range ch {
			energy += sq(row[0]) + sq(row[1])
		}
		ch[3][0], ch[4][1] = math.Sqrt(energy/1000), math.Sqrt(energy/1000) // the ridge
		u, v := flow.at(x, y)
		for j, row := range ch {
			ch[j] = [3]float64{row[0] / math.Sqrt(energy), row[1] / math.Sqrt(energy), (row[2] - row[0]*u - row[1]*v) / math.Sqrt(energy)}
		}
		terms[i] = &ch
	}
	return terms
}

func misfitOf(terms []*channels, flow field) grid {
	return flow[0].each(func(x, y int) float64 {
		if term := terms[y*flow[0].w+x]; term != nil {
			return term.residual(flow.at(x, y))
		}
		return 0
	})
}

func doubtOf(terms []*channels, misfit grid, flow field, s kernel.Suspicion) grid {
	return misfit.each(func(x, y int) (doubt float64) {
		if terms[y*misfit.w+x] == nil {
			return f64(s.Leave)
		}
		for i := range 9 {
			doubt += f64(s.Pool) * misfit.at(x+i%3*2-2, y+i/3*2-2)
		}
		return doubt + f64(s.Squeeze)*max(flow[0].at(x-2, y)-flow[0].at(x+2, y)+flow[1].at(x, y-2)-flow[1].at(x, y+2), 0)
	})
}

func huber(x, threshold float64) float64 {
	if x <= threshold {
		return x * x / (2 * threshold)
	}
	return x - threshold/2
}

func (r *referenceLevel) lambda(misfit, doubt grid) grid {
	e := &r.energy
	return misfit.each(func(x, y int) float64 {
		return max(math.Exp(-(huber(misfit.at(x, y), f64(e.Data.Threshold))+doubt.at(x, y))*f64(e.Slope))-f64(e.Alpha), 0)
	})
}

func (r *referenceLevel) refine(flow field) (_ field, lambda, finerTie grid) {
	var terms []*channels
	var misfit, doubt grid
	for range r.Warps {
		terms = r.linearise(flow)
		misfit = misfitOf(terms, flow)
		doubt = doubtOf(terms, misfit, flow, r.before)
		for range r.Iterations {
			flow = r.iterate(flow, terms, misfit, r.lambda(misfit, doubt))
			misfit = misfitOf(terms, flow)
		}
		flow = r.median(flow)
	}
	if r.Review {
		doubt = doubtOf(terms, misfit, flow, r.after)
	}
	evidence := flow.each(func(c, x, y int) (pull float64) {
		if term := terms[y*flow[0].w+x]; term != nil {
			for _, row := range term {
				pull += row[c] * row[2] / math.Sqrt(f64(r.proof.Floor)+sq(term.residual(0, 0)))
			}
		}
		return pull
	})
	return flow, r.lambda(misfit, doubt), r.loosen(evidence, poolings)
}

func (r *referenceLevel) loosen(evidence field, halvings int) grid {
	if halvings > 0 {
		return r.loosen(field{evidence[0].halve(), evidence[1].halve()}, halvings-1).double(evidence[0].w, evidence[0].h, 1)
	}
	return evidence[0].each(func(x, y int) float64 {
		return 1 / (1 + math.Pow(f64(r.proof.Slope)*math.Hypot(evidence.at(x, y)), 8))
	})
}

// iterate freezes the weights at the flow, and runs the heavy-ball method on the quadratic that they make.
func (r *referenceLevel) iterate(start field, terms []*channels, misfit, lambda grid) field {
	e := &r.energy
	links := start.each(func(axis, x, y int) float64 {
		var roughness float64
		for _, g := range start {
			roughness += sq(g.at(x+1, y)-g.at(x, y)) + sq(g.at(x, y+1)-g.at(x, y))
		}
		edge := math.Exp(-f64(e.EdgeSlope)*math.Abs(r.first.at(x+1-axis, y+axis)-r.first.at(x, y))) + f64(e.EdgeFloor)
		return (1 - lambda.at(x, y)) * edge / max(math.Sqrt(roughness), f64(e.Smoothness.Threshold))
	})
	jacobi := func(now field) field {
		return now.each(func(c, x, y int) float64 {
			hold := 1 / math.Sqrt(1+f64(e.Release)*(sq(start[0].at(x, y))+sq(start[1].at(x, y))))
			diagonal := f64(e.Damping) + r.tie.at(x/2, y/2)*(f64(e.Tether)*hold+f64(e.Anchor)*math.Pow(hold, 4))
			right := [2]float64{f64(e.Damping) * start[0].at(x, y), f64(e.Damping) * start[1].at(x, y)}
			for _, d := range [][3]int{{0, 1, 0}, {0, -1, 0}, {1, 0, 1}, {1, 0, -1}} {
				link := links[d[0]].at(x+min(d[1], 0), y+min(d[2], 0))
				diagonal += link
				right[0], right[1] = right[0]+link*now[0].at(x+d[1], y+d[2]), right[1]+link*now[1].at(x+d[1], y+d[2])
			}
			m := [2][2]float64{{diagonal, 0}, {0, diagonal}}
			if term := terms[y*misfit.w+x]; term != nil {
				weight := f64(e.Gain) * lambda.at(x, y) / max(misfit.at(x, y), f64(e.Data.Threshold))
				for _, row := range term {
					for i := range 2 {
						m[i][0], m[i][1], right[i] = m[i][0]+weight*row[i]*row[0], m[i][1]+weight*row[i]*row[1], right[i]-weight*row[i]*row[2]
					}
				}
			}
			return (m[1-c][1-c]*right[c] - m[0][1]*right[1-c]) / (m[0][0]*m[1][1] - sq(m[0][1]))
		})
	}
	steady := kernel.NewStride(r.constants.Inertia)
	omega, momentum := f64(r.constants.First), 0.0
	now, before := start, start
	for range r.Sweeps {
		target := jacobi(now)
		now, before = now.each(func(c, x, y int) float64 {
			return now[c].at(x, y) + omega*(target[c].at(x, y)-now[c].at(x, y)) + momentum*(now[c].at(x, y)-before[c].at(x, y))
		}), now
		omega, momentum = f64(steady.Jacobi), -f64(steady.Before)
	}
	return now
}

func (r *referenceLevel) spread(flow field, lambda grid, radii [2]int, s *kernel.Spreading) field {
	return flow.each(func(c, x, y int) float64 {
		u, v := flow.at(x, y)
		certainty := sq(lambda.at(x, y) * f64(s.Scale))
		total := f64(s.Self)*sq(certainty) + f64(s.SelfFloor)
		sum := total * flow[c].at(x, y)
		for i := range 8 {
			distance := float64(radii[i%2])
			nx, ny := x+int(math.Round(distance*math.Cos(float64(i)*math.Pi/4))), y+int(math.Round(distance*math.Sin(float64(i)*math.Pi/4)))
			nu, nv := flow.at(nx, ny)
			unlike := 1 + f64(s.Shade)*sq(r.first.at(nx, ny)-r.first.at(x, y)) +
				(f64(s.DifferFloor)+f64(s.Differ)*certainty)*(sq(nu-u)+sq(nv-v)) +
				f64(s.Behind)*sq(1-certainty)*max(nu*nu+nv*nv-u*u-v*v, 0)/(1+u*u+v*v)
			weight := math.Pow(lambda.at(nx, ny)*f64(s.Scale), 4) / sq(unlike)
			sum, total = sum+weight*flow[c].at(nx, ny), total+weight
		}
		return sum / total
	})
}
