package scene

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
)

// Pose zooms, turns, then shifts. Its zero value changes nothing.
type Pose struct {
	X, Y float64
	// Angle is in radians, clockwise on the screen.
	Angle float64
	// Zoom is the logarithm of the scale: 0.01 enlarges by about 1%.
	Zoom float64
}

// Path gives a pose for each time.
type Path func(t float64) Pose

// Steady returns the path that is at start at time 0 and changes by rate in each unit of time.
func Steady(start, rate Pose) Path {
	return func(t float64) Pose { return start.plus(rate, t) }
}

// Shake returns a smooth random tremor. Each part of the pose stays within that of reach, and swings about once a period.
func Shake(reach Pose, period float64, seed uint64) Path {
	random := rand.New(rand.NewPCG(seed, 1))
	tremor := func(reach float64) func(float64) float64 {
		var rate, phase [3]float64
		for i := range rate {
			rate[i], phase[i] = 2*math.Pi/period*(0.5+random.Float64()), 2*math.Pi*random.Float64()
		}
		return func(t float64) (sum float64) {
			for i := range rate {
				sum += reach / 3 * math.Sin(rate[i]*t+phase[i])
			}
			return sum
		}
	}
	x, y, angle, zoom := tremor(reach.X), tremor(reach.Y), tremor(reach.Angle), tremor(reach.Zoom)
	return func(t float64) Pose { return Pose{x(t), y(t), angle(t), zoom(t)} }
}

// Plus returns the sum of two paths, such as a pan and a shake.
func (p Path) Plus(other Path) Path {
	return func(t float64) Pose { return p(t).plus(other(t), 1) }
}

// During returns the path held still before from and after until.
func (p Path) During(from, until float64) Path {
	return func(t float64) Pose { return p(min(max(t, from), until)) }
}

func (p Pose) plus(q Pose, times float64) Pose {
	return Pose{p.X + times*q.X, p.Y + times*q.Y, p.Angle + times*q.Angle, p.Zoom + times*q.Zoom}
}

// similarity maps the point z = x + iy to turn·z + shift.
type similarity struct{ turn, shift complex128 }

func (p Pose) similarity() similarity {
	return similarity{cmplx.Exp(complex(p.Zoom, p.Angle)), complex(p.X, p.Y)}
}

func (m similarity) apply(z complex128) complex128 { return m.turn*z + m.shift }
func (m similarity) after(n similarity) similarity {
	return similarity{m.turn * n.turn, m.apply(n.shift)}
}
func (m similarity) inverse() similarity { return similarity{1 / m.turn, -m.shift / m.turn} }
func (m similarity) scale() float64      { return cmplx.Abs(m.turn) }
