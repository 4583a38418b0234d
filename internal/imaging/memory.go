package imaging

import (
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/plane"
)

// Memory blends each plane of a video's frame with the blend before it, drawn back along the flow.
type Memory struct {
	design   *DenoiseDesign
	device   plane.Device
	flow     kernel.Flow
	channels []*memoryChannel
	program  plane.Compiled
}

type memoryChannel struct {
	noisy, previous plane.Floats
	noise           noiseMap
	blended         []float32
}

// NewMemory returns a memory for frames whose brightness has the given size, and whose two colours have half that.
func NewMemory(device plane.Device, width, height int, design *DenoiseDesign) (m *Memory, err error) {
	m = &Memory{design: design, device: device, flow: kernel.Flow{U: plane.NewFloats(width, height), V: plane.NewFloats(width, height)}}
	program := &plane.Program{}
	for _, zoom := range []int{1, 2, 2} {
		s := steps{program, (width + zoom - 1) / zoom, (height + zoom - 1) / zoom}
		c := &memoryChannel{noisy: plane.NewFloats(s.width, s.height), previous: plane.NewFloats(s.width, s.height), noise: noiseMap{NoiseConstants: &design.Noise}}
		m.channels = append(m.channels, c)
		noise := c.noise.build(s, c.noisy)
		change := add(s, &kernel.Carry{Flow: m.flow, Previous: c.previous, Noisy: c.noisy, Zoom: int32(zoom), Shrink: 1 / float32(zoom)}).Change
		s.Export(&c.blended, add(s, &kernel.Remember{Noisy: c.noisy, Noise: noise, Change: change, Remembering: &design.Memory}).Out)
	}
	m.program, err = device.Compile(program)
	return m, err
}

// Blend changes the noisy planes in place. The flow is from them back to the previous ones.
// A known noise above 0 replaces the estimate.
func (m *Memory) Blend(noisy, previous [3][]float32, back *flow.Field, known float32) error {
	m.device.LoadFloats(m.flow.U, back.U)
	m.device.LoadFloats(m.flow.V, back.V)
	for i, c := range m.channels {
		m.device.LoadFloats(c.noisy, noisy[i])
		m.device.LoadFloats(c.previous, previous[i])
		c.noise.configure(known)
		c.blended = noisy[i]
	}
	return m.program.Run(nil)
}
