package plane

import "slices"

// pixelsPerTurn is about how much a step does before the next has its turn.
const pixelsPerTurn = 1024

// rowsPerTurn is for the coarsest step. The finest does at least two.
func (p *pass) rowsPerTurn() int {
	zoom := p.coarsest - p.finest
	return max(max(pixelsPerTurn/max(p.width<<zoom, 1), 2)>>zoom, 1)
}

// demand is what a step reads of a plane, in the plane's pixels. Its oldest row is counted from the pass's own, like a halo.
type demand struct{ haloX, haloY, oldestRow int }

func (s *fusedStep) demandOn(use Use) demand {
	reachX, reachY := use.reach()
	switch use.Access {
	case Fine: // a read of bytes brings the next one too
		return demand{2*s.haloX + reachX + 1, 2*s.haloY + reachY, 2*s.haloY - reachY}
	case Coarse:
		return demand{Half(s.haloX) + reachX, Half(s.haloY) + reachY, s.haloY/2 - reachY}
	}
	return demand{s.haloX + reachX, s.haloY + reachY, s.haloY - reachY}
}

// plan works back from the last step to find each step's halo and each ring's length.
// A plane that outlives the pass is written whole, unless the pass has several tiles and they would overlap in it.
func (p *pass) plan(outlives func(*Plane) bool, tiled bool) {
	demands := map[*Plane]demand{}
	p.rings = map[*Plane]int{}
	for i := len(p.steps) - 1; i >= 0; i-- {
		step := &p.steps[i]
		outputs := step.outputs()
		for _, ref := range outputs {
			d := demands[ref.Plane]
			step.haloX, step.haloY = max(step.haloX, d.haloX), max(step.haloY, d.haloY)
		}
		for _, use := range step.Uses() {
			if use.Access != Set && use.Access != Gather {
				own := step.demandOn(use)
				if d, seen := demands[use.Ref.Plane]; seen {
					own = demand{max(own.haloX, d.haloX), max(own.haloY, d.haloY), min(own.oldestRow, d.oldestRow)}
				}
				demands[use.Ref.Plane] = own
			}
		}
		var spills []fusedStep
		for _, ref := range outputs {
			output := ref.Plane
			if outlives(output) {
				if !tiled || step.haloX == 0 && step.haloY == 0 {
					continue
				}
				copyOut := Step{Width: step.Width, Height: step.Height, From: Floats{Ref{Plane: output}}}
				spills = append(spills, fusedStep{Step: copyOut, level: step.level, haloY: step.haloY, spill: true})
			}
			oldestRow := step.haloY
			if d, read := demands[output]; read {
				oldestRow = d.oldestRow
			}
			p.rings[output] = min(step.haloY-oldestRow+p.rowsPerTurn()<<p.zoom(step), step.Height)
		}
		p.steps = slices.Insert(p.steps, i+1, spills...)
	}
}
