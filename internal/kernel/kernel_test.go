package kernel_test

import (
	"testing"

	"github.com/adaflow/adaflow/internal/kernel/kerneltest"
	"github.com/adaflow/adaflow/internal/plane"
)

func TestEveryKernelAgreesWithItsSource(t *testing.T) {
	for _, set := range plane.Supported()[1:] {
		t.Run(set.String(), func(t *testing.T) {
			kerneltest.Check(t, func() plane.Device { return plane.NewCPU(set, 1) })
		})
	}
}
