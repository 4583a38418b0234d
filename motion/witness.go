package motion

import (
	"image"
	"math"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/rank"
)

const (
	witnessCount = 12
	patchSide    = 5 // samples each way
	// Witnesses testify after at least this many pairs, once they have gone this many spacings of a patch's samples.
	leastPairs, leastTravel = 2, 1.5
	// Before this many pairs they must go farther, as two or three jolts may happen to add up.
	steadyPairs = 4
	// They are replaced when they have gone this much farther, or after this many pairs, with no proof.
	extraTravel, mostPairs = 3, 60
	// leastContrast is the deviation, in grey levels, below which a patch is too faint to prove anything.
	leastContrast = 2
	// renewal is how many pairs a proof is left to stand before the next is sought.
	renewal = 15
)

// patch is the brightness around a point, less its mean.
type patch [patchSide * patchSide]float32

// witness is a point of a track, carried along by the flow.
type witness struct {
	start   vec
	carried vec     // where the flow has taken it
	resting vec     // where it would be as part of the background
	path    float32 // the length of its way from rest
	look    patch
}

// witnesses prove that a track really moves: the picture must look as it did where the flow has carried them, and not where they
// would have rested. An error in the flow fits the noise of one pair at best, so it fails over several.
type witnesses struct {
	points [witnessCount]witness
	count  int
	pairs  int
	gone   float32 // how far the track has gone since they were chosen, which they may have fallen off
}

// examine follows a track's witnesses through one pair, and renews its proof when they give one.
func (t *track) examine(c *cutter, camera *Camera) {
	field, frame, dt := c.pair.Field, c.pair.Second, float32(c.pair.Interval.Seconds())
	w, spacing := &t.witnesses, max((c.step+1)/3, 2)
	if len(t.cells) > 0 {
		t.proof = max(t.proof-1, 0)
	}
	if w.count == 0 || w.count < witnessCount/2 && len(t.cells) > 2*witnessCount && w.pairs > steadyPairs { // none, or chosen while it was a speck
		w.count = 0
		if len(t.cells) > 0 && t.proof < proofLife-renewal {
			w.choose(c.grid, c.core(t.cells), field, frame, spacing)
		}
		return
	}
	travel := w.carry(field, camera) / float32(spacing)
	w.gone += t.velocity().length() * dt / float32(spacing)
	// When a camera shakes, a codec lets some blocks lag behind the rest, by as much as the shake.
	needed := leastTravel + min(3*c.shake/float32(spacing), 2)
	switch {
	case w.pairs < leastPairs:
	case travel >= needed*float32(max(1+steadyPairs-w.pairs, 1)) && (frame == nil || w.agree(frame, spacing, 1) || w.pairs > steadyPairs && w.agree(frame, spacing, 1.6)):
		t.proof, w.count = proofLife, 0
	case max(travel, w.gone) > needed+extraTravel && w.pairs >= steadyPairs || w.pairs > mostPairs:
		w.count = 0
	}
}

// choose spreads the witnesses over the cells, at their places in the pair's second frame.
func (w *witnesses) choose(g *grid, cells []int32, field *flow.Field, frame *image.Gray, spacing int) {
	w.count, w.pairs, w.gone = min(witnessCount, len(cells)), 0, 0
	for i := range w.count {
		at := g.position(cells[(2*i+1)*len(cells)/(2*w.count)])
		at = at.plus(motionAt(field, at))
		point := &w.points[i]
		point.start, point.carried, point.resting, point.path = at, at, at, 0
		if frame != nil {
			point.look.read(frame, at, spacing)
		}
	}
}

// carry moves the witnesses on by one pair, and returns how far they typically are from rest. One that zigzags has gone
// nowhere. Nor has one that stays put in the picture while the camera moves, which is a caption or a logo.
func (w *witnesses) carry(field *flow.Field, camera *Camera) float32 {
	w.pairs++
	var travels [witnessCount]float32
	for i := range w.count {
		p := &w.points[i]
		own, background := motionAt(field, p.carried), camera.at(p.resting)
		p.carried, p.resting, p.path = p.carried.plus(own), p.resting.plus(background), p.path+own.minus(background).length()
		if away := p.carried.minus(p.resting).length(); away > 0.6*p.path {
			travels[i] = min(away, 3*p.carried.minus(p.start).length())
		}
	}
	return rank.Quantile(travels[:w.count], 0.5)
}

// agree compares correlations, which a change of light leaves alone. Either some witnesses are sure, as at the edges of a plain
// object, or all of them lean the same way, as in the dark. There flow also falls short, which a reach above 1 makes up for.
func (w *witnesses) agree(frame *image.Gray, spacing int, reach float32) bool {
	var votes int
	var match, gain float32
	var weight, total float32 // strong edges count for more than faint ones
	for i := range w.count {
		p := &w.points[i]
		contrast := float32(math.Sqrt(float64(p.look.dot(&p.look)) / float64(len(p.look))))
		if total += contrast; contrast < leastContrast {
			continue
		}
		var carried, resting patch
		carried.read(frame, p.resting.plus(p.carried.minus(p.resting).times(reach)), spacing)
		resting.read(frame, p.resting, spacing)
		moved, stayed := p.look.correlation(&carried), p.look.correlation(&resting)
		if !p.start.near(p.resting, 0, 0.5) { // in the dark, the camera's own motion may be the error
			resting.read(frame, p.start, spacing)
			stayed = max(stayed, p.look.correlation(&resting))
		}
		match, gain = match+moved/witnessCount, gain+(moved-stayed)/witnessCount
		if moved > 0.6 && 1-moved < 0.5*(1-stayed)-0.02 {
			votes, weight = votes+1, weight+contrast
		}
	}
	return votes >= max(w.count/4, 2) && weight > total/3 || w.pairs > leastPairs && match > 0.35 && gain > 0.2
}

func motionAt(field *flow.Field, p vec) vec {
	u, v := field.At(min(max(int(p.x+0.5), 0), field.Width-1), min(max(int(p.y+0.5), 0), field.Height-1))
	if motion := (vec{u, v}); motion.square() < wildMotion*wildMotion {
		return motion
	}
	return vec{}
}

// read takes means of 2×2 pixels, which halves their noise, between the frame's own. A patch that leaves the frame is blank.
func (p *patch) read(frame *image.Gray, centre vec, spacing int) {
	span := (patchSide - 1) * spacing
	corner := centre.minus(vec{float32(span+1) / 2, float32(span+1) / 2})
	if !(corner.x >= 0 && corner.y >= 0 && corner.x < float32(frame.Rect.Dx()-span-2) && corner.y < float32(frame.Rect.Dy()-span-2)) {
		*p = patch{}
		return
	}
	left, top := int(corner.x), int(corner.y)
	fx, fy := corner.x-float32(left), corner.y-float32(top)
	across := func(at int) float32 {
		pixels := frame.Pix[at : at+3]
		return (1-fx)*float32(pixels[0]) + float32(pixels[1]) + fx*float32(pixels[2])
	}
	var sum float32
	for row := range patchSide {
		for column := range patchSide {
			at := (top+row*spacing)*frame.Stride + left + column*spacing
			v := ((1-fy)*across(at) + across(at+frame.Stride) + fy*across(at+2*frame.Stride)) / 4
			p[row*patchSide+column] = v
			sum += v
		}
	}
	for i := range p {
		p[i] -= sum / float32(len(p))
	}
}

func (p *patch) dot(q *patch) (sum float32) {
	for i := range p {
		sum += p[i] * q[i]
	}
	return sum
}

func (p *patch) correlation(q *patch) float32 {
	return p.dot(q) / float32(math.Sqrt(float64(p.dot(p)*q.dot(q))+1e-6))
}
