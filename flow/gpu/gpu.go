// Package gpu lets a [flow.Estimator] run on a GPU, through OpenCL 1.2 or later.
//
// Open a device and put it in the options; the rest of package flow is the same. The solver is the same too, and
// rounds as [flow.Portable] does. Close each estimator, as the garbage collector cannot free its memory.
//
// The OpenCL library is loaded by [Open], not linked: a program that imports this package needs no cgo to build,
// and runs on machines that have no OpenCL.
//
// An estimator's call returns when its field is complete, so one estimator leaves the GPU idle during its transfers.
// Estimators on several goroutines can fill those gaps, as each has queues of its own.
package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/opencl"
	"github.com/adaflow/adaflow/internal/opencl/cl"
	"github.com/adaflow/adaflow/internal/plane"
)

// These errors are wrapped by those that say more.
var (
	// ErrNoDevice means that no OpenCL library, driver or device was found.
	ErrNoDevice = errors.New("there is no OpenCL device")
	// ErrOutOfMemory means that an estimator does not fit beside those that are open. It normally comes from [flow.New].
	ErrOutOfMemory = cl.ErrOutOfMemory
)

// Device is a [flow.Device]. It is safe for concurrent use, and needs no closing.
type Device struct{ gpu *opencl.GPU }

// Open returns the best OpenCL device there is, and logs which it is: a discrete GPU, or else an integrated one,
// or else a driver that runs on the CPU, such as PoCL. To choose another, set the environment variable ADAFLOW_GPU
// to a part of its name, or to its rank from 0. Every call returns the same device.
func Open() (*Device, error) { return open() }

var open = sync.OnceValues(func() (*Device, error) {
	devices, err := cl.Devices()
	if err != nil {
		return nil, fmt.Errorf("%w: install the GPU's OpenCL driver (%w)", ErrNoDevice, err)
	}
	chosen, err := choose(devices, os.Getenv("ADAFLOW_GPU"))
	if err != nil {
		return nil, err
	}
	if chosen.GPU {
		slog.Info("using OpenCL", "device", chosen.String())
	} else {
		slog.Warn("using OpenCL on a device that is no GPU, which is slower than using the CPU directly", "device", chosen.String())
	}
	gpu, err := opencl.Open(chosen)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", chosen, err)
	}
	return &Device{gpu}, nil
})

// choose ranks the devices, and returns the first that has the wanted rank or name.
func choose(devices []cl.Device, wanted string) (cl.Device, error) {
	if len(devices) == 0 {
		return cl.Device{}, fmt.Errorf("%w: install the GPU's OpenCL driver, and check that this user may open the GPU", ErrNoDevice)
	}
	class := func(d cl.Device) int {
		return slices.Index([]bool{d.GPU && d.Discrete, d.GPU, true}, true)
	}
	slices.SortStableFunc(devices, func(a, b cl.Device) int {
		return cmp.Or(class(a)-class(b), b.ComputeUnits*b.Megahertz-a.ComputeUnits*a.Megahertz)
	})
	wanted = strings.ToLower(strings.TrimSpace(wanted))
	const models = 64 // a larger number is a part of a name, such as 4090
	rank, err := strconv.Atoi(wanted)
	byRank := err == nil && rank < models
	var choices []string
	for i, d := range devices {
		if byRank && i == rank || !byRank && strings.Contains(strings.ToLower(d.Name+" "+d.Platform), wanted) {
			return d, nil
		}
		choices = append(choices, fmt.Sprintf("%d: %s", i, d))
	}
	return cl.Device{}, fmt.Errorf("%w for ADAFLOW_GPU=%s: choose from %s", ErrNoDevice, wanted, strings.Join(choices, "; "))
}

// String gives the device's name, driver and memory.
func (d *Device) String() string { return d.gpu.String() }

// Attach implements [flow.Device].
func (d *Device) Attach() plane.Device { return d.gpu.Attach() }

// Usage counts launches, waits, copies and bytes.
type Usage = opencl.Usage

// Usage returns what all estimators have asked of the device so far.
func (d *Device) Usage() Usage { return d.gpu.Usage() }

// NewField is like [flow.NewField], but in page-locked memory, which a discrete GPU can write to with no copy
// on the host. Call free when the field, and every slice of it, is no longer used.
func (d *Device) NewField(width, height int) (field *flow.Field, free func(), err error) {
	if err := flow.CheckSize(width, height); err != nil {
		return nil, nil, err
	}
	field, queue := &flow.Field{Width: width, Height: height}, d.gpu.NewQueue()
	var blocks []cl.Locked
	free = sync.OnceFunc(func() {
		field.U, field.V, field.Lambda = nil, nil, nil
		for _, block := range blocks {
			queue.Unlock(block)
		}
		queue.Release()
	})
	for _, values := range []*[]float32{&field.U, &field.V, &field.Lambda} {
		block := queue.Lock(4 * width * height)
		if err := queue.Err; err != nil {
			free()
			return nil, nil, err
		}
		blocks = append(blocks, block)
		*values = unsafe.Slice((*float32)(unsafe.Pointer(&block.Bytes[0])), width*height)
		clear(*values)
	}
	return field, free, nil
}
