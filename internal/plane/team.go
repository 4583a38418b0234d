package plane

import (
	"sync"
	"sync/atomic"
	"time"
)

// job is work in numbered parts that any thread may do.
type job interface{ work(thread, part int) }

// team shares the parts of a job among threads. The caller is thread 0, and never waits for a helper
// that has not begun a part, so a busy machine costs no more than working alone.
type team struct {
	job job
	// unclaimed and unfinished count parts. A successful claim is what lets a helper read job.
	unclaimed, unfinished atomic.Int32
	wake                  chan struct{}
	finished              chan struct{}
	helpers               sync.WaitGroup
	stopped               sync.Once
}

// patience is how long a thread polls before it sleeps: enough to bridge the serial steps within a frame.
const patience = 150 * time.Microsecond

func newTeam(threads int) *team {
	t := &team{wake: make(chan struct{}, threads-1), finished: make(chan struct{}, 1)}
	for thread := 1; thread < threads; thread++ {
		t.helpers.Go(func() {
			for range t.wake {
				for poll(func() bool { return t.unclaimed.Load() > 0 }) {
					t.claim(thread)
				}
			}
		})
	}
	return t
}

func poll(ready func() bool) bool {
	for start := time.Now(); !ready(); {
		if time.Since(start) > patience {
			return false
		}
	}
	return true
}

func (t *team) share(j job, parts int) {
	if parts == 1 || cap(t.wake) == 0 {
		for part := range parts {
			j.work(0, part)
		}
		return
	}
	t.job = j
	t.unfinished.Store(int32(parts))
	t.unclaimed.Store(int32(parts))
	for range min(parts-1, cap(t.wake)-len(t.wake)) {
		t.wake <- struct{}{}
	}
	t.claim(0)
	poll(func() bool { return len(t.finished) > 0 })
	<-t.finished
}

func (t *team) claim(thread int) {
	for n := t.unclaimed.Load(); n > 0; n = t.unclaimed.Load() {
		if t.unclaimed.CompareAndSwap(n, n-1) {
			t.job.work(thread, int(n-1))
			if t.unfinished.Add(-1) == 0 {
				t.finished <- struct{}{}
			}
		}
	}
}

func (t *team) stop() {
	t.stopped.Do(func() { close(t.wake) })
	t.helpers.Wait()
}
