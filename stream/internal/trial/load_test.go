//go:build trial && linux

package trial

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/pion/webrtc/v3"
	"golang.org/x/sync/errgroup"

	"github.com/adaflow/adaflow/stream"
	"github.com/adaflow/adaflow/stream/internal/streamtest"
)

// The viewers share the server's cores. They decrypt and assemble each frame, but do not decode it.
func TestFiftyViewers(t *testing.T) {
	for _, view := range []string{"flow", "source"} {
		t.Run(view, func(t *testing.T) {
			root := serve(t, "", "--listen=127.0.0.1:0", "--size=1280x720")
			viewers := make([]*streamtest.Client, 50)
			var slowestStart time.Duration
			for i := range viewers {
				began := time.Now()
				viewers[i] = streamtest.Watch(t, root+"whep/"+view)
				if i%7 == 0 {
					viewers[i].WaitFrames(t, 1)
					slowestStart = max(slowestStart, time.Since(began))
				}
			}
			time.Sleep(2 * time.Second)
			rates := make([]float64, len(viewers))
			cpu, began := metric(t, root, "process_cpu_seconds_total"), time.Now()
			for i, viewer := range viewers {
				rates[i] = -float64(viewer.Frames.Load())
			}
			time.Sleep(15 * time.Second)
			seconds, width := time.Since(began).Seconds(), int64(1280)
			for i, viewer := range viewers {
				rates[i] = (rates[i] + float64(viewer.Frames.Load())) / seconds
				width = min(width, viewer.Width.Load())
			}
			t.Logf("%.2f to %.2f frames a second, at least %d wide; slowest start sampled %v; the server takes %.2f cores and %.0f MB",
				slices.Min(rates), slices.Max(rates), width, slowestStart.Round(time.Millisecond),
				(metric(t, root, "process_cpu_seconds_total")-cpu)/seconds, metric(t, root, "process_resident_memory_bytes")/1e6)
			if slices.Min(rates) < 29.5 || width != 1280 {
				t.Error("want 720p at 30 frames a second for all")
			}
		})
	}
}

type footprint struct{ goroutines, files, liveHeap, resident float64 }

func (f footprint) String() string {
	return fmt.Sprintf("%.0f goroutines, %.0f open files and sockets, %.1f MB of live heap, %.0f MB resident", f.goroutines, f.files, f.liveHeap/1e6, f.resident/1e6)
}

// settle waits until every session has gone and the garbage has been collected twice, which empties the pools.
func settle(t *testing.T, root string) footprint {
	time.Sleep(stream.SessionTimeout + 3*time.Second)
	http.DefaultClient.CloseIdleConnections()
	for enough := metric(t, root, "go_gc_duration_seconds_count") + 3; metric(t, root, "go_gc_duration_seconds_count") < enough; {
	}
	return footprint{
		metric(t, root, "go_goroutines"), metric(t, root, "process_open_fds"),
		metric(t, root, "go_memstats_next_gc_bytes") / 2, metric(t, root, "process_resident_memory_bytes"),
	}
}

func TestAThousandJoins(t *testing.T) {
	root := serve(t, "", "--listen=127.0.0.1:0", "--size=320x180", "--max-viewers=2000")
	endpoint := root + "whep/flow"
	join := func(i int) {
		if i%4 == 0 {
			if r := streamtest.Post(t, endpoint, streamtest.DeadOffer("recvonly")); r.Status != http.StatusCreated {
				t.Errorf("%d %s", r.Status, r.Body)
			}
			return
		}
		c := streamtest.NewClient(t, []webrtc.NetworkType{webrtc.NetworkTypeUDP4, webrtc.NetworkTypeTCP4}[i%4/3])
		defer c.Close()
		c.Play(t, endpoint).WaitFrames(t, 1)
		if c.Socket.Dead.Store(true); i%4 == 1 {
			streamtest.Call(t, "DELETE", c.Session, "")
		}
	}
	joinMany := func(count int) {
		var joining errgroup.Group
		joining.SetLimit(16)
		for i, tick := 0, time.Tick(40*time.Millisecond); i < count; i++ {
			<-tick
			joining.Go(func() error {
				join(i)
				return nil
			})
		}
		_ = joining.Wait()
	}
	joinMany(4) // the view's pictures are kept once made
	before := settle(t, root)
	t.Log("before:", before)
	for round := range 2 {
		joinMany(1000)
		after := settle(t, root)
		t.Logf("after %d joins, a quarter each dead, deleted, vanished and cut off over TCP: %v", 1000*(round+1), after)
		if after.goroutines > before.goroutines+2 || after.files > before.files+1 || after.liveHeap > before.liveHeap+4e6 {
			t.Error("something is left over")
		}
	}
}
