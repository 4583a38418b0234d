package plane

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// InstructionSet selects one of the generated forms of a kernel.
type InstructionSet uint8

// The instruction sets, from the narrowest to the widest.
const (
	Portable InstructionSet = iota
	NEON
	AVX2
	AVX512
)

func (s InstructionSet) String() string { return [...]string{"portable", "neon", "avx2", "avx512"}[s] }

// Supported returns the instruction sets that this processor runs, the widest last.
func Supported() []InstructionSet {
	sets := []InstructionSet{Portable}
	if runtime.GOARCH == "arm64" {
		return append(sets, NEON)
	}
	if x := cpu.X86; runtime.GOARCH == "amd64" && x.HasAVX2 && x.HasFMA {
		sets = append(sets, AVX2)
		if x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ {
			sets = append(sets, AVX512)
		}
	}
	return sets
}
