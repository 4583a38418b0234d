package vp8

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/pion/rtp"
	"github.com/pion/rtp/codecs"
)

// packetize makes frames whose second byte is their index, with a key frame every tenth, and padding between them.
func packetize(count int) (frames [][]byte, packets []*rtp.Packet) {
	add := func(payload []byte, index int, last bool) {
		header := rtp.Header{SequenceNumber: uint16(65500 + len(packets)), Timestamp: uint32(1<<32 - 9000 + 3000*index), Marker: last}
		packets = append(packets, &rtp.Packet{Header: header, Payload: payload})
	}
	for i := range count {
		frames = append(frames, bytes.Repeat([]byte{byte(min(i%10, 1)), byte(i)}, 10+i%3*20))
		payloads := new(codecs.VP8Payloader).Payload(30, frames[i])
		for j, payload := range payloads {
			add(payload, i, j == len(payloads)-1)
		}
		if i%4 == 0 {
			add(nil, i, false)
		}
	}
	return frames, packets
}

func TestAssemblerGivesOnlyFramesThatDecode(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		frames, packets := packetize(40)
		for i := 1; i < len(packets); i++ {
			if random.IntN(4) == 0 {
				packets[i-1], packets[i] = packets[i], packets[i-1]
			}
		}
		var a Assembler
		var start time.Duration
		last := -1
		for _, packet := range packets {
			if seed%2 == 1 && packet.Timestamp < 60000 && random.IntN(10) == 0 {
				continue
			}
			for range 1 + random.IntN(2) {
				a.Push(packet, time.Now())
				for data, at := a.Pop(); data != nil; data, at = a.Pop() {
					i := int(data[1])
					if last < 0 {
						start = at - time.Duration(i)*time.Second/30
					}
					if !bytes.Equal(data, frames[i]) || i <= last || i != last+1 && i%10 != 0 || (at-start-time.Duration(i)*time.Second/30).Abs() > time.Microsecond {
						t.Fatalf("seed %d: frame %d at %v after frame %d", seed, i, at-start, last)
					}
					last = i
				}
			}
		}
		if last != len(frames)-1 || a.NeedsKey(time.Now().Add(time.Hour)) {
			t.Fatalf("seed %d: ended at frame %d, holding %d packets", seed, last, len(a.held))
		}
	}
}

func TestAssemblerAsksForAKeyFrameAfterALastingGap(t *testing.T) {
	_, packets := packetize(5)
	var a Assembler
	now := time.Now()
	for i, packet := range packets {
		if i != 3 {
			a.Push(packet, now)
			a.Pop()
		}
	}
	if a.NeedsKey(now) || !a.NeedsKey(now.Add(2*waitForResend)) {
		t.Error("a retransmission should get its chance, and no more")
	}
}

func FuzzAssembler(f *testing.F) {
	f.Add([]byte{0, 1, 0x10, 0, 1, 0, 0x10, 1, 2, 1, 0, 7})
	f.Fuzz(func(t *testing.T, script []byte) {
		var a Assembler
		for ; len(script) >= 4; script = script[4:] {
			header := rtp.Header{SequenceNumber: uint16(script[0]) | uint16(script[1]>>1)<<9, Marker: script[1]&1 == 1}
			a.Push(&rtp.Packet{Header: header, Payload: script[2:4]}, time.Time{})
			for data, _ := a.Pop(); data != nil; data, _ = a.Pop() {
				if len(data) == 0 || len(a.held) > MaxHeldPackets {
					t.Fatalf("a frame of %d bytes, with %d packets held", len(data), len(a.held))
				}
			}
		}
	})
}
