package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/adaflow/adaflow/internal/config"
	"github.com/adaflow/adaflow/internal/testkit"
)

func TestEveryPathRuns(t *testing.T) {
	s := settings{
		Size: []config.Size{{X: 160, Y: 120}}, Only: regexp.MustCompile("."), Time: time.Millisecond, Frames: 8,
		Adaflow: testkit.Must(testkit.Build("adaflow", t.TempDir())),
	}
	var table strings.Builder
	if err := s.run(&table); err != nil {
		t.Fatal(err)
	}
	var earlier []string
	for _, p := range allPaths() {
		if !strings.Contains(table.String(), "| "+p.name+" |") {
			t.Errorf("the table lacks %s:\n%s", p.name, &table)
		}
		for _, part := range p.floor {
			if !slices.Contains(earlier, part) {
				t.Errorf("%s is set beside %s, which is not an earlier path", p.name, part)
			}
		}
		earlier = append(earlier, p.name)
	}
}

func TestASubsetKeepsItsFloor(t *testing.T) {
	paths := choose(allPaths(), regexp.MustCompile("analyze$"))
	costs := map[string]cost{decodeVideo: {cpu: 2e6}, solveNext: {cpu: 6e6}, "adaflow analyze": {wall: 7e6, cpu: 12e6, peak: 3e8}}
	got := table(paths, []column{{"1x1", costs}})
	if len(paths) != 3 || !strings.HasSuffix(got, "| adaflow analyze | 7.00 | 12.0 | 1.5 | 300 |\n") {
		t.Error(got)
	}
}
