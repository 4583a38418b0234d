package motion

// line is a [Line] and its counts.
type line struct {
	Line
	forward, backward int
}

// side is where a track was last seen on one side of a line.
type side struct {
	at    vec
	known bool
}

// watch reports the way that a track has crossed the line since the last call, if it has. The track must get clear of the line,
// so that one that dithers on it counts once. A crossing before the track is proven is held until then.
func (l *line) watch(g *grid, t *track, last *side) (way Way, count int) {
	from, to, now := g.place(l.From), g.place(l.To), t.extent.centre()
	along := to.minus(from)
	offset := func(p vec) float32 { return along.cross(p.minus(from)) / along.length() }
	before, after := offset(last.at), offset(now)
	if !last.known || (before > 0) == (after > 0) {
		*last = side{now, true}
		return "", 0
	}
	if max(after, -after) < 0.75*float32(g.step) || t.proof == 0 {
		return "", 0
	}
	// A centre also jumps when regions join or part, so the flow must bear the crossing out.
	if along.cross(t.velocity())*after <= 0 {
		return "", 0
	}
	met := last.at.plus(now.minus(last.at).times(before / (before - after)))
	share := met.minus(from).dot(along) / along.square()
	if last.at = now; share < 0 || share > 1 {
		return "", 0
	}
	if after > 0 {
		l.forward++
		return Forward, l.forward
	}
	l.backward++
	return Backward, l.backward
}
