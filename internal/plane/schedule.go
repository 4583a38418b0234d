package plane

import "slices"

// A pass is a run of steps that a CPU does together, a few rows at a time, so that the planes
// between them live in small rings and never leave the cache. Each tile recomputes the halo that it needs.
type pass struct {
	// width and height are those of the coarsest step. Tiles and turns count in its pixels.
	width, height int
	stage         string
	call          func()
	steps         []fusedStep
	// finest and coarsest are the extremes of the steps' levels.
	finest, coarsest int
	// rings has the number of rows of each plane that lives in a ring.
	rings map[*Plane]int
	tiles []Region
}

// fusedStep is a step with its place in a pass. If it has both a Kernel and To, the kernel writes there.
type fusedStep struct {
	Step
	// level counts halvings from the size of the pass's first step.
	level int
	// haloX and haloY say how far outside a tile later steps read this one's outputs, in its own pixels.
	// The step also runs haloY rows ahead of the pass.
	haloX, haloY int
	// spill makes the step a copy of From out of its ring, for later passes.
	spill bool
	// fetch, if it has a plane, makes the step a copy of the host's rows into that plane's ring.
	fetch Ref
}

// Uses returns the planes that the step reads and writes.
func (s *fusedStep) Uses() []Use {
	if s.fetch.Plane != nil {
		return []Use{{Ref: &s.fetch, Access: Set, PixelSize: 1}}
	}
	return s.Step.Uses()
}

func (s *fusedStep) outputs() (refs []*Ref) {
	for _, use := range s.Uses() {
		if use.Access == Set {
			refs = append(refs, use.Ref)
		}
	}
	return refs
}

const (
	// maxHalo ends a pass before the halos and rings of its early steps cost more than a trip to memory.
	maxHalo = 24
	// maxZoom is the most halvings between two steps of a pass, each of which doubles the halos of the finer.
	maxZoom = 2
)

// place is where a pass writes a plane: at which level, and with how many rows of halo behind it.
type place struct{ level, depth int }

// schedule cuts a program into passes.
func schedule(program *Program, threads int) []*pass {
	var passes []*pass
	var written map[*Plane]place // by the last pass
	lastReader, readers := map[*Plane]*pass{}, map[*Plane]int{}
	for _, step := range program.LiveSteps() {
		at, fuses := place{}, false
		if len(passes) > 0 {
			at, fuses = passes[len(passes)-1].placeFor(&step, written)
		}
		if !fuses {
			passes = append(passes, &pass{width: step.Width, height: step.Height, stage: step.Stage, call: step.Call})
			written, at = map[*Plane]place{}, place{}
		}
		current := passes[len(passes)-1]
		for _, use := range step.Uses() {
			plane := use.Ref.Plane
			if _, fetched := written[plane]; plane.isBytes() && !fetched {
				written[plane] = place{level: at.level + use.levelsUp()}
				current.add(fusedStep{Step: Step{Width: plane.Width, Height: plane.Height}, level: written[plane].level, fetch: Ref{Plane: plane}})
			}
			if use.Access == Set {
				written[plane] = at
			} else {
				lastReader[plane] = current
				readers[plane]++
			}
		}
		current.add(fusedStep{Step: step, level: at.level})
	}
	for _, p := range passes {
		outlives := func(plane *Plane) bool {
			return !plane.isBytes() && (plane.Kept || lastReader[plane] != nil && lastReader[plane] != p)
		}
		if p.call == nil {
			p.exportDirectly(readers)
			p.plan(outlives, false)
			if p.tiles = p.cut(threads); len(p.tiles) > 1 {
				p.plan(outlives, true)
			}
		}
	}
	return passes
}

func (p *pass) add(step fusedStep) {
	if step.level > p.coarsest {
		p.width, p.height = step.Width, step.Height
	}
	p.steps, p.finest, p.coarsest = append(p.steps, step), min(p.finest, step.level), max(p.coarsest, step.level)
}

// exportDirectly hands an export to the kernel just before it, if that has no other output or reader.
// The host's rows have no room for a part of a vector, so the width must be of whole ones.
func (p *pass) exportDirectly(readers map[*Plane]int) {
	for i := len(p.steps) - 1; i > 0; i-- {
		export, writer := &p.steps[i], &p.steps[i-1]
		if export.To == nil || writer.Kernel == nil || export.Width%lanes != 0 || export.From.Kept || readers[export.From.Plane] > 1 {
			continue
		}
		if outputs := writer.outputs(); len(outputs) == 1 && outputs[0].Plane == export.From.Plane {
			writer.To = export.To
			p.steps = slices.Delete(p.steps, i, i+1)
			i--
		}
	}
}

// zoom is the number of halvings from a step's size to the pass's.
func (p *pass) zoom(step *fusedStep) int { return p.coarsest - step.level }

// levelsUp is the level of the plane, less that of the kernel.
func (u Use) levelsUp() int { return map[Access]int{Fine: -1, Coarse: 1}[u.Access] }

// placeFor says where a step would write if it joined the pass, and whether it may.
// It must read what the pass has written, or else be of the last step's size.
func (p *pass) placeFor(step *Step, written map[*Plane]place) (at place, fuses bool) {
	last, linked := &p.steps[len(p.steps)-1], false
	at.level = last.level
	for _, use := range step.Uses() {
		from, inPass := written[use.Ref.Plane]
		if !inPass {
			continue
		}
		level := from.level - use.levelsUp()
		if use.Access == Gather || linked && level != at.level {
			return at, false
		}
		_, reachY := use.reach()
		at, linked = place{level, max(at.depth, (from.depth+reachY)<<(1+use.levelsUp())>>1)}, true
	}
	return at, p.call == nil && step.Call == nil && step.Stage == p.stage &&
		(linked || step.Width == last.Width && step.Height == last.Height) &&
		at.depth <= maxHalo && max(at.level-p.finest, p.coarsest-at.level) <= maxZoom
}
