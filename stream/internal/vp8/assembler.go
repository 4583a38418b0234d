package vp8

import (
	"time"

	"github.com/pion/rtp"
	"github.com/pion/rtp/codecs"
)

const (
	// MaxHeldPackets is how late a packet may come. It also bounds a frame, to about 2.5 MB.
	MaxHeldPackets = 2048
	waitForResend  = 700 * time.Millisecond // then a key frame is asked for
)

// Assembler joins RTP packets into VP8 frames (RFC 7741). It gives a frame as soon as it is whole and can
// be decoded, where pion's sample builder waits for the next one and passes over gaps.
type Assembler struct {
	held     map[uint16]piece
	next     uint16 // the first packet of the next frame, if inStep
	inStep   bool   // every frame since a key frame was given
	keyStart uint16 // the first packet of the newest key frame held, if hasKey
	hasKey   bool
	stuck    time.Time // since when packets have been held with no frame given

	lastTicks uint32
	ticks     int64
	frame     []byte
}

type piece struct {
	data        []byte // empty for padding
	ticks       uint32
	first, last bool
}

// Push takes a packet, in any order.
func (a *Assembler) Push(packet *rtp.Packet, now time.Time) {
	if a.held == nil || len(a.held) >= MaxHeldPackets {
		a.held, a.inStep, a.hasKey = map[uint16]piece{}, false, false
	}
	sequence := packet.SequenceNumber
	if behind := int16(a.next - sequence); a.inStep && behind > 0 && behind < MaxHeldPackets {
		return
	}
	var descriptor codecs.VP8Packet
	data, _ := descriptor.Unmarshal(packet.Payload)
	p := piece{data, packet.Timestamp, descriptor.S == 1 && descriptor.PID == 0, packet.Marker}
	a.held[sequence] = p
	if p.first && len(data) > 0 && data[0]&1 == 0 && (!a.hasKey || int16(sequence-a.keyStart) > 0) {
		a.keyStart, a.hasKey = sequence, true
	}
	if a.stuck.IsZero() && len(data) > 0 {
		a.stuck = now
	}
}

// Pop returns the next frame, which is valid until the next call, and its time; or nil.
func (a *Assembler) Pop() ([]byte, time.Duration) {
	for p, ok := a.held[a.next]; a.inStep && ok && len(p.data) == 0; p, ok = a.held[a.next] {
		delete(a.held, a.next)
		a.next++
	}
	start := a.next
	end, whole := a.frameEnd(start)
	if !a.inStep || !whole { // a key frame needs nothing before it
		start = a.keyStart
		if end, whole = a.frameEnd(start); !a.hasKey || !whole {
			return nil, 0
		}
		for sequence := range a.held {
			if int16(sequence-start) < 0 {
				delete(a.held, sequence)
			}
		}
	}
	ticks := a.held[start].ticks
	a.frame = a.frame[:0]
	for sequence := start; sequence != end; sequence++ {
		a.frame = append(a.frame, a.held[sequence].data...)
		delete(a.held, sequence)
	}
	a.next, a.inStep, a.hasKey, a.stuck = end, true, a.hasKey && a.keyStart != start, time.Time{}
	a.ticks, a.lastTicks = a.ticks+int64(int32(ticks-a.lastTicks)), ticks
	return a.frame, time.Duration(float64(a.ticks) / ClockRate * float64(time.Second))
}

// frameEnd returns the packet after the frame that begins at start, if all of that is held.
func (a *Assembler) frameEnd(start uint16) (end uint16, whole bool) {
	if p := a.held[start]; !p.first || len(p.data) == 0 {
		return 0, false
	}
	for end = start; ; end++ {
		if p, ok := a.held[end]; !ok || p.last {
			return end + 1, ok
		}
	}
}

// BreakOff gives up on all frames up to the next key frame.
func (a *Assembler) BreakOff() { a.inStep = false }

// NeedsKey reports whether only a new key frame can bring the video back.
func (a *Assembler) NeedsKey(now time.Time) bool {
	return !a.inStep && !a.hasKey || !a.stuck.IsZero() && now.Sub(a.stuck) > waitForResend
}
