package main

import (
	"context"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/adaflow/adaflow/learn/depth"
	"github.com/adaflow/adaflow/learn/internal/stereo"
)

// expect runs a command line, and checks its exit status and that its log holds some text.
func expect(t *testing.T, status int, line, logged string) (output string) {
	t.Helper()
	var out, log strings.Builder
	if got := run(t.Context(), strings.Fields(line), console{&out, &log}); got != status || !strings.Contains(log.String(), logged) {
		t.Fatalf("%s: status %d, want %d and %q in:\n%s", line, got, status, logged, &log)
	}
	return out.String()
}

func writeFile(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

// writeStripes writes idx files of noisy pictures whose class is the place of a bright row.
func writeStripes(t *testing.T) {
	t.Helper()
	const side = 12
	random := rand.New(rand.NewPCG(1, 1))
	for split, count := range map[string]uint32{"train": 100, "t10k": 60} {
		pictures, _ := binary.Append(nil, binary.BigEndian, []uint32{0x803, count, side, side})
		labels, _ := binary.Append(nil, binary.BigEndian, []uint32{0x801, count})
		for range count {
			class := random.IntN(3)
			labels = append(labels, byte(class))
			for i := range side * side {
				level := random.IntN(60)
				if i/side == 2+3*class {
					level += 190
				}
				pictures = append(pictures, byte(level))
			}
		}
		writeFile(t, split+"-images-idx3-ubyte", pictures)
		writeFile(t, split+"-labels.idx1-ubyte", labels)
	}
}

func TestTableTrainsEveryRowAndKeepsResults(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, exitFailure, "table .", "neither train-images-idx3-ubyte")
	writeStripes(t)
	const line = "table . --networks NN-2,NN-3,LeNet-4 --epochs 4 --batch 16 --sgd-rate 0.01 --adam-rate 0.003 --results r.json"
	table := expect(t, 0, line+" --seeds 1", "48/48")
	rows := regexp.MustCompile(`(?m)^\S+ +\w+ +1 +([\d.]+)`).FindAllStringSubmatch(table, -1)
	for _, row := range rows {
		if accuracy, _ := strconv.ParseFloat(row[1], 64); accuracy < 90 {
			t.Errorf("did not learn: %s", row[0])
		}
	}
	if len(rows) != 12 {
		t.Fatalf("got\n%s", table)
	}
	// Only the second seed is still due.
	table = expect(t, 0, strings.Replace(line, "NN-2,NN-3,LeNet-4", "NN-2", 1)+" --seeds 2 --optimizers SGD,adaptive", "8/8")
	if !strings.Contains(table, "NN-2: adaptive - SGD") {
		t.Errorf("got\n%s", table)
	}

	writeFile(t, "notes.json", []byte(`[{"note": 1}]`))
	expect(t, exitFailure, "table . --results notes.json", "not a file of results")
	expect(t, exitFailure, "table . --sgd-rate 1e9 --optimizers SGD", "diverged")
}

const smallTraining = "train pairs -o models/m --width 64 --height 32 --channels 2 --batch 1"

func TestFromScenesToPrediction(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, 0, "scenes pairs --count 3 --width 100 --height 40", "")
	expect(t, exitFailure, "scenes pairs", "not empty")
	expect(t, 0, smallTraining+" --steps 2", "3 pairs; models/m is at step 0")
	expect(t, 0, smallTraining+" --steps 3", "at step 2 of 3")
	expect(t, exitFailure, smallTraining+" --weighting rising", "other settings")
	expect(t, exitFailure, "train pairs -o pairs/left/000000.png", "not a depth model")

	expect(t, 0, "predict models/m pairs/left/000001.png -o one.png --picture colour.png", "")
	expect(t, 0, "predict models/m pairs/left -o all", "3/3")
	for _, path := range []string{"one.png", "all/000002.png"} {
		if m, err := stereo.ReadDisparity(path); err != nil || m.Width != 100 || m.Height != 40 || m.Values[0] <= 0 {
			t.Errorf("%s is %d×%d: %v", path, m.Width, m.Height, err)
		}
	}
	expect(t, exitFailure, "predict models/m pairs/left -o pairs/left", "would replace an input")
	expect(t, exitFailure, "predict models/m pairs/left -o all --picture all", "two results")
	expect(t, exitUsage, "predict models/m one.png -o one.jpg", "must end in")
	if report := expect(t, 0, "eval models/m pairs", ""); !strings.Contains(report, "3 pairs") || strings.Contains(report, "NaN") {
		t.Errorf("got\n%s", report)
	}
}

// interrupter cancels a command once its progress shows a loss.
type interrupter context.CancelFunc

func (cancel interrupter) Write(text []byte) (int, error) {
	if strings.Contains(string(text), "loss") {
		cancel()
	}
	return len(text), nil
}

func TestInterruptedTrainingIsSaved(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, 0, "scenes pairs --count 1", "")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	status := run(ctx, strings.Fields(smallTraining+" --steps 100000 --save-every 100000"), console{log: interrupter(cancel)})
	if model, err := depth.Load("models/m"); status != exitFailure || err != nil || model.Steps() == 0 {
		t.Errorf("status %d, %v", status, err)
	}
}

func TestWrongUsage(t *testing.T) {
	for line, want := range map[string]string{
		"table --seeds 0":              "--seeds",
		"table --alpha NaN":            "finite",
		"table --networks VGG-9":       "must be one of",
		"scenes x --count 0":           "--count",
		"train x":                      "--output",
		"train x -o m --width 100":     "multiples of 16",
		"train x -o m --weighting odd": "must be one of",
	} {
		expect(t, exitUsage, line, want)
	}
}
