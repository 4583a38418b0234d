package main

import (
	"net"
	"os"
	"strings"
	"testing"
)

func TestServeNamesWhatIsWrong(t *testing.T) {
	savePan(t, 32, 32)
	for name, text := range map[string]string{"notes.mp4": "not a video", "typo.yaml": "source: demo\nzone: []\n"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	for _, c := range []struct {
		args, says string
		status     int
	}{
		{"missing.mp4", "missing.mp4: no such file", exitFailure},
		{"notes.mp4", "not a video", exitFailure},
		{"a.png", "only one frame", exitFailure},
		{"--config typo.yaml", "typo.yaml:2", exitFailure},
		{"--listen " + taken.Addr().String(), "in use", exitFailure},
		{"--scale=-3", "scale", exitUsage},
		{"--size 9000x0", "limits", exitUsage},
		{"notes.mp4 --rate 10", "its own times", exitUsage},
		{"rtsp://127.0.0.1:0/video --rate 10", "its own times", exitUsage},
		{"a.png --camera-size 64x48", "only a local camera", exitUsage},
		{".", "the folder holds video", exitFailure},
		{"--view-side 0", "--view-side", exitUsage},
	} {
		status, _, stderr := runCaptured(t, "serve --listen 127.0.0.1:0 "+c.args)
		if status != c.status || !strings.Contains(stderr, c.says) {
			t.Errorf("serve %s: status %d and %q, want %d and %q", c.args, status, stderr, c.status, c.says)
		}
	}
}
