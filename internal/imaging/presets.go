package imaging

import "github.com/adaflow/adaflow/internal/kernel"

// DenoisePreset returns a new copy of the named design. The command in internal/tune/imaging fits the constants.
// More iterations than those of "balanced" gain nothing, so "best" is the same, as is any name that it does not know.
func DenoisePreset(name string) *DenoiseDesign {
	d := &DenoiseDesign{
		Iterations: 3, Sweeps: 4,
		RuleConstants: RuleConstants{Alpha: 0.00862, Beta: 4.44, Static: 0.84},
		Noise:         NoiseConstants{Texture: kernel.Texture{Leak: 1.75, Distrust: 2.54}, Reach: 3.34},
		Brightness: ChannelConstants{
			Mu: 10.7, Eta: 0.164, Own: 0.111, Pool: 0.569, Gain: 0.095, Trust: 0.0959,
			Step: 0.529, Along: 8.07, Across: 0.247, EdgeFloor: 0.11, Quiet: 0.0196,
			GainGrowth: 0.947, EdgeGrowth: 0.65, First: 0.43, Inertia: 2.27,
		},
		Color: ChannelConstants{
			Mu: 4, Eta: 0.128, Own: 0.1, Pool: 1.26, Gain: 0.058, Trust: 0.409,
			Step: 1.03, Along: 4.48, Across: 0.344, EdgeFloor: 0.122, Quiet: 0.019,
			GainGrowth: 0.965, EdgeGrowth: 1, First: 0.539, Inertia: 1.59,
		},
		Memory: kernel.Remembering{Share: 0.7, Shift: 0.6, Stir: 0.05},
	}
	switch name {
	case "fast":
		d.Iterations, d.Sweeps, d.Alpha = 2, 3, 0.0414
		d.Brightness.Eta, d.Brightness.Inertia, d.Brightness.First, d.Color.First = 0.365, 1.51, 1.17, 1.17
	case "paper": // λ from the pixel's own residual alone, and no edges
		d.Iterations, d.Sweeps, d.RuleConstants = 6, 5, RuleConstants{Alpha: 0.42, Beta: 10, Static: 0.55}
		d.Brightness = ChannelConstants{Mu: 6.68, Eta: 0.0222, Own: 1, Gain: 0.819, Trust: 0.261, GainGrowth: 1, First: 0.288, Inertia: 1.02}
		d.Color = d.Brightness
	}
	return d
}

// SegmentPreset returns a new copy of the named design. Here too "best" is the same as "balanced".
func SegmentPreset(name string) *SegmentDesign {
	d := &SegmentDesign{
		Levels:        []SegmentWork{{2, 4, false}, {2, 6, true}, {3, 6, true}, {3, 6, true}},
		RuleConstants: RuleConstants{Alpha: 0.0668, Beta: 4, Static: 0.8},
		SegmentConstants: SegmentConstants{
			Mu: 1.68, Eta: 0.849, Gain: 0.1, Exclusion: 0.1, Own: 0.0471, PoolHeld: 0.3, PoolLeast: 0.1, Damping: 0.01,
			GainGrowth: 2.68, RhoGrowth: 2.24, Inertia: 1.07, Brightness: 0.75,
		},
	}
	switch name {
	case "fast":
		d.Levels = []SegmentWork{{1, 4, false}, {1, 6, true}, {2, 6, true}}
	case "paper": // λᵢ from the pixel's own residual alone
		d.RuleConstants = RuleConstants{Alpha: 0.113, Beta: 10, Static: 0.8}
		d.Mu, d.Gain, d.Exclusion, d.Own, d.PoolHeld, d.PoolLeast, d.GainGrowth, d.RhoGrowth = 0.34, 0.15, 0.067, 0.67, 0, 0, 1.8, 0.449
	}
	return d
}
