package motion

import (
	"fmt"
	"image"
	"math"
	"slices"
	"time"

	"github.com/adaflow/adaflow/flow"
)

// Pair is the flow between two frames of a video.
type Pair struct {
	Field *flow.Field
	// First and Second are the frames, of the field's size. They may both be nil, but then motion is not checked against
	// the picture: boxes are looser, and a lasting error in the flow can give a false event.
	First, Second *image.Gray
	// Index and Time are those of the first frame.
	Index int
	Time  time.Duration
	// Interval is the true time from the first frame to the second.
	Interval time.Duration
	// Cut is that of [flow.Step].
	Cut bool
	// SourceWidth is the camera's own width, if its frames were resized. [Scale.PerPixel] is the length of one of its pixels.
	SourceWidth int
}

// Analyzer follows the motion in one video. It is not safe for concurrent use.
type Analyzer struct {
	options Options
	ruler   ruler
	zones   []*zone
	lines   []*line

	fitter  fitter
	tracker tracker
	heat    heat
	lastID  int
	// Of the last pair.
	last                  Report // its index and times alone
	sourceWidth           int
	cameraMoves, afterCut bool
}

// New returns an analyzer. It takes its size from the first pair.
func New(options Options) (*Analyzer, error) {
	a := &Analyzer{}
	if _, err := a.SetOptions(options); err != nil {
		return nil, err
	}
	return a, nil
}

// SetOptions changes the options between two pairs. Zones and lines that keep their names keep their events and counts.
// It returns the end of any event in a zone that is gone. The options' slices must not change afterwards.
func (a *Analyzer) SetOptions(options Options) ([]Event, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	oldZones, oldLines := a.zones, a.lines
	a.options, a.ruler, a.zones, a.lines = options, newRuler(options.Scale), nil, nil
	for _, wanted := range options.ActiveZones() {
		z := &zone{}
		if i := slices.IndexFunc(oldZones, func(z *zone) bool { return z.Name == wanted.Name }); i >= 0 {
			z = oldZones[i]
			oldZones = slices.Delete(oldZones, i, i+1)
		}
		z.Zone, a.zones = wanted, append(a.zones, z)
	}
	for _, wanted := range options.Lines {
		l := &line{}
		if i := slices.IndexFunc(oldLines, func(l *line) bool { return l.Name == wanted.Name }); i >= 0 {
			l = oldLines[i]
		}
		l.Line, a.lines = wanted, append(a.lines, l)
	}
	for _, t := range a.tracker.tracks {
		t.sides = t.sides[:0]
	}
	if a.tracker.grid != nil {
		a.layShapes()
	}
	return a.end(oldZones), nil
}

// Reset forgets what was moving, and returns the end of every open event. Call it when the video ends or breaks off.
// The lines' counts and the heat map stay.
func (a *Analyzer) Reset() []Event {
	a.forget()
	return a.end(a.zones)
}

// Analyze takes the next pair, and keeps no reference to it. The report is the caller's to keep. A field of another
// size than the last starts afresh, as after [Analyzer.Reset].
func (a *Analyzer) Analyze(pair Pair) (Report, error) {
	if err := pair.validate(); err != nil {
		return Report{}, err
	}
	a.last = Report{Index: pair.Index, Time: rounded(pair.Time.Seconds(), 6), DT: pair.Interval.Seconds()}
	a.sourceWidth = pair.SourceWidth
	report := a.last
	report.Cut, report.Unit, report.Regions = pair.Cut, a.options.Scale.Speeds(), []Region{}
	if g := a.tracker.grid; g == nil || g.width != pair.Field.Width || g.height != pair.Field.Height {
		report.Events = a.Reset()
		a.tracker.grid = newGrid(pair.Field.Width, pair.Field.Height)
		a.heat = heat{make([]float64, len(a.tracker.masked)), 1}
		a.layShapes()
	}
	for _, z := range a.zones {
		z.visitors = z.visitors[:0]
	}
	a.heat.pass(report.DT)
	if pair.Cut {
		a.forget()
		if !a.afterCut { // a fade or a burst of static is one event
			report.add(Event{Type: Cut})
		}
	} else {
		a.measure(pair, &report)
	}
	a.afterCut = pair.Cut

	report.Zones, report.Lines = make([]ZoneState, len(a.zones)), make([]LineCount, len(a.lines))
	for i, z := range a.zones {
		z.judge(&report)
		report.Zones[i] = z.state()
	}
	for i, l := range a.lines {
		report.Lines[i] = LineCount{l.Name, l.forward, l.backward}
	}
	return report, nil
}

// SpeedAt returns the speed, in the reports' unit, of a motion of (u, v) at pixel (x, y) of the last pair.
// It is 0 before the first pair, and above the ground's horizon.
func (a *Analyzer) SpeedAt(x, y int, u, v float32) float64 {
	if a.tracker.grid == nil {
		return 0
	}
	return significant(float64(a.fieldRuler().length(a.tracker.grid, vec{float32(x), float32(y)}, vec{u, v})) / a.last.DT)
}

// fieldRuler allows for frames that were resized.
func (a *Analyzer) fieldRuler() ruler {
	r := a.ruler
	if a.options.Scale.PerPixel > 0 && a.sourceWidth > 0 {
		r.factor *= float64(a.sourceWidth) / float64(a.tracker.width)
	}
	return r
}

func (p Pair) validate() error {
	f := p.Field
	if err := flow.CheckSize(f.Width, f.Height); err != nil {
		return err
	}
	if n := f.Width * f.Height; len(f.U) < n || len(f.V) < n || f.Lambda != nil && len(f.Lambda) < n {
		return fmt.Errorf("the planes of the %d×%d field are too short", f.Width, f.Height)
	}
	for _, frame := range [...]*image.Gray{p.First, p.Second} {
		if p.First != p.Second && frame == nil || frame != nil && frame.Rect.Size() != image.Pt(f.Width, f.Height) {
			return fmt.Errorf("a pair needs two frames of its field's size, %d×%d, or none", f.Width, f.Height)
		}
	}
	if p.Interval <= 0 {
		return fmt.Errorf("the interval between two frames must be above 0, not %v", p.Interval)
	}
	return nil
}

// measure finds the camera and the regions, and shows each region to the zones, lines and heat map.
func (a *Analyzer) measure(pair Pair, report *Report) {
	k, g := &a.tracker, a.tracker.grid
	report.Camera = a.findCamera(pair)
	k.pair = pair
	defer func() { k.pair = Pair{} }()
	k.removedBias = k.backgroundBias(&report.Camera)
	report.Camera.describe(k.removedBias)
	removed := &report.Camera
	if !a.options.Stabilize {
		removed, k.removedBias = &Camera{}, vec{}
	}
	ruler := a.fieldRuler()
	g.read(pair.Field, removed)
	if pair.First != nil {
		g.weigh(pair.First, pair.Second, removed)
	}
	k.follow(report.DT, max(int(math.Round(a.options.MinArea/g.share(1))), 2), ruler)

	// The zones point into this slice, so it must not grow.
	report.Regions = make([]Region, 0, len(k.tracks))
	for _, t := range k.tracks {
		t.examine(&k.cutter, removed)
		var region *Region
		if t.reported() {
			report.Regions = append(report.Regions, a.region(t))
			region = &report.Regions[len(report.Regions)-1]
			a.heat.add(t.cells, report.DT)
			for _, z := range a.zones {
				z.visit(k, t, region, ruler)
			}
		}
		if len(t.cells) > 0 {
			a.watchLines(t, region, report)
		}
	}
	k.advance(removed)
}

// findCamera fits the camera with what the past and the picture add to the flow.
func (a *Analyzer) findCamera(pair Pair) (camera Camera) {
	if pair.First != nil && mostlyBlank(pair.First) {
		return camera
	}
	g := a.tracker.grid
	// What was moving a moment ago counts little, so that a lorry that fills most of the picture is not taken for the background.
	fromThePast := func(s *sample, x, y int) {
		if cell := g.cellAt(x, y); g.masked[cell] {
			s.weight = 0
		} else if g.moving[cell] && a.options.Stabilize {
			s.weight *= 0.15
		}
	}
	camera = a.fitter.fit(pair.Field, fromThePast)
	// Flow spills from objects over a plain wall, so only the rest of the picture can set a resting camera in motion.
	if !camera.atRest() && !a.cameraMoves && pair.First != nil {
		camera = a.fitter.fit(pair.Field, func(s *sample, x, y int) {
			if _, plain := plainAt(pair.First, vec{float32(x), float32(y)}); plain {
				s.motion, s.weight = vec{}, s.weight/10
			}
			fromThePast(s, x, y)
		})
	}
	a.cameraMoves = !camera.atRest()
	return camera
}

func (a *Analyzer) region(t *track) Region {
	if t.id == 0 {
		a.lastID++
		t.id = a.lastID
	}
	g, velocity := a.tracker.grid, t.velocity()
	low, high := g.point(t.box.low), g.point(t.box.high)
	region := Region{
		ID: t.id, Area: rounded(g.share(len(t.cells)), 5), Age: rounded(t.age, 3),
		VX: rounded(float64(velocity.x), 3), VY: rounded(float64(velocity.y), 3),
		Speed: significant(t.speed()), Direction: velocity.direction(),
	}
	for i, edge := range [...]float64{low[0], low[1], high[0], high[1]} {
		region.Box[i] = rounded(min(max(edge, 0), 1), 4)
	}
	return region
}

// watchLines takes a nil region for a track that is not proven, which crosses nothing yet.
func (a *Analyzer) watchLines(t *track, region *Region, report *Report) {
	for i, l := range a.lines {
		if i == len(t.sides) {
			t.sides = append(t.sides, side{})
		}
		if way, count := l.watch(a.tracker.grid, t, &t.sides[i]); count > 0 {
			mover := &Mover{region.ID, region.Box, region.Speed, report.Unit, region.Direction}
			report.add(Event{Type: Crossing, Line: l.Name, Way: way, Count: count, Mover: mover})
		}
	}
}

func (a *Analyzer) layShapes() {
	g := a.tracker.grid
	clear(g.masked)
	for _, mask := range a.options.Masks {
		g.fill(g.masked, mask)
	}
	for _, z := range a.zones {
		z.layOver(g)
	}
}

func (a *Analyzer) forget() {
	a.tracker.tracks = nil
	if a.tracker.grid != nil {
		a.tracker.forget()
	}
}

func (a *Analyzer) end(zones []*zone) []Event {
	report := a.last
	for _, z := range zones {
		z.end(&report)
	}
	return report.Events
}

func (r *Report) add(event Event) {
	event.Index, event.Time = r.Index, r.Time
	r.Events = append(r.Events, event)
}
