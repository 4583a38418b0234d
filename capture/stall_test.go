package capture

import (
	"errors"
	"io"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/adaflow/adaflow/internal/testkit"
)

func TestReadingGoesOnWhereItWasAfterAStall(t *testing.T) {
	path := filepath.Join(t.TempDir(), "clip.mp4")
	testkit.FFmpeg(t, nil, "-f", "lavfi", "-i", "testsrc2=s=96x64:r=25", "-frames:v", "12", "-bf", "2", path)
	read := func(stallsAt ...int) (frames []Frame, steps int) {
		d := testkit.Must(openVideoFile(path))
		d.(*video).since = func(time.Time) time.Duration {
			if steps++; slices.Contains(stallsAt, steps) {
				return time.Minute
			}
			return 0
		}
		source := testkit.Must(newReader(path, d, Options{}))
		defer source.Close()
		for {
			var frame Frame
			if err := source.Read(t.Context(), &frame); errors.Is(err, io.EOF) {
				return frames, steps
			} else if err != nil {
				t.Fatal(err)
			}
			frame.Busy = 0
			frames = append(frames, frame)
		}
	}
	want, usual := read()
	got, steps := read(6, 8) // the second comes while it is finding its place after the first
	if len(want) != 12 || !reflect.DeepEqual(got, want) || steps != usual+8 {
		t.Errorf("got %d frames in %d steps, want the %d of an undisturbed read in %d", len(got), steps, len(want), usual+8)
	}
}
