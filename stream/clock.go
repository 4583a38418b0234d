package stream

import "time"

// mediaClock gives frames times that always rise. It keeps the source's own intervals,
// and bridges its jumps and pauses, and repeated pictures, by the wall clock.
type mediaClock struct {
	offset time.Duration // from the source's time
	last   time.Duration
	lastAt time.Time
}

func (c *mediaClock) next(now time.Time, source time.Duration, isNew bool) time.Duration {
	byWall := c.last + time.Millisecond
	if !c.lastAt.IsZero() {
		byWall = max(byWall, c.last+now.Sub(c.lastAt))
	}
	t := source + c.offset
	if !isNew {
		t = byWall
	} else if t < c.last+time.Millisecond || (t-byWall).Abs() > time.Second {
		t, c.offset = byWall, byWall-source
	}
	c.last, c.lastAt = t, now
	return t
}
