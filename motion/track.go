package motion

import (
	"math"
	"slices"
)

const (
	// A region's speed is averaged over the time that it takes to go this many pixels, within these seconds.
	// Codecs round each step to a quarter of a pixel, so slow things need longer.
	smoothingTravel, leastSmoothing, mostSmoothing = 24, 0.15, 0.5
	// A region that vanishes is looked for during both this many seconds and this many pairs.
	patience, patiencePairs = 1.0, 3
	// proofLife is the number of pairs for which a proof of motion holds.
	proofLife = 60
	// maxIndependence bounds, in pairs, how long two regions that move as one are still told apart.
	maxIndependence = 60
	// bodyMemory is for how many pairs a plain inside is trusted to be there still.
	bodyMemory = 5
	maxTracks  = 512
)

// track follows one moving thing from pair to pair.
type track struct {
	id    int     // 0 until it is first proven
	cells []int32 // in this pair; none while it is lost
	box   box     // of those cells
	// extent is where the whole of it should be, with any part that something else hides.
	extent box

	// Running sums, whose ratios are its velocity and speed. Dividing sums keeps jitter in the frames' times out.
	travel          vec
	length, elapsed float32

	age, lostFor float64
	seen, lost   int
	// independence rises while it moves on its own and falls while it moves as part of another.
	independence int
	joined       bool // in this pair
	proof        int  // the pairs left for which it counts as real
	size         int  // its cells of late, without those filled in
	body         int  // the pairs left for which a plain inside holds its edges together
	witnesses    witnesses
	sides        []side // one for each line

	pieces []piece
}

func (t *track) velocity() vec  { return t.travel.times(1 / t.elapsed) }
func (t *track) speed() float64 { return float64(t.length / t.elapsed) }
func (t *track) reported() bool { return t.proof > 0 && len(t.cells) > 0 }

// tracker gives the pieces of each pair to the tracks of the last.
type tracker struct {
	cutter
	tracks, spare []*track
	claimants     []*track
	dt            float32
}

// follow brings the tracks up to the pair that the grid has read.
func (k *tracker) follow(dt float64, leastCells int, r ruler) {
	k.dt = float32(dt)
	for _, t := range k.tracks {
		t.pieces, t.cells, t.joined = t.pieces[:0], t.cells[:0], false
	}
	known := len(k.tracks)
	for _, p := range k.cut(max(leastCells/2, 2)) {
		k.assign(p, k.tracks[:known], leastCells)
	}
	for i := 0; i < len(k.tracks); i++ { // gather may add tracks
		k.gather(k.tracks[i], leastCells)
	}
	for _, t := range k.tracks {
		k.update(t, dt, r)
	}
	k.tracks = slices.DeleteFunc(k.tracks, func(t *track) bool {
		gone := t.lost > patiencePairs && (t.lostFor > patience && !k.hidden(t) || t.proof == 0) ||
			t.lost > 0 && t.seen < 3 || t.independence < 0
		if gone {
			k.spare = append(k.spare, t)
		}
		return gone
	})
}

// advance moves every track to where the next pair should find it.
func (k *tracker) advance(camera *Camera) {
	for _, t := range k.tracks {
		t.extent = t.extent.moved(t.velocity().times(k.dt).plus(camera.at(t.extent.centre())))
	}
}

func (k *tracker) start(p piece) {
	if len(k.tracks) >= maxTracks {
		return
	}
	t := &track{}
	if last := len(k.spare) - 1; last >= 0 {
		t, k.spare = k.spare[last], k.spare[:last]
	}
	*t = track{extent: p.box, cells: t.cells[:0], sides: t.sides[:0], pieces: append(t.pieces[:0], p)}
	k.tracks = append(k.tracks, t)
}

// fit says how well a piece matches a track, from 0 for not at all to 1.
func (k *tracker) fit(t *track, p piece) float32 {
	extent := t.extent.grown(float32(k.step) / 2)
	shared := extent.shared(p.box)
	if shared < 0.25*min(t.extent.area(), p.box.area()) {
		return 0
	}
	overlap := shared / (extent.area() + p.box.area() - shared)
	if t.velocity().times(k.dt).near(p.motion, 0.9, 3*k.threshold) {
		return overlap
	}
	if overlap > 0.4 && !k.hidden(t) { // the same thing, which has turned round
		return overlap / 4
	}
	return 0
}

// assign gives a piece to the track that it fits, shares it among several, or starts a new one.
func (k *tracker) assign(p piece, known []*track, leastCells int) {
	var best *track
	var bestFit float32
	k.claimants = k.claimants[:0]
	for _, t := range known {
		fit := k.fit(t, p)
		if fit > 0 && t.proof > 0 {
			fit++
			if t.extent.shared(p.box) > 0.4*t.extent.area() {
				k.claimants = append(k.claimants, t)
			}
		}
		if fit > bestFit {
			best, bestFit = t, fit
		}
	}
	// A track that was lost in the open, and whose place another has taken, would count the same thing twice.
	if slices.ContainsFunc(k.claimants, func(t *track) bool { return t.lost == 0 }) {
		k.claimants = slices.DeleteFunc(k.claimants, func(t *track) bool {
			if t.lost > patiencePairs && !k.hidden(t) {
				t.independence = -1
			}
			return t.independence < 0
		})
		if best.independence < 0 {
			best = k.claimants[0]
		}
	}
	switch {
	case len(k.claimants) > 1:
		k.divide(p)
	case best != nil:
		best.pieces = append(best.pieces, p)
	case len(p.cells) >= leastCells:
		k.start(p)
	}
}

// divide shares a piece among the claimants: each cell goes to the one that is nearest in place and motion.
func (k *tracker) divide(p piece) {
	for _, cell := range p.cells {
		var best *track
		at, least := k.position(cell), float32(math.Inf(1))
		for _, t := range k.claimants {
			expected := t.velocity().times(k.dt)
			cost := t.extent.distance(at)/float32(k.step) +
				0.5*at.minus(t.extent.centre()).length()/t.extent.high.minus(t.extent.low).length() +
				4*k.motion[cell].minus(expected).length()/(p.motion.length()+4*k.threshold)
			if best == nil || cost < least {
				best, least = t, cost
			}
		}
		best.cells = append(best.cells, cell)
	}
	senior := slices.MaxFunc(k.claimants, func(a, b *track) int { return a.seen - b.seen })
	for _, t := range k.claimants {
		t.joined = t.joined || t != senior && t.velocity().near(senior.velocity(), 0.25, k.threshold/k.dt)
	}
}

// gather makes a track's cells of its pieces. One that has drifted away from the largest starts a track of its own.
func (k *tracker) gather(t *track, leastCells int) {
	if len(t.pieces) == 0 {
		return
	}
	main := slices.MaxFunc(t.pieces, func(a, b piece) int { return len(a.cells) - len(b.cells) })
	reach := main.box.grown(1.5 * float32(k.step))
	for _, p := range t.pieces {
		within := t.extent.grown(float32(k.step)).shared(p.box) > 0.7*p.box.area()
		if reach.shared(p.box) > 0 || within && (t.body > 0 || k.hidden(t)) {
			t.cells = append(t.cells, p.cells...)
		} else if len(p.cells) >= leastCells {
			k.start(p)
		}
	}
}

// hidden reports whether a proven track is passing another, which may hide some of it.
func (k *tracker) hidden(t *track) bool {
	if t.proof == 0 {
		return false
	}
	reach := t.extent.grown(float32(k.step))
	return slices.ContainsFunc(k.tracks, func(other *track) bool {
		return other != t && other.proof > 0 && other.lost == 0 && reach.shared(other.extent) > 0 &&
			other.extent.area() > 0.3*t.extent.area() && !t.velocity().near(other.velocity(), 0.25, k.threshold/k.dt)
	})
}

func (k *tracker) update(t *track, dt float64, r ruler) {
	t.age += dt
	if len(t.cells) > 0 {
		t.cells, t.box = k.trim(t.cells)
		k.checkSize(t)
	}
	if len(t.cells) == 0 {
		t.lost, t.lostFor = t.lost+1, t.lostFor+dt
		if t.lostFor > 4*patience {
			t.proof = 0
		}
		return
	}
	motion, length := k.measure(t.cells, r, t.proof > 0 || len(t.cells) >= 2*sharpenPatches)
	keep := float32(math.Exp(-min(max(float64(motion.length())/smoothingTravel, dt/mostSmoothing), dt/leastSmoothing)))
	t.travel, t.length, t.elapsed = t.travel.times(keep).plus(motion), t.length*keep+length, t.elapsed*keep+k.dt
	t.seen, t.lost, t.lostFor = t.seen+1, 0, 0
	if k.hidden(t) || t.body > 0 && t.body < bodyMemory {
		t.extent = t.extent.holding(t.box).towards(t.box, 0.02) // slowly, so that a wrong guess does not last
	} else {
		t.extent = t.box
	}
	if t.joined {
		t.independence -= 2
	} else {
		t.independence = min(t.independence+1, maxIndependence)
	}
}

// checkSize passes over a region that shrinks or swells all at once, which may be noise. If that lasts, it needs a new proof.
func (k *tracker) checkSize(t *track) {
	size := 0
	for _, cell := range t.cells {
		if !k.filled[cell] {
			size++
		}
	}
	if t.body = max(t.body-1, 0); 2*size < len(t.cells) {
		t.body = bodyMemory
	}
	sudden := 4*size < t.size && !k.hidden(t) || t.proof > 0 && size > 3*t.size+40
	switch {
	case !sudden:
		t.size = max(size, t.size*4/5)
	case t.lost < patiencePairs:
		t.cells = t.cells[:0]
	default:
		t.proof, t.size = 0, size
	}
}
