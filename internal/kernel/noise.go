package kernel

import "github.com/adaflow/adaflow/internal/plane"

// Detail measures a plane of twice its size in two bands, each of which gives σ² for white noise.
// Pictures have far less in the Finest band than in the Broad one.
type Detail struct{ In, Finest, Broad plane.Floats }

func (k *Detail) pixel(p plane.Pixel) {
	var finest, broad float32
	for y := range 2 {
		for x := range 2 {
			across := func(dy int) float32 { return k.In.Fine(p, x-1, dy) + k.In.Fine(p, x+1, dy) - 2*k.In.Fine(p, x, dy) }
			finest += square(across(y-1) + across(y+1) - 2*across(y))
			broad += square(across(y)) + square(k.In.Fine(p, x, y-1)+k.In.Fine(p, x, y+1)-2*k.In.Fine(p, x, y))
		}
	}
	k.Finest.Set(p, finest*(1.0/(4*36)))
	k.Broad.Set(p, broad*(1.0/(4*12)))
}

// Texture says what to make of the detail that a block has in the broad band beyond its finest.
type Texture struct {
	// Leak is the share of it that reaches the finest band, and Distrust how fast it lowers the block's say.
	Leak, Distrust float32
}

// Votes are weighted estimates, and their weights.
type Votes struct{ Sum, Weight plane.Floats }

// VoteNoise gives each block's estimate of σ, with a weight that is high where the block looks like noise alone.
type VoteNoise struct {
	Finest, Broad plane.Floats
	Out           Votes
	*Texture
}

func (k *VoteNoise) pixel(p plane.Pixel) {
	finest := k.Finest.At(p, 0, 0)
	excess := max(k.Broad.At(p, 0, 0)-finest, 0)
	weight := square(cauchy(k.Distrust*excess*rcp(finest+1e-6))) + 1e-6
	k.Out.Weight.Set(p, weight)
	k.Out.Sum.Set(p, weight*sqrt(max(finest-k.Leak*excess, 0)))
}

// Tally is the weighted mean.
type Tally struct {
	Votes
	Out plane.Floats
}

func (k *Tally) pixel(p plane.Pixel) { k.Out.Set(p, k.Sum.At(p, 0, 0)*rcp(k.Weight.At(p, 0, 0))) }
