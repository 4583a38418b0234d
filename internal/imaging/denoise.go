package imaging

import (
	"github.com/adaflow/adaflow/adaptive"
	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/plane"
	"github.com/adaflow/adaflow/internal/relax"
)

// DenoiseDesign is a preset for denoising.
type DenoiseDesign struct {
	// Each of the Iterations recomputes λ, and has from 2 to [kernel.MaxSweeps] Sweeps.
	Iterations, Sweeps int
	RuleConstants
	Noise NoiseConstants
	// Brightness also serves grey pictures. Color follows the edges of the brightness, once that is clean.
	Brightness, Color ChannelConstants
	// Memory is for video.
	Memory kernel.Remembering
}

// RuleConstants make the default rule for λ. Static is the best constant λ.
type RuleConstants struct{ Alpha, Beta, Static float32 }

// Rule returns the default rule.
func (c *RuleConstants) Rule() adaptive.Rule {
	return adaptive.Rule{Alpha: c.Alpha, Beta: c.Beta, Constant: c.Static}
}

// ChannelConstants are described beside [kernel.Restoring]. Grey levels are in units of the channel's overall noise.
type ChannelConstants struct {
	Mu, Eta, Own, Pool float32
	// Gain is divided by the share of the channel's detail that is noise, to the power of Trust.
	Gain, Trust                           float32
	Step, Along, Across, EdgeFloor, Quiet float32
	// Each iteration multiplies Gain by GainGrowth, and the weights of edges by EdgeGrowth.
	GainGrowth, EdgeGrowth float32
	// First is the factor of an iteration's first sweep, and Inertia is momentum/(1 − momentum) for the rest.
	First, Inertia float32
}

// Denoiser removes noise from pictures of one size, with one channel or three.
type Denoiser struct {
	// Rule, Noise and the design's constants may change between runs. Noise, if above 0, replaces the estimate.
	Rule  adaptive.Rule
	Noise float32

	design   *DenoiseDesign
	device   plane.Device
	noisy    []plane.Floats
	channels []*channel
	program  plane.Compiled
	clean    [][]float32
	lambda   []float32
}

// channel holds the settings that one channel's kernels point to.
type channel struct {
	*ChannelConstants
	noise      noiseMap
	sigma      float32
	iterations []kernel.Restoring
	series     []kernel.Coefficient
}

// NewDenoiser returns a denoiser. The trace, which may be nil, records the energy of the brightness.
func NewDenoiser(device plane.Device, width, height, channels int, design *DenoiseDesign, trace *relax.Trace) (d *Denoiser, err error) {
	d = &Denoiser{Rule: design.Rule(), design: design, device: device, noisy: keptPlanes(width, height, channels), clean: make([][]float32, channels)}
	s := steps{&plane.Program{}, width, height}
	if channels == 1 {
		s.Export(&d.clean[0], d.restore(s, d.noisy[0], plane.Floats{}, trace))
	} else {
		var clean [3]plane.Floats
		for i := range clean {
			clean[i], trace = d.restore(s, s.mix(&opponent[i], d.noisy...), clean[0], trace), nil
		}
		for i := range clean {
			s.Export(&d.clean[i], s.mix(&[3]float32{opponent[0][i], opponent[1][i], opponent[2][i]}, clean[:]...))
		}
	}
	d.program, err = device.Compile(s.Program)
	return d, err
}

// restore adds the steps that clean one channel: a colour if the clean brightness is given, or else the brightness.
func (d *Denoiser) restore(s steps, noisy, brightness plane.Floats, trace *relax.Trace) plane.Floats {
	c := &channel{
		ChannelConstants: &d.design.Brightness, noise: noiseMap{NoiseConstants: &d.design.Noise},
		iterations: make([]kernel.Restoring, d.design.Iterations), series: make([]kernel.Coefficient, d.design.Sweeps-1),
	}
	isColor := brightness.Plane != nil
	if isColor {
		c.ChannelConstants = &d.design.Color
	}
	d.channels = append(d.channels, c)
	problem := kernel.Restoration{Noisy: noisy, Noise: c.noise.build(s, noisy)}
	s.Call(func() { c.configure(d.Rule) })
	problem.U = add(s, &kernel.Guess{In: noisy, Noise: problem.Noise}).Out
	for i := range c.iterations {
		problem.Restoring = &c.iterations[i]
		weigh := &kernel.WeighPicture{Restoration: problem, Guide: problem.U}
		if isColor {
			weigh.Guide = brightness
		}
		add(s, weigh)
		if trace != nil {
			trace.Record(s.Program, &problem.Smoothness, relax.Term{Cost: add(s, &kernel.JudgePicture{Restoration: problem}).Cost, U: problem.U, Links: weigh.Links})
		}
		problem.U = relax.Step(s.Program, problem.U, weigh.Out, weigh.Links, c.series)
	}
	if !isColor {
		s.Export(&d.lambda, add(s, &kernel.JudgePicture{Restoration: problem}).Lambda)
	}
	return problem.U
}

func (c *channel) configure(rule adaptive.Rule) {
	sigma, share := c.noise.overall()
	c.sigma = sigma
	gain, edge := c.Gain*power(share, -c.Trust), float32(1)
	for i := range c.iterations {
		c.iterations[i] = kernel.Restoring{
			Rule: kernel.NewRule(rule), Data: kernel.NewHuber(c.Mu * sigma), Smoothness: kernel.NewHuber(c.Eta * sigma),
			Gain: gain * c.Mu, Own: c.Own / sigma, Pool: c.Pool / sigma,
			Step: edge * c.Step, Along: edge * c.Along, Across: edge * c.Across, EdgeFloor: c.EdgeFloor, Quiet: (c.Quiet + 1e-3) * sigma * sigma,
		}
		gain, edge = gain*c.GainGrowth, edge*c.EdgeGrowth
	}
	kernel.NewStride(c.Inertia).Expand(c.series, c.First)
}

// Run cleans a picture, in place if need be. It returns the overall noise that it found. A nil lambda is skipped.
func (d *Denoiser) Run(clean, noisy [][]float32, lambda []float32) (sigma float32, err error) {
	for i, values := range noisy {
		d.device.LoadFloats(d.noisy[i], values)
		d.channels[i].noise.configure(d.Noise)
	}
	copy(d.clean, clean)
	d.lambda = lambda
	err = d.program.Run(nil)
	clear(d.clean)
	d.lambda = nil
	for _, c := range d.channels {
		sigma += c.sigma * c.sigma / float32(len(d.channels))
	}
	return sqrt(sigma), err
}
