package capture

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"gocv.io/x/gocv"
)

// live reads a camera or stream. OpenCV's calls block and cannot be interrupted, so they run on a goroutine
// of their own, which a caller can walk away from and which cleans up after itself.
type live struct {
	about   description
	timeout time.Duration
	clock   liveClock
	damage  *damageLog

	requests chan struct{}
	results  chan shot
	cancel   func()
	closed   chan struct{}
	// requested is true while a result is owed.
	requested bool
	// first is the frame that was read to learn the size.
	first *shot
	timer *time.Timer
}

type shot struct {
	picture *decoded
	stamp   time.Duration
	arrived time.Time
	about   description
	// skipped is true if damaged packets came before the picture.
	skipped bool
	err     error
}

// connector opens a connection, to last as long as the context.
type connector func(context.Context) (connection, error)

// connection is an open camera or stream.
type connection struct {
	capture *gocv.VideoCapture
	read    func(*decoded, *gocv.VideoCapture) bool
	// about may lack the pictures' size, which the first of them then shows.
	about description
	// lost tells why pictures have stopped, and release frees what the capture read from.
	lost    func() error
	release func()
}

const (
	// firstFrameTimeout allows for a long wait for a key frame. A silent server fails sooner, by its own timeout.
	firstFrameTimeout = 30 * time.Second
	// readAttempts is the number of damaged packets in a row to read past. A closed source fails them all at once.
	readAttempts = 100
	// closeWait is how long closing waits for the device to be free again.
	closeWait = 500 * time.Millisecond
)

func openLive(ctx context.Context, name string, timeout time.Duration, connect connector) (decoder, error) {
	lifetime, cancel := context.WithCancel(context.Background())
	l := &live{
		requests: make(chan struct{}, 1), results: make(chan shot, 1), closed: make(chan struct{}),
		timer: time.NewTimer(timeout), damage: newDamageLog(name), cancel: cancel,
	}
	go l.serve(lifetime, connect, timeout)
	first, err := l.receive(ctx, max(timeout, firstFrameTimeout))
	if err != nil {
		l.close()
		return nil, err
	}
	l.first, l.about = &first, first.about
	l.timeout = max(timeout, 3*interval(l.about.rate))
	l.clock = liveClock{step: interval(l.about.rate), stamped: l.about.stamped}
	return l, nil
}

func (l *live) serve(ctx context.Context, connect connector, timeout time.Duration) {
	defer close(l.closed)
	c, err := connect(ctx)
	if err != nil {
		l.results <- shot{err: err}
		return
	}
	defer c.release()
	defer c.capture.Close()
	picture := &decoded{mat: gocv.NewMat()}
	defer picture.close()
	about := c.about
	for range l.requests {
		var result shot
		for attempt, start := 0, time.Now(); attempt < readAttempts && time.Since(start) < timeout; attempt++ {
			if c.read(picture, c.capture) {
				about.layout.stored = cmp.Or(about.layout.stored, picture.size)
				result = shot{picture: picture, arrived: time.Now(), about: about, skipped: attempt > 0}
				break
			}
		}
		if result.picture == nil {
			result.err = c.lost()
		} else {
			result.stamp = timestamp(c.capture)
		}
		l.results <- result
	}
}

func (l *live) receive(ctx context.Context, timeout time.Duration) (shot, error) {
	if !l.requested {
		l.requests <- struct{}{}
		l.requested = true
	}
	l.timer.Reset(timeout)
	select {
	case result := <-l.results:
		l.requested = false
		return result, result.err
	case <-l.timer.C:
		return shot{}, fmt.Errorf("no picture for %v", timeout)
	case <-ctx.Done():
		return shot{}, ctx.Err()
	}
}

func (l *live) describe() description { return l.about }

func (l *live) next(ctx context.Context, keep func(time.Duration) bool) (*decoded, time.Duration, error) {
	var result shot
	if l.first != nil {
		result, l.first = *l.first, nil
	} else {
		var err error
		if result, err = l.receive(ctx, l.timeout); err != nil {
			return nil, 0, err
		}
	}
	at := l.clock.tick(result.stamp, result.arrived)
	l.damage.note(at, result.skipped)
	if !keep(at) {
		return nil, at, nil
	}
	return result.picture, at, nil
}

func (l *live) close() {
	l.cancel()
	close(l.requests)
	l.damage.close()
	l.timer.Reset(closeWait)
	select {
	case <-l.closed:
	case <-l.timer.C:
	}
}
