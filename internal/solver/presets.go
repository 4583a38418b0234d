package solver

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
			{Warps: 1, Iterations: 1, Sweeps: 6, Spreads: []int{4}},
			{Search: true, Hops: []int{6, 6}, Warps: 2, Iterations: 1, Sweeps: 4, Median: true, Review: true, Fills: []int{10}, Spreads: []int{4}, Recall: true},
			{Search: true, Hops: []int{5, 5}, Warps: 2, Iterations: 1, Sweeps: 5, Median: true, Review: true, Fills: []int{8}, Spreads: []int{3}, Recall: true},
			{Search: true, Hops: []int{4, 4}, Warps: 3, Iterations: 2, Sweeps: 4, Median: true, Review: true, Fills: []int{6}, Spreads: []int{3}},
		},
		Constants: Constants{
			Alpha: 0.373, Beta: 6.33, Static: 0.4,
			Mu: 0.0124, EdgeFloor: 0.154, Brightness: 0.0376, Floor: 4.8, Review: 5.17, First: 1.35, Inertia: 3.72,
			Eta: Graded{0.00943, 3.68}, Gain: Graded{15.2, 0.801}, Edge: Graded{0.091, 1.38},
			Pool: Graded{0.152, 0.902}, Squeeze: Graded{1.88, 0.409},
			MatchFloor: 6.24, Diagonal: 0.338, Curve: 0.15, Cap: 215, Outside: 8.11, Escape: 26.6,
			HopShare: 0.00384, SearchShare: 0.114, TrendShare: 0.0955, PastShare: 1.03, Handicap: 16.9,
			Self: Graded{0.541, 2.94}, Differ: Graded{2.19, 0.285}, SelfFloor: 0.00102, Shade: 0.00116, DifferFloor: 0.0103,
			Behind: 1.65, Past: 0.9, PastDiffer: 5, FillSelf: 2000, FillShade: 0.0117, FillDiffer: 0.00233,
			SlopeScale: 0.105, Flatten: 0.00848, Straighten: 0.00308,
			Anchor: Graded{12.8, 0.295}, Tether: Graded{2.95, 0.791}, Slack: 0.324, Hold: 0.0466, HoldScatter: 6.47,
			Noise: Graded{0.0675, 0.208}, NoiseMu: 0.0368, NoiseMatch: 8.89, NoiseAnchor: 0.177, NoiseSlack: 0.0278,
		},
	}
}

func balancedDesign() *Design {
	return &Design{
		Finest: 1,
		Work: []Work{
			{Warps: 1, Iterations: 1, Sweeps: 6, Spreads: []int{5}},
			{Hops: []int{6, 6}, Warps: 1, Iterations: 1, Sweeps: 7, Median: true, Review: true, Fills: []int{12}, Spreads: []int{4}, Recall: true},
			{Search: true, Hops: []int{6, 6}, Warps: 2, Iterations: 2, Sweeps: 4, Median: true, Review: true, Fills: []int{10}, Spreads: []int{3}, Recall: true},
			{Search: true, Hops: []int{6, 6}, Warps: 3, Iterations: 2, Sweeps: 4, Median: true, Review: true, Fills: []int{8}, Spreads: []int{3}},
		},
		Constants: Constants{
			Alpha: 0.426, Beta: 9.6, Static: 0.4,
			Mu: 0.00954, EdgeFloor: 0.199, Brightness: 0.0774, Floor: 1.55, Review: 3.02, First: 0.908, Inertia: 4.68,
			Eta: Graded{0.018, 3.73}, Gain: Graded{15.6, 0.751}, Edge: Graded{0.0804, 1.21},
			Pool: Graded{0.0795, 1.02}, Squeeze: Graded{1.57, 0.856},
			MatchFloor: 6.19, Diagonal: 0.354, Curve: 0.221, Cap: 129, Outside: 14.6, Escape: 60,
			HopShare: 0.0107, SearchShare: 0.0434, TrendShare: 0.333, PastShare: 1.03, Handicap: 10.2,
			Self: Graded{0.57, 1.52}, Differ: Graded{0.954, 1.16}, SelfFloor: 0.00121, Shade: 0.00194, DifferFloor: 0.0149,
			Behind: 1.6, Past: 0.9, PastDiffer: 5, FillSelf: 2000, FillShade: 0.00991, FillDiffer: 0.00225,
			SlopeScale: 0.263, Flatten: 0.00517, Straighten: 0.00295,
			Anchor: Graded{9.66, 0.798}, Tether: Graded{2.5, 0.35}, Slack: 0.29, Hold: 0.0382, HoldScatter: 2.06,
			Noise: Graded{0.0993, 0.528}, NoiseMu: 0.05, NoiseMatch: 1.75, NoiseAnchor: 0.517, NoiseSlack: 0.031,
		},
	}
}

func bestDesign() *Design {
	return &Design{
		Finest: 0,
		Work: []Work{
			{Warps: 2, Iterations: 1, Sweeps: 6, Fills: []int{12}, Spreads: []int{4}},
			{Hops: []int{5, 5}, Warps: 2, Iterations: 2, Sweeps: 4, Median: true, Review: true, Fills: []int{14}, Spreads: []int{8, 3}, Recall: true},
			{Search: true, Hops: []int{8, 8, 3, 3}, Warps: 3, Iterations: 2, Sweeps: 4, Median: true, Review: true, Fills: []int{16, 7}, Spreads: []int{4}, Recall: true},
			{Search: true, Hops: []int{6, 6, 2, 2}, Warps: 5, Iterations: 2, Sweeps: 5, Median: true, Review: true, Fills: []int{12, 5}, Spreads: []int{3}},
		},
		Constants: Constants{
			Alpha: 0.537, Beta: 8.98, Static: 0.4,
			Mu: 0.00834, EdgeFloor: 0.143, Brightness: 0.045, Floor: 1.36, Review: 2.5, First: 1.3, Inertia: 6,
			Eta: Graded{0.0132, 6.25}, MaxEta: 0.52, Gain: Graded{4.39, 0.9}, Edge: Graded{0.0615, 1.34},
			Pool: Graded{0.129, 0.917}, Squeeze: Graded{2.67, 0.663},
			MatchFloor: 4.97, Diagonal: 0.417, Curve: 0.296, Cap: 129, Outside: 14.6, Escape: 50,
			HopShare: 0.0196, SearchShare: 0.0895, TrendShare: 0.0499, PastShare: 1.03, Handicap: 16.5,
			Self: Graded{0.167, 1.54}, Differ: Graded{3.3, 0.8}, SelfFloor: 0.002, Shade: 0.004, DifferFloor: 0.0213,
			Behind: 3, Past: 0.9, PastDiffer: 5, FillSelf: 2000, FillShade: 0.015, FillDiffer: 0.004,
			SlopeScale: 0.0909, Flatten: 0.0199, Straighten: 0.00342,
			Anchor: Graded{8, 0.1}, Tether: Graded{1.8, 0.5}, Slack: 0.115, Hold: 0.0241, HoldScatter: 2.2,
			Noise: Graded{0.648, 0.238}, NoiseMu: 0.0257, NoiseMatch: 7.02, NoiseAnchor: 0.355, NoiseSlack: 0.0559,
		},
	}
}
