// Package cl calls the system's OpenCL 1.2 library, which it loads at run time, with no cgo.
package cl

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// function is an entry point of the library.
type function struct {
	name    string
	address uintptr
}

var functions []*function

func declare(name string) *function {
	functions = append(functions, &function{name: name})
	return functions[len(functions)-1]
}

var load = sync.OnceValue(func() error {
	if bits.UintSize < 64 { // the calls pass 64-bit flags as one word
		return errors.New("OpenCL needs a 64-bit build")
	}
	find, err := openLibrary()
	for i := 0; err == nil && i < len(functions); i++ {
		functions[i].address, err = find(functions[i].name)
	}
	return err
})

// call calls a function that returns a status.
//
//go:uintptrescapes
func (f *function) call(args ...uintptr) error {
	status, _, _ := purego.SyscallN(f.address, args...)
	return f.check(int32(status))
}

// create calls a function that returns an object, and takes the address of a status after these arguments.
//
//go:uintptrescapes
func (f *function) create(args ...uintptr) (uintptr, error) {
	var status int32
	object := f.callWith(args, uintptr(unsafe.Pointer(&status)))
	return object, f.check(status)
}

// callWith appends arguments that are addresses, which the directive keeps valid during the call.
//
//go:uintptrescapes
func (f *function) callWith(args []uintptr, more ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(f.address, slices.Concat(args, more)...)
	return result
}

// release calls a function that frees an object, if there is one. Nothing could be done about a failure.
func (f *function) release(object uintptr) {
	if object != 0 {
		_ = f.call(object)
	}
}

// ErrOutOfMemory is wrapped by the errors of calls that failed for want of memory.
var ErrOutOfMemory = errors.New("the GPU is out of memory")

func (f *function) check(status int32) error {
	const success, allocationFailure, outOfResources, outOfHostMemory = 0, -4, -5, -6
	switch status {
	case success:
		return nil
	case allocationFailure, outOfHostMemory:
		return fmt.Errorf("%w (%s gave OpenCL error %d)", ErrOutOfMemory, f.name, status)
	case outOfResources: // which drivers also say of a device that has failed
		return fmt.Errorf("%w, or has failed (%s gave OpenCL error %d)", ErrOutOfMemory, f.name, status)
	}
	return fmt.Errorf("%s gave OpenCL error %d", f.name, status)
}

// query calls one of the clGet…Info functions. It returns nothing if that fails.
func query[T any](f *function, subject ...uintptr) []T {
	var size uintptr
	if int32(f.callWith(subject, 0, 0, uintptr(unsafe.Pointer(&size)))) != 0 || size == 0 {
		return nil
	}
	values := make([]T, (size+unsafe.Sizeof(*new(T))-1)/unsafe.Sizeof(*new(T)))
	if int32(f.callWith(subject, size, uintptr(unsafe.Pointer(&values[0])), 0)) != 0 {
		return nil
	}
	return values
}

// number returns a figure of 32 or 64 bits, or 0.
func number(f *function, subject ...uintptr) int {
	return int(append(query[uint64](f, subject...), 0)[0])
}

func text(f *function, subject ...uintptr) string {
	return strings.Trim(string(query[byte](f, subject...)), "\x00 \n")
}
