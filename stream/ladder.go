package stream

import "time"

// rungCount is the number of encodings that a view can have at once. Each has half the width and
// a quarter of the bitrate of the one above, and exists only while a viewer needs it.
const rungCount = 3

// ladder shares encodings between viewers whose links differ. The top rung follows the fastest link,
// so no slow viewer lowers it. A lower rung follows the slowest link on it.
type ladder struct {
	top int // the top rung's highest bitrate
}

// seat is a viewer's place on the ladder.
type seat struct {
	rung     int
	capacity int  // of the viewer's link, in bits a second
	inStep   bool // the viewer has had the rung's frames since a key frame

	climbed   time.Time
	notBefore time.Time     // of the next climb
	wait      time.Duration // doubles with each climb that fails
}

func (l ladder) ceiling(rung int) int { return l.top >> (2 * rung) }

// floor lies below the next rung's ceiling, so that a link on the border does not flip between them.
func (l ladder) floor(rung int) int {
	if rung == rungCount-1 {
		return 0
	}
	return l.ceiling(rung+1) * 3 / 4
}

// arrange moves each seat to the best rung that its link carries. It returns the rungs' bitrates, 0 for an empty one.
func (l ladder) arrange(seats []*seat, now time.Time) (bitrates [rungCount]int) {
	fastest := 0
	for _, s := range seats {
		if s.rung == 0 {
			fastest = max(fastest, min(s.capacity, l.top))
		}
	}
	for _, s := range seats {
		switch {
		case s.capacity < l.floor(s.rung), s.rung == 0 && s.capacity < fastest*2/3:
			s.descend(now)
		case s.rung > 0 && s.capacity > l.ceiling(s.rung)*5/4 && now.After(s.notBefore) && (s.rung > 1 || s.capacity >= fastest*9/10):
			s.rung, s.inStep, s.climbed = s.rung-1, false, now
		}
		rate, others := min(s.capacity, l.ceiling(s.rung)), bitrates[s.rung]
		if others == 0 || s.rung == 0 && rate > others || s.rung > 0 && rate < others {
			bitrates[s.rung] = rate
		}
	}
	return bitrates
}

func (s *seat) descend(now time.Time) {
	if now.Sub(s.climbed) > 20*time.Second {
		s.wait = 0
	}
	s.wait = min(max(2*s.wait, 5*time.Second), 2*time.Minute)
	s.rung, s.inStep, s.notBefore = s.rung+1, false, now.Add(s.wait)
}

// rungHalvings returns how often a rung halves the picture. A thumbnail keeps its size.
func rungHalvings(rung, width, height int) int {
	for rung > 0 && max(width, height)>>rung < 160 {
		rung--
	}
	return rung
}
