package kernel

import "github.com/adaflow/adaflow/internal/plane"

// ScanLength is the number of whole disparities that each pixel tries, about its own.
// The one that is n modulo ScanLength has place n at every pixel, so neighbours can pool their costs place by place.
const ScanLength = 16

// Scanning holds the settings of the scan at one level.
type Scanning struct {
	// Lead is how far the range lies in front of the pixel's own disparity: what coarser levels miss is mostly near.
	Lead float32
	// Cap is the most that a pixel's mismatch counts, and Outside what it counts for leaving the frame.
	Cap, Outside float32
	// Handicap is what a disparity must win by, if it is more than Near from the pixel's own.
	Handicap
	Near float32
}

// Look is a pixel's brightness and its two differences of colour.
type Look struct{ Channels [3]plane.Floats }

// Shifted returns a view whose pixel (x, y) is the look's (x+dx, y+dy).
func (l Look) Shifted(dx, dy int) Look {
	for i, channel := range l.Channels {
		l.Channels[i] = channel.Shifted(dx, dy)
	}
	return l
}

// Likeness weighs squared differences of brightness and of colour.
type Likeness struct{ Shade, Tint float32 }

// of is 1 for two pixels that look the same, and falls towards 0.
func (l *Likeness) of(p plane.Pixel, a, b *Look) float32 {
	squared := func(i int) float32 { return square(a.Channels[i].At(p, 0, 0) - b.Channels[i].At(p, 0, 0)) }
	return square(cauchy(l.Shade*squared(0) + l.Tint*(squared(1)+squared(2))))
}

// Liken gives the likeness of each pixel to one neighbour.
type Liken struct {
	Here, There Look
	Out         plane.Floats
	*Likeness
}

func (k *Liken) pixel(p plane.Pixel) { k.Out.Set(p, k.of(p, &k.Here, &k.There)) }

// Places are four of the scan's places, from Place on.
type Places struct {
	// Base is where each pixel lands when U is zero.
	Base, U plane.Floats
	Place   int32
	*Scanning
}

func (s *Places) own(p plane.Pixel) float32 {
	return float32(p.X()) - (s.Base.At(p, 0, 0) + s.U.At(p, 0, 0))
}

func (s *Places) disparity(p plane.Pixel, i int) int32 {
	least := max(round(s.own(p)+s.Lead)-ScanLength/2, 0)
	return least + (s.Place+int32(i)-least)&(ScanLength-1)
}

// Probe gives a pixel's mismatch at four places.
type Probe struct {
	Places
	First, Second plane.Ints
	Out           Four
}

func (k *Probe) pixel(p plane.Pixel) {
	for i := range 4 {
		x := p.X() - k.disparity(p, i)
		mismatch := float32(byteDistance(k.First.At(p, 0, 0), k.Second.Gather(x, p.Y(), 0)))
		k.Out.Planes[i].Set(p, pick(x < 0, k.Outside, min(mismatch, k.Cap)))
	}
}

// PoolAlike averages mismatches with those of a neighbour on each side, as far as they look alike.
// A few of these, at doubling distances, make a wide window that keeps to one surface.
type PoolAlike struct {
	Here, Ahead, Behind, Out Four
	LikeAhead, LikeBehind    plane.Floats
}

func (k *PoolAlike) pixel(p plane.Pixel) {
	ahead, behind := k.LikeAhead.At(p, 0, 0), k.LikeBehind.At(p, 0, 0)
	own := rcp(1 + ahead + behind)
	for i := range 4 {
		k.Out.Planes[i].Set(p, own*k.Here.Planes[i].At(p, 0, 0)+own*ahead*k.Ahead.Planes[i].At(p, 0, 0)+own*behind*k.Behind.Planes[i].At(p, 0, 0))
	}
}

// Favourite is the flow that has cost least so far.
type Favourite struct{ U, Cost plane.Floats }

// Prefer lets four places challenge the favourite. One near the pixel's own disparity stands for that.
type Prefer struct {
	Places
	Costs       Four
	Before, Out Favourite
}

func (k *Prefer) pixel(p plane.Pixel) {
	u, least := k.Before.U.At(p, 0, 0), k.Before.Cost.At(p, 0, 0)
	own := k.own(p)
	near := pick(own > float32(p.X()), 1e9, k.Near) // a pixel that has left the frame has nothing to go by
	for i := range 4 {
		cost, change := k.Costs.Planes[i].At(p, 0, 0), own-float32(k.disparity(p, i))
		cost = pick(abs(change) > near, cost+k.Share*cost+k.Amount, cost)
		u = pick(cost < least, k.U.At(p, 0, 0)+pick(abs(change) > near, change, 0), u)
		least = min(cost, least)
	}
	k.Out.U.Set(p, u)
	k.Out.Cost.Set(p, least)
}
