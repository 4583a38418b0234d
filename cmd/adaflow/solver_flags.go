package main

import (
	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/flow/gpu"
)

// solverFlags are the flags of every command that computes flow.
type solverFlags struct {
	Preset       flow.Preset       `group:"Solver" enum:"fast,balanced,best,paper" default:"balanced" help:"Speed against accuracy: ${enum}."`
	Threads      *int              `group:"Solver" placeholder:"N" help:"Threads to use (default: one for each CPU)."`
	Static       *float32          `group:"Solver" placeholder:"LAMBDA" help:"Hold λ at this value, between 0 and 1, instead of adapting it."`
	Device       string            `group:"Solver" enum:"cpu,gpu" default:"cpu" help:"Where to solve: cpu, or gpu for the best OpenCL device."`
	Instructions flow.Instructions `group:"Solver" enum:"avx512,avx2,neon,portable" default:"avx512" env:"ADAFLOW_INSTRUCTIONS" help:"The widest vector instructions to use, if the CPU has them: ${enum}."`
}

// options returns the solver's options, with the GPU opened if it is wanted.
func (f solverFlags) options() (flow.Options, error) {
	options, err := f.jobOptions()
	if err == nil && f.onGPU() {
		options.Device, err = gpu.Open()
	}
	return options, err
}

func (f solverFlags) onGPU() bool { return f.Device == "gpu" }

// jobOptions leaves the device out, for work that may be done on another machine. Its errors are usage errors.
func (f solverFlags) jobOptions() (flow.Options, error) {
	options := f.Preset.Options()
	options.Instructions = f.Instructions
	if f.Threads != nil {
		options.Threads = *f.Threads
	}
	if f.Static != nil {
		options.Rule.Static, options.Rule.Constant = true, *f.Static
	}
	if err := options.Validate(); err != nil {
		return options, usageError{err}
	}
	return options, nil
}
