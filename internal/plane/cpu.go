package plane

import (
	"slices"
	"time"
	"unsafe"
)

// CPU is the [Device] that runs generated vector code on threads.
type CPU struct {
	set    InstructionSet
	team   *team
	tables rowTables
	// arenas hold each thread's rings. Every pass uses the same bytes again, so they stay in the cache.
	arenas    []unsafe.Pointer
	arenaSize int
	// scratch holds the whole planes that pass from one pass to another.
	scratch Scratch[unsafe.Pointer]
}

// NewCPU returns a device that uses an instruction set from [Supported].
func NewCPU(set InstructionSet, threads int) *CPU {
	return &CPU{set: set, team: newTeam(threads), tables: rowTables{}, arenas: make([]unsafe.Pointer, threads), scratch: Scratch[unsafe.Pointer]{}}
}

// Close stops the threads.
func (c *CPU) Close() { c.team.stop() }

// Swap implements [Device].
func (c *CPU) Swap(a, b *Plane) { a.memory, b.memory = c.whole(b), c.whole(a) }

// LoadBytes implements [Device].
func (c *CPU) LoadBytes(dst Bytes, pix []uint8, stride int) {
	dst.lent.pix, dst.lent.stride = pix, stride
}

// LoadFloats implements [Device].
func (c *CPU) LoadFloats(dst Floats, pix []float32) {
	dst.bind(c.whole(dst.Plane))
	for y := range dst.Height {
		writeRow(&dst.Ref, y, 0, pix[y*dst.Width:][:dst.Width])
	}
}

func (p *Plane) size() int { return p.stride() * p.Height }

// whole returns the memory of a plane that is stored whole, taking it at first use.
func (c *CPU) whole(p *Plane) memory {
	if p.memory.origin == nil {
		p.memory = memory{allocate(p.size()), c.tables.of(p, p.Height)}
	}
	return p.memory
}

// Compile implements [Device].
func (c *CPU) Compile(program *Program) (Compiled, error) {
	passes := schedule(program, len(c.arenas))
	c.placeWholePlanes(passes)
	compiled := &cpuProgram{team: c.team}
	for _, p := range passes {
		compiled.passes = append(compiled.passes, c.prepare(p))
	}
	return compiled, nil
}

// placeWholePlanes gives memory to the planes that cross passes, reusing that of planes no longer read.
func (c *CPU) placeWholePlanes(passes []*pass) {
	var moments [][]*Plane
	for _, p := range passes {
		moments = append(moments, p.wholePlanes())
	}
	for plane, block := range c.scratch.Place(moments, (*Plane).size, allocate) {
		plane.memory = memory{block, c.tables.of(plane, plane.Height)}
	}
	for _, plane := range slices.Concat(moments...) {
		c.whole(plane)
	}
}

func (p *pass) wholePlanes() (planes []*Plane) {
	for _, step := range p.steps {
		if step.spill {
			planes = append(planes, step.From.Plane)
		}
		for _, use := range step.Uses() {
			if p.rings[use.Ref.Plane] == 0 {
				planes = append(planes, use.Ref.Plane)
			}
		}
	}
	return planes
}

// prepare cuts a pass into tiles and gives each thread its own kernels, bound to its own rings.
func (c *CPU) prepare(p *pass) *cpuPass {
	prepared := &cpuPass{pass: p, set: c.set}
	if p.call != nil {
		return prepared
	}
	offsets, size := map[*Plane]int{}, 0
	for _, step := range p.steps {
		for _, use := range step.Uses() {
			if plane := use.Ref.Plane; use.Access == Set && p.rings[plane] > 0 {
				offsets[plane] = size
				size += p.rings[plane] * plane.stride()
			}
		}
	}
	if size > c.arenaSize {
		c.arenaSize = size
		clear(c.arenas) // passes that are already prepared keep the smaller ones
	}
	threads := len(c.arenas)
	if len(prepared.tiles) == 1 {
		threads = 1
	}
	for thread := range threads {
		if c.arenas[thread] == nil {
			c.arenas[thread] = allocate(c.arenaSize)
		}
		w := &worker{steps: make([]boundStep, len(p.steps))}
		for i, step := range p.steps {
			bound := &w.steps[i]
			bound.fusedStep = step
			uses := []Use{{Ref: &bound.From.Ref}}
			if step.Kernel != nil {
				bound.Kernel = Clone(step.Kernel)
				uses = bound.Kernel.Uses()
			} else if step.fetch.Plane != nil {
				uses = bound.Uses()
			}
			for _, use := range uses {
				if plane := use.Ref.Plane; p.rings[plane] > 0 {
					use.Ref.bind(memory{unsafe.Add(c.arenas[thread], offsets[plane]), c.tables.of(plane, p.rings[plane])})
				} else {
					w.whole = append(w.whole, use.Ref)
				}
			}
			if step.Kernel != nil && step.To != nil {
				bound.direct = bound.outputs()[0]
				bound.direct.bind(memory{rows: c.tables.spaced(bound.direct.Plane, step.Height, 4*step.Width)})
			}
			if step.spill {
				bound.spillTo.Plane = step.From.Plane
				w.whole = append(w.whole, &bound.spillTo)
			}
		}
		prepared.workers = append(prepared.workers, w)
	}
	return prepared
}

type cpuProgram struct {
	team   *team
	passes []*cpuPass
}

func (c *cpuProgram) Run(spent func(stage string, d time.Duration)) error {
	start := time.Now()
	for i, p := range c.passes {
		if p.call != nil {
			p.call()
		} else {
			c.team.share(p, len(p.tiles))
		}
		if spent != nil && (i+1 == len(c.passes) || c.passes[i+1].stage != p.stage) {
			now := time.Now()
			spent(p.stage, now.Sub(start))
			start = now
		}
	}
	return nil
}
