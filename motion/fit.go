package motion

import (
	"math"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/rank"
)

const (
	latticeSide = 24 // the camera is fitted to this many vectors each way
	guesses     = 20
	refinements = 3
	sparse      = 5    // guesses and scales are judged on one sample in this many
	leastTrust  = 0.02 // the weight of a vector with λ = 0, beside 1 for the highest λ
	wildMotion  = 1e5  // pixels; anything larger marks an unknown vector
)

type sample struct {
	at, motion vec
	weight     float32
}

// fitter fits the camera's model: the best of some guesses from two vectors each, then reweighted least squares.
type fitter struct {
	samples [latticeSide * latticeSide]sample
	scratch [latticeSide*latticeSide/sparse + 1]float32
}

// fit takes an optional function that may change the sample at a pixel.
func (f *fitter) fit(field *flow.Field, adjust func(s *sample, x, y int)) Camera {
	camera := Camera{
		centre: vec{float32(field.Width-1) / 2, float32(field.Height-1) / 2},
		scale:  2 / float32(max(field.Width, field.Height, 1)),
	}
	if field.Width < 1 || field.Height < 1 {
		return camera
	}
	f.sample(field, &camera, adjust)
	camera.model = f.guess()
	for range refinements {
		before := camera.model
		camera.Support = f.refine(&camera.model, max(4*f.misfit(&camera.model), 0.2))
		if camera.model.within(0.01, &before) {
			break
		}
	}
	camera.describe(vec{})
	return camera
}

func (f *fitter) sample(field *flow.Field, camera *Camera, adjust func(s *sample, x, y int)) {
	pixel := func(i int) (x, y int) {
		return (2*(i%latticeSide) + 1) * field.Width / (2 * latticeSide), (2*(i/latticeSide) + 1) * field.Height / (2 * latticeSide)
	}
	highest := float32(1e-9)
	for i := range f.samples {
		x, y := pixel(i)
		s := sample{at: vec{float32(x), float32(y)}.minus(camera.centre).times(camera.scale)}
		s.motion.x, s.motion.y = field.At(x, y)
		if field.Lambda != nil {
			s.weight = field.Lambda[y*field.Width+x]
		}
		if s.weight > highest {
			highest = s.weight
		}
		f.samples[i] = s
	}
	for i := range f.samples {
		s := &f.samples[i]
		s.weight = s.weight/highest + leastTrust
		if !(s.motion.square() < wildMotion*wildMotion && s.weight > 0) {
			s.motion, s.weight = vec{}, 0
		} else if adjust != nil {
			x, y := pixel(i)
			adjust(s, x, y)
		}
	}
}

// guess returns the shift, zoom and roll that the greatest weight of samples agrees with.
func (f *fitter) guess() model {
	var best model
	tolerance := 0.25 + 0.04*f.misfit(&best)
	bestScore := f.agreement(&best, tolerance)
	for i := range guesses {
		// Strides that share no factor with the number of samples spread the pairs over the picture.
		a, b := f.samples[(101+i*223)%len(f.samples)], f.samples[(420+i*139)%len(f.samples)]
		apart, change := b.at.minus(a.at), b.motion.minus(a.motion)
		var m model
		if i%3 != 0 && apart.square() > 0.01 {
			m[zoom], m[roll] = apart.dot(change)/apart.square(), apart.cross(change)/apart.square()
		}
		shift := a.motion.minus(m.row(a.at.y).at(a.at.x))
		m[shiftX], m[shiftY] = shift.x, shift.y
		if score := f.agreement(&m, tolerance); score > bestScore {
			best, bestScore = m, score
		}
	}
	return best
}

// agreement scores a model that has only shift, zoom and roll.
func (f *fitter) agreement(m *model, tolerance float32) (score float32) {
	for i := 0; i < len(f.samples); i += sparse {
		s := &f.samples[i]
		miss := s.motion.minus(vec{m[shiftX] + m[zoom]*s.at.x - m[roll]*s.at.y, m[shiftY] + m[roll]*s.at.x + m[zoom]*s.at.y})
		score += s.weight / (tolerance*tolerance + miss.square())
	}
	return score
}

// misfit is the distance from the model within which the best-fitting samples lie: those that hold 40% of the weight.
func (f *fitter) misfit(m *model) float32 {
	var total float32
	for i := 0; i < len(f.samples); i += sparse {
		total += f.samples[i].weight
	}
	misses, step := f.scratch[:0], total/float32(len(f.scratch)-1)
	var carried float32
	for i := 0; i < len(f.samples) && total > 0; i += sparse {
		s := &f.samples[i]
		// Each sample is repeated in proportion to its weight.
		for carried += s.weight; carried >= step && len(misses) < cap(misses); carried -= step {
			misses = append(misses, s.motion.minus(m.row(s.at.y).at(s.at.x)).square())
		}
	}
	return float32(math.Sqrt(float64(rank.Quantile(misses, 0.4))))
}

// refine takes one step of least squares under Tukey's weights, and returns the share of samples that move
// with the model, to half a pixel and a little more for a fast camera.
func (f *fitter) refine(m *model, cutoff float32) (support float64) {
	var moments [5][5]float64    // Σ w·xⁱ·yʲ
	var targets [2][3][5]float64 // Σ w·u·xⁱ·yʲ, and the same of v
	inliers, inverse := 0, 1/(cutoff*cutoff)
	tolerance := 0.5 + cameraError*vec{m[shiftX], m[shiftY]}.length()
	for first := 0; first < len(f.samples); first += latticeSide {
		y := f.samples[first].at.y
		row := m.row(y)
		var sums [5]float32
		var pulls [3]vec
		for _, s := range f.samples[first : first+latticeSide] {
			x := s.at.x
			miss := s.motion.minus(row.at(x))
			closeness := 1 - miss.square()*inverse
			if miss.square() < tolerance*tolerance {
				inliers++
			}
			if closeness <= 0 {
				continue
			}
			w := s.weight * closeness * closeness
			wx, wxx := w*x, w*x*x
			sums[0], sums[1], sums[2], sums[3], sums[4] = sums[0]+w, sums[1]+wx, sums[2]+wxx, sums[3]+wxx*x, sums[4]+wxx*x*x
			pulls[0], pulls[1], pulls[2] = pulls[0].plus(miss.times(w)), pulls[1].plus(miss.times(wx)), pulls[2].plus(miss.times(wxx))
		}
		for j, power := 0, 1.0; j < 5; j, power = j+1, power*float64(y) {
			for i, sum := range sums {
				moments[i][j] += float64(sum) * power
			}
			for i, pull := range pulls {
				targets[0][i][j] += float64(pull.x) * power
				targets[1][i][j] += float64(pull.y) * power
			}
		}
	}

	var normal system
	for p := range terms {
		for axis, a := range terms[p] {
			for q := range terms {
				b := terms[q][axis]
				normal[p][q] += a.factor * b.factor * moments[a.i+b.i][a.j+b.j]
			}
			normal[p][8] += a.factor * targets[axis][a.i][a.j]
		}
		if p > shiftY { // damping keeps what the samples cannot tell at its guess
			normal[p][p] += 1e-3 * moments[0][0]
		}
	}
	if step, ok := normal.solve(); ok {
		for p := range m {
			m[p] += float32(step[p])
		}
	}
	return rounded(float64(inliers)/float64(len(f.samples)), 3)
}
