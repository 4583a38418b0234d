package e2e

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestVersionIsWhatPackagingReads(t *testing.T) {
	if got := newPlace(t).adaflow("--version").expect(0); !regexp.MustCompile(`^adaflow \d+\.\d+\.\d+\s`).MatchString(got) {
		t.Errorf("--version prints %q", got)
	}
}

func TestCompletion(t *testing.T) {
	p := newPlace(t)
	for line, want := range map[string][]string{
		"adaflow pro":              {"process"},
		"adaflow serve --li":       {"--listen"},
		"adaflow pair --preset b":  {"balanced", "best"},
		"adaflow process clip.mp4": nil, // left to the shell, and not run
	} {
		p.env = append(os.Environ(), "COMP_LINE="+line)
		if got := slices.Sorted(strings.FieldsSeq(p.adaflow("").expect(0))); !slices.Equal(got, want) {
			t.Errorf("%q completes to %q, not %q", line, got, want)
		}
	}
}
