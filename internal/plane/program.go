package plane

import (
	"fmt"
	"reflect"
	"time"
	"unsafe"
)

// Access is the way in which a kernel uses a plane.
type Access uint8

// The accesses, named after the methods of [Floats].
const (
	At Access = iota
	Fine
	Coarse
	Gather
	Set
)

// Use is one plane of a kernel.
type Use struct {
	Ref    *Ref
	Access Access
	// PixelSize is that of the plane which the kernel expects.
	PixelSize int
	// ReachX and ReachY are the greatest offsets read, in either direction.
	ReachX, ReachY int
}

// Kernel is a pointer to a struct of planes and settings, with a function of one pixel.
// The kernel generator writes these methods.
type Kernel interface {
	Uses() []Use
	Run(set InstructionSet, region *Region)
	// Words returns the addresses of the 32-bit settings that the kernel reads, in the order of its OpenCL form.
	Words() []unsafe.Pointer
}

// Clone copies a kernel. Settings behind a pointer stay shared.
func Clone(kernel Kernel) Kernel {
	original := reflect.ValueOf(kernel).Elem()
	duplicate := reflect.New(original.Type())
	duplicate.Elem().Set(original)
	return duplicate.Interface().(Kernel)
}

// Step is one entry of a program: a kernel, a copy to the host, or a call on the host.
type Step struct {
	// Stage is the name under which the step's time is counted.
	Stage         string
	Width, Height int
	Kernel        Kernel
	// From is copied to *To, row-major with no padding, unless *To is nil.
	From Floats
	To   *[]float32
	// Call runs when all earlier steps are done. It may change the settings that later kernels point to.
	Call func()
}

// Program is a list of steps.
type Program struct {
	Steps []Step
	// Stage is given to the steps that are added next.
	Stage string
}

// Add appends a kernel that runs at the given size, and makes a new plane for each output that it lacks.
func Add[K Kernel](p *Program, width, height int, kernel K) K {
	for _, use := range kernel.Uses() {
		ref := use.Ref
		if use.Access == Set && ref.Plane == nil {
			ref.Plane = &Plane{Width: width, Height: height, PixelSize: 4}
		}
		if !use.fits(width, height) {
			panic(fmt.Sprintf("plane: %T at %d×%d cannot use %+v", kernel, width, height, ref.Plane))
		}
	}
	p.Steps = append(p.Steps, Step{Stage: p.Stage, Width: width, Height: height, Kernel: kernel})
	return kernel
}

// Export appends a copy of a plane to *to, which is looked at anew in each run.
func (p *Program) Export(to *[]float32, from Floats) {
	p.Steps = append(p.Steps, Step{Stage: p.Stage, Width: from.Width, Height: from.Height, From: from, To: to})
}

// Call appends a call on the host.
func (p *Program) Call(call func()) { p.Steps = append(p.Steps, Step{Stage: p.Stage, Call: call}) }

// Uses returns the planes that the step reads and writes.
func (s *Step) Uses() []Use {
	switch {
	case s.Kernel != nil:
		return s.Kernel.Uses()
	case s.To != nil:
		return []Use{{Ref: &s.From.Ref, PixelSize: 4}}
	}
	return nil
}

// Half returns the length of a side at the next coarser level.
func Half(side int) int { return (side + 1) / 2 }

func (u Use) reach() (x, y int) {
	return u.ReachX + max(u.Ref.Dx, -u.Ref.Dx), u.ReachY + max(u.Ref.Dy, -u.Ref.Dy)
}

// fits guards the assembly, which checks no bounds.
func (u Use) fits(width, height int) bool {
	p := u.Ref.Plane
	if x, y := u.reach(); p == nil || p.PixelSize != u.PixelSize || max(x, y) > MaxReach || u.Access != At && (u.Ref.Dx != 0 || u.Ref.Dy != 0) {
		return false
	}
	switch u.Access {
	case Fine:
		return Half(p.Width) == width && Half(p.Height) == height
	case Coarse:
		return p.Width == Half(width) && p.Height == Half(height)
	case Gather:
		return true
	}
	return p.Width == width && p.Height == height
}

// Device holds planes and runs programs, one at a time.
type Device interface {
	// Compile readies a program. Kernels are copied, so only settings behind a pointer can change later.
	Compile(program *Program) (Compiled, error)
	// LoadBytes lends a plane rows that lie stride pixels apart. They must not change while programs read it. Nil ends the loan.
	LoadBytes(dst Bytes, pix []uint8, stride int)
	// LoadFloats fills a kept plane from rows with no padding.
	LoadFloats(dst Floats, pix []float32)
	// Swap exchanges the pixels of two kept planes of one size.
	Swap(a, b *Plane)
	Close()
}

// Compiled is a program that is ready to run. Running it allocates nothing.
type Compiled interface {
	// Run runs the program, and tells spent, if not nil, the time that its stages took.
	Run(spent func(stage string, d time.Duration)) error
}
