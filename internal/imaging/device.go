// Package imaging builds and runs the programs that denoise and segment pictures, and holds what they share with stereo.
package imaging

import (
	"errors"
	"fmt"

	"github.com/adaflow/adaflow/adaptive"
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/plane"
	"github.com/adaflow/adaflow/internal/relax"
)

// Host is the device that a public solver runs on, and its record of the energy.
type Host struct {
	Device plane.Device
	// Trace is nil unless the energy is recorded.
	Trace         *relax.Trace
	Width, Height int
}

// Open checks a size and options, and opens the device that they ask for.
func Open(width, height int, options flow.Options, trace bool) (*Host, error) {
	if err := errors.Join(flow.CheckSize(width, height), options.Validate()); err != nil {
		return nil, err
	}
	h := &Host{Device: options.Attach(), Width: width, Height: height}
	if trace {
		h.Trace = &relax.Trace{}
	}
	return h, nil
}

// Check reports whether the device is open, and whether each plane is of the right size or nil.
func (h *Host) Check(planes ...[]float32) error {
	if h.Device == nil {
		return errors.New("the solver is closed")
	}
	for _, p := range planes {
		if p != nil && len(p) != h.Width*h.Height {
			return fmt.Errorf("a plane of %d×%d must hold %d values, not %d", h.Width, h.Height, h.Width*h.Height, len(p))
		}
	}
	return nil
}

// Energy returns the last run's energies, or nil.
func (h *Host) Energy() []adaptive.Iteration {
	if h.Trace == nil {
		return nil
	}
	return h.Trace.Iterations
}

// Close frees the device.
func (h *Host) Close() {
	if h.Device != nil {
		h.Device.Close()
		h.Device = nil
	}
}

// ErrNotFinite is the result of a picture that holds NaN or an infinity.
var ErrNotFinite = errors.New("the picture holds values that are not finite numbers")
