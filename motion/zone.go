package motion

import "math"

// zone is a [Zone] laid over the grid, and the state of its event.
type zone struct {
	Zone
	inside []bool
	size   int // cells, without those masked

	active          bool
	held, quiet     float64 // seconds of motion before the event, and since the last motion in it
	first, last     float64 // when the motion began and was last seen
	fastest         Mover
	visitors        []visitor
	cellsOfAVisitor []int32
}

// visitor is the part of a region that is in a zone.
type visitor struct {
	region  *Region
	cells   int
	heading vec // of length 1, or less for a region that turns on the spot
	speed   float64
}

func (z *zone) layOver(g *grid) {
	z.inside, z.size = make([]bool, len(g.masked)), 0
	g.fill(z.inside, z.Points)
	for cell, inside := range z.inside {
		if inside && !g.masked[cell] {
			z.size++
		}
	}
}

// visit notes the part of a track that is in the zone. If that is the smaller part, it is measured by itself, as the zone
// may be a window on something large, such as a river.
func (z *zone) visit(k *tracker, t *track, region *Region, r ruler) {
	cells := z.cellsOfAVisitor[:0]
	for _, cell := range t.cells {
		if z.inside[cell] {
			cells = append(cells, cell)
		}
	}
	z.cellsOfAVisitor = cells
	// The blur at a region's edge must not count as having entered.
	if 10*len(cells) <= min(len(t.cells), 2*z.size) {
		return
	}
	velocity, speed := t.velocity(), t.speed()
	if 2*len(cells) < len(t.cells) && 2*len(cells) > z.size {
		motion, length := k.measure(cells, r, true)
		velocity, speed = motion.times(1/k.dt), float64(length/k.dt)
	}
	z.visitors = append(z.visitors, visitor{region, len(cells), velocity.times(1 / (velocity.length() + 1e-9)), speed})
}

// state sums up the visitors.
func (z *zone) state() ZoneState {
	state := ZoneState{Name: z.Name, Active: z.active}
	var cells int
	var dominant vec
	for _, v := range z.visitors {
		cells += v.cells
		state.MeanSpeed += float64(v.cells) * v.speed
		state.PeakSpeed = max(state.PeakSpeed, significant(v.speed))
		// Opposite streams must not cancel, so each heading gathers only those within 45° of it.
		var stream vec
		for _, other := range z.visitors {
			if v.heading.dot(other.heading) > math.Sqrt2/2 {
				stream = stream.plus(other.heading.times(float32(other.cells)))
			}
		}
		if stream.square() > dominant.square() {
			dominant = stream
		}
	}
	if cells > 0 {
		state.Share = rounded(float64(cells)/float64(z.size), 5)
		state.MeanSpeed, state.Direction = significant(state.MeanSpeed/float64(cells)), dominant.direction()
	}
	return state
}

func (z *zone) admits(v visitor) bool {
	return v.speed >= z.MinSpeed && (z.MaxSpeed == 0 || v.speed <= z.MaxSpeed) &&
		(z.Direction == nil || math.Abs(math.Remainder(v.heading.direction()-*z.Direction, 360)) <= z.Tolerance)
}

// judge moves the zone's event on by one pair, and adds to the report if it starts or ends.
func (z *zone) judge(report *Report) {
	var cells int
	var largest, fastest visitor
	for _, v := range z.visitors {
		if !z.admits(v) {
			continue
		}
		cells += v.cells
		if v.cells > largest.cells {
			largest = v
		}
		if v.speed >= fastest.speed {
			fastest = v
		}
	}
	const slack = 1e-6 // for the rounding in a sum of intervals
	if cells == 0 || float64(cells) < z.MinShare*float64(z.size) {
		z.held, z.quiet = max(z.held-report.DT, 0), z.quiet+report.DT
		if z.quiet+slack >= z.EndAfter {
			z.end(report)
		}
		return
	}
	if !z.active && z.held == 0 {
		z.first, z.fastest = report.Time, Mover{}
	}
	if fastest.speed >= z.fastest.Speed {
		z.fastest = fastest.mover(report.Unit)
	}
	z.held, z.quiet, z.last = z.held+report.DT, 0, report.Time+report.DT
	if !z.active && z.held+slack >= z.StartAfter {
		z.active = true
		report.add(Event{Type: MotionStart, Zone: z.Name, Mover: new(largest.mover(report.Unit))})
	}
}

// end closes the zone's event, if it has one.
func (z *zone) end(report *Report) {
	if z.active {
		report.add(Event{Type: MotionEnd, Zone: z.Name, Duration: rounded(z.last-z.first, 3), Mover: new(z.fastest)})
	}
	z.active, z.held = false, 0
}

func (v visitor) mover(unit string) Mover {
	return Mover{v.region.ID, v.region.Box, significant(v.speed), unit, v.heading.direction()}
}
