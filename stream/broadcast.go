package stream

import (
	"math"
	"time"

	"github.com/pion/rtp/codecs"

	"github.com/adaflow/adaflow/picture"
	"github.com/adaflow/adaflow/stream/internal/vp8"
)

const (
	keyFrameGap = 250 * time.Millisecond // the least time between the key frames of a rung
	repeatAfter = 500 * time.Millisecond // a still picture is sent again, which sharpens it and reveals lost packets
	staleFor    = 300 * time.Millisecond // a picture from before the first viewer gives way this long to a new one
	idleCheck   = 50 * time.Millisecond
	payloadSize = 1150 // with all headers and a TURN relay's, within IPv6's 1280 bytes

	maxEncodedPixels = 2560 * 1600 // a larger picture is halved
	maxEncodedSide   = 8192
)

// frame is an encoded picture, cut into RTP payloads that all viewers share.
type frame struct {
	payloads [][]byte
	ticks    uint32
	key      bool
}

// broadcast encodes a view for as long as it is watched.
type broadcast struct {
	view             *View
	wake, quit, done chan struct{}

	current timedPicture
	halves  []*picture.I420 // of current, of that half, and so on
	viewers []*viewer
	ladder  ladder
	clock   mediaClock
	rungs   [rungCount]rungEncoder
}

type rungEncoder struct {
	*vp8.Encoder
	lastFrame, lastKey time.Time
	lastTime           time.Duration
	failed             bool
}

func startBroadcast(v *View) *broadcast {
	b := &broadcast{view: v, wake: make(chan struct{}, 1), quit: make(chan struct{}), done: make(chan struct{})}
	go b.run()
	return b
}

func (b *broadcast) stop() {
	close(b.quit)
	<-b.done
}

func (b *broadcast) run() {
	defer close(b.done)
	start, idle := time.Now(), time.NewTimer(idleCheck)
	for {
		select {
		case <-b.quit:
			for i := range b.rungs {
				b.rungs[i].close()
			}
			return
		case <-b.wake:
		case <-idle.C:
		}
		now := time.Now()
		isNew := b.take(now.Sub(start) > staleFor)
		if b.current.Width > 0 {
			b.send(now, isNew)
		}
		idle.Reset(idleCheck)
	}
}

// take fetches the view's picture, if there is a new one, and its connected viewers.
func (b *broadcast) take(staleWillDo bool) (isNew bool) {
	v := b.view
	v.mu.Lock()
	defer v.mu.Unlock()
	clear(b.viewers)
	b.viewers = b.viewers[:0]
	if v.encoder != b { // the last viewer has left, and others may have another broadcast already
		return false
	}
	if isNew = v.isNew || b.current.Width == 0 && staleWillDo; isNew {
		b.current.CopyFrom(&v.latest.I420)
		b.current.time, v.isNew = v.latest.time, false
	}
	for _, w := range v.viewers {
		if w.ready.Load() {
			b.viewers = append(b.viewers, w)
		}
	}
	return isNew
}

func (b *broadcast) send(now time.Time, isNew bool) {
	halvings := 0
	width, height := b.current.Width, b.current.Height
	for ; width*height > maxEncodedPixels || max(width, height) > maxEncodedSide; halvings++ {
		width, height = (width+1)/2, (height+1)/2
	}
	b.ladder.top = b.view.bitrate
	if b.ladder.top == 0 {
		b.ladder.top = defaultBitrate(width, height)
	}
	seats := make([]*seat, len(b.viewers))
	for i, w := range b.viewers {
		w.seat.capacity = w.link.capacity(b.ladder.top)
		seats[i] = &w.seat
	}
	bitrates := b.ladder.arrange(seats, now)

	var at time.Duration
	made := 0
	for i := range b.rungs {
		rung := &b.rungs[i]
		if bitrates[i] == 0 {
			rung.close()
			continue
		}
		key := now.Sub(rung.lastKey) >= keyFrameGap && b.wantsKey(i)
		if !isNew && !key && now.Sub(rung.lastFrame) < repeatAfter {
			continue
		}
		if at == 0 {
			at = b.clock.next(now, b.current.time, isNew)
		}
		source := &b.current.I420
		for level := range halvings + rungHalvings(i, width, height) {
			if level == len(b.halves) {
				b.halves = append(b.halves, new(picture.I420))
			}
			if level == made {
				b.halves[level].Shrink(source, 2)
				made++
			}
			source = b.halves[level]
		}
		b.encode(i, source, at, bitrates[i], key)
	}
}

// defaultBitrate grows more slowly than the area, as larger pictures compress better.
func defaultBitrate(width, height int) int {
	return max(int(4e6*math.Pow(float64(width*height)/(1280*720), 0.75)), 500e3)
}

func (b *broadcast) wantsKey(rung int) bool {
	for _, w := range b.viewers {
		if w.seat.rung == rung && w.wantsKey() {
			return true
		}
	}
	return false
}

func (b *broadcast) encode(index int, p *picture.I420, at time.Duration, bitrate int, key bool) {
	rung, start := &b.rungs[index], time.Now()
	data, err := rung.encode(p, at, bitrate, key)
	if err != nil && !rung.failed {
		b.view.log.Error("cannot encode", "error", err)
	}
	if rung.lastFrame, rung.failed = start, err != nil; len(data) == 0 {
		return
	}
	// Without picture numbers in the payload, a viewer can change rungs and share their packets as they are.
	f := &frame{payloads: new(codecs.VP8Payloader).Payload(payloadSize, data), ticks: uint32(toTicks(at))}
	_, _, f.key = vp8.KeyFrameSize(data)

	v := b.view
	v.mu.Lock()
	v.stats.Encoded++
	v.stats.EncodeTime += time.Since(start)
	if f.key {
		v.stats.KeyFrames++
		rung.lastKey = start
	}
	v.mu.Unlock()
	for _, w := range b.viewers {
		if w.seat.rung == index {
			w.enqueue(f)
		}
	}
}

func (r *rungEncoder) encode(p *picture.I420, at time.Duration, bitrate int, key bool) (_ []byte, err error) {
	if r.Encoder == nil || !r.Fits(p) {
		r.close()
		if r.Encoder, err = vp8.NewEncoder(p.Width, p.Height, bitrate); err != nil {
			return nil, err
		}
		r.lastTime = at - time.Second/30
	}
	if err := r.SetBitrate(bitrate); err != nil {
		return nil, err
	}
	// A picture after a long pause gets no more than a short burst of bits.
	duration := min(max(at-r.lastTime, time.Second/240), time.Second/8)
	r.lastTime = at
	return r.Encode(p, toTicks(duration), key)
}

func (r *rungEncoder) close() {
	if r.Encoder != nil {
		r.Close()
		r.Encoder = nil
	}
}

func toTicks(t time.Duration) int64 { return (t.Microseconds()*(vp8.ClockRate/1000) + 500) / 1000 }
