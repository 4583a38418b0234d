package analyze_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/adaflow/adaflow/internal/analyze"
	"github.com/adaflow/adaflow/internal/config"
	"github.com/adaflow/adaflow/internal/rtsptest"
	"github.com/adaflow/adaflow/internal/scene"
	"github.com/adaflow/adaflow/motion"
)

func boxClip(t *testing.T, width, height int) string {
	return clip{scene: scene.MovingBox(width, height, 40, 1.5, 0, 1), frames: 25}.encode(t)
}

// The quality is high, as a hurried encoder shifts single frames by up to a third of a pixel.
func TestAPanIsTheCamerasAndNoEvent(t *testing.T) {
	r := run(t, job(clip{scene: scene.Pan(320, 180, 0.7, -2.3, 1), frames: 20, crf: 6}.encode(t), motion.DefaultOptions()))
	if len(r.frames) != 19 || len(r.events) != 0 {
		t.Fatalf("%d frames and the events %+v", len(r.frames), r.events)
	}
	for i, f := range r.frames {
		if c := f.Camera; f.Index != i || f.DT != 0.04 || c.DX < 0.6 || c.DX > 0.8 || c.DY < -2.4 || c.DY > -2.2 {
			t.Errorf("pair %d is %+v", i, f)
		}
	}
}

func TestCSVOfTwoCameras(t *testing.T) {
	options := motion.DefaultOptions()
	options.Zones = []motion.Zone{motion.NewZone(`=1+1, "x"`, motion.Polygon{{0, 0}, {1, 0}, {1, 1}, {0, 1}})}
	j := job(boxClip(t, 160, 120), options)
	j.Cameras, j.Format = append(j.Cameras, j.Cameras[0]), analyze.CSV
	j.Cameras[1].Name = "other"
	for only, want := range map[analyze.Kind]string{
		"": "frame motion_end motion_start", analyze.Frames: "frame", analyze.Regions: "region", analyze.Events: "motion_end motion_start",
	} {
		var out bytes.Buffer
		j.Only = only
		if err := analyze.Run(t.Context(), j, &out); err != nil {
			t.Fatal(err)
		}
		rows, err := csv.NewReader(&out).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		types, zone := map[string][]string{}, slices.Index(rows[0], "zone")
		for _, row := range rows[1:] {
			types[row[1]] = append(types[row[1]], row[0])
			if zone >= 0 && row[zone] != `'=1+1, "x"` {
				t.Fatalf("the zone's name became %s", row[zone])
			}
		}
		if !slices.Equal(types["test"], types["other"]) || strings.Join(slices.Compact(slices.Sorted(slices.Values(types["test"]))), " ") != want {
			t.Errorf("only %q gave %v", only, types)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, os.ErrPermission }

func TestWhatWasNotDoneIsAnError(t *testing.T) {
	j := job(boxClip(t, 160, 120), motion.DefaultOptions())
	if err := analyze.Run(t.Context(), j, fullDisk{}); !errors.Is(err, os.ErrPermission) {
		t.Errorf("an output that fails gave %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if analyze.Run(cancelled, j, io.Discard) == nil {
		t.Error("an interrupted recording gave no error")
	}

	var status atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(int(status.Load())) }))
	defer server.Close()
	j.Events = config.Events{Snapshots: true, Webhook: &config.Webhook{URL: server.URL}}
	for code, fails := range map[int32]bool{http.StatusNoContent: false, http.StatusNotFound: true} {
		status.Store(code)
		if err := analyze.Run(t.Context(), j, io.Discard); (err != nil) != fails {
			t.Errorf("a webhook that answers %d gave %v", code, err)
		}
	}
}

func TestACameraThatIsAbsentStopsAndComesBackAtAnotherSize(t *testing.T) {
	camera := rtsptest.New(t)
	camera.User, camera.Password = "viewer", "p@ss#word"
	videos := []rtsptest.Video{rtsptest.Encode(t, "-i", boxClip(t, 160, 120)), rtsptest.Encode(t, "-i", boxClip(t, 240, 160))}
	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	defer stop()
	output, stdout := io.Pipe()
	go func() {
		source := strings.Replace(camera.URL(), "://", "://viewer:p@ss#word@", 1)
		stdout.CloseWithError(analyze.Run(ctx, job(source, motion.DefaultOptions()), stdout))
	}()
	lines, active := bufio.NewScanner(output), false
	await := func(want motion.EventType) {
		t.Helper()
		for lines.Scan() {
			var event motion.Event
			if err := json.Unmarshal(lines.Bytes(), &event); err != nil || strings.Contains(lines.Text(), "word") {
				t.Fatalf("%s: %v", lines.Text(), err)
			}
			if active = event.Type == motion.MotionStart || active && event.Type != motion.MotionEnd; event.Type == want {
				return
			}
		}
		t.Fatalf("the output ended before %s: %v", want, lines.Err())
	}

	await(motion.Offline)
	for _, video := range videos {
		camera.Start(video)
		returned := time.Now()
		await("frame")
		t.Logf("back %v after the camera", time.Since(returned))
		await(motion.MotionStart)
		camera.Stop()
		if await(motion.Offline); active {
			t.Error("the camera went offline with an event open")
		}
	}
	stop()
	if _, err := io.Copy(io.Discard, output); err != nil {
		t.Errorf("stopping a camera's analysis gave %v", err)
	}
}

// writerFunc is a function as an [io.Writer].
type writerFunc func(text string)

func (f writerFunc) Write(p []byte) (int, error) { f(string(p)); return len(p), nil }

func TestAnAbsentCameraIsLoggedWhenEventsAreLeftOut(t *testing.T) {
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var logged string
	defer log.SetOutput(log.Writer())
	log.SetOutput(writerFunc(func(text string) { logged += text; stop() }))
	absent := job("/dev/video9999", motion.DefaultOptions())
	absent.Only = "frames"
	if err := analyze.Run(ctx, absent, io.Discard); err != nil || !strings.Contains(logged, "no such camera") {
		t.Errorf("got %v, and the log has %q", err, logged)
	}
}
