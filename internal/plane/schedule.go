package plane

import (
	"slices"
)

// A pass is a run of steps of one size that a CPU does together, a few rows at a time, so that the planes
// between them live in small rings and never leave the cache. Each tile recomputes the halo that it needs.
type pass struct {
	width, height int
	stage         string
	call          func()
	steps         []fusedStep
	// rings has the number of rows of each plane that lives in a ring.
	rings map[*Plane]int
}

// fusedStep is a step with its place in a pass.
type fusedStep struct {
	Step
	// haloX and haloY say how far outside a tile later steps read this one's outputs.
	// The step also runs haloY rows ahead of the pass's last.
	haloX, haloY int
	// spill makes the step a copy of From out of its ring, for later passes.
	spill bool
}

const (
	// pixelsPerTurn is about how much a step does before the next has its turn.
	pixelsPerTurn = 1024
	// maxHalo ends a pass before the halos and rings of its early steps cost more than a trip to memory.
	maxHalo = 24
)

// schedule cuts a program into passes.
func schedule(program *Program) []*pass {
	var passes []*pass
	var depth map[*Plane]int // rows of halo behind each plane that the last pass writes
	lastReader := map[*Plane]*pass{}
	for _, step := range program.LiveSteps() {
		stepDepth, fuses := depthIn(depth, &step)
		if n := len(passes); n == 0 || !fuses || !passes[n-1].accepts(&step) {
			passes = append(passes, &pass{width: step.Width, height: step.Height, stage: step.Stage, call: step.Call})
			depth, stepDepth = map[*Plane]int{}, 0
		}
		current := passes[len(passes)-1]
		current.steps = append(current.steps, fusedStep{Step: step})
		for _, use := range step.Uses() {
			if use.Access == Set {
				depth[use.Ref.Plane] = stepDepth
			} else {
				lastReader[use.Ref.Plane] = current
			}
		}
	}
	for _, p := range passes {
		p.plan(func(plane *Plane) bool { return plane.Kept || lastReader[plane] != nil && lastReader[plane] != p })
	}
	return passes
}

func (p *pass) rowsPerTurn() int { return max(pixelsPerTurn/max(p.width, 1), 2) }

func (p *pass) accepts(step *Step) bool {
	return p.call == nil && step.Call == nil && step.Width == p.width && step.Height == p.height && step.Stage == p.stage
}

func depthIn(depths map[*Plane]int, step *Step) (depth int, fuses bool) {
	for _, use := range step.Uses() {
		if d, inPass := depths[use.Ref.Plane]; inPass {
			if use.Access != At {
				return 0, false
			}
			_, reachY := use.reach()
			depth = max(depth, d+reachY)
		}
	}
	return depth, depth <= maxHalo
}

// plan works back from the last step to find each step's halo and each ring's length.
func (p *pass) plan(outlivesPass func(*Plane) bool) {
	// oldestRow is counted from the pass's own row, like a halo.
	type demand struct{ haloX, haloY, oldestRow int }
	demands := map[*Plane]demand{}
	p.rings = map[*Plane]int{}
	for i := len(p.steps) - 1; i >= 0; i-- {
		step := &p.steps[i]
		var outputs []*Plane
		for _, use := range step.Uses() {
			if d := demands[use.Ref.Plane]; use.Access == Set {
				step.haloX, step.haloY = max(step.haloX, d.haloX), max(step.haloY, d.haloY)
				outputs = append(outputs, use.Ref.Plane)
			}
		}
		for _, use := range step.Uses() {
			if use.Access == At {
				reachX, reachY := use.reach()
				d, seen := demands[use.Ref.Plane]
				if !seen || step.haloY-reachY < d.oldestRow {
					d.oldestRow = step.haloY - reachY
				}
				d.haloX, d.haloY = max(d.haloX, step.haloX+reachX), max(d.haloY, step.haloY+reachY)
				demands[use.Ref.Plane] = d
			}
		}
		var spills []fusedStep
		for _, output := range outputs {
			if outlivesPass(output) {
				if step.haloX == 0 && step.haloY == 0 {
					continue // tiles do not overlap, so they can share the whole plane
				}
				spills = append(spills, fusedStep{Step: Step{From: Floats{Ref{Plane: output}}}, haloY: step.haloY, spill: true})
			}
			oldestRow := step.haloY
			if d, read := demands[output]; read {
				oldestRow = d.oldestRow
			}
			p.rings[output] = min(step.haloY-oldestRow+p.rowsPerTurn(), p.height)
		}
		p.steps = slices.Insert(p.steps, i+1, spills...)
	}
}
