//go:build linux

package capture_test

import (
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/internal/testkit"
)

// TestCamera runs itself again with a mock device loaded under OpenCV's real V4L2 back end.
func TestCamera(t *testing.T) {
	device := os.Getenv("MOCK_CAMERA")
	if device == "" {
		t.Parallel()
		folder := t.TempDir()
		mock := filepath.Join(folder, "mock.so")
		testkit.Run(t, nil, "cc", "-shared", "-fPIC", "-o", mock, "testdata/mock_camera.c")
		child := exec.Command(os.Args[0], "-test.run=^TestCamera$")
		child.Env = append(os.Environ(), "LD_PRELOAD="+mock, "MOCK_CAMERA="+filepath.Join(folder, "camera"))
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	point := func(target string) {
		if err := os.Symlink(target, device+".new"); err != nil {
			t.Fatal(err)
		}
		if err := os.Rename(device+".new", device); err != nil {
			t.Fatal(err)
		}
	}
	const plugged, unplugged = "/dev/zero", "/dev/video9999"

	t.Run("size, rate and times", func(t *testing.T) {
		point(plugged)
		source, err := capture.Open(device, capture.Options{CameraSize: image.Pt(128, 96), Rate: 50, Color: true, Timeout: patience})
		if err != nil {
			t.Fatal(err)
		}
		defer source.Close()
		if info := source.Info(); !info.Live || info.Size != image.Pt(128, 96) || info.Rate != 50 {
			t.Errorf("got %+v", info)
		}
		var frame capture.Frame
		var first int
		for i := range 10 {
			if err := source.Read(t.Context(), &frame); err != nil {
				t.Fatal(err)
			}
			if i == 0 {
				first = int(frame.Color.Y[0])
			}
			wantTime(t, frame, time.Duration(i)*20*time.Millisecond)
			if got := int(frame.Color.Y[0]) - first; got < i-1 || got > i+1 {
				t.Errorf("frame %d shows number %d", i, got)
			}
		}
		point(unplugged)
		wantError(t, source.Read(t.Context(), &frame), "unplugged")
	})

	t.Run("absent, plugged, unplugged, plugged", func(t *testing.T) {
		point(unplugged)
		w := watch(t, device, capture.Options{Timeout: patience})
		wantError(t, w.nextState(), "no such camera")
		for range 2 {
			point(plugged)
			w.wantOnline(image.Pt(64, 48))
			point(unplugged)
			wantError(t, w.nextState(), "unplugged")
		}
	})

	t.Run("not a camera", func(t *testing.T) {
		_, err := capture.Open("/dev/null", capture.Options{})
		wantError(t, err, "not a camera")
	})
}
