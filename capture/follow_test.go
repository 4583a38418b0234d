package capture_test

import (
	"context"
	"errors"
	"image"
	"io"
	"sync"
	"testing"
	"time"

	"github.com/adaflow/adaflow/capture"
)

// patience is a deadline that only a fault should reach.
const patience = time.Minute

// watcher reads a reconnecting source in the background, and checks that its frames follow on.
type watcher struct {
	t      *testing.T
	states chan error
	// sizes has the size of the first frame, and of each with Break set.
	sizes chan image.Point
}

func watch(t *testing.T, name string, options capture.Options) *watcher {
	w := &watcher{t, make(chan error, 100), make(chan image.Point, 100)}
	source, err := capture.Reconnect(name, options, func(offline error) { w.states <- offline })
	if err != nil {
		t.Fatal(err)
	}
	var reading sync.WaitGroup
	reading.Go(func() {
		defer source.Close()
		var frame, last capture.Frame
		for n := 0; source.Read(t.Context(), &frame) == nil; n++ {
			if frame.Index != n || n > 0 && frame.Time <= last.Time {
				t.Errorf("frame %d has index %d and time %v, after %v", n, frame.Index, frame.Time, last.Time)
			}
			if last = frame; n == 0 || frame.Break {
				w.sizes <- frame.Gray.Rect.Size()
			}
		}
	})
	t.Cleanup(reading.Wait)
	return w
}

func receive[T any](t *testing.T, from chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		t.Fatal("nothing happened")
	}
	return value
}

func (w *watcher) nextState() error {
	w.t.Helper()
	return receive(w.t, w.states)
}

func (w *watcher) wantOnline(size image.Point) {
	w.t.Helper()
	start := time.Now()
	if err := w.nextState(); err != nil {
		w.t.Fatalf("offline twice in a row: %v", err)
	}
	w.t.Logf("online after %v", time.Since(start))
	if got := receive(w.t, w.sizes); got != size {
		w.t.Errorf("online at %v, want %v", got, size)
	}
}

func TestPlayPacesAndLoops(t *testing.T) {
	t.Parallel()
	source, err := capture.Play(clip(t, "clip.mp4", small, 4, h264), capture.Options{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	start := time.Now()
	var frame capture.Frame
	for i := range 10 {
		if err := source.Read(t.Context(), &frame); err != nil {
			t.Fatal(err)
		}
		wantTime(t, frame, time.Duration(i)*tick)
		if frame.Index != i || numberOf(frame.Gray) != i%4 || frame.Break != (i == 4 || i == 8) {
			t.Errorf("frame %d has index %d, card %d and break %v", i, frame.Index, numberOf(frame.Gray), frame.Break)
		}
		if since := time.Since(start); since < frame.Time {
			t.Errorf("the frame for %v came after only %v", frame.Time, since)
		}
	}
}

func TestReconnectReadsARecordingOnce(t *testing.T) {
	source, err := capture.Reconnect(clip(t, "clip.mp4", small, 2, h264), capture.Options{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	var frame capture.Frame
	for _, want := range []error{nil, nil, io.EOF, io.EOF} {
		if err := source.Read(t.Context(), &frame); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestPlayRefusesWhatWillNeverWork(t *testing.T) {
	for source, want := range map[string]string{"absent.mp4": "no such file", "ftp://127.0.0.1/a": "only rtsp", "rtsp:///video": "no host"} {
		_, err := capture.Play(source, capture.Options{}, nil)
		wantError(t, err, want)
	}
}

func TestWaitingEndsWithTheContext(t *testing.T) {
	source, err := capture.Reconnect("9999", capture.Options{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := source.Read(ctx, &capture.Frame{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestDemoMoves(t *testing.T) {
	source, err := capture.Open("", capture.Options{Color: true, ShortSide: 90})
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	var a, b capture.Frame
	if err := errors.Join(source.Read(t.Context(), &a), source.Read(t.Context(), &b)); err != nil {
		t.Fatal(err)
	}
	wantTime(t, b, time.Second/30)
	if b.Color.Bounds().Size() != image.Pt(160, 90) || meanDifference(a.Gray.Pix, b.Gray.Pix) == 0 {
		t.Errorf("the demo is %v, or stands still", b.Color.Bounds())
	}
}
