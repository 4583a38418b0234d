package analyze_test

import (
	"flag"
	"fmt"
	"math"
	"testing"

	"github.com/adaflow/adaflow/internal/scene"
	"github.com/adaflow/adaflow/motion"
)

var (
	sceneWidth = flag.Int("width", 480, "the width of the generated scenes")
	seeds      = flag.Uint64("seeds", 1, "how many versions of each generated scene to try")
)

// eachSeed runs a subtest on each version of a still background with a little noise.
func eachSeed(t *testing.T, name string, test func(t *testing.T, s *scene.Scene)) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
			s := scene.Still(*sceneWidth, *sceneWidth*9/32*2, 7*seed+1)
			s.Noise = 2
			test(t, s)
		})
	}
}

// addBox adds a square that covers a share of the picture, and passes a place (in 0..1) at frame 20.
func addBox(s *scene.Scene, share, x, y, dx, dy float64) {
	width, height := float64(s.Width), float64(s.Height)
	side := math.Sqrt(share * width * height)
	s.Add(scene.Box(side, side), scene.Steady(scene.Pose{X: x*width - 20*dx, Y: y*height - 20*dy}, scene.Pose{X: dx, Y: dy}))
}

func shake(s *scene.Scene) {
	s.Camera = scene.Shake(scene.Pose{X: 6, Y: 6, Angle: 0.008, Zoom: 0.002}, 7, s.Seed)
}

func TestSpeedAndDirection(t *testing.T) {
	for _, c := range []struct {
		name            string
		step, direction float64 // pixels a frame, and degrees
		keep            string
		camera          func(*scene.Scene)
	}{
		{name: "slow", step: 1, direction: 200},
		{name: "fast", step: 4.6, direction: 341},
		{name: "dropped frames", step: 2, direction: 60, keep: "mod(n,7)*mod(n,11)"},
		{name: "variable rate", step: 1.5, direction: 135, keep: "lt(mod(n*n+floor(n/3),7),3)"},
		{name: "shaking camera", step: 2.5, direction: 270, camera: shake},
		{name: "panning camera", step: 3, direction: 10, camera: func(s *scene.Scene) {
			s.Camera = scene.Steady(scene.Pose{}, scene.Pose{X: -2, Y: 0.7})
		}},
	} {
		eachSeed(t, c.name, func(t *testing.T, s *scene.Scene) {
			sin, cos := math.Sincos(c.direction * math.Pi / 180)
			addBox(s, 0.05, 0.5, 0.5, c.step*cos, c.step*sin)
			if c.camera != nil {
				c.camera(s)
			}
			r := run(t, job(clip{scene: s, frames: 45, keep: c.keep}.encode(t), motion.DefaultOptions()))
			speedError, directionError := r.worst(c.step*25, c.direction)
			t.Logf("worst frame: speed off by %.2f%%, direction by %.2f°", 100*speedError, directionError)
			if speedError > 0.03 || directionError > 3 {
				t.Error("that is more than 3% or 3°")
			}
		})
	}
}

func TestRealUnits(t *testing.T) {
	for _, belt := range []bool{false, true} {
		eachSeed(t, fmt.Sprint("belt=", belt), func(t *testing.T, s *scene.Scene) {
			options := motion.DefaultOptions()
			options.Scale = motion.Scale{Unit: "mm", PerPixel: 0.1}
			if belt {
				s.Camera, options.Stabilize = scene.Steady(scene.Pose{}, scene.Pose{X: 2}), false
			} else {
				addBox(s, 0.05, 0.5, 0.5, 2, 0)
			}
			r := run(t, job(clip{scene: s, frames: 30, rate: 50}.encode(t), options))
			last := r.frames[len(r.frames)-1]
			t.Logf("%g %s", last.Zones[0].MeanSpeed, last.Unit)
			if speedError, _ := r.worst(10, 0); speedError > 0.03 || last.Unit != "mm/s" {
				t.Errorf("2 px a frame at 50 fps and 0.1 mm/px is off 10 mm/s by %.1f%%", 100*speedError)
			}
		})
	}
}

func TestCrossingsAreCountedExactly(t *testing.T) {
	for _, c := range []struct {
		name              string
		forward, backward int
		add               func(s *scene.Scene, gap float64) // gap is 60 pixels, in 0..1
	}{
		{"lanes", 4, 2, func(s *scene.Scene, gap float64) {
			addBox(s, 0.012, 0.5, 0.15, 3, 0)
			addBox(s, 0.012, 0.5-2*gap, 0.15, 4, 0)
			addBox(s, 0.02, 0.5, 0.4, -2, 0)
			addBox(s, 0.01, 0.5+3*gap, 0.4, -5, 0.2)
			addBox(s, 0.015, 0.5-gap, 0.65, 2.5, -0.2)
			addBox(s, 0.01, 0.5-3*gap, 0.87, 7, 0)
		}},
		{"passing on the line", 1, 1, func(s *scene.Scene, _ float64) {
			addBox(s, 0.02, 0.5, 0.5, 3, 0)
			addBox(s, 0.02, 0.5, 0.55, -3.5, 0)
		}},
		{"plain objects, shaking camera", 1, 1, func(s *scene.Scene, _ float64) {
			addBox(s, 0.03, 0.48, 0.25, 3, 0)
			addBox(s, 0.015, 0.52, 0.7, -2, 0.3)
			s.Objects[0].Texture.Mean, s.Objects[0].Texture.Contrast = 235, 0
			s.Objects[1].Texture.Mean, s.Objects[1].Texture.Contrast = 30, 3
			shake(s)
		}},
		{"in step before a plain wall", 3, 0, func(s *scene.Scene, gap float64) {
			s.Background.Contrast = 0
			addBox(s, 0.015, 0.5, 0.25, 4, 0)
			addBox(s, 0.015, 0.5-2*gap, 0.25, 4, 0)
			addBox(s, 0.015, 0.5-gap, 0.7, 4, 0)
		}},
		{"a white van", 1, 0, func(s *scene.Scene, _ float64) {
			s.Add(scene.Box(130, 60), scene.Steady(scene.Pose{X: float64(s.Width)/2 - 130, Y: 100}, scene.Pose{X: 4}))
			s.Objects[0].Texture.Mean, s.Objects[0].Texture.Contrast = 245, 0
		}},
		{"turning back", 1, 1, func(s *scene.Scene, _ float64) {
			x, y := float64(s.Width)/2, float64(s.Height)
			s.Add(scene.Disc(y/12), func(t float64) scene.Pose { return scene.Pose{X: x - 30 + 70*math.Sin(t/20), Y: 0.3 * y} })
			s.Add(scene.Disc(y/12), func(t float64) scene.Pose { return scene.Pose{X: x - 80 + 70*math.Sin(t/20), Y: 0.7 * y} })
		}},
	} {
		eachSeed(t, c.name, func(t *testing.T, s *scene.Scene) {
			c.add(s, 60/float64(s.Width))
			options := motion.DefaultOptions()
			options.Lines = []motion.Line{{Name: "gate", From: motion.Point{0.5, 1}, To: motion.Point{0.5, 0}}}
			r := run(t, job(clip{scene: s, frames: 70}.encode(t), options))
			got := r.frames[len(r.frames)-1].Lines[0]
			if got.Forward != c.forward || got.Backward != c.backward || r.count(motion.Crossing) != c.forward+c.backward {
				t.Errorf("counted %+v in %d events, want %d and %d", got, r.count(motion.Crossing), c.forward, c.backward)
			}
		})
	}
}
