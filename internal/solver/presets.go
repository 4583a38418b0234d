package solver

// For returns the design that solves at the given level.
func For(finest int) *Design {
	return &Design{Finest: finest, Coarsest: 8, Levels: []Level{{Hops: []int{4}, Warps: 1, Sweeps: 8, Cubic: true}, {Search: true, Hops: []int{8, 3}, Warps: 2, Sweeps: 6}, {Search: true, Hops: []int{8, 3}, Warps: 3, Sweeps: 8}},
		Constants: Constants{Alpha: 0.237, Beta: 11.3, Constant: 0.588, Mu: 0.013, Eta: 0.0533, Gain: 0.67, LevelGain: 0.958, Damping: 0.0931, First: 3.45, Momentum: 15.9, Ramp: 0.204, Omega: 29.1, Brightness: 0.0731, DataFloor: 0.91, Wide: 0.0802, Cross: 0.335, Sharp: 0, Edge: 0.0822, EdgeFloor: 0.674, EdgeLevel: 1.58, Pool: 0.628, PoolCost: 0.679, Squeeze: 0.452, Leave: 3.06, DoubtLevel: 0.414, MatchFloor: 4.82, Smooth: 0.126, Curve: 0.214, Bright: 0.567, Cap: 141, Outside: 39.2, Keep: 0.0114, Step: 0.0488, MatchEdge: 2.27, Trust: 0.0176, Shift: 24.2, NoiseData: 0.39, NoiseMatch: 4.26, NoiseMu: 0.0267, NoiseLevel: 0.235, EtaLevel: 2.62}}
}
