package capture

import (
	"cmp"
	"slices"
	"time"

	"github.com/adaflow/adaflow/capture/internal/av"
)

// timeline follows a file's packets in step with OpenCV's frames. OpenCV's timestamp is right when it has one;
// the packets say what is still to come, and supply the times that it lacks.
type timeline struct {
	packets *av.Demuxer
	// pending holds the packets that have not been shown, in the order of showing.
	pending []queued
	ended   bool
	// run is that of the last packet read.
	run int

	// step is the nominal time between frames.
	step time.Duration
	// shown is the last frame's packet, and at is the time given out for it.
	shown   queued
	at      time.Duration
	offset  time.Duration
	started bool
}

// queued is a packet, with the number of times that the file's clock has restarted before it.
type queued struct {
	av.Packet
	run int
}

const (
	// lookahead is more than two fields for each of the 16 frames that a codec may reorder.
	lookahead = 34
	// stampError covers OpenCV's rounding of timestamps.
	stampError = time.Microsecond
)

func (t *timeline) fill() {
	for !t.ended && len(t.pending) < lookahead {
		packet, err := t.packets.Next()
		if t.ended = err != nil; t.ended {
			return
		}
		if packet.Restart {
			t.run++
		}
		t.pending = append(t.pending, queued{packet, t.run})
		slices.SortStableFunc(t.pending, func(a, b queued) int { return cmp.Or(a.run-b.run, cmp.Compare(a.Time, b.Time)) })
	}
}

// upcoming returns the packet to be shown next, if there is one.
func (t *timeline) upcoming() (queued, bool) {
	if t.fill(); len(t.pending) == 0 {
		return queued{}, false
	}
	return t.pending[0], true
}

// lose gives up on the upcoming packet.
func (t *timeline) lose() { t.pending = slices.Delete(t.pending, 0, 1) }

// timeOf returns the time to give out if this packet is shown next.
func (t *timeline) timeOf(packet queued) time.Duration {
	switch {
	case !t.started:
		return 0
	case packet.run != t.shown.run:
		return t.at + t.step
	case packet.Time+t.offset <= t.at: // a repeated timestamp: later frames catch up
		return t.at + t.step/2
	}
	return packet.Time + t.offset
}

// show records a decoded frame, given OpenCV's timestamp for it (0 for none), and returns its time.
func (t *timeline) show(stamp time.Duration) time.Duration {
	packet := t.take(stamp)
	at := t.timeOf(packet)
	if !t.started || packet.run != t.shown.run {
		t.offset = at - packet.Time
	}
	t.shown, t.at, t.started = packet, at, true
	return at
}

// take removes the packet with this timestamp, and any before it, which never became frames.
func (t *timeline) take(stamp time.Duration) queued {
	for {
		next, more := t.upcoming()
		i := slices.IndexFunc(t.pending, func(p queued) bool { return stamp == 0 || (p.Time-stamp).Abs() <= stampError })
		switch {
		case i >= 0:
			next = t.pending[i]
			t.pending = slices.Delete(t.pending, 0, i+1)
			return next
		case more && next.Time < stamp && next.run == t.shown.run:
			t.lose()
		default:
			return queued{av.Packet{Time: cmp.Or(stamp, t.shown.Time+t.step)}, t.shown.run}
		}
	}
}
