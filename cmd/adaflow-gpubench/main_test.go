package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestItBuildsWithoutCgoAndPrintsARowForEachPreset(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "gpubench")
	build := exec.Command("go", "build", "-buildvcs=false", "-o", binary)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	output, err := exec.Command(binary, "--height=90", "--frames=2", "--preset=fast,best").CombinedOutput()
	rows := strings.Split(string(output), "\n160x90 ")[1:]
	if err != nil || len(rows) != 2 {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, row := range rows {
		for _, figure := range strings.Fields(row)[1:] {
			if value, err := strconv.ParseFloat(figure, 64); err != nil || !(value > 0) {
				t.Errorf("%q is no figure above 0, in\n%s", figure, output)
			}
		}
	}
}
