package solver

import (
	"math"

	"github.com/adaflow/adaflow/adaptive"
	"github.com/adaflow/adaflow/internal/kernel"
)

// Design is a preset: the work at each level, and the constants of the energy.
type Design struct {
	// Finest is the level at which solving ends: 0 is the frame's own size, and each level halves it.
	Finest int
	// Work goes from the finest level up. The last entry serves all coarser levels.
	Work []Work
	Constants
	// Paper, if set, replaces the real-time solver with the published one.
	Paper *Paper
	// Stereo, if set, holds the flow to its row.
	Stereo *Stereo
}

// Work is what is done at one level, in the order of the fields.
type Work struct {
	// Search tries moving each vector by a pixel, and Hops are the distances of the neighbours whose vectors are tried.
	Search bool
	Hops   []int
	// Scan, for stereo, tries a range of disparities, whose mismatches are pooled over these distances.
	Scan []int
	// Each of the Warps has some Iterations, which recompute λ, and each of those has from 2 to [kernel.MaxSweeps] Sweeps.
	Warps, Iterations, Sweeps int
	// Median filters the flow after the search and after each warp.
	Median bool
	// Review judges λ for the spread by the misfit after solving, not before.
	Review bool
	// Fills and Spreads are the distances over which the flow is averaged by λ. A fill moves only pixels whose λ is near 0.
	Fills, Spreads []int
	// Recall brings in the previous pair's flow, when it is known: as a candidate if there is a search, and in the last spread.
	// A level with no search takes it from the next coarser, which must recall too.
	Recall bool
}

// Graded is a constant that is multiplied by a factor for each level above the finest.
type Graded struct{ Finest, PerLevel float32 }

func (g Graded) at(up int) float32 { return g.Finest * power(g.PerLevel, up) }

func power(x float32, n int) float32 { return float32(math.Pow(float64(x), float64(n))) }

// Constants are the numbers that are fitted to data. Most are described beside the kernel that takes them.
// Lengths are in pixels of the level at hand, and grey levels run from 0 to 255.
type Constants struct {
	// Alpha and Beta make the default rule for λ, and Static is the best constant λ.
	Alpha, Beta, Static float32

	// The energy.
	Mu, EdgeFloor, Brightness, Floor float32
	Eta, Gain, Edge, Pool, Squeeze   Graded
	// MaxEta, if above 0, stops Eta from growing until coarse levels have no regulariser, and magnify any rounding.
	MaxEta float32
	// Review multiplies Pool for the misfit that is left after solving.
	Review float32
	// First is the factor of an iteration's first sweep, and Inertia is momentum/(1 − momentum) for the rest.
	First, Inertia float32

	// The search. The shares and the amount make up the handicaps of its kinds of candidate.
	MatchFloor, Diagonal, Curve, Cap, Outside, Escape      float32
	HopShare, SearchShare, TrendShare, PastShare, Handicap float32

	// The spread, and what differs for a fill.
	FillSelf, FillShade, FillDiffer                         float32
	Self, Differ                                            Graded
	SelfFloor, Shade, DifferFloor, Behind, Past, PastDiffer float32

	// SlopeScale is the difference in the flow's gradient at which a sample's weight in the trend has halved.
	// Flatten and Straighten pull the trend's linear and quadratic terms to zero.
	SlopeScale, Flatten, Straighten float32
	// Anchor and Tether tie the flow to the trend, in step with the share of the frame that is within Slack of it.
	// The anchor lets go at Hold plus HoldScatter times the flow's own scatter. Slack and Hold are in the frame's pixels.
	Anchor, Tether           Graded
	Slack, Hold, HoldScatter float32
	// Both let go in a region whose data pulls one way.
	Proof kernel.Proof

	// Noise is the share of the frame's noise that is left at a level. The rest say how much it raises other constants.
	Noise                                        Graded
	NoiseMu, NoiseMatch, NoiseAnchor, NoiseSlack float32
}

func (d *Design) workAt(l *level) Work { return d.Work[min(l.up, len(d.Work)-1)] }

// Rule returns the design's default rule for λ.
func (d *Design) Rule() adaptive.Rule {
	return adaptive.Rule{Alpha: d.Alpha, Beta: d.Beta, Constant: d.Static}
}
