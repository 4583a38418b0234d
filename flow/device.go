package flow

import "github.com/adaflow/adaflow/internal/plane"

// Device is a processor other than the CPU, which any number of estimators may share. Package flow/gpu opens one.
type Device interface {
	// String names the hardware.
	String() string
	// Attach is for this module's solvers alone: it returns one solver's share of the device.
	Attach() plane.Device
}

// Attach is for this module's solvers alone: it returns a share of the device, or else the CPU, as the options set it.
func (o Options) Attach() plane.Device {
	if o.Device != nil {
		return o.Device.Attach()
	}
	return plane.NewCPU(o.Instructions.widest(), o.Threads)
}
