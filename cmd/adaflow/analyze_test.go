package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/adaflow/adaflow/internal/scene"
	"github.com/adaflow/adaflow/motion"
)

func TestAnalyzeLaysItsFlagsOverTheConfig(t *testing.T) {
	t.Chdir(t.TempDir())
	box := scene.MovingBox(320, 240, 80, 4, 0, 1)
	for i := range 20 {
		savePicture(t, fmt.Sprintf("%d.png", i), box.Gray(float64(i)))
	}
	if err := os.WriteFile("c.yaml", []byte("source: '%d.png'\nlines: [{name: wall, from: [0, 0], to: [0, 1]}]\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	status, stdout, stderr := runCaptured(t, "analyze --config c.yaml --only events --line 0.65,1,0.65,0 --scale 0.1mm --rate 50 --size 160x0")
	lines := strings.Split(stdout, "\n")
	if status != 0 || len(lines) != 4 {
		t.Fatalf("status %d\n%s%s", status, stdout, stderr)
	}
	var crossing motion.Event
	if err := json.Unmarshal([]byte(lines[1]), &crossing); err != nil || crossing.Line != "line2" || crossing.Unit != "mm/s" || math.Abs(crossing.Speed-20) > 0.6 {
		t.Errorf("%s: %v", lines[1], err)
	}

	for line, want := range map[string]int{
		"analyze": exitUsage, "analyze . --line 1,2,3,4": exitUsage, "analyze . --line 0,1": exitUsage, "analyze . --scale 3": exitUsage,
		"analyze clip.mp4 --rate 240": exitUsage, "analyze missing --rate 240": exitFailure,
		"analyze . --scale 3parsec": exitUsage, "analyze missing.mp4": exitFailure, "analyze 0.png": exitFailure, "analyze . --config missing.yaml": exitFailure,
	} {
		if status, stdout, stderr := runCaptured(t, line); status != want || stdout != "" {
			t.Errorf("%s: status %d\n%s%s", line, status, stdout, stderr)
		}
	}
}
