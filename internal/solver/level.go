package solver

import (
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
	// packed is the second frame, ready for warping, in the program that is being built.
	packed plane.Ints
	// tie is the share of the tie to the trend that the coarser level has left, at that level's size.
	tie plane.Floats
	// evidence is the pooled evidence of motion, as of the pair before and of this one.
	evidence [2]kernel.Flow

	matching                 kernel.Matching
	hop, search, rival, past kernel.Handicap
	constancy                kernel.Constancy
	before, after            kernel.Suspicion
	proof                    kernel.Proof
	energy                   kernel.Energy
	filling, spreading       kernel.Spreading
	series                   [kernel.MaxSweeps - 1]kernel.Coefficient
	row                      *row
	memory                   kernel.Memory
	surveyed                 [2][]float32

	// base is where pixels land under the trend, and rebase takes the coarser level's trend to this one's.
	trend, base, rebase kernel.Trend
	// anchor and tether tie the flow to the trend if the whole frame follows it, which is to be within slack of it.
	anchor, tether, slack float32
}

const (
	// leave is ρ for a pixel that leaves the frame: enough for λ = 0 under any useful β.
	leave = 1e3
	// damping keeps the 2×2 systems regular where there is neither data nor a link.
	damping = 0.01
)

// pixel returns the size of the level's pixels, in the frame's.
func (l *level) pixel() float32 { return float32(int(1) << l.index) }

// zoom returns the size of the level's pixels, in those of the finest that is solved.
func (l *level) zoom() float32 { return float32(int(1) << l.up) }

func square(x float32) float32 { return x * x }

// configure sets the level's kernels up for a frame with the given noise.
func (l *level) configure(d *Design, rule adaptive.Rule, noise float32, withHistory bool) {
	c := &d.Constants
	sigma := noise * c.Noise.at(l.up)
	l.matching = kernel.Matching{
		FloorSquared: square(c.MatchFloor) + square(c.NoiseMatch*sigma),
		Diagonal:     c.Diagonal, Curve: c.Curve, Cap: int32(c.Cap), Outside: c.Outside, Escape: c.Escape,
	}
	l.hop, l.search = kernel.Handicap{Share: c.HopShare, Amount: c.Handicap}, kernel.Handicap{Share: c.SearchShare, Amount: c.Handicap}
	l.rival, l.past = kernel.Handicap{Share: c.TrendShare, Amount: c.Handicap}, kernel.Handicap{Share: c.PastShare - 1}
	l.constancy = kernel.Constancy{Brightness: c.Brightness, FloorSquared: square(c.Floor) + square(sigma)}
	l.before = kernel.Suspicion{Pool: c.Pool.at(l.up), Squeeze: c.Squeeze.at(l.up), Leave: leave}
	l.after = kernel.Suspicion{Pool: l.before.Pool * c.Review, Squeeze: l.before.Squeeze, Leave: leave}
	eta := c.Eta.at(l.up)
	if c.MaxEta > 0 {
		eta = min(eta, c.MaxEta)
	}
	l.energy = kernel.Energy{
		Rule: kernel.NewRule(rule), Data: kernel.NewHuber(c.Mu + c.NoiseMu*sigma), Smoothness: kernel.NewHuber(eta),
		Gain: c.Gain.at(l.up), EdgeSlope: c.Edge.at(l.up), EdgeFloor: c.EdgeFloor, Damping: damping,
	}
	if l.proof = c.Proof; !withHistory {
		l.proof.Fresh, l.proof.Kept = 1, 0
	}
	l.anchor = c.Anchor.at(l.up) * (1 + c.NoiseAnchor*noise)
	l.tether = c.Tether.at(l.up)
	l.slack = (c.Slack + c.NoiseSlack*noise) / l.pixel()
	l.spreading = kernel.Spreading{
		Scale: 1 / max(1-l.energy.Alpha, 1e-3), Self: c.Self.at(l.up), SelfFloor: c.SelfFloor,
		Shade: c.Shade, Differ: c.Differ.at(l.up), DifferFloor: c.DifferFloor, Behind: c.Behind,
		Past: c.Past, PastDiffer: c.PastDiffer,
	}
	l.filling = l.spreading
	l.filling.Self, l.filling.Shade, l.filling.DifferFloor = c.FillSelf, c.FillShade, c.FillDiffer
	l.configureRow()
	if d.Paper == nil {
		kernel.NewStride(c.Inertia).Expand(l.series[:d.workAt(l).Sweeps-1], c.First)
	}
}
