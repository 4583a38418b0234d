package plane

import (
	"testing"
	"unsafe"
)

// AllocateWith takes planes' memory from a function that returns a block of exactly the given size.
func AllocateWith(t *testing.T, block func(size int) []byte) {
	usual := allocate
	t.Cleanup(func() { allocate = usual })
	allocate = func(size int) unsafe.Pointer { return unsafe.Pointer(&block(size + slack)[cacheLine]) }
}
