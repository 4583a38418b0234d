// Package opencl is the [plane.Device] that runs the generated OpenCL C.
//
// Planes stay on the device. Each step of a program is one launch, in order, and the host waits only where
// it needs a result. The calling convention is at the top of the generated source.
package opencl

import (
	"fmt"
	"sync"

	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/opencl/cl"
	"github.com/adaflow/adaflow/internal/plane"
)

// GPU is an OpenCL device with the kernels compiled for it. It is safe for concurrent use.
type GPU struct {
	*cl.Context
	kernels cl.Program

	mutex sync.Mutex
	usage Usage
}

// Usage is what a GPU has been asked to do since it was opened.
type Usage struct {
	// Launches counts kernels, and Waits the times that the host has waited for the device.
	Launches, Waits int64
	// Uploads and Downloads count copies to the device and from it, and BytesUp and BytesDown their bytes.
	Uploads, Downloads, BytesUp, BytesDown int64
	// BytesTouched adds up the planes that each launch reads and writes: the traffic if no cache helped between launches.
	BytesTouched int64
	// Memory is the bytes of the device's memory that are held now.
	Memory int64
}

// Open compiles the kernels for a device.
func Open(device cl.Device) (*GPU, error) {
	context, err := device.Open()
	if err != nil {
		return nil, err
	}
	var options string
	if device.ExactDivision {
		options = "-cl-fp32-correctly-rounded-divide-sqrt"
	}
	kernels, err := context.Build(kernel.OpenCL, options)
	if err != nil {
		return nil, err
	}
	return &GPU{Context: context, kernels: kernels}, nil
}

// Attach returns a device with planes and queues of its own. Several can work at once.
func (g *GPU) Attach() plane.Device {
	return &device{gpu: g, work: g.NewQueue(), downloads: g.NewQueue(), kept: map[*plane.Plane]*cl.Buffer{}, scratch: plane.Scratch[*cl.Buffer]{}}
}

// Usage returns the counts so far.
func (g *GPU) Usage() Usage {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.usage
}

// report moves a device's counts to the GPU's.
func (g *GPU) report(u *Usage) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.usage, *u = g.usage.Plus(1, *u), Usage{}
}

// Plus returns the sum of u and times·v.
func (u Usage) Plus(times int64, v Usage) Usage {
	return Usage{
		u.Launches + times*v.Launches, u.Waits + times*v.Waits,
		u.Uploads + times*v.Uploads, u.Downloads + times*v.Downloads, u.BytesUp + times*v.BytesUp, u.BytesDown + times*v.BytesDown,
		u.BytesTouched + times*v.BytesTouched, u.Memory + times*v.Memory,
	}
}

// reserve counts a buffer against the device's memory. Left to themselves, some drivers would page, or crash.
func (g *GPU) reserve(size int) error {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	const mebibyte = 1 << 20
	switch {
	case size > g.MaxBuffer:
		return fmt.Errorf("%w: a plane takes %d MiB, but %s allows %d MiB", cl.ErrOutOfMemory, size/mebibyte, g.Name, g.MaxBuffer/mebibyte)
	case g.usage.Memory+int64(size) > int64(g.Memory):
		return fmt.Errorf("%w: %s has only %d MiB", cl.ErrOutOfMemory, g.Name, g.Memory/mebibyte)
	}
	g.usage.Memory += int64(size)
	return nil
}
