package flow

import (
	"slices"

	"github.com/adaflow/adaflow/internal/plane"
)

// Instructions caps the vector instructions that an estimator may use. It takes the widest that the processor has
// within the cap. Results differ between them by rounding, which can tip a choice between two equally good vectors.
type Instructions string

// The caps, from the narrowest to the widest.
const (
	Portable Instructions = "portable" // plain Go, many times slower
	NEON     Instructions = "neon"
	AVX2     Instructions = "avx2"
	AVX512   Instructions = "avx512"
	Widest   Instructions = "" // no cap
)

// caps is in the order of plane's instruction sets.
var caps = []Instructions{Portable, NEON, AVX2, AVX512, Widest}

// InUse returns the instructions that this processor runs under the cap.
func (i Instructions) InUse() Instructions { return caps[i.widest()] }

func (i Instructions) widest() (widest plane.InstructionSet) {
	for _, set := range plane.Supported() {
		if int(set) <= slices.Index(caps, i) {
			widest = set
		}
	}
	return widest
}
