package main

import (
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
