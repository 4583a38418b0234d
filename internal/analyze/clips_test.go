package analyze_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/analyze"
	"github.com/adaflow/adaflow/internal/config"
	"github.com/adaflow/adaflow/internal/scene"
	"github.com/adaflow/adaflow/internal/testkit"
	"github.com/adaflow/adaflow/motion"
)

// clip is a scene as a camera would record it: in H.264, with a key frame each second.
type clip struct {
	scene  *scene.Scene
	frames int
	rate   int    // 25 if 0
	crf    int    // 23 if 0
	keep   string // which frames are kept, as an expression for FFmpeg's select filter
}

func (c clip) encode(t testing.TB) string {
	t.Helper()
	var raw bytes.Buffer
	for i := range c.frames {
		raw.Write(c.scene.Gray(float64(i)).Pix)
	}
	filter := "null"
	if c.keep != "" {
		filter = "select='" + c.keep + "'"
	}
	path := filepath.Join(t.TempDir(), "clip.mp4")
	arguments := fmt.Sprintf("-f rawvideo -pix_fmt gray -s %dx%d -r %d -i - -vf %s -fps_mode vfr -c:v libx264 -preset veryfast "+
		"-threads 1 -pix_fmt yuv420p -g 25 -crf %d", c.scene.Width, c.scene.Height, cmp.Or(c.rate, 25), filter, cmp.Or(c.crf, 23))
	testkit.FFmpeg(t, raw.Bytes(), append(strings.Fields(arguments), path)...)
	return path
}

func job(source string, options motion.Options) analyze.Job {
	return analyze.Job{Cameras: []config.Camera{{Name: "test", Source: source, Options: options}}, Solver: flow.Balanced.Options()}
}

// result is a run's output, read back.
type result struct {
	frames []motion.Report
	events []motion.Event
}

func run(t testing.TB, job analyze.Job) (r result) {
	t.Helper()
	var out bytes.Buffer
	if err := analyze.Run(t.Context(), job, &out); err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(out.Bytes()) {
		var event motion.Event
		var frame motion.Report
		if err := json.Unmarshal(line, &event); err != nil {
			t.Fatal(err)
		}
		if event.Type != "frame" {
			r.events = append(r.events, event)
		} else if err := json.Unmarshal(line, &frame); err != nil {
			t.Fatal(err)
		} else {
			r.frames = append(r.frames, frame)
		}
	}
	return r
}

func (r result) count(kind motion.EventType) int {
	return len(slices.DeleteFunc(slices.Clone(r.events), func(e motion.Event) bool { return e.Type != kind }))
}

// worst returns the greatest errors of the first zone's speed, as a share, and direction, once the motion has been found.
func (r result) worst(speed, direction float64) (speedError, directionError float64) {
	for _, frame := range r.frames[len(r.frames)/3:] {
		zone := frame.Zones[0]
		speedError = max(speedError, math.Abs(zone.MeanSpeed/speed-1), math.Abs(zone.PeakSpeed/speed-1))
		directionError = max(directionError, math.Abs(math.Remainder(zone.Direction-direction, 360)))
	}
	return speedError, directionError
}
