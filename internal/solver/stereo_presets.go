package solver

// StereoPreset returns a new copy of the named design for stereo.
// More work than that of "balanced" gains nothing, so "best" is the same, as is any name that it does not know.
// The command in internal/tune/imaging fits the constants. Those that are left at 0 serve flow alone.
func StereoPreset(name string) *Design {
	// On the coarsest levels a scan would span most of the picture, and find false matches.
	coarse := Work{Search: true, Hops: []int{6, 6, 3, 3}, Warps: 3, Iterations: 2, Sweeps: 4, Median: true, Review: true, Spreads: []int{3}}
	d := &Design{
		Work: []Work{
			{Scan: []int{1, 3, 7}, Warps: 1, Iterations: 1, Sweeps: 6, Median: true, Spreads: []int{4}},
			{Hops: []int{4, 4}, Warps: 1, Iterations: 1, Sweeps: 6, Median: true, Review: true, Spreads: []int{5}},
			{Scan: []int{1, 2, 4}, Warps: 2, Iterations: 2, Sweeps: 4, Median: true, Review: true, Spreads: []int{3}},
			coarse,
		},
		Constants: Constants{
			Alpha: 0.63, Beta: 9.91, Static: 0.25,
			Mu: 0.0476, EdgeFloor: 0.145, Brightness: 0.0807, Floor: 1.6,
			Eta: Graded{0.00621, 9.85}, Gain: Graded{5.78, 1.7}, Edge: Graded{0.104, 1.26}, Pool: Graded{0.181, 0.616}, Squeeze: Graded{0.827, 0.342},
			Review: 3.09, First: 0.89, Inertia: 11,
			MatchFloor: 4.41, Diagonal: 0.157, Curve: 0.0977, Cap: 62.9, Outside: 45.8, Escape: 60,
			HopShare: 0.00618, SearchShare: 0.0855, TrendShare: 0.128, Handicap: 14,
			SlopeScale: 0.0431, Flatten: 0.0179, Straighten: 0.0095, Slack: 0.0828,
			Noise: Graded{1.29, 0.345}, NoiseMu: 0.0877, NoiseMatch: 5.66,
		},
		Stereo: &Stereo{RowConstants: RowConstants{
			ScanShade: Graded{0.0033, 0.653}, ScanTint: Graded{0.0115, 1.06}, ScanCap: Graded{58, 1.21},
			ScanShare: Graded{0.0546, 0.63}, ScanAmount: Graded{2, 0.813}, Lead: 1.46, Near: 0.646, ScanOutside: 0.996,
			PollSelf: Graded{0.311, 0.976}, PollShade: Graded{0.000878, 0.597}, PollTint: Graded{0.00834, 1.75},
			PollBehind: Graded{0.299, 0.716}, PollFloor: 0.0944,
		}},
	}
	switch name {
	case "fast":
		d.Finest = 1
		d.Work = []Work{
			{Scan: []int{1, 3}, Warps: 1, Iterations: 1, Sweeps: 6, Median: true, Spreads: []int{4}},
			{Hops: []int{4, 4}, Warps: 2, Iterations: 1, Sweeps: 6, Median: true, Review: true, Spreads: []int{3}},
			coarse,
		}
	case "paper":
		d = paperDesign()
		d.Stereo = &Stereo{}
	}
	return d
}
