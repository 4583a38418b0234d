package main

import (
	"os"
	"strings"
	"testing"
)

func TestAMisplacedURLKeepsItsPassword(t *testing.T) {
	const url = "rtsp://admin:s3cret@camera.example/stream?key=s3cret"
	for _, line := range []string{url, "serve 0 " + url, "serve --size=" + url, "analyze --format " + url} {
		status, _, stderr := runCaptured(t, line)
		if status != exitUsage || strings.Contains(stderr, "s3cret") || !strings.Contains(stderr, "camera.example") {
			t.Errorf("%s: status %d and %q", line, status, stderr)
		}
	}
}

func TestNamesNeedNotBeUTF8(t *testing.T) {
	savePan(t, 32, 32)
	const latin1 = "caf\xe9"
	if err := os.Rename("a.png", latin1+".png"); err != nil {
		t.Fatal(err)
	}
	for line, output := range map[string]string{
		"pair " + latin1 + ".png b.png -o " + latin1 + ".flo": latin1 + ".flo",
		"process " + latin1 + ".png b.png -o " + latin1:       latin1,
	} {
		status, _, stderr := runCaptured(t, line)
		if _, err := os.Stat(output); status != 0 || err != nil {
			t.Errorf("%q: status %d, %v\n%s", line, status, err, stderr)
		}
	}
}

func TestProcessSaysThatItTakesNoStream(t *testing.T) {
	t.Chdir(t.TempDir())
	if status, _, stderr := runCaptured(t, "process rtsp://camera.example/stream -o out"); status != exitUsage || !strings.Contains(stderr, "analyze") {
		t.Errorf("status %d and %q", status, stderr)
	}
}
