package solver

// Preset returns a new copy of the named design, or nil. The command in internal/tune fits the constants.
func Preset(name string) *Design {
	switch name {
	case "fast":
		return &Design{
			Finest: 2,
			Cold: []Work{
				{Hops: []int{4, 4}, Warps: 1, Iterations: 1, Sweeps: 8, Median: true, Spreads: []int{4}},
				{Search: true, Hops: []int{6, 6}, Warps: 2, Iterations: 2, Sweeps: 4, Median: true, Spreads: []int{4}},
				{Search: true, Hops: []int{8, 8, 3, 3}, Warps: 3, Iterations: 2, Sweeps: 5, Median: true, Spreads: []int{3}},
				{Search: true, Hops: []int{8, 8, 3, 3}, Warps: 3, Iterations: 2, Sweeps: 5, Median: true, Spreads: []int{3}},
			},
			Warm: []Work{
				{Hops: []int{4, 4}, Warps: 1, Iterations: 1, Sweeps: 8, Median: true, Spreads: []int{4}},
				{Search: true, Hops: []int{6, 6}, Warps: 2, Iterations: 2, Sweeps: 4, Median: true, Spreads: []int{4}},
				{Search: true, Hops: []int{8, 8, 3, 3}, Warps: 3, Iterations: 2, Sweeps: 5, Median: true, Spreads: []int{3}},
				{Search: true, Hops: []int{8, 8, 3, 3}, Warps: 3, Iterations: 2, Sweeps: 5, Median: true, Spreads: []int{3}},
			},
			Constants: Constants{
				Alpha: 0.487, Beta: 4.91, Static: 0.249,
				Mu: 0.0181, Damping: 0.0113,
				Eta: Graded{0.0154, 3.16}, Gain: Graded{14.8, 0.522}, Edge: Graded{0.171, 2.21}, EdgeFloor: 0.256,
				First: 1.74, Inertia: 7.79, Brightness: 0.0481, Floor: 2.87,
				Pool: Graded{0.232, 0.509}, Squeeze: Graded{0.995, 0.562}, Leave: 8.31,
				MatchFloor: 6, Diagonal: 0.43, Curve: 0.18, Cap: 149, Outside: 16.7,
				HopShare: 0.00384, SearchShare: 0.111, RivalShare: 0.117, Handicap: 12.5,
				Self: Graded{0.765, 3.15}, Differ: Graded{0.917, 0.735},
				SelfFloor: 0.00289, Shade: 0.00146, DifferFloor: 0.0162,
				Past: 0, PastDiffer: 0, PastShare: 0,
				SlopeScale: 0.0783, Flatten: 0.012, Straighten: 0.00341,
				Anchor: Graded{4.47, 1.05}, Slack: 0.246,
				Noise: Graded{0.115, 0.192}, NoiseMu: 0.0485, NoiseMatch: 9.06, NoiseAnchor: 0.263, NoiseSlack: 0.041, X: [8]float32{194, 0, 0, 0, 0, 0, 0, 0},
			},
		}
	case "balanced":
		return &Design{
			Finest: 1,
			Cold: []Work{
				{Warps: 1, Iterations: 1, Sweeps: 8, Spreads: []int{5}},
				{Hops: []int{6, 6}, Warps: 2, Iterations: 1, Sweeps: 6, Median: true, Spreads: []int{4}},
				{Search: true, Hops: []int{6, 6}, Warps: 3, Iterations: 2, Sweeps: 4, Median: true, Spreads: []int{3}},
				{Search: true, Hops: []int{8, 8, 3, 3}, Warps: 3, Iterations: 2, Sweeps: 5, Median: true, Spreads: []int{3}},
			},
			Warm: []Work{
				{Warps: 1, Iterations: 1, Sweeps: 8, Spreads: []int{5}},
				{Hops: []int{6, 6}, Warps: 2, Iterations: 1, Sweeps: 6, Median: true, Spreads: []int{4}},
				{Search: true, Hops: []int{6, 6}, Warps: 3, Iterations: 2, Sweeps: 4, Median: true, Spreads: []int{3}},
				{Search: true, Hops: []int{8, 8, 3, 3}, Warps: 3, Iterations: 2, Sweeps: 5, Median: true, Spreads: []int{3}},
			},
			Constants: Constants{
				Alpha: 0.551, Beta: 9.68, Static: 0.436,
				Mu: 0.00818, Damping: 0.00807,
				Eta: Graded{0.0173, 3.3}, Gain: Graded{8.15, 0.782}, Edge: Graded{0.155, 1.49}, EdgeFloor: 0.17,
				First: 1.75, Inertia: 9.19, Brightness: 0.0457, Floor: 1.34,
				Pool: Graded{0.118, 0.973}, Squeeze: Graded{1.54, 0.904}, Leave: 15.2,
				MatchFloor: 5.7, Diagonal: 0.53, Curve: 0.399, Cap: 160, Outside: 29.1,
				HopShare: 0.00776, SearchShare: 0.0665, RivalShare: 0.0788, Handicap: 13.8,
				Self: Graded{0.304, 1.01}, Differ: Graded{0.727, 0.995},
				SelfFloor: 0.0103, Shade: 0.00202, DifferFloor: 0.0174,
				Past: 0, PastDiffer: 0, PastShare: 0,
				SlopeScale: 0.0829, Flatten: 0.0153, Straighten: 0.00247,
				Anchor: Graded{3.66, 1.09}, Slack: 0.0723,
				Noise: Graded{0.0971, 0.32}, NoiseMu: 0.0335, NoiseMatch: 4.68, NoiseAnchor: 0.493, NoiseSlack: 0.0297, X: [8]float32{80.1, 0, 0, 0, 0, 0, 0, 0},
			},
		}
	case "best":
		return &Design{
			Finest: 0,
			Cold: []Work{
				{Warps: 1, Iterations: 1, Sweeps: 8, Spreads: []int{7, 3}},
				{Hops: []int{5, 5}, Warps: 2, Iterations: 1, Sweeps: 6, Median: true, Spreads: []int{4}},
				{Search: true, Hops: []int{8, 8, 3, 3}, Warps: 3, Iterations: 2, Sweeps: 4, Median: true, Spreads: []int{3}},
				{Search: true, Hops: []int{8, 8, 3, 3}, Warps: 4, Iterations: 2, Sweeps: 5, Median: true, Spreads: []int{3}},
				{Search: true, Hops: []int{8, 8, 3, 3}, Warps: 3, Iterations: 2, Sweeps: 5, Median: true, Spreads: []int{3}},
			},
			Warm: []Work{
				{Warps: 1, Iterations: 1, Sweeps: 8, Spreads: []int{7, 3}},
				{Hops: []int{5, 5}, Warps: 2, Iterations: 1, Sweeps: 6, Median: true, Spreads: []int{4}},
				{Search: true, Hops: []int{8, 8, 3, 3}, Warps: 3, Iterations: 2, Sweeps: 4, Median: true, Spreads: []int{3}},
				{Search: true, Hops: []int{8, 8, 3, 3}, Warps: 4, Iterations: 2, Sweeps: 5, Median: true, Spreads: []int{3}},
				{Search: true, Hops: []int{8, 8, 3, 3}, Warps: 3, Iterations: 2, Sweeps: 5, Median: true, Spreads: []int{3}},
			},
			Constants: Constants{
				Alpha: 0.448, Beta: 7.06, Static: 0.226,
				Mu: 0.00834, Damping: 0.00738,
				Eta: Graded{0.0107, 5.27}, Gain: Graded{5.16, 0.991}, Edge: Graded{0.084, 1.01}, EdgeFloor: 0.112,
				First: 1.71, Inertia: 6.95, Brightness: 0.0773, Floor: 1.04,
				Pool: Graded{0.153, 0.917}, Squeeze: Graded{2.67, 0.663}, Leave: 16,
				MatchFloor: 4.97, Diagonal: 0.417, Curve: 0.296, Cap: 169, Outside: 38.9,
				HopShare: 0.0196, SearchShare: 0.0895, RivalShare: 0.0499, Handicap: 14.1,
				Self: Graded{0.167, 1.5}, Differ: Graded{0.968, 1.09},
				SelfFloor: 0.00627, Shade: 0.00146, DifferFloor: 0.0213,
				Past: 0, PastDiffer: 0, PastShare: 0,
				SlopeScale: 0.11, Flatten: 0.0199, Straighten: 0.00245,
				Anchor: Graded{6.45, 0.97}, Slack: 0.115,
				Noise: Graded{0.777, 0.238}, NoiseMu: 0.0257, NoiseMatch: 5.26, NoiseAnchor: 0.563, NoiseSlack: 0.0559, X: [8]float32{58.6, 0, 0, 0, 0, 0, 0, 0},
			},
		}
	case "paper":
		return paperDesign()
	}
	return nil
}
