package opencl

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/kernel/kerneltest"
	"github.com/adaflow/adaflow/internal/opencl/cl"
	"github.com/adaflow/adaflow/internal/plane"
)

var openFirst = sync.OnceValues(func() (*GPU, error) {
	devices, err := cl.Devices()
	if len(devices) == 0 {
		return nil, errors.Join(errors.New("the tests need an OpenCL driver, such as Debian's pocl-opencl-icd"), err)
	}
	return Open(devices[0])
})

func testGPU(t *testing.T) *GPU {
	gpu, err := openFirst()
	if err != nil {
		t.Fatal(err)
	}
	return gpu
}

func TestKernelsAgreeWithTheirSource(t *testing.T) { kerneltest.Check(t, testGPU(t).Attach) }

func compile(t *testing.T, d plane.Device, p *plane.Program) (run func()) {
	compiled, err := d.Compile(p)
	if err != nil {
		t.Fatal(err)
	}
	return func() {
		if err := compiled.Run(nil); err != nil {
			t.Fatal(err)
		}
	}
}

// The program has each thing that could be overtaken in a queue: settings that change between runs that nothing
// waits for, scratch memory that is free while it is downloaded, and a kept plane that is exported and then written.
func TestAsynchronousWorkKeepsItsOrder(t *testing.T) {
	for _, side := range []int{5, 300} { // through the outbox, and too large for it
		history := func(d plane.Device) (all []float32) {
			defer d.Close()
			trend := &kernel.Trend{}
			now, next := plane.NewFloats(side, side), plane.NewFloats(side, side)
			add := func(p *plane.Program, in plane.Floats, out plane.Floats) plane.Floats {
				return plane.Add(p, side, side, &kernel.AddTrend{In: kernel.Flow{U: in, V: in}, Out: kernel.Flow{U: out}, Trend: trend}).Out.U
			}
			quiet, loud := &plane.Program{}, &plane.Program{}
			add(quiet, now.Shifted(3, -1), next)
			results := make([][]float32, 5)
			for i := range results {
				results[i] = make([]float32, side*side)
			}
			loud.Export(&results[0], next)
			add(loud, now, next)
			loud.Export(&results[1], add(loud, next, plane.Floats{}))
			loud.Export(&results[2], add(loud, add(loud, now, plane.Floats{}), plane.Floats{}))
			loud.Export(new([]float32), add(loud, now, plane.Floats{}))
			loud.Call(func() { trend.U[0] = results[1][7] })
			loud.Export(&results[3], add(loud, now, plane.Floats{}))
			loud.Export(&results[4], next)
			runQuiet, runLoud := compile(t, d, quiet), compile(t, d, loud)
			pix := make([]float32, side*side)
			for round := range 3 {
				for load := range 3 {
					pix[load+round] += 5
					d.LoadFloats(now, pix)
				}
				for i := range 4 {
					trend.U[i%3]++
					runQuiet()
					d.Swap(now.Plane, next.Plane)
				}
				runLoud()
				all = append(all, slices.Concat(results...)...)
			}
			return all
		}
		// Every value is a whole number, so there is no rounding.
		if !slices.Equal(history(testGPU(t).Attach()), history(plane.NewCPU(plane.Portable, 1))) {
			t.Errorf("side %d: the results differ from the CPU's", side)
		}
	}
}

func TestScratchIsReusedAndALackOfMemoryIsNamed(t *testing.T) {
	const side, size = 512, 4 * 512 * 512
	small := func(memory, maxBuffer int) *GPU {
		context := *testGPU(t).Context
		context.Memory, context.MaxBuffer = memory, maxBuffer
		return &GPU{Context: &context, kernels: testGPU(t).kernels}
	}
	chain := &plane.Program{}
	last := plane.Add(chain, side, side, &kernel.Fill{Value: 7}).Out
	for range 20 {
		last = plane.Add(chain, side, side, &kernel.Copy{In: last}).Out
	}
	result := make([]float32, side*side)
	chain.Export(&result, last)

	for _, gpu := range []*GPU{small(3*size/2, size), small(3*size, size/2)} {
		d := gpu.Attach()
		if _, err := d.Compile(chain); !errors.Is(err, cl.ErrOutOfMemory) {
			t.Errorf("with %d bytes in buffers of %d: got %v", gpu.Memory, gpu.MaxBuffer, err)
		}
		if d.Close(); gpu.Usage().Memory != 0 {
			t.Errorf("%d bytes are still held", gpu.Usage().Memory)
		}
	}
	d := small(5*size/2, size).Attach()
	defer d.Close()
	if compile(t, d, chain)(); result[len(result)-1] != 7 {
		t.Errorf("got %g, want 7", result[len(result)-1])
	}
}

func TestACompilerErrorIsShown(t *testing.T) {
	if _, err := testGPU(t).Build("kernel void f() { misspelt(); }", ""); err == nil || !strings.Contains(err.Error(), "misspelt") {
		t.Errorf("got %v", err)
	}
}
