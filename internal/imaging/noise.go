package imaging

import (
	"math"

	"github.com/adaflow/adaflow/internal/kernel"
	"github.com/adaflow/adaflow/internal/plane"
)

// NoiseConstants are those of the estimate of the noise.
type NoiseConstants struct {
	kernel.Texture
	// Reach is the say of each wider neighbourhood, beside that of the one half as wide.
	Reach float32
}

const (
	// blockLevels is how many times a plane is halved to give the blocks that vote, and widerLevels to pool their votes.
	blockLevels, widerLevels = 3, 3
	// leastNoise, in grey levels, is a tenth of a step of 16 bits.
	leastNoise = 4e-4
)

// noiseMap estimates the standard deviation of the noise at each pixel of a plane.
type noiseMap struct {
	*NoiseConstants
	reach, source  [3]float32
	blocks, detail []float32
}

// configure takes the noise that is known, or 0 to estimate it.
func (n *noiseMap) configure(known float32) {
	n.reach, n.source = [3]float32{1, n.Reach}, [3]float32{1, 0}
	if known > 0 {
		n.source = [3]float32{0, known}
	}
}

// build adds the estimate. Where a block is textured, the flatter blocks around it decide.
func (n *noiseMap) build(s steps, f plane.Floats) plane.Floats {
	sizes := []steps{s}
	for i := range blockLevels {
		sizes = append(sizes, steps{s.Program, plane.Half(sizes[i].width), plane.Half(sizes[i].height)})
	}
	detail := add(sizes[1], &kernel.Detail{In: f})
	finest, broad := detail.Finest, detail.Broad
	for range blockLevels - 1 {
		finest, broad = s.halve(finest), s.halve(broad)
	}
	blocks := sizes[blockLevels]
	votes := add(blocks, &kernel.VoteNoise{Finest: finest, Broad: broad, Texture: &n.Texture}).Out
	votes = kernel.Votes{Sum: n.pool(blocks, votes.Sum, widerLevels), Weight: n.pool(blocks, votes.Weight, widerLevels)}
	sigma := blocks.mix(&n.source, add(blocks, &kernel.Tally{Votes: votes}).Out, blocks.fill(1))
	n.blocks, n.detail = s.export(sigma), s.export(broad)
	for i := blockLevels - 1; i >= 0; i-- {
		sigma = sizes[i].double(sigma)
	}
	return sigma
}

func (n *noiseMap) pool(s steps, f plane.Floats, levels int) plane.Floats {
	if levels == 0 {
		return f
	}
	half := s.halve(f)
	return s.mix(&n.reach, f, s.double(n.pool(s.like(half), half, levels-1)))
}

// overall returns the root mean square of the map, and the share of the plane's detail that is noise.
func (n *noiseMap) overall() (sigma, share float32) {
	var noise, detail float64
	for i, block := range n.blocks {
		noise += float64(block * block)
		detail += float64(n.detail[i])
	}
	if !(detail <= math.MaxFloat64) {
		noise = detail // the map may hide that a pixel is not finite
	}
	floor := leastNoise * leastNoise * float64(len(n.blocks))
	return sqrt(float32((noise + floor) / float64(len(n.blocks)))), float32(min((noise+floor)/(detail+floor), 1))
}
