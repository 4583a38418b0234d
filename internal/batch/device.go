package batch

import (
	"errors"
	"sync"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/flow/gpu"
	"github.com/adaflow/adaflow/internal/pipeline"
)

// Device is the kind of processor that solves a job. Each machine finds its own.
type Device string

// The kinds of device.
const (
	CPU Device = "cpu"
	GPU Device = "gpu"
)

// Open returns the device for [flow.Options] on this machine.
func (d Device) Open() (flow.Device, error) {
	if d != GPU {
		return nil, nil
	}
	return gpu.Open()
}

// solverPool has a solver for each lane, or as many as fit in a GPU's memory.
type solverPool struct {
	idle chan *pipeline.Solver

	mutex sync.Mutex
	// withdrawn counts the solvers that there was no room for.
	withdrawn int
}

func newSolverPool(size int) *solverPool {
	p := &solverPool{idle: make(chan *pipeline.Solver, size)}
	for range size {
		p.idle <- &pipeline.Solver{}
	}
	return p
}

// lend calls use with a solver. If there is no room for that one, it waits for another and calls again.
// It reports a lack of memory only if the solver had the device to itself.
func (p *solverPool) lend(use func(*pipeline.Solver) error) error {
	for {
		solver := <-p.idle
		wasAlone := p.alone()
		err := use(solver)
		if !errors.Is(err, gpu.ErrOutOfMemory) {
			p.idle <- solver
			return err
		}
		solver.Close()
		if p.withdraw(solver, wasAlone); wasAlone {
			return err
		}
	}
}

func (p *solverPool) alone() bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.withdrawn == cap(p.idle)-1
}

// withdraw takes a solver out of the pool, unless it is the last. If not even one fitted, the frames were
// at fault and not the number of solvers, so all come back for the next input.
func (p *solverPool) withdraw(solver *pipeline.Solver, wasAlone bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if !wasAlone && p.withdrawn < cap(p.idle)-1 {
		p.withdrawn++
		return
	}
	for ; wasAlone && p.withdrawn > 0; p.withdrawn-- {
		p.idle <- &pipeline.Solver{}
	}
	p.idle <- solver
}

// close frees the solvers, none of which may be lent.
func (p *solverPool) close() {
	for range len(p.idle) {
		(<-p.idle).Close()
	}
}
