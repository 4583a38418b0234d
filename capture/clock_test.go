package capture

import (
	"testing"
	"time"
)

func TestLiveClock(t *testing.T) {
	// Each frame has its stamp, its arrival and the time that it should get, in milliseconds.
	for name, c := range map[string]struct {
		stamped bool
		frames  [][3]time.Duration
	}{
		"jitter":         {true, [][3]time.Duration{{900, 0, 0}, {940, 70, 40}, {1020, 71, 120}}},
		"jumps":          {true, [][3]time.Duration{{900, 0, 0}, {10, 30, 40}, {50, 70, 80}, {99000, 570, 580}}},
		"no clock":       {false, [][3]time.Duration{{0, 0, 0}, {40, 100, 100}, {80, 130, 130}}},
		"no clock, held": {false, [][3]time.Duration{{0, 0, 0}, {40, 1, 40}, {80, 2, 80}}},
	} {
		clock, start := liveClock{step: 40 * time.Millisecond, stamped: c.stamped}, time.Now()
		for i, frame := range c.frames {
			if got := clock.tick(frame[0]*time.Millisecond, start.Add(frame[1]*time.Millisecond)); got != frame[2]*time.Millisecond {
				t.Errorf("%s: frame %d is at %v, want %d ms", name, i, got, frame[2])
			}
		}
	}
}
