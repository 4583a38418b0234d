package stream

import (
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/adaflow/adaflow/internal/wait"
	"github.com/adaflow/adaflow/picture"
)

// View is one video that any number of viewers can play. It is encoded only while it has one.
type View struct {
	bitrate   int
	log       *slog.Logger
	watched   atomic.Bool
	sentBytes atomic.Int64

	mu        sync.Mutex
	viewers   []*viewer
	listeners []chan<- struct{}
	encoder   *broadcast // nil while nobody watches
	latest    timedPicture
	isNew     bool // latest is yet to be encoded
	stats     ViewStats
}

// ViewStats are a view's figures. All but Viewers count from when the view was made.
type ViewStats struct {
	// Viewers is the number of sessions, those still connecting included.
	Viewers int
	// Encoded counts frames, and KeyFrames the key frames among them.
	Encoded, KeyFrames int64
	// Dropped counts pictures that a newer one replaced before the encoder was free.
	Dropped int64
	// SentBytes is the video sent to all viewers, retransmissions included.
	SentBytes int64
	// EncodeTime is the time that the Encoded frames took.
	EncodeTime time.Duration
}

type timedPicture struct {
	picture.I420
	time time.Duration
}

func newView(bitrate int, log *slog.Logger) *View { return &View{bitrate: bitrate, log: log} }

// Watched reports whether the view has a viewer, and so whether a picture is worth making.
func (v *View) Watched() bool { return v.watched.Load() }

// Notify makes the view send on c, without blocking, whenever it gains its first viewer.
// A caller whose source is slow or paused can then publish its last result at once.
func (v *View) Notify(c chan<- struct{}) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.listeners = append(v.listeners, c)
}

// Publish shows p, whose time in its source is t. It copies p and returns without waiting for the
// encoder, which always takes the newest picture. The size may change, and t may jump.
// The last picture stays on show, also for viewers who come later.
func (v *View) Publish(p *picture.I420, t time.Duration) {
	if p.Width < 1 || p.Height < 1 {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.latest.CopyFrom(p)
	v.latest.time = t
	if v.encoder != nil {
		if v.isNew {
			v.stats.Dropped++
		}
		v.isNew = true
		wait.Wake(v.encoder.wake)
	}
}

// Stats returns the view's figures.
func (v *View) Stats() ViewStats {
	v.mu.Lock()
	defer v.mu.Unlock()
	stats := v.stats
	stats.Viewers, stats.SentBytes = len(v.viewers), v.sentBytes.Load()
	return stats
}

func (v *View) join(w *viewer) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.viewers = append(v.viewers, w)
	if v.encoder == nil {
		v.encoder, v.isNew = startBroadcast(v), false
		v.watched.Store(true)
		for _, c := range v.listeners {
			wait.Wake(c)
		}
	}
}

func (v *View) leave(w *viewer) {
	v.mu.Lock()
	v.viewers = slices.DeleteFunc(v.viewers, func(other *viewer) bool { return other == w })
	var idle *broadcast
	if len(v.viewers) == 0 {
		idle, v.encoder = v.encoder, nil
		v.watched.Store(false)
	}
	v.mu.Unlock()
	if idle != nil {
		idle.stop()
	}
}
