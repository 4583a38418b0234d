package kernel

import "github.com/adaflow/adaflow/internal/plane"

// Matching holds the settings of the search among candidate vectors, at one level.
type Matching struct {
	// FloorSquared is the contrast below which a descriptor fades, so that noise describes nothing.
	FloorSquared float32
	// Diagonal and Curve weigh the corners in the gradient, and the Laplacian.
	Diagonal, Curve float32
	// Cap is the most that a pixel adds to a window's cost.
	Cap int32
	// A pixel that leaves the frame adds Outside, and up to Escape more as it strays from the trend
	// (going faster the same way, as near things do, is no straying).
	// Nothing can contradict such a vector, so without that a wrong one would spread along the border.
	Outside, Escape float32
}

// Describe packs the look of a pixel into four bytes: gradient and Laplacian, normalised for contrast, and brightness.
type Describe struct {
	Image plane.Floats
	Out   plane.Ints
	*Matching
}

func (k *Describe) pixel(p plane.Pixel) {
	at := func(dx, dy int) float32 { return k.Image.At(p, dx, dy) }
	falling, rising := at(1, 1)-at(-1, -1), at(1, -1)-at(-1, 1)
	dx := at(1, 0) - at(-1, 0) + k.Diagonal*(falling+rising)
	dy := at(0, 1) - at(0, -1) + k.Diagonal*(falling-rising)
	curve := k.Curve * (4*at(0, 0) - (at(1, 0) + at(-1, 0) + at(0, 1) + at(0, -1)))
	scale := 126 * rsqrt(k.FloorSquared+dx*dx+dy*dy+curve*curve)
	toByte := func(x float32) int32 { return round(x*scale + 128) }
	k.Out.Set(p, toByte(dx)|toByte(dy)<<8|toByte(curve)<<16|round(at(0, 0))<<24)
}

// Candidate is a flow that may replace the current one, moved by (NudgeU, NudgeV).
type Candidate struct {
	Flow
	NudgeU, NudgeV float32
}

func (c *Candidate) vector(p plane.Pixel) (u, v float32) {
	return c.U.At(p, 0, 0) + c.NudgeU, c.V.At(p, 0, 0) + c.NudgeV
}

// Compare packs a pixel's mismatch under two candidates into the halves of a word, so that one sum serves both.
type Compare struct {
	Landing
	First, Second plane.Ints
	Candidates    [2]Candidate
	Out           plane.Ints
	*Matching
}

func (k *Compare) pixel(p plane.Pixel) {
	trendU, trendV := k.Base.U.At(p, 0, 0)-float32(p.X()), k.Base.V.At(p, 0, 0)-float32(p.Y())
	trend := 1 + trendU*trendU + trendV*trendV
	mismatch := func(c *Candidate) int32 {
		u, v := c.vector(p)
		x, y, inset := k.target(p, u, v)
		stray := u*u + v*v - square(max(u*trendU+v*trendV, 0))*rcp(trend)
		outside := int32(k.Outside + k.Escape*stray*rcp(u*u+v*v+trend))
		return pick(inset < 0, outside, min(byteDistance(k.First.At(p, 0, 0), k.Second.Gather(round(x), round(y), 0)), k.Cap))
	}
	k.Out.Set(p, mismatch(&k.Candidates[0])|mismatch(&k.Candidates[1])<<16)
}

// The size of the window over which mismatches are summed.
const (
	WindowWidth  = 7
	WindowHeight = 5
)

// SumColumn is the vertical half of a window's sum.
type SumColumn struct{ In, Out plane.Ints }

func (k *SumColumn) pixel(p plane.Pixel) {
	var sum int32
	for i := range WindowHeight {
		sum += k.In.At(p, 0, i-WindowHeight/2)
	}
	k.Out.Set(p, sum)
}

// Scored is a flow with the mismatch of each pixel's window.
type Scored struct {
	Flow
	Cost plane.Floats
}

// Handicap is what a candidate must beat the current vector by: a share of its cost, and an amount.
type Handicap struct{ Share, Amount float32 }

// Contest finishes the windows' sums for two candidates.
type Contest struct {
	Candidates [2]Candidate
	Columns    plane.Ints
	Out        Scored
	*Handicap
}

func (k *Contest) costs(p plane.Pixel) (first, second float32) {
	var sum int32
	for i := range WindowWidth {
		sum += k.Columns.At(p, i-WindowWidth/2, 0)
	}
	return float32(sum & 0xffff), float32(sum >> 16 & 0xffff)
}

func (k *Contest) decide(p plane.Pixel, u, v, cost, rivalU, rivalV, rivalCost float32) {
	wins := rivalCost+k.Share*rivalCost+k.Amount < cost
	k.Out.set(p, pick(wins, rivalU, u), pick(wins, rivalV, v))
	k.Out.Cost.Set(p, pick(wins, rivalCost, cost))
}

// Challenge opens a search: the first candidate is the current flow, and the second its rival.
type Challenge struct{ Contest }

func (k *Challenge) pixel(p plane.Pixel) {
	cost, rivalCost := k.costs(p)
	u, v := k.Candidates[0].vector(p)
	rivalU, rivalV := k.Candidates[1].vector(p)
	k.decide(p, u, v, cost, rivalU, rivalV, rivalCost)
}

// Choose lets the better of two candidates challenge the current flow.
type Choose struct {
	Contest
	In Scored
}

func (k *Choose) pixel(p plane.Pixel) {
	cost0, cost1 := k.costs(p)
	u0, v0 := k.Candidates[0].vector(p)
	u1, v1 := k.Candidates[1].vector(p)
	u, v := k.In.at(p, 0, 0)
	k.decide(p, u, v, k.In.Cost.At(p, 0, 0), pick(cost1 < cost0, u1, u0), pick(cost1 < cost0, v1, v0), min(cost0, cost1))
}
