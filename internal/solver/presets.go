package solver

// Preset returns a new copy of the named design, or nil. The command in internal/tune fits the constants.
func Preset(name string) *Design {
	switch name {
	case "fast":
		return &Design{
			Finest: 2,
			Cold: []Work{
				{Warps: 1, Iterations: 1, Sweeps: 6, Spreads: []int{4}},
				{Search: true, Hops: []int{6, 6}, Warps: 2, Iterations: 1, Sweeps: 5, Median: true, Review: true, Spreads: []int{4}},
				{Search: true, Hops: []int{5, 5}, Warps: 2, Iterations: 2, Sweeps: 4, Median: true, Review: true, Spreads: []int{3}},
				{Search: true, Hops: []int{6, 6, 2, 2}, Warps: 3, Iterations: 2, Sweeps: 4, Median: true, Review: true, Spreads: []int{3}},
			},
			Warm: []Work{
				{Warps: 1, Iterations: 1, Sweeps: 6, Spreads: []int{4}},
				{Search: true, Hops: []int{6, 6}, Warps: 1, Iterations: 1, Sweeps: 7, Median: true, Review: true, Spreads: []int{4}, Recall: true},
				{Search: true, Hops: []int{5, 5}, Warps: 2, Iterations: 2, Sweeps: 4, Median: true, Review: true, Spreads: []int{3}, Recall: true},
				{Search: true, Hops: []int{6, 6, 2, 2}, Warps: 3, Iterations: 2, Sweeps: 4, Median: true, Review: true, Spreads: []int{3}},
			},
			Constants: Constants{
				Alpha: 0.551, Beta: 4.91, Static: 0.249,
				Mu:  0.0181,
				Eta: Graded{0.0154, 3.16}, Gain: Graded{14.8, 0.522},
				Edge: Graded{0.171, 1.92}, EdgeFloor: 0.256, First: 1.74, Inertia: 6.96, Brightness: 0.0394, Floor: 2.87, Pool: Graded{0.232, 0.509}, Squeeze: Graded{1.13, 0.679},
				MatchFloor: 6, Diagonal: 0.389, Curve: 0.18, Cap: 149, Outside: 16.7,
				HopShare: 0.00384, SearchShare: 0.111, Handicap: 12.5,
				Self: Graded{0.653, 3.15}, Differ: Graded{1.52, 0.735},
				SelfFloor: 0.002, Shade: 0.00146, DifferFloor: 0.0103, Past: 0.8, PastDiffer: 5, PastShare: 1.03,
				SlopeScale: 0.0783, Flatten: 0.012, Straighten: 0.00292,
				Anchor: Graded{4.47, 0.262}, Tether: Graded{1.74, 0.467}, Slack: 0.277,
				Noise: Graded{0.115, 0.16}, NoiseMu: 0.0422, NoiseMatch: 9.06, NoiseAnchor: 0.263, NoiseSlack: 0.041, TrendShare: 0.136, Hold: 0.0338, HoldScatter: 1.96, Behind: 3,
				Review: 2.5,
			},
		}
	case "balanced":
		return &Design{
			Finest: 1,
			Cold: []Work{
				{Warps: 1, Iterations: 1, Sweeps: 6, Spreads: []int{5}},
				{Hops: []int{6, 6}, Warps: 2, Iterations: 1, Sweeps: 5, Median: true, Review: true, Spreads: []int{5}},
				{Search: true, Hops: []int{6, 6}, Warps: 3, Iterations: 2, Sweeps: 4, Median: true, Review: true, Spreads: []int{4}},
				{Search: true, Hops: []int{8, 8, 3, 3}, Warps: 3, Iterations: 2, Sweeps: 5, Median: true, Review: true, Spreads: []int{3}},
			},
			Warm: []Work{
				{Warps: 1, Iterations: 1, Sweeps: 6, Spreads: []int{5}},
				{Hops: []int{6, 6}, Warps: 1, Iterations: 1, Sweeps: 7, Median: true, Review: true, Spreads: []int{5}, Recall: true},
				{Search: true, Hops: []int{6, 6}, Warps: 2, Iterations: 2, Sweeps: 4, Median: true, Review: true, Spreads: []int{4}, Recall: true},
				{Search: true, Hops: []int{8, 8, 3, 3}, Warps: 3, Iterations: 2, Sweeps: 5, Median: true, Review: true, Spreads: []int{3}},
			},
			Constants: Constants{
				Alpha: 0.506, Beta: 7, Static: 0.5,
				Mu:  0.015,
				Eta: Graded{0.0195, 3}, Gain: Graded{8.26, 0.7},
				Edge: Graded{0.125, 2}, EdgeFloor: 0.272, First: 1.59, Inertia: 10, Brightness: 0.06, Floor: 1.55, Pool: Graded{0.09, 1.03}, Squeeze: Graded{1.4, 0.8},
				MatchFloor: 4.5, Diagonal: 0.355, Curve: 0.25, Cap: 140, Outside: 36,
				HopShare: 0.0104, SearchShare: 0.05, Handicap: 12,
				Self: Graded{0.57, 1.24}, Differ: Graded{0.6, 1.1},
				SelfFloor: 0.002, Shade: 0.00208, DifferFloor: 0.018, Past: 0.8, PastDiffer: 5, PastShare: 1.03,
				SlopeScale: 0.0872, Flatten: 0.00874, Straighten: 0.00251,
				Anchor: Graded{5, 0.2}, Tether: Graded{0.547, 0.4}, Slack: 0.1,
				Noise: Graded{0.124, 0.3}, NoiseMu: 0.05, NoiseMatch: 4.08, NoiseAnchor: 0.583, NoiseSlack: 0.034, TrendShare: 0.1, Hold: 0.035, HoldScatter: 1.5, Behind: 3,
				Review: 2.5,
			},
		}
	case "best":
		return &Design{
			Finest: 0,
			Cold: []Work{
				{Warps: 2, Iterations: 1, Sweeps: 6, Spreads: []int{4}},
				{Hops: []int{5, 5}, Warps: 3, Iterations: 2, Sweeps: 4, Median: true, Review: true, Spreads: []int{8, 3}},
				{Search: true, Hops: []int{8, 8, 3, 3}, Warps: 3, Iterations: 2, Sweeps: 4, Median: true, Review: true, Spreads: []int{4}},
				{Search: true, Hops: []int{8, 8, 3, 3}, Warps: 5, Iterations: 2, Sweeps: 5, Median: true, Review: true, Spreads: []int{3}},
			},
			Warm: []Work{
				{Warps: 2, Iterations: 1, Sweeps: 6, Spreads: []int{4}},
				{Hops: []int{5, 5}, Warps: 2, Iterations: 2, Sweeps: 4, Median: true, Review: true, Spreads: []int{8, 3}, Recall: true},
				{Search: true, Hops: []int{8, 8, 3, 3}, Warps: 2, Iterations: 2, Sweeps: 4, Median: true, Review: true, Spreads: []int{4}, Recall: true},
				{Search: true, Hops: []int{8, 8, 3, 3}, Warps: 5, Iterations: 2, Sweeps: 5, Median: true, Review: true, Spreads: []int{3}},
			},
			Constants: Constants{
				Alpha: 0.527, Beta: 7.06, Static: 0.226,
				Mu:  0.00834,
				Eta: Graded{0.0107, 6.25}, Gain: Graded{5.16, 0.991},
				Edge: Graded{0.0615, 1.34}, EdgeFloor: 0.167, First: 1.58, Inertia: 6.95, Brightness: 0.0773, Floor: 1.36, Pool: Graded{0.153, 0.917}, Squeeze: Graded{2.67, 0.663},
				MatchFloor: 4.97, Diagonal: 0.417, Curve: 0.296, Cap: 169, Outside: 38.9,
				HopShare: 0.0196, SearchShare: 0.0895, Handicap: 16.5,
				Self: Graded{0.167, 1.5}, Differ: Graded{3, 0.8},
				SelfFloor: 0.002, Shade: 0.004, DifferFloor: 0.0213, Past: 0.8, PastDiffer: 5, PastShare: 1.03,
				SlopeScale: 0.11, Flatten: 0.0199, Straighten: 0.00245,
				Anchor: Graded{8, 0.1}, Tether: Graded{1, 0.5}, Slack: 0.115,
				Noise: Graded{0.777, 0.238}, NoiseMu: 0.0257, NoiseMatch: 7.02, NoiseAnchor: 0.355, NoiseSlack: 0.0559, TrendShare: 0.0499, Hold: 0.0241, HoldScatter: 2.2, Behind: 3,
				Review: 2.5,
			},
		}
	case "paper":
		return paperDesign()
	}
	return nil
}
