package vp8

import (
	"errors"
	"testing"
	"time"

	"github.com/adaflow/adaflow/internal/scene"
	"github.com/adaflow/adaflow/picture"
)

func demoClip(width, height, count int) []*picture.I420 {
	demo, clip := scene.NewDemo(width, height), make([]*picture.I420, count)
	for i := range clip {
		clip[i] = picture.NewI420(width, height)
		demo.Render(nil, clip[i], time.Duration(i)*time.Second/30)
	}
	return clip
}

func meanDifference(a, b []uint8) (sum float64) {
	for i := range a {
		sum += float64(max(a[i], b[i]) - min(a[i], b[i]))
	}
	return sum / float64(len(a))
}

func TestRoundTripWithKeyFramesAndANewBitrate(t *testing.T) {
	encoder, err := NewEncoder(321, 181, 1e6)
	if err != nil {
		t.Fatal(err)
	}
	defer encoder.Close()
	decoder, err := NewDecoder()
	if err != nil {
		t.Fatal(err)
	}
	defer decoder.Close()
	var got picture.I420
	var bits [4]int // in each second
	for i, p := range demoClip(321, 181, 120) {
		if i == 60 {
			if err := encoder.SetBitrate(200e3); err != nil {
				t.Fatal(err)
			}
		}
		frame, err := encoder.Encode(p, ClockRate/30, i == 7)
		if _, _, isKey := KeyFrameSize(frame); err != nil || isKey != (i == 0 || i == 7) {
			t.Fatalf("frame %d: key %v, %v", i, isKey, err)
		}
		bits[i/30] += 8 * len(frame)
		if shown, err := decoder.Decode(&got, frame); !shown || err != nil {
			t.Fatalf("frame %d: %v", i, err)
		}
		if d := max(meanDifference(got.Y, p.Y), meanDifference(got.Cb, p.Cb), meanDifference(got.Cr, p.Cr)); d > 8 {
			t.Errorf("frame %d differs by %.1f", i, d)
		}
	}
	if bits[1] < 500e3 || bits[1] > 1200e3 || bits[3] > 250e3 {
		t.Errorf("bits in each second: %v", bits)
	}
	if _, err := encoder.Encode(picture.NewI420(16, 16), 1, false); err == nil {
		t.Error("a picture of another size was taken")
	}
	if _, err := decoder.Decode(&got, []byte{0, 0, 0, 0x9d, 1, 0x2a, 0xff, 0x3f, 0xff, 0x3f}); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a huge key frame: %v", err)
	}
}

func BenchmarkEncode720p(b *testing.B) {
	clip := demoClip(1280, 720, 60)
	encoder, err := NewEncoder(1280, 720, 4e6)
	if err != nil {
		b.Fatal(err)
	}
	defer encoder.Close()
	bytes := 0
	for i := 0; b.Loop(); i++ {
		back := i % (2*len(clip) - 2)
		frame, err := encoder.Encode(clip[min(back, 2*len(clip)-2-back)], ClockRate/30, false)
		if err != nil {
			b.Fatal(err)
		}
		bytes += len(frame)
	}
	b.ReportMetric(float64(bytes)*8*30/1e6/float64(b.N), "Mbit/s")
}
