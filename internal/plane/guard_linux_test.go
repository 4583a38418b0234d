package plane_test

import (
	"fmt"
	"os"
	"syscall"
	"testing"

	"github.com/adaflow/adaflow/internal/kernel/kerneltest"
	"github.com/adaflow/adaflow/internal/plane"
)

// A kernel that strays from a plane's block hits a page that it may not touch, and the test crashes.
func TestKernelsStayWithinTheirPlanes(t *testing.T) {
	page := os.Getpagesize()
	for _, set := range plane.Supported() {
		for _, side := range []string{"start", "end"} {
			t.Run(fmt.Sprint(set, "/", side), func(t *testing.T) {
				plane.AllocateWith(t, func(size int) []byte {
					inner := (size + page - 1) / page * page
					block, err := syscall.Mmap(-1, 0, inner+2*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
					if err == nil {
						err = syscall.Mprotect(block[page:page+inner], syscall.PROT_READ|syscall.PROT_WRITE)
					}
					if err != nil {
						t.Fatal(err)
					}
					t.Cleanup(func() { _ = syscall.Munmap(block) })
					if side == "start" {
						return block[page:][:size]
					}
					return block[page+inner-size:][:size]
				})
				kerneltest.Check(t, func() plane.Device { return plane.NewCPU(set, 1) })
			})
		}
	}
}
