package config

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/adaflow/adaflow/motion"
)

var triangle = motion.Polygon{{0, 0}, {0.5, 0}, {0.5, 0.25}}

func save(t *testing.T, file *File, camera string, o motion.Options) string {
	t.Helper()
	if err := file.SaveShapes(camera, o.Zones, o.Lines, o.Masks); err != nil {
		t.Error(err)
	}
	return read(t, file.Path)
}

func TestSavingChangesOnlyWhatWasEdited(t *testing.T) {
	for _, end := range []string{"\n", "\r\n"} {
		text := sample(t)
		file := load(t, strings.ReplaceAll(text, "\n", end))
		o := file.Cameras[0].Options
		o.Zones[0].MinSpeed, o.Zones[1].Tolerance, o.Zones[1].Name = 60, 45, "wrongway"
		o.Lines = append(o.Lines, motion.Line{Name: "no: #1", To: motion.Point{1, 1}})
		o.Masks[0][2][1] = 0.4
		want := strings.NewReplacer(
			"min_speed: 50          #", "min_speed: 60 #", "        tolerance: 60\n", "", "wrong way", "wrongway",
			"    masks:", "      - name: 'no: #1'\n        from: [0, 0]\n        to: [1, 1]\n    masks:",
			"[0.3, 0.35], [0, 0.35]]   #", "[0.3, 0.4], [0, 0.35]] #",
		).Replace(text)
		if got := save(t, file, "street", o); got != strings.ReplaceAll(want, "\n", end) {
			t.Errorf("the file became\n%s", got)
		}
	}
}

func TestSavingKeepsCommentsWhateverTheFileHolds(t *testing.T) {
	zone := motion.NewZone("123", triangle)
	zone.Direction, zone.EndAfter = new(180.0), 2.5
	full := motion.Options{Zones: []motion.Zone{zone}, Masks: []motion.Polygon{triangle}}
	for _, text := range []string{
		"", "# keep\n", "---\n# keep\n", "name: camera # keep", "zones: [] # keep\n", "zones: # keep\nlines:\n", "{} # keep\n",
		"# keep\ncameras:\n-   source: 0\n    zones:\n    -   name: old\n        points:\n        - [0, 0]\n        - [1, 0]\n        - [1, 1]\n",
		"zones: # keep\n  - {name: '123', points: [[0, 0], [1, 0], [1, 1], [0, 1]]}\n# keep\nmin_area: 1%\n",
		"zones:\n  - name: a\n    points: [[0, 0], [1, 0], [1, 1]]\n  - name: b\n    points: [[0, 0], [1, 0], [1, 1]]\n\n# keep\n",
	} {
		file := load(t, text)
		for _, shapes := range []motion.Options{full, {}, full} {
			saved := save(t, file, DefaultName, shapes)
			got := load(t, saved).Cameras[0].Options
			if !reflect.DeepEqual(got.Zones, shapes.Zones) || !reflect.DeepEqual(got.Masks, shapes.Masks) ||
				strings.Count(saved, "# keep") != strings.Count(text, "# keep") {
				t.Errorf("%q became\n%s", text, saved)
			}
		}
	}
}

func TestSavingOneOfTwoThatShareAnAnchorLeavesTheOther(t *testing.T) {
	for edited := range 2 {
		file := load(t, sample(t))
		o := file.Cameras[0].Options
		o.Zones[edited].Points = slices.Clone(o.Zones[edited].Points)
		o.Zones[edited].Points[0][0] = 0.2
		if got := load(t, save(t, file, "street", o)); !reflect.DeepEqual(got.Cameras, file.Cameras) {
			t.Errorf("editing zone %d gave %+v", edited, got.Cameras[0].Options.Zones)
		}
	}
	for _, name := range []string{"a", "b"} {
		file := load(t, "cameras:\n  - &a {name: a, source: 0, masks: [[[0, 0], [1, 0], [1, 1]]]}\n  - {<<: *a, name: b}\n")
		for i, camera := range load(t, save(t, file, name, motion.Options{})).Cameras {
			if (len(camera.Options.Masks) == 0) != (camera.Name == name) {
				t.Errorf("clearing %s left camera %d with %v", name, i, camera.Options.Masks)
			}
		}
	}
}

func TestSavingKeepsLinksPermissionsAndLaterEdits(t *testing.T) {
	target := write(t, "name: a\n")
	link := filepath.Join(t.TempDir(), "link.yaml")
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	file, _ := Load(link)
	if err := os.WriteFile(target, []byte("cameras:\n  - {name: a, source: 0}\n  - {name: b, source: 1}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	var saves sync.WaitGroup
	for _, name := range []string{"a", "b"} {
		saves.Go(func() { save(t, file, name, motion.Options{Masks: []motion.Polygon{triangle}}) })
	}
	saves.Wait()
	info, _ := os.Stat(target)
	others, _ := os.ReadDir(filepath.Dir(target))
	if text := read(t, target); strings.Count(text, "masks") != 2 || info.Mode().Perm() != 0o600 || len(others) != 1 {
		t.Errorf("mode %v, %d files, and\n%s", info.Mode(), len(others), text)
	}
}

func TestAFailedSaveLeavesTheFile(t *testing.T) {
	file := load(t, "name: a\n")
	if file.SaveShapes("b", nil, nil, nil) == nil || file.SaveShapes("a", nil, nil, []motion.Polygon{{{0, 0}}}) == nil || read(t, file.Path) != "name: a\n" {
		t.Error("an unknown camera or a bad mask was saved")
	}
	if err := Default().SaveShapes(DefaultName, nil, nil, nil); !errors.Is(err, ErrNoFile) {
		t.Errorf("with no file: %v", err)
	}
}

func TestTheFirstSaveCreatesTheFile(t *testing.T) {
	file, err := LoadOrStart(filepath.Join(t.TempDir(), "new.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	if got := save(t, file, DefaultName, motion.Options{Masks: []motion.Polygon{triangle}}); got != "masks:\n  - [[0, 0], [0.5, 0], [0.5, 0.25]]\n" {
		t.Errorf("it holds\n%s", got)
	}
}
