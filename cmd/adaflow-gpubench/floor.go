package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/adaflow/adaflow/flow/gpu"
	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/plane"
)

// printFloor measures what a wait, a launch and a byte cost on the device. With a frame's counts, they bound its time.
func printFloor(out io.Writer, device *gpu.Device, height int) error {
	width := widthOf(height)
	locked, free, err := device.NewField(width, height)
	if err != nil {
		return err
	}
	defer free()
	d := device.Attach()
	defer d.Close()

	// timeOf copies a plane so many times on the device, and then has the host wait for one pixel or for all.
	timeOf := func(width, height, copies int, all []float32) float64 {
		program, last := &plane.Program{}, plane.NewFloats(width, height)
		for range copies {
			last = plane.Add(program, width, height, &kernel.Copy{In: last}).Out
		}
		if all == nil {
			last, all = plane.Add(program, 1, 1, &kernel.Sample{In: last}).Out, make([]float32, 1)
		}
		program.Export(&all, last)
		compiled, failure := d.Compile(program)
		var seconds float64
		if failure == nil {
			const runs = 5
			seconds, failure = medianTime(runs, func() error { return compiled.Run(nil) })
		}
		err = cmp.Or(err, failure)
		return seconds
	}
	const launches, copies = 500, 10
	gigabytes := 4e-9 * float64(width*height)
	wait, launch, bandwidth := timeOf(1, 1, 0, nil), timeOf(1, 1, launches, nil)/launches, 2*copies*gigabytes/timeOf(width, height, copies, nil)
	plain, direct := gigabytes/timeOf(width, height, 0, make([]float32, width*height)), gigabytes/timeOf(width, height, 0, locked.U)
	if err == nil {
		_, err = fmt.Fprintf(out, "a wait %.1f µs, a launch %.1f µs, on the device %.1f GB/s, down %.1f GB/s, down to locked memory %.1f GB/s\n",
			1e6*wait, 1e6*launch, bandwidth, plain, direct)
	}
	return err
}
