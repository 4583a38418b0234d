package solver

import (
	"math"

	"github.com/adaflow/adaflow/adaptive"
	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/plane"
)

// level is one size of the pyramid, with the settings that its kernels point to.
type level struct {
	index, width, height int
	// up counts levels from the finest that is solved.
	up            int
	first, second plane.Floats

	matching                 kernel.Matching
	hop, search, rival, past kernel.Handicap
	constancy                kernel.Constancy
	energy                   kernel.Energy
	spreading                kernel.Spreading
	strides                  [maxSweeps]kernel.Stride
	pace                     [1]float32

	// base is where pixels land under the trend, and rebase takes the coarser level's trend to this one's.
	base, rebase kernel.Trend
	// fullAnchor is the tie to the trend if the whole frame follows it, and slack the distance at which it lets go.
	fullAnchor, slack float32
}

const (
	maxSweeps = 32
	// overRelaxation is ω as a share of the greatest that is stable.
	overRelaxation = 0.98
)

func square(x float32) float32 { return x * x }

// configure sets the level's kernels up for a frame with the given noise.
func (l *level) configure(c *Constants, rule adaptive.Rule, noise float32) {
	sigma := noise * c.Noise.at(l.up)
	l.matching = kernel.Matching{
		FloorSquared: square(c.MatchFloor) + square(c.NoiseMatch*sigma),
		Diagonal:     c.Diagonal, Curve: c.Curve, Cap: int32(c.Cap), Outside: int32(c.Outside),
	}
	l.hop, l.search = kernel.Handicap{Share: c.HopShare, Amount: c.Handicap}, kernel.Handicap{Share: c.SearchShare, Amount: c.Handicap}
	l.rival, l.past = kernel.Handicap{Share: c.RivalShare, Amount: c.Handicap}, kernel.Handicap{Share: c.PastShare - 1}
	l.constancy = kernel.Constancy{
		Brightness: c.Brightness, FloorSquared: square(c.Floor) + square(sigma),
		Pool: c.Pool.at(l.up), Squeeze: c.Squeeze.at(l.up), Leave: c.Leave,
	}
	l.energy = kernel.Energy{
		Rule: kernel.NewRule(rule), Data: kernel.NewHuber(c.Mu + c.NoiseMu*sigma), Smoothness: kernel.NewHuber(c.Eta.at(l.up)),
		Gain: c.Gain.at(l.up), EdgeSlope: c.Edge.at(l.up), EdgeFloor: c.EdgeFloor, Damping: c.Damping,
	}
	l.fullAnchor = c.Anchor.at(l.up) * (1 + c.NoiseAnchor*noise)
	l.slack = (c.Slack + c.NoiseSlack*noise) / float32(math.Ldexp(1, l.index))
	l.energy.Release = 1 / square(l.slack)
	l.spreading = kernel.Spreading{
		Scale: 1 / max(1-l.energy.Alpha, 1e-3), Self: c.Self.at(l.up), SelfFloor: c.SelfFloor,
		Shade: c.Shade, Differ: c.Differ.at(l.up), DifferFloor: c.DifferFloor, Past: c.Past, PastDiffer: c.PastDiffer,
	}
	kernel.Strides(l.strides[:], c.First, c.Inertia/(1+c.Inertia), overRelaxation)
}
