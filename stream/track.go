package stream

import (
	"context"
	"encoding/binary"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/rtcp"
	"github.com/pion/rtp"
	"github.com/pion/sdp/v3"
	"github.com/pion/webrtc/v3"
	"golang.org/x/time/rate"

	"github.com/adaflow/adaflow/internal/wait"
)

const (
	historyLength = 2048 // packets
	resendWithin  = 1500 * time.Millisecond
	burstSize     = 48 << 10 // bytes that leave at once; the rest of a large frame is paced
	calmAfter     = 10 * time.Second
)

// track sends frames to one viewer as RTP, and remembers them for retransmission and feedback.
// It implements [webrtc.TrackLocal].
type track struct {
	link      *link
	sentBytes *atomic.Int64
	start     time.Time
	baseTicks uint32

	mu                     sync.Mutex
	writer                 webrtc.TrackLocalWriter
	header                 rtp.Header
	transportID, playoutID uint8 // of the header extensions, or 0
	next                   uint16
	history                [historyLength]sentPacket
	resends                *rate.Limiter // in bytes
	lastResend             time.Time
	playout                time.Duration
	hasArrivals            bool   // the viewer reports on each packet
	reported               uint32 // the last packet that a receiver report covered
}

// sentPacket holds all that varies in a packet. SRTP uses the same nonce for a retransmission, so it must not differ.
type sentPacket struct {
	payload  []byte
	sent     time.Duration // since the track's start
	ticks    uint32
	sequence uint16
	playout  uint16 // the least play-out delay, in 10 ms
	last     bool   // of its frame
	resent   bool
	counted  bool
}

func newTrack(link *link, sentBytes *atomic.Int64) *track {
	return &track{
		link: link, sentBytes: sentBytes, start: time.Now(), resends: rate.NewLimiter(0, burstSize),
		baseTicks: rand.Uint32(), next: uint16(rand.N(1 << 15)),
	}
}

func (*track) ID() string                { return "video" }
func (*track) RID() string               { return "" }
func (*track) StreamID() string          { return "adaflow" }
func (*track) Kind() webrtc.RTPCodecType { return webrtc.RTPCodecTypeVideo }

func (*track) Unbind(webrtc.TrackLocalContext) error { return nil }

func (t *track) Bind(c webrtc.TrackLocalContext) (webrtc.RTPCodecParameters, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, extension := range c.HeaderExtensions() {
		switch extension.URI {
		case sdp.TransportCCURI:
			t.transportID = uint8(extension.ID)
		case playoutDelayURI:
			t.playoutID = uint8(extension.ID)
		}
	}
	for _, codec := range c.CodecParameters() {
		if strings.EqualFold(codec.MimeType, webrtc.MimeTypeVP8) {
			t.writer = c.WriteStream()
			t.header = rtp.Header{Version: 2, PayloadType: uint8(codec.PayloadType), SSRC: uint32(c.SSRC())}
			return codec, nil
		}
	}
	return webrtc.RTPCodecParameters{}, webrtc.ErrUnsupportedCodec
}

func (t *track) send(ctx context.Context, f *frame) {
	bitrate, roundTrip := t.link.state()
	const burstPackets = burstSize / payloadSize
	for i, payload := range f.payloads {
		if i > 0 && i%burstPackets == 0 {
			pause := time.Duration(8 * burstSize / (8 * max(bitrate, minCapacity)) * float64(time.Second)) // at 8 times the bitrate
			if wait.For(ctx, pause) != nil {
				return
			}
		}
		t.mu.Lock()
		packet := &t.history[t.next%historyLength]
		*packet = sentPacket{
			payload: payload, sent: time.Since(t.start), ticks: t.baseTicks + f.ticks, sequence: t.next,
			playout: t.playoutDelay(roundTrip), last: i == len(f.payloads)-1,
		}
		t.next++
		t.write(packet)
		t.mu.Unlock()
	}
}

// playoutDelay is 0 on a clean link, so that the browser shows each frame as it comes.
// On one that loses packets it leaves time for two retransmissions, or the video would come in fits.
func (t *track) playoutDelay(roundTrip time.Duration) uint16 {
	const step = 50 * time.Millisecond
	wanted := min(5*roundTrip/2+step, 10*step).Round(step)
	if time.Since(t.lastResend) > calmAfter || roundTrip < 15*time.Millisecond {
		t.playout = 0
	} else if (wanted - t.playout).Abs() > step { // the browser settles anew on each change
		t.playout = wanted
	}
	return uint16(t.playout / (10 * time.Millisecond))
}

func (t *track) write(p *sentPacket) {
	if t.writer == nil {
		return
	}
	header := &t.header
	header.SequenceNumber, header.Timestamp, header.Marker = p.sequence, p.ticks, p.last
	// This track is alone on its transport, so one count serves both.
	if t.transportID != 0 {
		_ = header.SetExtension(t.transportID, binary.BigEndian.AppendUint16(header.GetExtension(t.transportID)[:0], p.sequence))
	}
	if t.playoutID != 0 {
		least, most := p.playout, 2*p.playout // 12 bits each
		_ = header.SetExtension(t.playoutID, append(header.GetExtension(t.playoutID)[:0], byte(least>>4), byte(least<<4|most>>8), byte(most)))
	}
	if _, err := t.writer.WriteRTP(header, p.payload); err == nil { // otherwise as good as lost on the way
		t.sentBytes.Add(int64(len(p.payload)))
	}
}

func (t *track) find(sequence uint16) *sentPacket {
	if p := &t.history[sequence%historyLength]; p.payload != nil && p.sequence == sequence {
		return p
	}
	return nil
}

// resend answers a NACK, with up to half the link's bitrate. It reports false if a packet is too old to be of use.
func (t *track) resend(nack *rtcp.TransportLayerNack) bool {
	bitrate, _ := t.link.state()
	now, inTime := time.Now(), true
	t.mu.Lock()
	defer t.mu.Unlock()
	t.resends.SetLimitAt(now, rate.Limit(bitrate/8/2))
	for _, pair := range nack.Nacks {
		for sequence := range pair.Range {
			p := t.find(sequence)
			if p == nil || now.Sub(t.start)-p.sent > resendWithin {
				inTime = false
			} else if t.resends.AllowN(now, len(p.payload)) {
				p.resent, t.lastResend = true, now
				t.write(p)
			}
		}
	}
	return inTime
}

// readArrivals sums up transport-wide feedback (draft-holmer-rmcat-transport-wide-cc-extensions-01).
func (t *track) readArrivals(feedback *rtcp.TransportLayerCC) (r report) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.hasArrivals = true
	now := time.Since(t.start)
	arrival := time.Duration(feedback.ReferenceTime) * 64 * time.Millisecond
	deltas := feedback.RecvDeltas
	sequence, left := feedback.BaseSequenceNumber, int(feedback.PacketStatusCount)
	note := func(status uint16) {
		arrived := (status == rtcp.TypeTCCPacketReceivedSmallDelta || status == rtcp.TypeTCCPacketReceivedLargeDelta) && len(deltas) > 0
		if arrived {
			arrival, deltas = arrival+time.Duration(deltas[0].Delta)*time.Microsecond, deltas[1:]
		}
		p := t.find(sequence)
		sequence, left = sequence+1, left-1
		if p == nil || p.counted {
			return
		}
		p.counted = true
		if !arrived || p.resent {
			if now-p.sent < resendWithin { // what an outage took says nothing about capacity
				r.lost++
			}
			return
		}
		r.arrived++
		r.bytes += len(p.payload)
		r.delay.add(arrival - p.sent)
	}
	for _, chunk := range feedback.PacketChunks {
		switch c := chunk.(type) {
		case *rtcp.RunLengthChunk:
			for range min(int(c.RunLength), left) {
				note(c.PacketStatusSymbol)
			}
		case *rtcp.StatusVectorChunk:
			for _, status := range c.SymbolList[:min(len(c.SymbolList), left)] {
				note(status)
			}
		}
	}
	if p := t.find(sequence - 1); p != nil && !p.resent {
		r.roundTrip.add(now - p.sent)
	}
	return r
}

// readReception sums up a receiver report (RFC 3550, section 6.4), for a viewer that sends nothing finer.
func (t *track) readReception(message *rtcp.ReceiverReport) (r report, ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, block := range message.Reports {
		if block.SSRC != t.header.SSRC || t.hasArrivals {
			continue
		}
		if t.reported != 0 {
			expected := int(min(block.LastSequenceNumber-t.reported, historyLength))
			r.lost = expected * int(block.FractionLost) / 256
			r.arrived = expected - r.lost
		}
		t.reported = block.LastSequenceNumber
		// The middle 32 bits of NTP time count 1/65536 s.
		now := uint32(rtp.NewAbsCaptureTimeExtension(time.Now()).Timestamp >> 16)
		if units := int32(now - block.LastSenderReport - block.Delay); block.LastSenderReport != 0 {
			r.roundTrip.add(time.Duration(max(units, 0)) * time.Second / 65536)
			r.delay = r.roundTrip
		}
		return r, true
	}
	return r, false
}
