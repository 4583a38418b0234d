package solver

import "github.com/adaflow/adaflow/adaptive"

// Level is the work done at one level of the pyramid.
type Level struct {
	Search                                bool
	Hops                                  []int
	Warps, Sweeps                         int
	Cubic, NoMedian, NoPost, Unlag, Short bool
}

// Constants are the numbers that were fitted to data. All are above 0.
type Constants struct {
	Alpha, Beta, Constant                                                                float32
	Mu, Eta, Gain, LevelGain, Damping                                                    float32
	First, Momentum, Ramp, Omega                                                         float32
	Brightness, DataFloor, Wide, Cross, Sharp                                            float32
	Edge, EdgeFloor, EdgeLevel                                                           float32
	Pool, PoolCost, Squeeze, Leave, DoubtLevel                                           float32
	MatchFloor, Smooth, Curve, Bright, Cap, Outside, Keep, Step, MatchEdge, Trust, Shift float32
	NoiseData, NoiseMatch, NoiseMu, NoiseLevel, EtaLevel                                 float32
	X                                                                                    [12]float32
}

type Design struct {
	Finest   int
	Coarsest int
	Levels   []Level
	Constants
}

func (d *Design) Rule() adaptive.Rule {
	return adaptive.Rule{Alpha: d.Alpha, Beta: d.Beta, Constant: d.Constant}
}
