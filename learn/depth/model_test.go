package depth

import (
	"bytes"
	"errors"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/adaflow/adaflow/learn/internal/street"
)

// streets is generated pairs of one size.
type streets struct{ count, width, height int }

func (s streets) Len() int { return s.count }

func (s streets) Pair(i int) (left, right image.Image, err error) {
	left, right, _ = street.New(1, uint64(i)).Render(s.width, s.height)
	return left, right, nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func smallSettings() Settings {
	settings := DefaultSettings()
	settings.Width, settings.Height, settings.Channels, settings.Batch = 64, 32, 2, 2
	return settings
}

func TestTrainingLowersTheErrorOnUnseenScenes(t *testing.T) {
	settings := smallSettings()
	settings.Width, settings.Channels = 96, 4
	model := must(New(settings))
	depthError := func() float64 {
		var sum, count float64
		for number := range uint64(8) {
			left, _, truth := street.New(2, number).Render(192, 64) // twice the network's size
			for i, d := range must(model.Predict(left)).Values {
				if truth[i] > 0 {
					sum += math.Abs(float64(truth[i]/d) - 1)
					count++
				}
			}
		}
		return sum / count
	}
	before := depthError()
	if err := model.Train(t.Context(), streets{64, 96, 32}, 400, nil); err != nil {
		t.Fatal(err)
	}
	if after := depthError(); after > 0.75*before {
		t.Errorf("the relative error went from %.3f to %.3f", before, after)
	}
}

func TestContinuedTrainingEqualsAnUnbrokenOne(t *testing.T) {
	const steps = 8
	pairs, path := streets{3, 80, 40}, filepath.Join(t.TempDir(), "model")
	unbroken, broken := must(New(smallSettings())), must(New(smallSettings()))
	if err := errors.Join(unbroken.Train(t.Context(), pairs, steps, nil), broken.Save(path)); err != nil {
		t.Fatal(err)
	}
	stop := errors.New("stop")
	for broken = must(Load(path)); broken.Steps() < steps; broken = must(Load(path)) {
		err := broken.Train(t.Context(), pairs, steps, func(float64) error {
			if broken.Steps()%4 == 0 {
				return errors.Join(stop, broken.Save(path))
			}
			return nil
		})
		if !errors.Is(err, stop) {
			t.Fatal(err)
		}
	}
	picture, _, _ := pairs.Pair(0)
	if !slices.Equal(must(broken.Predict(picture)).Values, must(unbroken.Predict(picture)).Values) {
		t.Error("the predictions differ")
	}
}

func savedModel(t testing.TB) (path string, model *Model) {
	t.Helper()
	path, model = filepath.Join(t.TempDir(), "model"), must(New(smallSettings()))
	if err := errors.Join(model.Train(t.Context(), streets{1, 64, 32}, 1, nil), model.Save(path)); err != nil {
		t.Fatal(err)
	}
	return path, model
}

func TestDamagedModelsAreRefused(t *testing.T) {
	path, _ := savedModel(t)
	whole := must(os.ReadFile(path))
	flipped := slices.Clone(whole)
	flipped[len(flipped)/2] ^= 1
	for name, file := range map[string][]byte{"empty": nil, "cut short": whole[:len(whole)-3], "a flipped bit": flipped} {
		if _, err := read(bytes.NewReader(file)); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestDivergedWeightsDoNotReplaceACheckpoint(t *testing.T) {
	path, model := savedModel(t)
	before := must(os.ReadFile(path))
	model.settings.LearningRate = 1e30
	if err := model.Train(t.Context(), streets{1, 64, 32}, 20, nil); !errors.Is(err, ErrDiverged) {
		t.Errorf("Train: got %v", err)
	}
	if err := model.Save(path); !errors.Is(err, ErrDiverged) || !bytes.Equal(before, must(os.ReadFile(path))) {
		t.Errorf("Save: got %v", err)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for want, change := range map[string]func(*Settings){
		"multiples of 16": func(s *Settings) { s.Width = 100 },
		"channels (0)":    func(s *Settings) { s.Channels = 0 },
		"batch":           func(s *Settings) { s.Batch = math.MaxInt },
		"learning rate":   func(s *Settings) { s.LearningRate = math.NaN() },
		"weighting":       func(s *Settings) { s.Loss.Weighting = "" },
		"6 levels":        func(s *Settings) { s.Loss.Levels = 6 },
		"smoothness":      func(s *Settings) { s.Loss.Smoothness = -1 },
		"beta":            func(s *Settings) { s.Loss.Weighting, s.Loss.Beta = Rising, 0 },
	} {
		settings := DefaultSettings()
		change(&settings)
		if _, err := New(settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestResizeScalesDisparityWithTheWidth(t *testing.T) {
	got := Map{2, 1, []float32{1, 3}}.resize(4, 2)
	if want := []float32{2, 3, 5, 6, 2, 3, 5, 6}; !slices.Equal(got.Values, want) {
		t.Errorf("got %v, want %v", got.Values, want)
	}
}
