package e2e

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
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

func TestHelpAsAWord(t *testing.T) {
	p := newPlace(t)
	p.adaflow("help").expect(0, "Commands:")
	p.adaflow("help serve").expect(0, "--listen")
}

func TestServeOutlivesTheReaderOfItsLink(t *testing.T) {
	p := newPlace(t)
	p.write("c.yaml", "lines: [{name: middle, from: [0.5, 1], to: [0.5, 0]}]") // the demo keeps crossing it
	reader, stdout, err := os.Pipe()
	p.must(err)
	defer stdout.Close()
	server := exec.CommandContext(t.Context(), binary, "serve", "--listen=127.0.0.1:0", "--camera-size=320x180", "--config", p.path("c.yaml"))
	server.Stdout = stdout
	p.must(server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	var link string
	_, err = fmt.Fscanf(reader, "Open %s", &link)
	p.must(errors.Join(err, reader.Close()))
	p.until("an event is counted as lost", func() bool {
		response, err := http.Get(link + "metrics")
		p.must(err)
		defer response.Body.Close()
		metrics, _ := io.ReadAll(response.Body)
		return regexp.MustCompile(`events_lost_total\{receiver="stdout"\} [1-9]`).Match(metrics)
	})
}
