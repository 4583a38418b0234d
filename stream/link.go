package stream

import (
	"math"
	"sync"
	"time"
)

const (
	minCapacity = 60e3 // bits a second

	linkWindow   = 250 * time.Millisecond // reports are judged together over this time
	queueTooLong = 80 * time.Millisecond  // of a standing queue, which means that the link is full
	queueShort   = 40 * time.Millisecond
	lossTooHigh  = 0.15 // below this, loss is taken for noise and left to retransmission
	lossLow      = 0.08
	lossSample   = 50 // packets behind a figure for loss
	delayMemory  = 30 * time.Second
)

// link estimates what a viewer's connection carries, from the delay and loss that the viewer reports.
type link struct {
	mu        sync.Mutex
	rate      float64 // bits a second; 0 until the first picture sets a ceiling
	ceiling   float64
	roundTrip time.Duration
	cutShows  time.Time // when reports begin to be of packets sent since the last cut

	windowStart time.Time
	delay       lowest // in this window; of any offset, as only its rise counts
	bytes       int    // that arrived in this window

	arrived, lost int
	loss          float64

	base, nextBase lowest // the delay of an empty queue, and its successor
	baseStart      time.Time
	lastQueue      time.Duration
}

// lowest is the least of some durations.
type lowest struct {
	value time.Duration
	known bool
}

func (l *lowest) add(d time.Duration) {
	if !l.known || d < l.value {
		*l = lowest{d, true}
	}
}

// report is what one feedback message tells.
type report struct {
	arrived, lost int
	bytes         int    // that arrived, if the viewer tells
	delay         lowest // of the packets
	roundTrip     lowest
}

// capacity returns the estimate, up to ceiling. A link is taken to carry that much until it shows otherwise.
func (l *link) capacity(ceiling int) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.rate >= l.ceiling {
		l.rate = math.Inf(1)
	}
	l.ceiling = float64(ceiling)
	l.rate = min(l.rate, l.ceiling)
	return int(l.rate)
}

func (l *link) state() (bitrate float64, roundTrip time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.rate, l.roundTrip
}

func (l *link) add(r report, now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if r.roundTrip.known {
		if l.roundTrip == 0 {
			l.roundTrip = r.roundTrip.value
		}
		l.roundTrip += (r.roundTrip.value - l.roundTrip) / 4
	}
	if l.windowStart.IsZero() {
		l.windowStart, l.baseStart = now, now
	}
	if r.delay.known {
		l.delay.add(r.delay.value)
	}
	l.arrived, l.lost, l.bytes = l.arrived+r.arrived, l.lost+r.lost, l.bytes+r.bytes
	if elapsed := now.Sub(l.windowStart); elapsed >= linkWindow {
		l.judge(now, elapsed)
		l.windowStart, l.delay, l.bytes = now, lowest{}, 0
	}
}

func (l *link) judge(now time.Time, elapsed time.Duration) {
	queue, lastQueue := l.queue(now), l.lastQueue
	l.lastQueue = queue
	total := l.arrived + l.lost
	lossIsNew := total >= lossSample
	if lossIsNew {
		l.loss, l.arrived, l.lost = float64(l.lost)/float64(total), 0, 0
	}
	// One late window is a hiccup, and a queue that shrinks is being dealt with.
	filling := lastQueue > queueTooLong && queue > max(queueTooLong, lastQueue*19/20)
	overflowing := lossIsNew && l.loss > lossTooHigh
	switch {
	case now.Before(l.cutShows):
		l.arrived, l.lost, l.loss = 0, 0, 0
	case filling || overflowing:
		carried := l.rate * (1 - l.loss)
		if l.bytes > 0 {
			carried = min(l.rate, 8*float64(l.bytes)/elapsed.Seconds())
		}
		least := l.rate / 2 // little may have been carried because little was sent
		if overflowing && queue > queueTooLong {
			least = l.rate / 8
		}
		l.rate = max(0.8*carried, least, minCapacity)
		l.cutShows = now.Add(min(max(l.roundTrip, queue), 2*time.Second) + linkWindow)
	case queue < queueShort && l.loss < lossLow && now.Sub(l.cutShows) > time.Second:
		l.rate *= 1 + 0.1*min(elapsed.Seconds(), 1)
	}
	l.rate = min(l.rate, l.ceiling)
}

// queue returns by how much the quickest packet of the window was slower than the quickest of late.
func (l *link) queue(now time.Time) time.Duration {
	if !l.delay.known {
		return 0
	}
	if now.Sub(l.baseStart) > delayMemory { // routes change, and clocks drift
		l.base, l.nextBase, l.baseStart = l.nextBase, lowest{}, now
	}
	l.base.add(l.delay.value)
	l.nextBase.add(l.delay.value)
	return l.delay.value - l.base.value
}
