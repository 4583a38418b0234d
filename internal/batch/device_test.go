package batch

import (
	"errors"
	"sync"
	"testing"

	"github.com/adaflow/adaflow/flow/gpu"
	"github.com/adaflow/adaflow/internal/pipeline"
)

func TestLanesShareTheSolversThatFit(t *testing.T) {
	const lanes = 6
	pool := newSolverPool(lanes)
	defer pool.close()
	// failures runs chunks on every lane, on a device with room for so many solvers.
	failures := func(room int) (failed int) {
		var mutex sync.Mutex
		var group sync.WaitGroup
		placed := map[*pipeline.Solver]bool{}
		for range 5 * lanes {
			group.Go(func() {
				err := pool.lend(func(s *pipeline.Solver) error {
					mutex.Lock()
					defer mutex.Unlock()
					if !placed[s] && len(placed) == room {
						return gpu.ErrOutOfMemory
					}
					placed[s] = true
					return nil
				})
				mutex.Lock()
				defer mutex.Unlock()
				if errors.Is(err, gpu.ErrOutOfMemory) {
					failed++
				}
			})
		}
		group.Wait()
		return failed
	}
	if failed := failures(0); failed != 5*lanes || len(pool.idle) != lanes {
		t.Errorf("with no room, %d chunks failed and %d solvers are left", failed, len(pool.idle))
	}
	if failed := failures(2); failed != 0 || len(pool.idle) != 2 {
		t.Errorf("with room for two, %d chunks failed and %d solvers are left", failed, len(pool.idle))
	}
}
