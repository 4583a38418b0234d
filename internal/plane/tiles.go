package plane

import "unsafe"

const (
	// ringBytes is how much of a core's second-level cache the rings of one tile may fill.
	ringBytes = 640 << 10
	// minStrip is the narrowest tile, below which halos cost more than cache misses.
	minStrip = 256
	// minShare is the least work, in pixels times steps, that is worth waking a thread for.
	minShare = 25_000
)

// cut divides a pass into strips whose rings fit the cache, and those into bands until all threads have work.
func (p *pass) cut(threads int) []Region {
	bytes, work := 1, 0
	for plane, rows := range p.rings {
		bytes += rows * plane.Width * plane.PixelSize
	}
	for _, step := range p.steps {
		work += step.Width * step.Height
	}
	strips := min(ceilDiv(bytes, ringBytes), ceilDiv(p.width, minStrip))
	threads = min(max(work/minShare, 1), threads)
	if strips > threads {
		strips = roundUp(strips, threads)
	}
	bands := 1
	for strips*bands%threads != 0 && bands < p.height/8 {
		bands++
	}
	var tiles []Region
	vectors := ceilDiv(p.width, lanes)
	for s := range strips {
		for b := range bands {
			x0, x1 := s*vectors/strips*lanes, min((s+1)*vectors/strips*lanes, p.width)
			if x0 < x1 {
				tiles = append(tiles, Region{X0: x0, X1: x1, Y0: b * p.height / bands, Y1: (b + 1) * p.height / bands})
			}
		}
	}
	return tiles
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }

type cpuPass struct {
	*pass
	set     InstructionSet
	workers []*worker
}

// worker is one thread's copy of a pass.
type worker struct {
	steps []boundStep
	// whole lists the handles on whole planes, which a swap may have moved since the last run.
	whole []*Ref
}

type boundStep struct {
	fusedStep
	spillTo Ref
	// direct is the kernel's output, if that is the host's memory.
	direct *Ref
	// next is the rows that the step did last, and end the row at which it stops.
	next Region
	end  int
}

// work computes one tile: each step in turn does a few rows, as far ahead as later steps need.
func (p *cpuPass) work(thread, index int) {
	w, tile := p.workers[thread], p.tiles[index]
	for _, ref := range w.whole {
		ref.bind(ref.memory)
	}
	first := tile.Y0
	for i := range w.steps {
		step := &w.steps[i]
		haloX, haloY, zoom := roundUp(step.haloX, lanes), step.haloY, p.zoom(&step.fusedStep)
		if step.spill {
			haloY = 0
		}
		top := max(tile.Y0<<zoom-haloY, 0)
		step.next = Region{max(tile.X0<<zoom-haloX, 0), min(tile.X1<<zoom+haloX, step.Width), top, top, 0, step.Width}
		step.end = min(tile.Y1<<zoom+haloY, step.Height)
		first = min(first, (top-step.haloY)>>zoom)
	}
	turn := p.rowsPerTurn()
	if len(w.steps) == 1 && len(p.rings) == 0 {
		turn = 64 // bounded, as Go cannot pre-empt assembly
	}
	for row := first; row < tile.Y1; row += turn {
		for i := range w.steps {
			step := &w.steps[i]
			if until := min((row+turn)<<p.zoom(&step.fusedStep)+step.haloY, step.end); until > step.next.Y1 {
				step.next.Y0, step.next.Y1 = step.next.Y1, until
				step.run(p.set)
			}
		}
	}
}

func (s *boundStep) run(set InstructionSet) {
	switch {
	case s.Kernel == nil:
		s.copyRows()
	case s.direct == nil:
		s.Kernel.Run(set, &s.next)
	case *s.To != nil:
		s.direct.origin, s.next.Left, s.next.Right = unsafe.Pointer(&(*s.To)[:s.Width*s.Height][0]), -1, -1
		s.Kernel.Run(set, &s.next)
		s.direct.origin = nil
	}
}

// copyRows runs a step that has no kernel.
func (s *boundStep) copyRows() {
	r := &s.next
	for y := r.Y0; y < r.Y1; y++ {
		if to := &s.fetch; to.Plane != nil {
			writeRow(to, y, r.X0, to.lent.pix[y*to.lent.stride:][r.X0:r.X1])
			continue
		}
		from := paddedRow[float32](&s.From.Ref, y)[MaxReach+r.X0 : MaxReach+r.X1]
		if s.spill {
			writeRow(&s.spillTo, y, r.X0, from)
		} else if *s.To != nil {
			copy((*s.To)[y*s.Width+r.X0:], from)
		}
	}
}
