package capture

import (
	"testing"
	"time"
)

func TestLiveClock(t *testing.T) {
	ms := func(n int) time.Duration { return time.Duration(n) * time.Millisecond }
	// Each frame has its stamp, its arrival and the time that it should get, in milliseconds.
	for name, c := range map[string]struct {
		stamped bool
		frames  [][3]int
	}{
		"jitter":         {true, [][3]int{{900, 0, 0}, {940, 70, 40}, {1020, 71, 120}}},
		"jumps":          {true, [][3]int{{900, 0, 0}, {10, 30, 40}, {50, 70, 80}, {99000, 570, 580}}},
		"no clock":       {false, [][3]int{{0, 0, 0}, {40, 100, 100}, {80, 130, 130}}},
		"no clock, held": {false, [][3]int{{0, 0, 0}, {40, 1, 40}, {80, 2, 80}}},
	} {
		clock, start := liveClock{step: 40 * time.Millisecond, stamped: c.stamped}, time.Now()
		for i, frame := range c.frames {
			if got := clock.tick(ms(frame[0]), start.Add(ms(frame[1]))); got != ms(frame[2]) {
				t.Errorf("%s: frame %d is at %v, want %d ms", name, i, got, frame[2])
			}
		}
	}
}
