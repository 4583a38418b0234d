package imaging

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

type color = [3]float32

// points are sampled pixels, channel by channel.
type points [3][]float32

func (p *points) at(i int) color { return color{p[0][i], p[1][i], p[2][i]} }

func (p *points) distance(i int, c *color) float32 {
	a, b, d := p[0][i]-c[0], p[1][i]-c[1], p[2][i]-c[2]
	return a*a + b*b + d*d
}

// palette holds the labels' colours.
type palette struct {
	colors, trial []color
	means         []mean
	nearest       []float32
	random        *rand.Rand
	source        rand.PCG
}

// unused is the colour of a label that the picture has no need of. No pixel is near it.
var unused = color{1e9}

const (
	// k-means is started so many times for a few rounds, and the best start is then finished.
	starts, roughRounds, finalRounds = 4, 4, 12
	// leastContrast, in the picture's units, keeps a blank picture's spread above 0.
	leastContrast = 1e-3
)

func newPalette(labels int) palette {
	return palette{colors: make([]color, labels), trial: make([]color, labels), means: make([]mean, labels), nearest: make([]float32, colorPoints)}
}

// mean gathers a weighted mean of colours.
type mean struct {
	sum    color
	weight float32
}

func (m *mean) add(c color, weight float32) {
	m.sum[0] += weight * c[0]
	m.sum[1] += weight * c[1]
	m.sum[2] += weight * c[2]
	m.weight += weight
}

// or returns the mean, or the given colour if nothing has been added.
func (m *mean) or(c color) color {
	if m.weight < 1e-12 {
		return c
	}
	return color{m.sum[0] / m.weight, m.sum[1] / m.weight, m.sum[2] / m.weight}
}

// seed finds the first colours by k-means, in rising order of their first channel, and returns the points' spread.
func (p *palette) seed(points points, minContrast float32) (spread float32) {
	minContrast = max(minContrast, leastContrast)
	if p.source.Seed(1, 2); p.random == nil {
		p.random = rand.New(&p.source)
	}
	var best float32
	for start := range starts {
		p.scatter(&points, p.trial)
		if cost := p.settle(&points, p.trial, roughRounds); start == 0 || cost < best {
			best = cost
			copy(p.colors, p.trial)
		}
	}
	p.settle(&points, p.colors, finalRounds)
	for p.dropTwin(minContrast) {
		p.settle(&points, p.colors, roughRounds)
	}
	slices.SortFunc(p.colors, func(a, b color) int { return cmp.Compare(a[0], b[0]) })
	p.trial[0] = color{}
	return max(sqrt(p.settle(&points, p.trial[:1], 2)), minContrast)
}

// scatter is k-means++: each colour is a point, drawn with odds by its squared distance from those before.
func (p *palette) scatter(points *points, colors []color) {
	nearest := p.nearest[:len(points[0])]
	next := p.random.IntN(len(nearest))
	for label := range colors {
		colors[label] = points.at(next)
		var total float32
		for i := range nearest {
			if d := points.distance(i, &colors[label]); label == 0 || d < nearest[i] {
				nearest[i] = d
			}
			total += nearest[i]
		}
		draw := total * p.random.Float32()
		for next = 0; next < len(nearest)-1 && draw >= nearest[next]; next++ {
			draw -= nearest[next]
		}
	}
}

// settle runs rounds of k-means, and returns the mean squared distance as the last began.
func (p *palette) settle(points *points, colors []color, rounds int) (cost float32) {
	for range rounds {
		clear(p.means)
		cost = 0
		for i := range points[0] {
			nearest, least := 0, points.distance(i, &colors[0])
			for label := 1; label < len(colors); label++ {
				if d := points.distance(i, &colors[label]); d < least {
					nearest, least = label, d
				}
			}
			p.means[nearest].add(points.at(i), 1)
			cost += least
		}
		for label := range colors {
			colors[label] = p.means[label].or(colors[label])
		}
	}
	return cost / float32(len(points[0]))
}

// dropTwin gives up one colour that is within a distance of another, and reports whether there was one.
func (p *palette) dropTwin(distance float32) bool {
	for i, a := range p.colors {
		for _, b := range p.colors[:i] {
			if x, y, z := a[0]-b[0], a[1]-b[1], a[2]-b[2]; a != unused && x*x+y*y+z*z < distance*distance {
				p.colors[i] = unused
				return true
			}
		}
	}
	return false
}

// refit is one step of reweighted least squares on Σ say·φ(f − c), for each label.
func (p *palette) refit(points points, says [][]float32, threshold float32) {
	for label := range p.colors {
		c := &p.colors[label]
		var m mean
		for i, say := range says[label] {
			if say > 0 {
				m.add(points.at(i), say/max(sqrt(points.distance(i, c)), threshold))
			}
		}
		if *c != unused {
			*c = m.or(*c)
		}
	}
}
