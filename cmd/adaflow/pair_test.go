package main

import (
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/adaflow/adaflow/flow"
	"github.com/adaflow/adaflow/flow/flowio"
	"github.com/adaflow/adaflow/internal/scene"
	"github.com/adaflow/adaflow/internal/testkit"
)

// runCaptured runs a command line in this process, and returns its exit status and what it printed.
func runCaptured(t *testing.T, line string) (status int, stdout, stderr string) {
	t.Helper()
	redirect := func(stream **os.File) func() string {
		file, err := os.CreateTemp(t.TempDir(), "")
		if err != nil {
			t.Fatal(err)
		}
		before := *stream
		*stream = file
		return func() string {
			*stream = before
			file.Close()
			text, _ := os.ReadFile(file.Name())
			return string(text)
		}
	}
	restoreOut, restoreErr := redirect(&os.Stdout), redirect(&os.Stderr)
	status = run(strings.Fields(line))
	return status, restoreOut(), restoreErr()
}

func runForJSON(t *testing.T, line string, result any) {
	t.Helper()
	status, stdout, stderr := runCaptured(t, line)
	if err := json.Unmarshal([]byte(stdout), result); status != 0 || err != nil {
		t.Fatalf("%s: status %d, %v\n%s%s", line, status, err, stdout, stderr)
	}
}

func savePicture(t *testing.T, name string, picture image.Image) {
	t.Helper()
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		t.Fatal(err)
	}
	testkit.WriteFile(t, name, encoded.Bytes())
}

// savePan moves to a new folder with a.png and b.png, and returns the flow between them.
func savePan(t *testing.T, width, height int) *scene.Truth {
	t.Chdir(t.TempDir())
	pan := scene.Pan(width, height, 2, -1, 1)
	savePicture(t, "a.png", pan.Gray(0))
	savePicture(t, "b.png", pan.Gray(1))
	return pan.Truth(0, 1)
}

func TestPairWritesEveryOutput(t *testing.T) {
	truth := savePan(t, 161, 121)
	for _, output := range []string{"out.flo", "out.npy"} {
		var printed struct{ Ms float64 }
		runForJSON(t, "pair a.png b.png --lambda l.npy --picture p.png --repeat 2 --json -o "+output, &printed)
		field, err := flowio.ReadFile(output)
		if err != nil {
			t.Fatal(err)
		}
		if distance := truth.MeanError(field.U, field.V); distance > 0.25 || printed.Ms <= 0 {
			t.Errorf("%s is %.2f px off, after %g ms", output, distance, printed.Ms)
		}
	}
	lambda, err := flowio.ReadPlaneFile("l.npy")
	if err != nil || lambda.Width != 161 || slices.Min(lambda.Values) < 0 || slices.Max(lambda.Values) > 1 || slices.Max(lambda.Values) == 0 {
		t.Errorf("λ is of the wrong size or range (%v)", err)
	}
	runForJSON(t, "pair a.png b.png --lambda l.png --json", new(any))
	for _, name := range []string{"p.png", "l.png"} {
		data, _ := os.ReadFile(name)
		if config, err := png.DecodeConfig(bytes.NewReader(data)); err != nil || config.Width != 161 {
			t.Errorf("%s is %d wide (%v)", name, config.Width, err)
		}
	}
}

func TestPairOfTinyPictures(t *testing.T) {
	for _, size := range []image.Point{{1, 1}, {1, 50}, {50, 2}} {
		savePan(t, size.X, size.Y)
		runForJSON(t, "pair a.png b.png -o out.flo --picture p.png --json", new(any))
		field, err := flowio.ReadFile("out.flo")
		if err != nil || field.Width != size.X || field.Height != size.Y || math.IsNaN(float64(slices.Max(field.U))) {
			t.Errorf("%v: wrong flow (%v)", size, err)
		}
	}
}

func TestMeasuringCommandsNameTheMistake(t *testing.T) {
	savePan(t, 32, 24)
	savePicture(t, "other.png", image.NewGray(image.Rect(0, 0, 9, 7)))
	for line, want := range map[string]struct {
		status int
		text   string
	}{
		"pair a.png other.png -o x.flo":        {exitFailure, "other.png is 9×7"},
		"pair a.png absent.png -o x.flo":       {exitFailure, "absent.png: no such file"},
		"pair a.png b.png -o absent/x.flo":     {exitFailure, "absent"},
		"pair a.png b.png":                     {exitUsage, "nothing to write"},
		"pair a.png":                           {exitUsage, "second"},
		"pair a.png b.png -o x.txt":            {exitUsage, ".flo"},
		"pair a.png b.png --picture ./a.png":   {exitUsage, "overwrite"},
		"pair a.png b.png -o x.flo --repeat 0": {exitUsage, "--repeat"},
		"eval .":                               {exitFailure, "no pairs.tsv"},
		"bench --size 9000x10":                 {exitUsage, "limits"},
	} {
		if status, stdout, stderr := runCaptured(t, line); status != want.status || stdout != "" || !strings.Contains(stderr, want.text) {
			t.Errorf("%s: status %d, printed %q and %q", line, status, stdout, stderr)
		}
	}
}

func TestEvalScoresEachSet(t *testing.T) {
	truth := savePan(t, 160, 120)
	if err := flowio.WriteFile("t.flo", &flow.Field{Width: 160, Height: 120, U: truth.U, V: truth.V}); err != nil {
		t.Fatal(err)
	}
	table := "set\tfirst\tsecond\ttruth\nright\ta.png\tb.png\tt.flo\nbackward\tb.png\ta.png\tt.flo\nright\ta.png\tb.png\tt.flo\n"
	if err := os.WriteFile("pairs.tsv", []byte(table), 0o644); err != nil {
		t.Fatal(err)
	}
	var got struct{ Sets []setResult }
	runForJSON(t, "eval . --json", &got)
	if s := got.Sets; len(s) != 2 || s[0].Pairs != 2 || s[0].EPE > 0.3 || math.Abs(s[1].EPE-2*math.Sqrt(5)) > 0.3 || s[1].Outliers < 0.9 {
		t.Errorf("got %+v", s)
	}
	if _, stdout, _ := runCaptured(t, "eval pairs.tsv --pairs"); strings.Count(stdout, "\n") != 6 {
		t.Errorf("got the table\n%s", stdout)
	}
}

func TestBenchTimesThePresets(t *testing.T) {
	var got benchResult
	runForJSON(t, "bench --size 160x120 --preset best --repeat 1 --json", &got)
	if got.Preset != flow.Best || got.Milliseconds <= 0 || got.EPE > 0.5 {
		t.Errorf("got %+v", got)
	}
	if _, stdout, _ := runCaptured(t, "bench --size 64x48,32x32 --repeat 1"); strings.Count(stdout, "\n") != 7 {
		t.Errorf("got the table\n%s", stdout)
	}
}
