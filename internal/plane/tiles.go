package plane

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
	ringRows := 1
	for _, rows := range p.rings {
		ringRows += rows
	}
	strips := ceilDiv(p.width, max(ringBytes/4/ringRows, minStrip))
	threads = min(max(p.width*p.height*len(p.steps)/minShare, 1), threads)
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
				tiles = append(tiles, Region{x0, x1, b * p.height / bands, (b + 1) * p.height / bands, p.width})
			}
		}
	}
	return tiles
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }

type cpuPass struct {
	*pass
	set     InstructionSet
	tiles   []Region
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
		haloX, haloY := roundUp(step.haloX, lanes), step.haloY
		if step.spill {
			haloY = 0
		}
		top := max(tile.Y0-haloY, 0)
		step.next = Region{max(tile.X0-haloX, 0), min(tile.X1+haloX, p.width), top, top, p.width}
		step.end = min(tile.Y1+haloY, p.height)
		first = min(first, top-step.haloY)
	}
	turn := p.rowsPerTurn()
	if len(w.steps) == 1 && len(p.rings) == 0 {
		turn = 64 // bounded, as Go cannot pre-empt assembly
	}
	for row := first; row < tile.Y1; row += turn {
		for i := range w.steps {
			step := &w.steps[i]
			if until := min(row+turn+step.haloY, step.end); until > step.next.Y1 {
				step.next.Y0, step.next.Y1 = step.next.Y1, until
				if step.Kernel != nil {
					step.Kernel.Run(p.set, &step.next)
				} else {
					step.copyOut()
				}
			}
		}
	}
}

func (s *boundStep) copyOut() {
	r := &s.next
	for y := r.Y0; y < r.Y1; y++ {
		from := paddedRow[float32](&s.From.Ref, y)[MaxReach+r.X0 : MaxReach+r.X1]
		if s.spill {
			to := paddedRow[float32](&s.spillTo, y)
			copy(to[MaxReach+r.X0:], from)
			fillMargins(to, r.X0, r.X1)
		} else if *s.To != nil {
			copy((*s.To)[y*r.Width+r.X0:], from)
		}
	}
}
