package solver

import "github.com/adaflow/adaflow/internal/kernel"

// Preset returns a new copy of the named design, or nil. The command in internal/tune fits the constants.
func Preset(name string) *Design {
	switch name {
	case "fast":
		return fastDesign()
	case "balanced":
		return balancedDesign()
	case "best":
		return bestDesign()
	case "paper":
		return paperDesign()
	}
	return nil
}

func fastDesign() *Design {
	return &Design{
		Finest: 2,
		Work: []Work{
			{Warps: 1, Iterations: 1, Sweeps: 6, Spreads: []int{4}, Recall: true},
			{Search: true, Hops: []int{6, 6}, Warps: 2, Iterations: 1, Sweeps: 4, Median: true, Review: true, Fills: []int{10}, Spreads: []int{5}, Recall: true},
			{Search: true, Hops: []int{5, 5}, Warps: 1, Iterations: 1, Sweeps: 7, Median: true, Review: true, Fills: []int{8}, Spreads: []int{4}, Recall: true},
			{Search: true, Hops: []int{4, 4}, Warps: 3, Iterations: 2, Sweeps: 4, Median: true, Review: true, Fills: []int{6}, Spreads: []int{4}},
		},
		Constants: Constants{
			Alpha: 0.372, Beta: 6.65, Static: 0.4,
			Mu: 0.0134, EdgeFloor: 0.154, Brightness: 0.0347, Floor: 4.21, Review: 5.16, First: 1.16, Inertia: 3.37,
			Eta: Graded{0.00634, 6.56}, MaxEta: 0.65, Gain: Graded{16.7, 0.988}, Edge: Graded{0.0775, 1.34},
			Pool: Graded{0.133, 0.919}, Squeeze: Graded{1.7, 0.584},
			MatchFloor: 6.23, Diagonal: 0.256, Curve: 0.15, Cap: 188, Outside: 10.4, Escape: 27.1,
			HopShare: 0.00427, SearchShare: 0.101, TrendShare: 0.128, PastShare: 1.03, Handicap: 15.5,
			Self: Graded{0.429, 4.44}, Differ: Graded{1.77, 0.167}, SelfFloor: 0.000821, Shade: 0.00111, DifferFloor: 0.00906,
			Behind: 1.6, Past: 0.9, PastDiffer: 3, FillSelf: 2040, FillShade: 0.0108, FillDiffer: 0.00215,
			SlopeScale: 0.147, Flatten: 0.0105, Straighten: 0.00317,
			Anchor: Graded{34.4, 0.474}, Tether: Graded{6.81, 0.999}, Slack: 0.35, Hold: 0.069, HoldScatter: 6.5,
			Proof: kernel.Proof{Floor: 0.000731, Slope: 10.9, Fresh: 1.2, Kept: 0.7},
			Noise: Graded{0.0696, 0.188}, NoiseMu: 0.0357, NoiseMatch: 7.98, NoiseAnchor: 0.141, NoiseSlack: 0.0263,
		},
	}
}

func balancedDesign() *Design {
	return &Design{
		Finest: 1,
		Work: []Work{
			{Warps: 1, Iterations: 1, Sweeps: 5, Spreads: []int{6}, Recall: true},
			{Hops: []int{6, 6}, Warps: 1, Iterations: 1, Sweeps: 6, Median: true, Review: true, Fills: []int{12}, Spreads: []int{5}, Recall: true},
			{Search: true, Hops: []int{6, 6}, Warps: 1, Iterations: 2, Sweeps: 4, Median: true, Review: true, Fills: []int{10}, Spreads: []int{4}, Recall: true},
			{Search: true, Hops: []int{6, 6}, Warps: 3, Iterations: 2, Sweeps: 4, Median: true, Review: true, Fills: []int{8}, Spreads: []int{4}},
		},
		Constants: Constants{
			Alpha: 0.491, Beta: 9.12, Static: 0.4,
			Mu: 0.0089, EdgeFloor: 0.2, Brightness: 0.0749, Floor: 1.53, Review: 3.59, First: 1.01, Inertia: 4.31,
			Eta: Graded{0.0137, 3.43}, MaxEta: 0.935, Gain: Graded{21.1, 0.853}, Edge: Graded{0.0749, 1.39},
			Pool: Graded{0.0693, 0.999}, Squeeze: Graded{1.47, 0.799},
			MatchFloor: 5.56, Diagonal: 0.277, Curve: 0.229, Cap: 162, Outside: 15.1, Escape: 57.4,
			HopShare: 0.0071, SearchShare: 0.047, TrendShare: 0.499, PastShare: 1.03, Handicap: 7.67,
			Self: Graded{0.505, 1.6}, Differ: Graded{0.66, 0.985}, SelfFloor: 0.00102, Shade: 0.00183, DifferFloor: 0.0129,
			Behind: 1.2, Past: 0.9, PastDiffer: 3, FillSelf: 1590, FillShade: 0.0079, FillDiffer: 0.0019,
			SlopeScale: 0.249, Flatten: 0.00592, Straighten: 0.00205,
			Anchor: Graded{21.3, 0.561}, Tether: Graded{5, 0.487}, Slack: 0.447, Hold: 0.0326, HoldScatter: 6.39,
			Proof: kernel.Proof{Floor: 0.000793, Slope: 12.5, Fresh: 0.8, Kept: 0.72},
			Noise: Graded{0.0896, 0.459}, NoiseMu: 0.0558, NoiseMatch: 1.64, NoiseAnchor: 0.35, NoiseSlack: 0.018,
		},
	}
}

func bestDesign() *Design {
	return &Design{
		Finest: 0,
		Work: []Work{
			{Warps: 1, Iterations: 2, Sweeps: 4, Spreads: []int{6}},
			{Hops: []int{5, 5}, Warps: 3, Iterations: 1, Sweeps: 6, Median: true, Review: true, Fills: []int{14}, Spreads: []int{11, 4}, Recall: true},
			{Search: true, Hops: []int{8, 8, 3, 3}, Warps: 3, Iterations: 2, Sweeps: 4, Median: true, Review: true, Fills: []int{16, 7}, Spreads: []int{5}, Recall: true},
			{Search: true, Hops: []int{6, 6, 2, 2}, Warps: 5, Iterations: 2, Sweeps: 5, Median: true, Review: true, Fills: []int{12, 5}, Spreads: []int{4}},
		},
		Constants: Constants{
			Alpha: 0.465, Beta: 9.14, Static: 0.4,
			Mu: 0.00906, EdgeFloor: 0.143, Brightness: 0.0525, Floor: 1.21, Review: 2.78, First: 1.3, Inertia: 9.45,
			Eta: Graded{0.0105, 5.67}, MaxEta: 0.606, Gain: Graded{4.11, 0.965}, Edge: Graded{0.0615, 1.72},
			Pool: Graded{0.145, 0.725}, Squeeze: Graded{2.67, 0.663},
			MatchFloor: 7.23, Diagonal: 0.519, Curve: 0.352, Cap: 157, Outside: 17.2, Escape: 41.3,
			HopShare: 0.0196, SearchShare: 0.0815, TrendShare: 0.0804, PastShare: 1.03, Handicap: 12.5,
			Self: Graded{0.191, 1.54}, Differ: Graded{3.3, 0.8}, SelfFloor: 0.00246, Shade: 0.004, DifferFloor: 0.0213,
			Behind: 3, Past: 1.1, PastDiffer: 6, FillSelf: 2640, FillShade: 0.015, FillDiffer: 0.004,
			SlopeScale: 0.116, Flatten: 0.0201, Straighten: 0.00315,
			Anchor: Graded{10, 0.218}, Tether: Graded{3.58, 0.713}, Slack: 0.261, Hold: 0.0241, HoldScatter: 2.6,
			Proof: kernel.Proof{Floor: 0.001, Slope: 7.9, Fresh: 0.9, Kept: 0.6},
			Noise: Graded{0.871, 0.212}, NoiseMu: 0.0257, NoiseMatch: 7.08, NoiseAnchor: 0.456, NoiseSlack: 0.0441,
		},
	}
}
