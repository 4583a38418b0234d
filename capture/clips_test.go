package capture_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"log/slog"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/internal/testkit"
)

var small = image.Pt(96, 64)

// card returns a picture that shows its orientation, by a white top left corner, and its number, by the
// brightness of its lower half.
func card(size image.Point, number int) *image.Gray {
	picture := image.NewGray(image.Rectangle{Max: size})
	for y := range size.Y {
		for x := range size.X {
			level := 100 + (x*7+y*13+number*5)%16
			if y >= size.Y/2 {
				level = 20 + 5*(number%44)
			} else if x < size.X/4 {
				level = 255
			}
			picture.Pix[y*size.X+x] = uint8(level)
		}
	}
	return picture
}

func numberOf(picture *image.Gray) int {
	size := picture.Rect.Size()
	return int(math.Round((float64(picture.GrayAt(size.X/2, size.Y*3/4).Y) - 20) / 5))
}

// clip encodes numbered cards at 25 frames a second, with ffmpeg's output options.
func clip(t testing.TB, name string, size image.Point, frames int, options string) string {
	t.Helper()
	var raw []byte
	for i := range frames {
		raw = append(raw, card(size, i).Pix...)
	}
	path := filepath.Join(t.TempDir(), name)
	args := fmt.Sprintf("-f rawvideo -pix_fmt gray -s %dx%d -r 25 -i - %s", size.X, size.Y, options)
	testkit.FFmpeg(t, raw, append(strings.Fields(args), "file:"+path)...)
	return path
}

const h264 = "-c:v libx264 -crf 12 -pix_fmt yuv420p -bf 2 -x264-params b-adapt=0:scenecut=0"

// readAll returns a source's frames, and the error that ended them unless that is io.EOF.
func readAll(t testing.TB, source string, options capture.Options) ([]capture.Frame, error) {
	t.Helper()
	s, err := capture.Open(source, options)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	var frames []capture.Frame
	for {
		var frame capture.Frame
		if err := s.Read(t.Context(), &frame); errors.Is(err, io.EOF) {
			return frames, nil
		} else if err != nil {
			return frames, err
		}
		if n := len(frames); n > 0 && frame.Time <= frames[n-1].Time {
			t.Errorf("frame %d is at %v, after %v", frame.Index, frame.Time, frames[n-1].Time)
		}
		if size := frame.Gray.Rect.Size(); size != s.Info().Size {
			t.Fatalf("a frame is %v, but Info says %v", size, s.Info().Size)
		}
		frames = append(frames, frame)
	}
}

func mustRead(t testing.TB, source string, options capture.Options, count int) []capture.Frame {
	t.Helper()
	frames, err := readAll(t, source, options)
	if err != nil || len(frames) != count {
		t.Fatalf("got %d frames and error %v, want %d", len(frames), err, count)
	}
	return frames
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func wantTime(t testing.TB, frame capture.Frame, want time.Duration) {
	t.Helper()
	if (frame.Time - want).Abs() > time.Millisecond {
		t.Errorf("frame %d is at %v, want %v", frame.Index, frame.Time, want)
	}
}

func meanDifference(a, b []uint8) float64 {
	if len(a) != len(b) {
		return math.Inf(1)
	}
	sum := 0.0
	for i := range a {
		sum += math.Abs(float64(a[i]) - float64(b[i]))
	}
	return sum / float64(len(a))
}

type span struct{ start, length int }

// packets returns where the video's packets lie in a file.
func packets(t testing.TB, path string) []span {
	t.Helper()
	var spans []span
	listing := testkit.Run(t, nil, "ffprobe", "-v", "error", "-select_streams", "v", "-show_entries", "packet=size,pos", "-of", "csv=p=0", path)
	for line := range strings.FieldsSeq(string(listing)) {
		fields := strings.Split(line, ",")
		length, _ := strconv.Atoi(fields[0])
		start, _ := strconv.Atoi(fields[1])
		spans = append(spans, span{start, length})
	}
	return spans
}

func recordLog(t testing.TB) *bytes.Buffer {
	var log bytes.Buffer
	before := slog.Default()
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	t.Cleanup(func() { slog.SetDefault(before) })
	return &log
}
