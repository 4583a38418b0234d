package solver

import (
	"math"

	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/plane"
	"github.com/adaflow/adaflow/internal/rank"
)

// A trend is the frame's dominant motion: a quadratic, which can follow a zoom, a turn or the ground ahead of a car.
// The solver works on the flow less its trend, so where the data says nothing the flow carries on along the trend
// instead of going flat. Each component has coefficients for 1, x, y, x², xy and y², where the position is
// from the frame's centre; both it and the flow are in units of the frame's longer side.
type trend [2][6]float32

// frameUnits takes a level's pixels to the units of a trend.
type frameUnits struct{ scale, left, top float32 }

func (s *Solver) unitsOf(l *level) frameUnits {
	side := float32(max(s.levels[0].width, s.levels[0].height))
	scale := l.pixel() / side
	return frameUnits{scale, (scale - float32(s.levels[0].width)/side) / 2, (scale - float32(s.levels[0].height)/side) / 2}
}

// inPixels rewrites the trend for kernels, which count in a level's own pixels.
func (t trend) inPixels(u frameUnits) kernel.Trend {
	convert := func(c *[6]float32) [6]float32 {
		x, y := u.left, u.top
		return [6]float32{
			(c[0] + x*(c[1]+x*c[3]+y*c[4]) + y*(c[2]+y*c[5])) / u.scale,
			c[1] + 2*x*c[3] + y*c[4], c[2] + x*c[4] + 2*y*c[5],
			c[3] * u.scale, c[4] * u.scale, c[5] * u.scale,
		}
	}
	return kernel.Trend{U: convert(&t[0]), V: convert(&t[1])}
}

func (t trend) plus(other *trend, factor float32) trend {
	for component := range t {
		for i, c := range other[component] {
			t[component][i] += factor * c
		}
	}
	return t
}

// meanSquare is the trend's mean squared length over the frame.
func (t *trend) meanSquare(u frameUnits) (sum float32) {
	xx, yy := square(u.left-u.scale/2)/3, square(u.top-u.scale/2)/3 // the means of x² and y²
	for _, c := range t {
		sum += square(c[0]+c[3]*xx+c[5]*yy) + square(c[1])*xx + square(c[2])*yy + square(c[4])*xx*yy + 0.8*(square(c[3]*xx)+square(c[5]*yy))
	}
	return sum
}

const (
	// maxSamples is about the most points that a trend is fitted to.
	maxSamples = 300
	// valueWeight weighs a point's value against a slope: about 1/spacing², in the units of a trend.
	valueWeight = 1000
	// fitError is a fitted trend's mean squared error, in scatter²/points. It is well above the six of
	// independent points, as neighbours share their errors.
	fitError = 30
)

// survey is a level's flow and λ at the points of a grid.
type survey struct {
	grid          kernel.Grid
	columns, rows int
	units         frameUnits
	flow          [2][]float32
	lambda        []float32
	scratch       []float32
}

func newSurvey(program *plane.Program, l *level, units frameUnits, of kernel.Trusted) *survey {
	s := &survey{units: units}
	s.grid, s.columns, s.rows = kernel.GridOver(l.width, l.height, maxSamples)
	s.scratch = make([]float32, s.columns*s.rows)
	sample := func(to *[]float32, from plane.Floats) {
		*to = make([]float32, s.columns*s.rows)
		program.Export(to, plane.Add(program, s.columns, s.rows, &kernel.Sample{Grid: s.grid, In: from}).Out)
	}
	sample(&s.flow[0], of.U)
	sample(&s.flow[1], of.V)
	sample(&s.lambda, of.Lambda)
	return s
}

func (s *survey) median(values []float32) float32 {
	copy(s.scratch, values)
	return rank.Select(s.scratch, len(values)/2)
}

// agreement says how closely a level's flow follows the trend.
type agreement struct {
	// following is the share of the frame that is within slack of it, and scatter the median distance from it.
	following, scatter float32
}

// fit returns the change to the trend that the surveyed flow calls for.
// It is one step of reweighted least squares, as each level takes up where the coarser left off.
//
// Differences between neighbouring points set the slopes: a step between two objects is then one outlier, and tilts
// nothing. The values themselves count only where they already follow the trend, which makes a rigid scene exact.
func (s *survey) fit(now *trend, c *Constants, slack float32) (change trend, fit agreement) {
	centreU, centreV := s.median(s.flow[0]), s.median(s.flow[1])
	step := float32(s.grid.StepX)
	half := step * s.units.scale / 2
	var equations normalEquations
	var slopeWeight float32
	u, v := s.flow[0], s.flow[1]
	for row := range s.rows {
		y := s.units.top + s.units.scale*(float32(s.grid.Top)+float32(row)*step)
		var east, south, value rowMoments
		for column := range s.columns {
			x := s.units.left + s.units.scale*(float32(s.grid.Left)+float32(column)*step)
			i := row*s.columns + column
			slope := func(moments *rowMoments, x float32, j int) {
				du, dv := (u[j]-u[i])/step, (v[j]-v[i])/step
				moments.add(x, s.lambda[i]*s.lambda[j]/(1+(du*du+dv*dv)/square(c.SlopeScale)), du, dv)
			}
			if column+1 < s.columns {
				slope(&east, x+half, i+1)
			}
			if row+1 < s.rows {
				slope(&south, x, i+s.columns)
			}
			du, dv := u[i]-centreU, v[i]-centreV
			near := square(1 / (1 + (du*du+dv*dv)/square(slack)))
			fit.following += near / float32(len(u))
			s.scratch[i] = du*du + dv*dv
			value.add(x, near*square(s.lambda[i])*valueWeight, du*s.units.scale, dv*s.units.scale)
		}
		slopeWeight += east.weights[0] + south.weights[0]
		equations.add(&east, [6]term{1: {1, 0}, 3: {2, 1}, 4: {y, 0}})
		equations.add(&south, [6]term{2: {1, 0}, 4: {1, 1}, 5: {2 * (y + half), 0}})
		equations.add(&value, [6]term{{1, 0}, {1, 1}, {y, 0}, {1, 2}, {y, 1}, {y * y, 0}})
	}
	for i, ridge := range [6]float32{0, c.Flatten, c.Flatten, c.Straighten, c.Straighten, c.Straighten} {
		pull := float64(ridge * slopeWeight)
		equations[i][i] += pull + 1e-9
		equations[i][6] -= pull * float64(now[0][i])
		equations[i][7] -= pull * float64(now[1][i])
	}
	change = equations.solve()
	change[0][0] += centreU * s.units.scale
	change[1][0] += centreV * s.units.scale
	// James and Stein's rule: a trend no larger than the fit's own error is more likely a camera at rest.
	fit.scatter = float32(math.Sqrt(float64(s.median(s.scratch))))
	doubt := fitError * square(fit.scatter*s.units.scale) / float32(len(u))
	total := now.plus(&change, 1)
	return change.plus(&total, -min(doubt/(total.meanSquare(s.units)+1e-20), 1)), fit
}

// rowMoments sums weighted powers of x along a row: alone, and times each component of the flow.
type rowMoments struct {
	weights [5]float32
	flow    [2][3]float32
}

func (m *rowMoments) add(x, w, u, v float32) {
	wx := w * x
	wxx := wx * x
	m.weights[0] += w
	m.weights[1] += wx
	m.weights[2] += wxx
	m.weights[3] += wxx * x
	m.weights[4] += wxx * x * x
	m.flow[0][0] += w * u
	m.flow[0][1] += wx * u
	m.flow[0][2] += wxx * u
	m.flow[1][0] += w * v
	m.flow[1][1] += wx * v
	m.flow[1][2] += wxx * v
}

// term is factor·x^power: what one coefficient of a trend contributes along a row.
type term struct {
	factor float32
	power  int
}

// normalEquations has the matrix, and then a right-hand side for each component.
type normalEquations [6][8]float64

func (e *normalEquations) add(m *rowMoments, terms [6]term) {
	for i, a := range terms {
		if a.factor == 0 {
			continue
		}
		for j, b := range terms {
			e[i][j] += float64(a.factor * b.factor * m.weights[a.power+b.power])
		}
		e[i][6] += float64(a.factor * m.flow[0][a.power])
		e[i][7] += float64(a.factor * m.flow[1][a.power])
	}
}

// solve needs no pivoting, as the matrix is positive definite.
func (e *normalEquations) solve() (t trend) {
	for i := range e {
		for other := range e {
			if factor := e[other][i] / e[i][i]; other != i {
				for j := range e[i] {
					e[other][j] -= factor * e[i][j]
				}
			}
		}
	}
	for i := range e {
		t[0][i], t[1][i] = float32(e[i][6]/e[i][i]), float32(e[i][7]/e[i][i])
	}
	return t
}
