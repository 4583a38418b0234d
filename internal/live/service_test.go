package live

import (
	"bufio"
	"fmt"
	"image/jpeg"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/internal/config"
	"github.com/adaflow/adaflow/internal/rtsptest"
	"github.com/adaflow/adaflow/internal/testkit"
	"github.com/adaflow/adaflow/stream"
)

const (
	get     = http.MethodGet
	change  = http.MethodPatch
	theOnly = "api/cameras/camera/"
	centre  = "probe?x=0.5&y=0.5"
)

func TestSettingsActOnTheRunningCamera(t *testing.T) {
	s := serve(t, optionsFor(configFile(t, "source: %q\nscale: {unit: mm, per_pixel: 0.1}", film(t, panRight(), 40))), stream.Options{})
	await(s, theOnly+centre, func(r reading) bool { return math.Abs(r.Speed-5) < 0.15 && r.Unit == "mm/s" && r.U > 0 })

	s.expect(200, change, theOnly+"settings", `{"static": true, "constant": 0.3, "scale": 77}`)
	await(s, theOnly+centre, func(r reading) bool { return math.Abs(float64(r.Lambda)-0.3) < 0.01 })
	await(s, theOnly+"figures", func(f figures) bool { return f.Scale == 77 && f.LambdaTop == 1 })

	s.expect(200, change, theOnly+"settings", `{"static": false, "preset": "best", "alpha": 0.5, "stabilize": true}`)
	await(s, theOnly+"figures", func(f figures) bool { return f.LambdaTop == 0.5 && f.Report.Camera.DX > 1.5 })
	await(s, theOnly+centre, func(r reading) bool { return r.Speed < 0.3 })
	await(s, "api/cameras", func(all []setup) bool { return all[0].Settings.Beta == flow.Best.Options().Rule.Beta })

	for view, size := range map[string]int{"flow": width, "mosaic": 2 * width, "segments": width} {
		if img, err := jpeg.Decode(strings.NewReader(s.expect(200, get, theOnly+"snapshot/"+view, ""))); err != nil || img.Bounds().Dx() != size {
			t.Errorf("the snapshot of %s: %v", view, err)
		}
	}
}

func TestBadRequestsAreRefusedAndChangeNothing(t *testing.T) {
	path := configFile(t, "source: %q", film(t, panRight(), 10))
	s := serve(t, optionsFor(path), stream.Options{})
	before, file := s.expect(200, get, "api/cameras", ""), testkit.ReadFile(t, path)
	for _, c := range []struct {
		status            int
		route, body, says string
	}{
		{400, "settings", ``, "JSON object"},
		{400, "settings", `null`, "JSON object"},
		{400, "settings", `{"alpha": 0.2} {}`, "JSON object"},
		{400, "settings", `{"alpha": 1}`, "α"},
		{400, "settings", `{"static": true, "beta": 0}`, "β"},
		{400, "settings", `{"constant": 2}`, "λ"},
		{400, "settings", `{"alpha": 0.2, "alfa": 0.2}`, "alfa"},
		{400, "settings", `{"preset": "slow"}`, "slow"},
		{400, "settings", `{"scale": -1}`, "scale"},
		{400, "settings", `{"beta": 1e99}`, "beta"},
		{413, "settings", `{` + strings.Repeat(" ", stream.MaxBodySize) + `}`, ""},
		{400, "layout", `{"zones": [{"name": "a", "points": [[0, 0], [1, 1]]}]}`, "points"},
		{400, "layout", `{"lines": [{"name": "a", "from": [0, 0], "to": [640, 360]}]}`, "0..1"},
		{409, "layout", `{"revision": 7, "zones": []}`, "someone else"},
	} {
		if answer := s.expect(c.status, change, theOnly+c.route, c.body); !strings.Contains(answer, c.says) {
			t.Errorf("%.60s got %q, which does not mention %q", c.body, answer, c.says)
		}
	}
	s.expect(400, get, theOnly+"probe?x=NaN&y=0", "")
	s.expect(400, get, theOnly+"probe?x=0&y=1.5", "")
	s.expect(404, get, theOnly+"snapshot/depth", "")
	s.expect(404, get, "api/cameras/other/figures", "")
	await(s, theOnly+"probe?x=1&y=1", func(r reading) bool { return r.X == width-1 && r.Y == height-1 })
	if s.expect(200, get, "api/cameras", "") != before || string(testkit.ReadFile(t, path)) != string(file) {
		t.Error("something changed")
	}

	testkit.WriteFile(t, path, "zones: [")
	s.expect(500, change, theOnly+"layout", `{"masks": [[[0, 0], [1, 0], [1, 1]]]}`)
	if s.expect(200, get, "api/cameras", "") != before {
		t.Error("a layout that could not be saved is in use")
	}
}

func FuzzSettings(f *testing.F) {
	f.Add([]byte(`{"preset": "fast", "alpha": 0, "beta": 1e-30, "static": true, "constant": 0.5, "scale": 1e6}`))
	f.Add([]byte(` {"preset": null}`))
	f.Fuzz(func(t *testing.T, object []byte) {
		if s, err := SettingsOf(flow.Balanced.Options()).patched(object); err == nil {
			estimator, err := flow.New(8, 8, s.options(1))
			if err != nil {
				t.Fatalf("%+v was accepted, but: %v", s, err)
			}
			estimator.Close()
		}
	})
}

func TestEachRouteNeedsItsRole(t *testing.T) {
	s := serve(t, optionsFor(configFile(t, "source: %q", film(t, panRight(), 30))),
		stream.Options{Access: stream.Access{Token: "control-token", WatchToken: "watch-token"}})
	s.awaitState("camera", online)
	for _, token := range []string{"", "wrong", "watch-token"} {
		s.token = token
		for _, path := range []string{"", "main.js", "wheel.png", "healthz"} {
			s.expect(200, get, path, "")
		}
		for _, path := range []string{
			"metrics", "events", "api/feed", "api/cameras", theOnly + "figures", theOnly + centre, theOnly + "heat", theOnly + "snapshot/source",
		} {
			if status, _ := s.call(get, path, ""); (status == 401) != (token != "watch-token") || status == 403 {
				t.Errorf("%s with the token %q: %d", path, token, status)
			}
		}
		for _, route := range []string{"settings", "layout"} {
			if status, _ := s.call(change, theOnly+route, "{}"); status != 401 && status != 403 {
				t.Errorf("changing the %s with the token %q: %d", route, token, status)
			}
		}
	}
}

func TestALineIsSavedCountedAndReportedForItsCameraAlone(t *testing.T) {
	path := configFile(t, "cameras:\n  - {name: yard, source: %q} # keep me\n  - {name: front door/2, source: %q}\n",
		film(t, panRight(), 10), film(t, passingDisc(), 60))
	options, stdout := optionsFor(path), &testkit.Output{}
	options.Stdout = stdout
	s := serve(t, options, stream.Options{})
	const door = "api/cameras/front%20door%2F2/"
	s.expect(200, change, door+"layout", `{"lines": [{"name": "gate", "from": [0.5, 1], "to": [0.5, 0]}]}`)
	s.expect(200, change, door+"layout", `{"revision": 2, "zones": [{"name": "left", "points": [[0, 0], [0.5, 0], [0.5, 1], [0, 1]]}]}`)
	await(s, door+"figures", func(f figures) bool {
		return f.Report != nil && len(f.Report.Lines) == 1 && f.Report.Lines[0].Forward > 0
	})

	saved := testkit.Must(config.Load(path)).Cameras
	if len(saved[0].Options.Lines) != 0 || len(saved[1].Options.Lines) != 1 || len(saved[1].Options.Zones) != 1 ||
		!strings.Contains(string(testkit.ReadFile(t, path)), "# keep me") {
		t.Errorf("the file is now:\n%s", testkit.ReadFile(t, path))
	}
	metrics := s.expect(200, get, "metrics", "")
	for _, pattern := range []string{
		`adaflow_crossings_total\{camera="front door/2",line="gate",way="forward"\} [1-9]`,
		`adaflow_events_total\{camera="yard",type="crossing"\} 0`,
		`adaflow_camera_online\{camera="yard"\} 1`,
		`adaflow_events_lost_total\{receiver="stdout"\} 0`,
	} {
		if !regexp.MustCompile(pattern).MatchString(metrics) {
			t.Errorf("the metrics lack %s", pattern)
		}
	}
	response, err := http.Get(s.url + "events")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	for lines := bufio.NewScanner(response.Body); !strings.Contains(lines.Text(), `"line":"gate"`); {
		if !lines.Scan() {
			t.Fatal("the events ended with no crossing")
		}
	}
	s.stop()
	if out := stdout.String(); !strings.Contains(out, `"crossing"`) || strings.Count(out, "motion_start") != strings.Count(out, "motion_end") {
		t.Errorf("want a crossing, and an end for every start:\n%s", out)
	}
}

func TestSavingKeepsWhatWasWrittenByHandMeanwhile(t *testing.T) {
	source := fmt.Sprintf("source: %q\n", film(t, panRight(), 10))
	path := configFile(t, "%s", source)
	s := serve(t, optionsFor(path), stream.Options{})
	testkit.WriteFile(t, path, source+"zones: [{name: mine, points: [[0, 0], [1, 0], [1, 1]], direction: left}]")
	s.expect(409, change, theOnly+"layout", `{"revision": 1, "zones": []}`)
	await(s, theOnly+"figures", func(f figures) bool { return f.Report != nil && f.Report.Zones[0].Name == "mine" })
	s.expect(200, change, theOnly+"layout", `{"revision": 2, "masks": [[[0, 0], [1, 0], [1, 1]]]}`)
	s.expect(200, change, theOnly+"layout", `{"revision": 3, "masks": []}`)
	if zones := testkit.Must(config.Load(path)).Cameras[0].Options.Zones; len(zones) != 1 || *zones[0].Direction != 180 {
		t.Errorf("the zones are %+v", zones)
	}
}

func testPattern(t *testing.T, size string) rtsptest.Video {
	return rtsptest.Encode(t, "-f", "lavfi", "-i", "testsrc=duration=1:size="+size)
}

func TestACameraComesAndGoes(t *testing.T) {
	remote := rtsptest.New(t)
	remote.User, remote.Password = "admin", "s3cret@#"
	options, stdout := optionsFor(configFile(t, "source: %s\nusername: admin\npassword: 's3cret@#'", remote.URL())), &testkit.Output{}
	options.Stdout = stdout
	s := serve(t, options, stream.Options{})
	expectOffline := func() {
		t.Helper()
		f := s.awaitState("camera", offline)
		if shown := f.Reason + s.expect(200, get, "api/cameras", ""); f.Reason == "" || f.Report != nil || strings.Contains(shown, "s3cret") {
			t.Errorf("offline, it shows %s and %+v", shown, f.Report)
		}
		s.expect(503, get, theOnly+"snapshot/source", "")
		s.expect(200, get, "healthz", "")
	}

	expectOffline()
	remote.Start(testPattern(t, "160x120"))
	s.awaitState("camera", online)
	remote.Stop()
	expectOffline()
	remote.Start(testPattern(t, "200x100"))
	if f := s.awaitState("camera", online); f.Width != 200 {
		t.Errorf("it came back %d wide", f.Width)
	}
	s.stop()
	got := strings.Join(regexp.MustCompile(`"(on|off)line"`).FindAllString(stdout.String(), -1), "")
	if !strings.HasPrefix(got, `"offline""online""offline""online"`) || strings.Contains(stdout.String(), "s3cret") {
		t.Errorf("the events were:\n%s", stdout)
	}
}

func TestAFileThatVanishesTakesItsCameraOfflineUntilItIsBack(t *testing.T) {
	folder := film(t, panRight(), 10)
	s := serve(t, optionsFor(configFile(t, "source: %q", folder)), stream.Options{})
	s.awaitState("camera", online)
	away := filepath.Join(t.TempDir(), "away")
	for _, step := range []struct {
		from, to string
		want     state
	}{{folder, away, offline}, {away, folder, online}} {
		if err := os.Rename(step.from, step.to); err != nil {
			t.Fatal(err)
		}
		s.awaitState("camera", step.want)
	}
}
