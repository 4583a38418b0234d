package main

import (
	"strconv"
	"strings"
	"testing"

	"github.com/adaflow/adaflow/internal/testkit"
)

func TestItBuildsWithoutCgoAndPrintsARowForEachPreset(t *testing.T) {
	t.Setenv("CGO_ENABLED", "0")
	binary := testkit.Must(testkit.Build("adaflow-gpubench", t.TempDir()))
	output := testkit.Run(t, nil, binary, "--height=90", "--frames=2", "--preset=fast,best")
	rows := strings.Split(string(output), "\n160x90 ")[1:]
	if len(rows) != 2 {
		t.Fatalf("want two rows, in\n%s", output)
	}
	for _, row := range rows {
		for _, figure := range strings.Fields(row)[1:] {
			if value, err := strconv.ParseFloat(figure, 64); err != nil || !(value > 0) {
				t.Errorf("%q is no figure above 0, in\n%s", figure, output)
			}
		}
	}
}
