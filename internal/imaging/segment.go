package imaging

import (
	"slices"

	"github.com/adaflow/adaflow/adaptive"
	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/plane"
	"github.com/adaflow/adaflow/internal/relax"
)

// SegmentDesign is a preset for segmentation.
type SegmentDesign struct {
	// Levels is the work at each size, from the picture's own down by halves.
	Levels []SegmentWork
	RuleConstants
	SegmentConstants
}

// SegmentWork is what is done at one level: Iterations, which recompute λ, of some Sweeps each.
// With Recolor, each iteration ends by fitting the labels' colours anew.
type SegmentWork struct {
	Iterations, Sweeps int
	Recolor            bool
}

// SegmentConstants are described beside [kernel.Labelling]. Colours are in units of the picture's spread.
type SegmentConstants struct {
	Mu, Eta, Gain, Exclusion, Own, PoolHeld, PoolLeast, Damping float32
	// Each coarser level multiplies Gain by GainGrowth, and the parts of ρ by RhoGrowth.
	GainGrowth, RhoGrowth float32
	// Inertia is momentum/(1 − momentum), and Brightness the weight of brightness beside that of hue.
	Inertia, Brightness float32
}

// Segmenter divides pictures of one size, with one to three channels, among a number of labels.
type Segmenter struct {
	// Rule, Smoothness, MinContrast and the design's constants may change between runs.
	Rule adaptive.Rule
	// Smoothness divides the weight of the data. Labels that start closer than MinContrast become one.
	Smoothness, MinContrast float32

	design  *SegmentDesign
	device  plane.Device
	trace   *relax.Trace
	input   []plane.Floats
	space   [3][3]float32
	palette palette
	levels  []kernel.Labelling
	stride  kernel.Stride
	program plane.Compiled
	output  Segments
}

// Segments are the planes that a run writes. It skips those that are nil.
type Segments struct {
	// Labels is the label with the greatest share, and Lambda that label's λ.
	Labels, Lambda []float32
	// Shares and Lambdas have a plane for each label.
	Shares, Lambdas [][]float32
}

const (
	// seedLevel is where the first colours are found: noise has averaged out there, and small regions have not.
	seedLevel = 2
	// colorPoints is about the most pixels that colours are fitted to.
	colorPoints = 3000
	// far is beyond any share or misfit.
	far = 1e15
)

// NewSegmenter returns a segmenter. Three channels are R, G and B. The trace may be nil.
func NewSegmenter(device plane.Device, width, height, channels, labels int, design *SegmentDesign, trace *relax.Trace) (g *Segmenter, err error) {
	g = &Segmenter{
		Rule: design.Rule(), Smoothness: 1, design: design, device: device, trace: trace, input: keptPlanes(width, height, channels),
		palette: newPalette(labels), levels: make([]kernel.Labelling, len(design.Levels)),
		output: Segments{Shares: make([][]float32, labels), Lambdas: make([][]float32, labels)},
	}
	s := steps{&plane.Program{}, width, height}
	pyramid := make([][3]plane.Floats, max(len(design.Levels), seedLevel+1))
	for c := range 3 {
		pyramid[0][c] = s.mix(&g.space[c], g.input...)
	}
	for i := 1; i < len(pyramid); i++ {
		for c, finer := range pyramid[i-1] {
			pyramid[i][c] = s.halve(finer)
		}
	}
	seedAt := seedLevel
	for seedAt > 0 && pyramid[seedAt][0].Width*pyramid[seedAt][0].Height < colorPoints/4 {
		seedAt--
	}
	points := s.samplePicture(pyramid[seedAt])
	s.Call(func() { g.configure(g.palette.seed(points, g.MinContrast)) })

	shares := make([]plane.Floats, labels)
	var weights []*kernel.WeighLabel
	for i, work := range slices.Backward(design.Levels) {
		at := labelSteps{s.like(pyramid[i][0]), g, pyramid[i], &g.levels[i]}
		if shares[0].Plane == nil {
			shares = at.nearest()
		} else {
			for label, coarse := range shares {
				shares[label] = at.double(coarse)
			}
		}
		for range work.Iterations {
			weights = at.weigh(shares)
			shares = at.sweep(weights, work.Sweeps)
			if work.Recolor {
				at.recolor(shares, weights)
			}
		}
	}
	g.buildOutput(s, shares, weights)
	g.program, err = device.Compile(s.Program)
	return g, err
}

func (s steps) samplePicture(picture [3]plane.Floats) (p points) {
	for c, f := range picture {
		p[c] = s.sample(f, colorPoints)
	}
	return p
}

func (g *Segmenter) buildOutput(s steps, shares []plane.Floats, weights []*kernel.WeighLabel) {
	leader := kernel.Leader{Share: shares[0], Label: s.fill(0), Lambda: weights[0].Lambda}
	total := shares[0] // which is above 1 where more than four labels meet
	for _, share := range shares[1:] {
		total = s.mix(&[3]float32{1, 1}, total, share)
	}
	for label, share := range shares {
		s.Export(&g.output.Shares[label], add(s, &kernel.Tally{Votes: kernel.Votes{Sum: share, Weight: total}}).Out)
		s.Export(&g.output.Lambdas[label], weights[label].Lambda)
		if label > 0 {
			leader = add(s, &kernel.Elect{U: share, Lambda: weights[label].Lambda, Before: leader, Label: float32(label)}).Out
		}
	}
	s.Export(&g.output.Labels, leader.Label)
	s.Export(&g.output.Lambda, leader.Lambda)
}

// configure sets the kernels up for a picture whose colours have the given spread.
func (g *Segmenter) configure(spread float32) {
	c := &g.design.SegmentConstants
	// The factor makes a misfit of one spread count alike for any μ.
	unit := 1 / (spread * huber(1, c.Mu))
	gain, rho := c.Gain*unit/g.Smoothness, unit
	for i := range g.levels {
		g.levels[i] = kernel.Labelling{
			Rule: kernel.NewRule(g.Rule), Data: kernel.NewHuber(c.Mu * spread), Smoothness: kernel.NewHuber(c.Eta),
			Gain: gain, Exclusion: c.Exclusion, Own: rho * c.Own, PoolHeld: rho * c.PoolHeld, PoolLeast: rho * c.PoolLeast, Damping: c.Damping,
		}
		gain, rho = gain*c.GainGrowth, rho*c.RhoGrowth
	}
	g.stride = kernel.NewStride(c.Inertia)
}

func huber(x, threshold float32) float32 {
	if x < threshold {
		return x * x / (2 * threshold)
	}
	return x - threshold/2
}

// Run segments a picture.
func (g *Segmenter) Run(dst *Segments, picture [][]float32) error {
	g.space = [3][3]float32{}
	for c, values := range picture {
		g.device.LoadFloats(g.input[c], values)
		g.space[c][c] = 1
	}
	if len(picture) == 3 {
		g.space = opponent
		for c := range 3 {
			g.space[0][c] *= g.design.Brightness
		}
	}
	g.output.Labels, g.output.Lambda = dst.Labels, dst.Lambda
	copy(g.output.Shares, dst.Shares)
	copy(g.output.Lambdas, dst.Lambdas)
	err := g.program.Run(nil)
	g.output.Labels, g.output.Lambda = nil, nil
	clear(g.output.Shares)
	clear(g.output.Lambdas)
	return err
}
