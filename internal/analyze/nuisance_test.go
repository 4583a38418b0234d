package analyze_test

import (
	"flag"
	"fmt"
	"image"
	"math"
	"testing"

	"gocv.io/x/gocv"

	"github.com/adaflow/adaflow/internal/scene"
	"github.com/adaflow/adaflow/motion"
)

var withMOG2 = flag.Bool("mog2", false, "also run OpenCV's MOG2 on the scenes, and print a table of false and missed events")

// settled is the frame at which things start to happen. MOG2 needs 250 to reach its steady rate of learning.
func settled() int {
	if *withMOG2 {
		return 250
	}
	return 5
}

func light(gain func(x, t float64) float64) func(*clip) {
	return func(c *clip) {
		c.scene.Light = func(x, _, t float64) float64 { return gain(x/float64(c.scene.Width), t-float64(settled())) }
	}
}

var nuisances = []struct {
	name  string
	apply func(*clip)
}{
	{"none", func(*clip) {}},
	{"noise in the dark", func(c *clip) {
		light(func(_, _ float64) float64 { return 0.2 })(c)
		c.scene.Noise = 6
	}},
	{"light switched", light(func(_, t float64) float64 {
		if t > 0 && t < 25 {
			return 0.35
		}
		return 1
	})},
	{"lamp on one side", light(func(x, t float64) float64 { return 0.6 + min(max(t, 0), 1)*1.1*math.Exp(-8*x*x) })},
	{"light dimmed", light(func(_, t float64) float64 { return min(max(1-t/40, 0.25), 1) })},
	{"heavy compression", func(c *clip) { c.crf, c.scene.Noise = 38, 4 }},
	{"camera shake", func(c *clip) { shake(c.scene) }},
}

// No nuisance may give an event, or hide an object of 1% of the picture that moves by 1 pixel a frame.
func TestNuisancesGiveNoEventAndHideNone(t *testing.T) {
	table := "\n| Scene | False | Missed | MOG2 false | MOG2 missed |\n"
	for i, nuisance := range nuisances {
		var wrong [2][2]int // by detector, then false or missed
		for moving, name := range []string{"empty", "object"} {
			eachSeed(t, nuisance.name+"/"+name, func(t *testing.T, s *scene.Scene) {
				c := clip{scene: s, frames: settled() + 45}
				nuisance.apply(&c)
				if moving == 1 {
					sin, cos := math.Sincos(float64(s.Seed) + float64(i))
					addBox(s, 0.01, 0.4, 0.5, cos, sin)
					path := s.Objects[0].Path
					s.Objects[0].Path = func(t float64) scene.Pose { return path(max(t-float64(settled()), 0)) }
				}
				path := c.encode(t)
				r := run(t, job(path, motion.DefaultOptions()))
				if len(r.events) != 2*moving || r.count(motion.MotionStart) != moving {
					t.Errorf("got the events %+v", r.events)
				}
				if len(r.events) > 0 != (moving == 1) {
					wrong[0][moving]++
				}
				if *withMOG2 && mog2Fires(t, path) != (moving == 1) {
					wrong[1][moving]++
				}
			})
		}
		table += fmt.Sprintf("| %s | %d | %d | %d | %d |\n", nuisance.name, wrong[0][0], wrong[0][1], wrong[1][0], wrong[1][1])
	}
	if *withMOG2 {
		t.Log(table)
	}
}

// mog2Fires is the usual detector, with adaflow's least area and hold time: MOG2 at its defaults, shadows left out,
// a 3×3 opening, and then a blob of 0.1% of the picture in three frames running.
func mog2Fires(t *testing.T, path string) bool {
	video, err := gocv.VideoCaptureFile(path)
	if err != nil {
		t.Fatal(err)
	}
	defer video.Close()
	model := gocv.NewBackgroundSubtractorMOG2()
	defer model.Close()
	frame, mask, kernel := gocv.NewMat(), gocv.NewMat(), gocv.GetStructuringElement(gocv.MorphRect, image.Pt(3, 3))
	defer frame.Close()
	defer mask.Close()
	defer kernel.Close()
	for index, running := 0, 0; video.Read(&frame); index++ {
		model.Apply(frame, &mask)
		gocv.Threshold(mask, &mask, 200, 255, gocv.ThresholdBinary)
		gocv.MorphologyEx(mask, &mask, gocv.MorphOpen, kernel)
		contours, largest := gocv.FindContours(mask, gocv.RetrievalExternal, gocv.ChainApproxSimple), 0.0
		for i := range contours.Size() {
			largest = max(largest, gocv.ContourArea(contours.At(i)))
		}
		contours.Close()
		if running++; index < settled() || largest < 0.001*float64(mask.Total()) {
			running = 0
		}
		if running == 3 {
			return true
		}
	}
	return false
}
