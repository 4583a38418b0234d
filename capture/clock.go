package capture

import (
	"context"
	"time"

	"github.com/adaflow/adaflow/internal/wait"
)

// liveClock times frames by the source's own stamps, which are free of the network's jitter, and by their
// arrival where there are none or they have jumped.
type liveClock struct {
	// step is the nominal time between frames.
	step    time.Duration
	stamped bool
	// The rest are of the last frame.
	at, stamp time.Duration
	arrived   time.Time
}

// clockJump is how far the stamps may run ahead of arrival, in one frame, and still be believed.
const clockJump = 5 * time.Second

func (c *liveClock) tick(stamp time.Duration, arrived time.Time) time.Duration {
	elapsed, waited := stamp-c.stamp, arrived.Sub(c.arrived)
	switch {
	case c.arrived.IsZero():
	case c.stamped && elapsed > 0 && elapsed <= waited+clockJump:
		c.at += elapsed
	case c.stamped && waited < 2*c.step, // no frame was lost, so the usual interval is the best guess
		waited < c.step/4: // frames that were held up arrive together, but were not taken together
		c.at += c.step
	default:
		c.at += waited
	}
	c.stamp, c.arrived = stamp, arrived
	return c.at
}

// pacer holds frames back until their time has come.
type pacer struct{ start time.Time }

// maxLag is how late a frame may be before the pacer gives up catching up.
const maxLag = 250 * time.Millisecond

func (p *pacer) wait(ctx context.Context, at time.Duration) error {
	early := time.Until(p.start.Add(at))
	if p.start.IsZero() || early < -maxLag {
		p.start = time.Now().Add(-at)
		return nil
	}
	return wait.For(ctx, early)
}
