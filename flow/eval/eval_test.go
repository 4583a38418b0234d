package eval

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/adaflow/adaflow/flow"
)

func row(uv ...float32) *flow.Field {
	field := flow.NewField(len(uv)/2, 1)
	for i := range field.U {
		field.U[i], field.V[i] = uv[2*i], uv[2*i+1]
	}
	return field
}

func ExampleCompare() {
	field, truth := flow.NewField(2, 1), flow.NewField(2, 1)
	truth.U[0], truth.V[0] = 3, 4
	score, _ := Compare(field, truth)
	fmt.Printf("%.1f px, %.0f%% outliers\n", score.EPE, 100*score.Outliers)
	// Output: 2.5 px, 50% outliers
}

func TestCompare(t *testing.T) {
	nan := float32(math.NaN())
	for _, c := range []struct {
		field, truth *flow.Field
		want         Score
	}{
		{row(7, -2), row(7, -2), Score{0, 0, 0, 1}},
		{row(1, 0, 9, 9), row(0, 0, nan, nan), Score{1, 45, 0, 1}},
		{row(1, 0), row(0, 1), Score{math.Sqrt2, 60, 0, 1}},
		{row(104, 0, 106, 0), row(100, 0, 100, 0), Score{5, 0.0272, 0.5, 2}},
	} {
		got, err := Compare(c.field, c.truth)
		if err != nil || math.Abs(got.EPE-c.want.EPE) > 1e-9 || math.Abs(got.AAE-c.want.AAE) > 1e-4 ||
			got.Outliers != c.want.Outliers || got.Pixels != c.want.Pixels {
			t.Errorf("got %+v and %v, want %+v", got, err, c.want)
		}
	}
	for _, c := range [][2]*flow.Field{{row(0, 0), row(0, 0, 0, 0)}, {row(nan, 0), row(0, 0)}, {row(0, 0), row(nan, nan)}} {
		if score, err := Compare(c[0], c[1]); err == nil {
			t.Errorf("%v against %v scores %+v", c[0].U, c[1].U, score)
		}
	}
}

func TestMean(t *testing.T) {
	if got, want := Mean([]Score{{1, 10, 1, 1}, {3, 30, 0, 3}}), (Score{2, 20, 0.25, 4}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestFindKnowsTheLayouts(t *testing.T) {
	for _, want := range [][]Pair{
		{{"middlebury", "other-data/Venus/frame10.png", "other-data/Venus/frame11.png", "other-gt-flow/Venus/flow10.flo"}},
		{
			{"sintel-clean", "training/clean/cave_2/frame_0009.png", "training/clean/cave_2/frame_0010.png", "training/flow/cave_2/frame_0009.flo"},
			{"sintel-final", "training/final/cave_2/frame_0009.png", "training/final/cave_2/frame_0010.png", "training/flow/cave_2/frame_0009.flo"},
		},
		{{"kitti", "training/image_2/000010_10.png", "training/image_2/000010_11.png", "training/flow_occ/000010_10.png"}},
		{{"kitti", "image_0/000000_10.png", "image_0/000000_11.png", "flow_occ/000000_10.png"}},
	} {
		root := filepath.Join(t.TempDir(), "data [1]")
		for i := range want {
			want[i] = want[i].under(root)
			for _, name := range []string{want[i].First, want[i].Second, want[i].Truth} {
				if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
					t.Fatal(err)
				}
				if err := os.WriteFile(name, nil, 0o644); err != nil {
					t.Fatal(err)
				}
			}
		}
		if got, err := Find(root); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %v and %v, want %v", got, err, want)
		}
	}
	if _, err := Find(t.TempDir()); err == nil {
		t.Error("an empty folder is a data set")
	}
}

const cleanTable = "set\tfirst\tsecond\ttruth\nours\ta 1.png\t/b.png\tt.flo\n"

func TestTablesAsPeopleSaveThem(t *testing.T) {
	want := []Pair{{"ours", "root/a 1.png", "/b.png", "root/t.flo"}}
	for _, text := range []string{
		cleanTable,
		"\uFEFF" + strings.ReplaceAll(cleanTable, "\n", "\r\n\r\n") + "\t\t\t\r\n",
		"Truth\tnote\tFirst \tSecond\tSet\n\"t.flo\"\t\ta 1.png \t/b.png\tours",
	} {
		if got, err := parseTable([]byte(text), "root"); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gives %v and %v", text, got, err)
		}
	}
	if _, err := parseTable([]byte(cleanTable+"\nours\ta.png\n"), ""); err == nil || !strings.Contains(err.Error(), "line 4") {
		t.Errorf("a short row gives %v", err)
	}
}

func FuzzTable(f *testing.F) {
	f.Add([]byte(cleanTable))
	f.Fuzz(func(t *testing.T, data []byte) {
		if pairs, err := parseTable(data, "root"); (err == nil) != (len(pairs) > 0) {
			t.Errorf("got %v and %v", pairs, err)
		}
	})
}
