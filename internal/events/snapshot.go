package events

import (
	"sync"
	"sync/atomic"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/internal/jpegenc"
	"github.com/adaflow/adaflow/picture"
)

const (
	// snapshotSide bounds the longer side of a snapshot.
	snapshotSide = 1280
	// maxDeveloping bounds the frames that wait to be compressed.
	maxDeveloping = 16
)

// photographer copies a frame at once, and compresses it in the background.
type photographer struct {
	developing atomic.Int32
	lost       atomic.Uint64

	mu sync.Mutex
	// The events of one frame share its snapshot.
	camera string
	index  int
	last   func() []byte
}

// take returns a function that waits for the JPEG, or nil if too many are being made.
func (p *photographer) take(camera string, frame *capture.Frame) func() []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.last != nil && p.camera == camera && p.index == frame.Index {
		return p.last
	}
	if p.developing.Load() >= maxDeveloping {
		p.lost.Add(1)
		return nil
	}
	p.developing.Add(1)
	var small picture.I420
	small.Shrink(frame.Color, (max(frame.Color.Width, frame.Color.Height)+snapshotSide-1)/snapshotSide)
	jpegOnce := sync.OnceValue(func() []byte {
		defer p.developing.Add(-1)
		encoded, _ := (&jpegenc.Encoder{Quality: 80}).AppendI420(nil, &small) // it fails only on a huge picture
		return encoded
	})
	go jpegOnce()
	p.camera, p.index, p.last = camera, frame.Index, jpegOnce
	return jpegOnce
}
