package batch

import (
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/testkit"
	"github.com/adaflow/adaflow/viz"
)

type pairCounter struct {
	*testing.B
	pairs int
}

func (*pairCounter) Advance(Progress) {}

func (c *pairCounter) Finish(o Outcome) {
	if c.pairs += o.Pairs; o.Failure != "" {
		c.Error(o.Failure)
	}
}

// BenchmarkRun times whole jobs, from H.264 to files, on all cores.
func BenchmarkRun(b *testing.B) {
	for _, c := range []struct {
		name, size string
		format     Format
	}{{"jpg", "340x256", JPEG}, {"kitti", "340x256", KITTI}, {"video", "1920x1080", Video}} {
		b.Run(c.name, func(b *testing.B) {
			clip := filepath.Join(b.TempDir(), "clip.mp4")
			testkit.FFmpeg(b, nil, "-f", "lavfi", "-i", "testsrc2=r=30:d=4.3:s="+c.size, "-preset", "superfast", clip)
			runner, counter := NewRunner(runtime.GOMAXPROCS(0)), &pairCounter{B: b}
			defer runner.Close()
			for b.Loop() {
				job := Job{Output: b.TempDir(), Settings: Settings{
					Formats: []Format{c.format}, Solver: flow.Balanced.Options(), Step: 1, View: viz.Flow, Legend: true, Bound: 20, Quality: 95,
				}}
				if err := runner.Run(b.Context(), &job, slices.Values([]Item{{Input: clip, Name: "clip"}}), 1, counter); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(counter.pairs)/b.Elapsed().Seconds(), "pairs/s")
		})
	}
}
