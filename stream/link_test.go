package stream

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/pion/rtcp"

	"github.com/adaflow/adaflow/internal/testkit"
)

// bottleneck is a viewer behind a link with a queue of one second.
type bottleneck struct {
	bitrate, loss float64
	link          link
	seat          seat
	queued        float64 // bits

	sent, delay float64 // sums over the last half of a run
	moves       int
}

// simulate runs viewers of one view for two minutes from now, and averages the second.
func simulate(now time.Time, viewers ...*bottleneck) {
	const step, steps, packetBits = 50 * time.Millisecond, 2400, 8 * payloadSize
	random, ladder := rand.New(rand.NewPCG(1, 2)), ladder{top: 4e6}
	for i := range steps {
		now = now.Add(step)
		var seats []*seat
		for _, v := range viewers {
			v.seat.capacity, v.seat.inStep = v.link.capacity(ladder.top), true
			seats = append(seats, &v.seat)
		}
		bitrates := ladder.arrange(seats, now)
		for _, v := range viewers {
			sent := float64(bitrates[v.seat.rung])
			v.queued += sent * step.Seconds()
			carried := min(v.queued, v.bitrate*step.Seconds())
			overflow := max(v.queued-carried-v.bitrate, 0)
			v.queued -= carried + overflow
			r := report{bytes: int(carried * (1 - v.loss) / 8), lost: int(overflow / packetBits)}
			if i == 0 {
				r.delay.add(0) // the first packet finds the queue empty
			}
			for range int(carried/packetBits + random.Float64()) {
				if random.Float64() < v.loss {
					r.lost++
				} else {
					r.arrived++
				}
			}
			r.delay.add(time.Duration((v.queued/v.bitrate + 0.02*random.Float64()) * float64(time.Second)))
			v.link.add(r, now)
			if i >= steps/2 {
				v.sent, v.delay = v.sent+sent/(steps/2), v.delay+v.queued/v.bitrate/(steps/2)
				if !v.seat.inStep {
					v.moves++
				}
			}
		}
	}
}

func TestBitrateFollowsTheLink(t *testing.T) {
	for _, bitrate := range []float64{150e3, 400e3, 900e3, 1.5e6, 3e6} {
		v := &bottleneck{bitrate: bitrate}
		simulate(time.Now(), v)
		if v.sent < 0.7*bitrate || v.sent > bitrate*1.02 || v.delay > 0.08 || v.moves > 6 {
			t.Errorf("link of %.0f: sent %.0f with %.3f s in the queue and %d changes of size", bitrate, v.sent, v.delay, v.moves)
		}
	}
}

func TestRandomLossIsNoCongestion(t *testing.T) {
	v := &bottleneck{bitrate: 1e8, loss: 0.05}
	if simulate(time.Now(), v); v.sent < 3.6e6 {
		t.Errorf("sent %.0f", v.sent)
	}
}

func TestSlowViewersLeaveTheFastOneAlone(t *testing.T) {
	fast := &bottleneck{bitrate: 1e8}
	slow := []*bottleneck{{bitrate: 3e6}, {bitrate: 1.2e6}, {bitrate: 150e3}}
	simulate(time.Now(), append(slow, fast)...)
	if fast.sent < 3.999e6 || fast.moves > 0 {
		t.Errorf("the fast viewer got %.0f with %d changes of size", fast.sent, fast.moves)
	}
	for _, v := range slow {
		if v.sent < v.bitrate/5 || v.delay > 0.1 || v.moves > 6 {
			t.Errorf("link of %.0f: sent %.0f with %.3f s in the queue and %d changes of size", v.bitrate, v.sent, v.delay, v.moves)
		}
	}
}

func TestBitrateRecovers(t *testing.T) {
	v := &bottleneck{bitrate: 150e3}
	simulate(time.Now(), v)
	v.bitrate, v.sent = 1e8, 0
	if simulate(time.Now().Add(2*time.Minute), v); v.sent < 3.9e6 || v.seat.rung != 0 {
		t.Errorf("sent %.0f on rung %d", v.sent, v.seat.rung)
	}
}

func FuzzFeedback(f *testing.F) {
	f.Add(testkit.Must(rtcp.Marshal([]rtcp.Packet{
		&rtcp.ReceiverReport{Reports: []rtcp.ReceptionReport{{LastSequenceNumber: 5, FractionLost: 200, LastSenderReport: 1}}},
		&rtcp.TransportLayerNack{Nacks: []rtcp.NackPair{{PacketID: 1, LostPackets: 5}}},
		&rtcp.TransportLayerCC{
			Header:            rtcp.Header{Count: rtcp.FormatTCC, Type: rtcp.TypeTransportSpecificFeedback, Length: 5},
			PacketStatusCount: 2,
			PacketChunks:      []rtcp.PacketStatusChunk{&rtcp.RunLengthChunk{PacketStatusSymbol: 1, RunLength: 2}},
			RecvDeltas:        []*rtcp.RecvDelta{{Type: 1, Delta: 250}, {Type: 1, Delta: 500}},
		},
	})))
	f.Fuzz(func(t *testing.T, message []byte) {
		w := new(viewer)
		w.track = newTrack(&w.link, nil)
		w.track.next = 0
		w.link.capacity(4e6)
		w.track.send(t.Context(), &frame{payloads: [][]byte{{1}, {2}, {3}}})
		packets, _ := rtcp.Unmarshal(message)
		for _, packet := range packets {
			w.link.windowStart = time.Now().Add(-time.Second)
			w.takeFeedback(packet)
		}
		if capacity := w.link.capacity(4e6); capacity < minCapacity || capacity > 4e6 {
			t.Errorf("a capacity of %d", capacity)
		}
	})
}
