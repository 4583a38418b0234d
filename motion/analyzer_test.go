package motion_test

import (
	"encoding/json"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/scene"
	"github.com/adaflow/adaflow/motion"
)

const interval = time.Second / 20

// player feeds an analyzer the true flow of a scene, at 20 frames a second.
type player struct {
	*motion.Analyzer
	t      *testing.T
	scene  *scene.Scene
	index  int
	events []motion.Event
}

func play(t *testing.T, s *scene.Scene, change func(*motion.Options)) *player {
	t.Helper()
	options := motion.DefaultOptions()
	if change != nil {
		change(&options)
	}
	a, err := motion.New(options)
	if err != nil {
		t.Fatal(err)
	}
	return &player{Analyzer: a, t: t, scene: s}
}

// until plays up to a frame, and returns the last report.
func (p *player) until(frame int) (report motion.Report) {
	for ; p.index < frame; p.index++ {
		report = p.analyze(motion.Pair{Field: trueField(p.scene, float64(p.index), float64(p.index+1))})
	}
	return report
}

func (p *player) analyze(pair motion.Pair) motion.Report {
	pair.Index, pair.Time, pair.Interval = p.index, time.Duration(p.index)*interval, interval
	report, err := p.Analyze(pair)
	if err != nil {
		p.t.Fatal(err)
	}
	p.events = append(p.events, report.Events...)
	return report
}

func (p *player) expect(want ...string) {
	p.t.Helper()
	var got []string
	for _, e := range p.events {
		got = append(got, fmt.Sprintf("%s %s%s%s", e.Type, e.Zone, e.Line, e.Way))
	}
	if !slices.Equal(got, want) {
		p.t.Errorf("the events are %q, want %q", got, want)
	}
}

// stage returns a scene of 200×160 with a square of 40 on each path.
func stage(paths ...scene.Path) *scene.Scene {
	s := &scene.Scene{Width: 200, Height: 160}
	for _, path := range paths {
		s.Objects = append(s.Objects, scene.Object{Shape: scene.Box(40, 40), Path: path})
	}
	return s
}

func from(x, y, dx, dy float64) scene.Path {
	return scene.Steady(scene.Pose{X: x, Y: y}, scene.Pose{X: dx, Y: dy})
}

func rectangle(left, top, right, bottom float64) motion.Polygon {
	return motion.Polygon{{left, top}, {right, top}, {right, bottom}, {left, bottom}}
}

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance }

func TestRegionsAndZones(t *testing.T) {
	p := play(t, stage(from(39.5, 39.5, 2, 0), from(79.5, 119.5, 3, 0), from(179.5, 39.5, -1, 0)), func(o *motion.Options) {
		o.Zones = []motion.Zone{motion.NewZone("all", rectangle(0, 0, 1, 1)), motion.NewZone("top", rectangle(0, 0, 1, 0.5)), motion.NewZone("none", rectangle(0, 0.6, 0.2, 1))}
	})
	r := p.until(11)
	got, box := r.Regions[0], []float64{0.2, 0.125, 0.4, 0.375}
	want := motion.Region{ID: 1, Box: got.Box, Area: 0.05, VX: 40, Speed: 40, Age: 0.55}
	if len(r.Regions) != 3 || got != want || !slices.EqualFunc(got.Box[:], box, func(a, b float64) bool { return near(a, b, 0.01) }) {
		t.Errorf("the regions are %+v", r.Regions)
	}
	if all, top := r.Zones[0], r.Zones[1]; all != (motion.ZoneState{Name: "all", Active: true, Share: 0.15, MeanSpeed: 40, PeakSpeed: 60}) ||
		top.Share != 0.2 || top.MeanSpeed != 30 || r.Zones[2] != (motion.ZoneState{Name: "none"}) {
		t.Errorf("the zones are %+v", r.Zones)
	}
	if heat := p.HeatMap(); heat.GrayAt(heat.Rect.Dx()*3/10, heat.Rect.Dy()/4).Y < 100 || heat.GrayAt(0, 0).Y != 0 {
		t.Error("the heat map is not hot where things moved, and only there")
	}
}

func TestIdentitySurvivesPassingAndHiding(t *testing.T) {
	for name, s := range map[string]*scene.Scene{
		"head on": stage(from(30, 80, 2, 0), from(170, 80, -2, 0)), "overtaking": stage(from(80, 90, 1, 0), from(20, 70, 2.5, 0)),
	} {
		p := play(t, s, nil)
		before, after := p.until(8).Regions, p.until(68).Regions
		if len(before) != 2 || !slices.EqualFunc(before, after, func(a, b motion.Region) bool { return a.ID == b.ID && near(a.VX, b.VX, 1) }) {
			t.Errorf("%s: %+v became %+v", name, before, after)
		}
	}
}

func TestHoldTimes(t *testing.T) {
	p := play(t, stage(from(30, 80, 2, 0).During(0, 20).Plus(from(0, 0, 2, 0).During(30, 40))), func(o *motion.Options) {
		patient, hasty, slow := motion.NewZone("patient", rectangle(0, 0, 1, 1)), motion.NewZone("hasty", rectangle(0, 0, 1, 1)), motion.NewZone("slow", rectangle(0, 0, 1, 1))
		hasty.EndAfter, slow.StartAfter = 0.2, 1.5
		o.Zones = []motion.Zone{patient, hasty, slow}
	})
	p.until(70)
	p.expect("motion_start patient", "motion_start hasty", "motion_end hasty", "motion_start hasty", "motion_end hasty", "motion_end patient")
	if end := p.events[len(p.events)-1]; end.Index != 59 || !near(end.Duration, 1.9, 0.11) || end.Speed != 40 {
		t.Errorf("the last event is %+v", end)
	}
}

func TestFiltersAndMasks(t *testing.T) {
	p := play(t, stage(from(60, 40, 2, -0.3), from(160, 120, -4, 0)), func(o *motion.Options) {
		add := func(name string, change func(*motion.Zone)) {
			o.Zones = append(o.Zones, motion.NewZone(name, rectangle(0, 0, 1, 1)))
			change(&o.Zones[len(o.Zones)-1])
		}
		add("right", func(z *motion.Zone) { z.Direction = new(10.0) })
		add("left", func(z *motion.Zone) { z.Direction = new(180.0) })
		add("above 30", func(z *motion.Zone) { z.MinSpeed = 30 })
		add("above 50", func(z *motion.Zone) { z.MinSpeed = 50 })
		add("below 30", func(z *motion.Zone) { z.MaxSpeed = 30 })
		add("crowded", func(z *motion.Zone) { z.MinShare = 0.2 })
		o.Masks = []motion.Polygon{rectangle(0, 0.5, 1, 1)}
	})
	if share := p.until(20).Zones[0].Share; share != 0.1 {
		t.Errorf("%g of the unmasked half moves", share)
	}
	p.expect("motion_start right", "motion_start above 30")
}

func TestLinesCountOnceAndOnlyBetweenTheirEnds(t *testing.T) {
	dither := func(t float64) scene.Pose { return scene.Pose{X: math.Sin(t)} }
	p := play(t, stage(from(60, 30, 2, 0).During(0, 20).Plus(dither).Plus(from(-80, 0, 2, 0).During(40, 60)), from(150, 120, -2, 0)), func(o *motion.Options) {
		o.Zones = []motion.Zone{motion.NewZone("corner", rectangle(0, 0, 0.01, 0.01))}
		o.Lines = []motion.Line{{Name: "top ", From: motion.Point{0.5, 0.5}, To: motion.Point{0.5, 0}}, {Name: "foot ", From: motion.Point{0.5, 1}, To: motion.Point{0.5, 0.5}}}
	})
	p.until(60)
	p.expect("crossing foot backward", "crossing top forward")
}

func TestALorryIsNotTakenForTheBackground(t *testing.T) {
	s := stage(from(-100, 80, 4, 0))
	s.Objects[0].Shape = scene.Box(200, 124)
	if r := play(t, s, nil).until(50); r.Camera.DX != 0 || r.Zones[0].MeanSpeed != 80 || r.Zones[0].Share < 0.7 {
		t.Errorf("got %+v", r)
	}
}

func TestACaptionOnAMovingCameraIsNoMotion(t *testing.T) {
	s := stage()
	s.Camera = from(0, 0, 2, 1)
	p := play(t, s, nil)
	for ; p.index < 30; p.index++ {
		field := trueField(s, 0, 1)
		clear(field.U[:200*20])
		clear(field.V[:200*20])
		p.analyze(motion.Pair{Field: field})
	}
	p.expect()
}

func TestFlowThatThePictureDoesNotBearOutIsNoMotion(t *testing.T) {
	still := scene.Still(200, 160, 1)
	still.Noise = 3
	p := play(t, stage(from(40, 80, 1, 0)), nil)
	for ; p.index < 40; p.index++ {
		at := float64(p.index)
		p.analyze(motion.Pair{Field: trueField(p.scene, at, at+1), First: still.Gray(at), Second: still.Gray(at + 1)})
	}
	p.expect()
}

func TestGroundPointsGiveOneSpeedNearAndFar(t *testing.T) {
	// A camera sees the point (east, north) at these shares of the picture.
	view := func(east, north float64) motion.Point {
		return motion.Point{0.5 + east/(north+10), 0.1 + 8/(north+10)}
	}
	scale := motion.Scale{Unit: "m", SpeedUnit: "km/h"}
	for _, w := range [][2]float64{{-4, 0}, {4, 0}, {4, 20}, {-3, 25}} {
		scale.Ground = append(scale.Ground, motion.GroundPoint{Picture: view(w[0], w[1]), World: w})
	}
	p := play(t, nil, func(o *motion.Options) { o.Scale = scale })
	for ; p.index < 30; p.index++ {
		field := flow.NewField(640, 480)
		for i := range field.U {
			at := motion.Point{(float64(i%640) + 0.5) / 640, (float64(i/640) + 0.5) / 480}
			north := 8/(at[1]-0.1) - 10
			if east := (at[0] - 0.5) * (north + 10); math.Abs(east) < 1.5 && math.Abs(north-3-0.5*float64(p.index)) < 2 {
				to := view(east, north+0.5) // 10 m/s
				field.U[i], field.V[i] = float32((to[0]-at[0])*640), float32((to[1]-at[1])*480)
			}
		}
		if r := p.analyze(motion.Pair{Field: field}); p.index > 3 && (!near(r.Zones[0].MeanSpeed, 36, 0.2) || r.Unit != "km/h") {
			t.Errorf("pair %d: %g %s", p.index, r.Zones[0].MeanSpeed, r.Unit)
		}
	}

	scale.Ground[0].World, scale.Ground[1].World = scale.Ground[1].World, scale.Ground[0].World
	if (motion.Options{Scale: scale}).Validate() == nil {
		t.Error("crossed ground points were accepted")
	}
}

func TestScaleIsOfTheSourcesPixels(t *testing.T) {
	p := play(t, nil, func(o *motion.Options) { o.Scale = motion.Scale{Unit: "mm", PerPixel: 0.1, SpeedUnit: "m/min"} })
	p.analyze(motion.Pair{Field: flow.NewField(100, 100), SourceWidth: 200})
	if got := p.SpeedAt(5, 5, 3, 4); got != 1.2 {
		t.Errorf("5 of its pixels in 50 ms are %g m/min", got)
	}
}

func TestEventsAlwaysEnd(t *testing.T) {
	p := play(t, stage(from(20, 80, 2, 0)), nil)
	p.until(10)
	if r := p.analyze(motion.Pair{Field: trueField(p.scene, 0, 9), Cut: true}); len(r.Regions) != 0 || r.Camera.DX != 0 {
		t.Errorf("at a cut: %+v", r)
	}
	p.until(20)
	p.analyze(motion.Pair{Field: flow.NewField(64, 48)})
	p.until(30)
	ended, _ := p.SetOptions(motion.Options{Zones: []motion.Zone{motion.NewZone("new", rectangle(0, 0, 1, 1))}})
	p.events = append(p.events, ended...)
	p.until(40)
	p.events = append(p.events, p.Reset()...)
	p.expect("motion_start frame", "cut ", "motion_end frame", "motion_start frame", "motion_end frame", "motion_start new", "motion_end new")
}

func TestEditsKeepTheEventsAndCountsOfWhatStays(t *testing.T) {
	all := rectangle(0, 0, 1, 1)
	gate := motion.Line{Name: "gate ", From: motion.Point{0.2, 1}, To: motion.Point{0.2, 0}}
	p := play(t, stage(from(20, 80, 2, 0)), func(o *motion.Options) {
		o.Zones, o.Lines = []motion.Zone{motion.NewZone("a", all), motion.NewZone("b", all)}, []motion.Line{gate}
	})
	p.until(20)
	gate.From[0], gate.To[0] = 0.9, 0.9
	ended, err := p.SetOptions(motion.Options{Zones: []motion.Zone{motion.NewZone("b", all), motion.NewZone("a", all)}, Lines: []motion.Line{gate}})
	if r := p.until(30); err != nil || len(ended) != 0 || !r.Zones[0].Active || r.Lines[0].Forward != 1 {
		t.Errorf("%v, %v ended, then %+v", err, ended, r)
	}
	p.expect("motion_start a", "motion_start b", "crossing gate forward")
}

func TestWildFieldsOfAnySizeGiveFiniteReports(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	wild := []float32{0, 1, -3, 40, 9e4, 1e30, float32(math.Inf(1)), float32(math.NaN())}
	p := play(t, nil, func(o *motion.Options) { o.Lines = []motion.Line{{Name: "l", To: motion.Point{1, 1}}} })
	for _, size := range []image.Point{{1, 1}, {2, 3}, {300, 1}, {1, 300}, {9, 9}, {7, 700}, {67, 45}, {131, 97}} {
		s, field := scene.Pan(size.X, size.Y, 1, 0, 1), flow.NewField(size.X, size.Y)
		for range 60 {
			for _, plane := range [][]float32{field.U, field.V, field.Lambda} {
				start, value := random.IntN(len(plane)), wild[random.IntN(len(wild))]
				copy(plane[start:], slices.Repeat([]float32{value}, 1+random.IntN(len(plane))))
			}
			pair := motion.Pair{Field: field}
			if p.index++; p.index%20 < 10 {
				pair.First, pair.Second = s.Gray(float64(p.index)), s.Gray(float64(p.index+1))
			}
			r := p.analyze(pair)
			if _, err := json.Marshal([]any{r, r.Events}); err != nil {
				t.Fatalf("at %v: %v", size, err)
			}
		}
	}
	if _, err := p.Analyze(motion.Pair{Field: flow.NewField(4, 4)}); err == nil {
		t.Error("a pair with no interval was accepted")
	}
}

// BenchmarkShareOfSolver plays the demo, where 13 things move, and reports the analysis's time beside the solver's on one thread.
func BenchmarkShareOfSolver(b *testing.B) {
	for _, size := range []image.Point{{640, 360}, {1280, 720}, {1920, 1080}} {
		b.Run(fmt.Sprint(size.Y, "p"), func(b *testing.B) {
			solver := flow.Balanced.Options()
			solver.Threads = 1
			estimator, _ := flow.New(size.X, size.Y, solver)
			defer estimator.Close()
			options := motion.DefaultOptions()
			options.Lines = []motion.Line{{Name: "l", To: motion.Point{1, 1}}}
			analyzer, _ := motion.New(options)
			demo, bounds := scene.NewDemo(size.X, size.Y), image.Rectangle{Max: size}
			pair := motion.Pair{Field: flow.NewField(size.X, size.Y), First: image.NewGray(bounds), Second: image.NewGray(bounds), Interval: time.Second / 30}
			var solving, analysing []float64
			for b.Loop() {
				pair.First, pair.Second, pair.Time = pair.Second, pair.First, pair.Time+pair.Interval
				demo.Render(pair.Second, nil, pair.Time)
				start := time.Now()
				_, _ = estimator.Next(pair.Field, pair.Second, pair.Time)
				solved := time.Now()
				_, _ = analyzer.Analyze(pair)
				solving, analysing = append(solving, solved.Sub(start).Seconds()), append(analysing, time.Since(solved).Seconds())
			}
			median := func(times []float64) float64 { return 1000 * slices.Sorted(slices.Values(times))[len(times)/2] }
			b.ReportMetric(median(solving), "solver-ms")
			b.ReportMetric(median(analysing), "analysis-ms")
			b.ReportMetric(100*median(analysing)/median(solving), "%")
		})
	}
}
