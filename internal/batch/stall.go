package batch

import (
	"errors"
	"time"
)

// OpenCV gives up for good on an open or a read that takes 30 s, and the file then looks damaged. That befalls a
// sound file when the process is suspended, or a network disk hangs. Such an item is resumed with a new decoder.
const (
	stallLimit = 29 * time.Second
	maxStalls  = 20
)

var errStalled = errors.New("reading it keeps stalling for half a minute")

// stallClock times the steps of a decoder.
type stallClock struct {
	since time.Time
	err   error
}

func (c *stallClock) start() { c.since = time.Now() }

// check ends one step and starts the next. It returns errStalled if any step so far took too long.
func (c *stallClock) check() error {
	if time.Since(c.since) > stallLimit {
		c.err = errStalled
	}
	c.start()
	return c.err
}
