package cl

import (
	"fmt"
	"unsafe"
)

var (
	createContext           = declare("clCreateContext")
	createProgramWithSource = declare("clCreateProgramWithSource")
	buildProgram            = declare("clBuildProgram")
	getProgramBuildInfo     = declare("clGetProgramBuildInfo")
	releaseProgram          = declare("clReleaseProgram")
	createKernel            = declare("clCreateKernel")
	getKernelWorkGroupInfo  = declare("clGetKernelWorkGroupInfo")
	setKernelArg            = declare("clSetKernelArg")
	releaseKernel           = declare("clReleaseKernel")
	createBuffer            = declare("clCreateBuffer")
	releaseMemObject        = declare("clReleaseMemObject")
)

const (
	contextPlatform     = 0x1084
	programBuildLog     = 0x1183
	kernelWorkGroupSize = 0x11B0
	memReadWrite        = 1 << 0
	memAllocHostPointer = 1 << 4
)

// Context is a device in use. It is safe for concurrent use, and lasts as long as the process.
type Context struct {
	Device
	handle uintptr
}

// Open begins to use the device.
func (d Device) Open() (*Context, error) {
	properties := [...]uintptr{contextPlatform, d.platform, 0}
	handle, err := createContext.create(uintptr(unsafe.Pointer(&properties)), 1, uintptr(unsafe.Pointer(&d.id)), 0, 0)
	return &Context{d, handle}, err
}

// Program is compiled source.
type Program struct{ handle, device uintptr }

func cString(s string) unsafe.Pointer { return unsafe.Pointer(unsafe.StringData(s + "\x00")) }

// Build compiles OpenCL C.
func (c *Context) Build(source, options string) (Program, error) {
	sources := [...]unsafe.Pointer{cString(source)}
	handle, err := createProgramWithSource.create(c.handle, 1, uintptr(unsafe.Pointer(&sources)), 0)
	if err != nil {
		return Program{}, err
	}
	if err := buildProgram.call(handle, 0, 0, uintptr(cString(options)), 0, 0); err != nil {
		defer releaseProgram.release(handle)
		return Program{}, fmt.Errorf("%w: %s", err, text(getProgramBuildInfo, handle, c.id, programBuildLog))
	}
	return Program{handle, c.id}, nil
}

// Kernel is a function of a program, with its own arguments.
type Kernel uintptr

// Kernel returns a new instance of the named function, and the most work items that a group of it may have.
func (p Program) Kernel(name string) (k Kernel, maxGroup int, err error) {
	handle, err := createKernel.create(p.handle, uintptr(cString(name)))
	if err != nil {
		return 0, 0, fmt.Errorf("%s: %w", name, err)
	}
	return Kernel(handle), number(getKernelWorkGroupInfo, handle, p.device, kernelWorkGroupSize), nil
}

// SetInts sets an argument that is an int or a vector of them.
func (k Kernel) SetInts(index int, values ...int32) error {
	return setKernelArg.call(uintptr(k), uintptr(index), uintptr(4*len(values)), uintptr(unsafe.Pointer(&values[0])))
}

// Release frees the kernel.
func (k Kernel) Release() { releaseKernel.release(uintptr(k)) }

// Buffer is memory on the device.
type Buffer uintptr

// NewBuffer returns a buffer of the given bytes. A driver may find that it has no room only at first use.
func (c *Context) NewBuffer(size int) (Buffer, error) {
	handle, err := createBuffer.create(c.handle, memReadWrite, uintptr(size), 0)
	return Buffer(handle), err
}

// Release frees the buffer, once the commands that use it are done.
func (b Buffer) Release() { releaseMemObject.release(uintptr(b)) }
