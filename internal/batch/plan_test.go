package batch

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func create(t testing.TB, text string, names ...string) {
	t.Helper()
	for _, name := range names {
		_ = os.MkdirAll(filepath.Dir(name), 0o777)
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// planned returns "name=input" for each item, or its problem.
func planned(t *testing.T, inputs Inputs, shard Shard) string {
	t.Helper()
	plan, err := NewPlan(t.Context(), Job{Output: "in/out"}, inputs, shard)
	if err != nil {
		t.Fatal(err)
	}
	var items []string
	for item := range plan.Items() {
		if item.Problem != "" {
			items = append(items, item.Problem)
		} else {
			items = append(items, strings.Join(append([]string{item.Name + "=" + item.Input}, item.Pictures...), "+"))
		}
	}
	if len(items) != plan.Count {
		t.Errorf("%d items were counted, but %d given", plan.Count, len(items))
	}
	return strings.Join(items, " | ")
}

func TestInputsAreFoundAndNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	create(t, "x", "in/a.MP4", "in/._a.MP4", "in/a.jpg", "in/b.jpg", "in/run/a.avi", "in/seq.1/9.png", "in/seq.1/10.png", "in/seq.1/11.png",
		"in/out/x.mp4", "in/old/flow.mp4", "in/old/manifest.json", "in/old/frames.csv", "empty/notes.md", "...mp4")
	if err := os.Symlink("..", "in/run/loop"); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		paths   string
		parents int
		want    string
	}{
		{"in/", 0, "a=in/a.MP4 | run/a=in/run/a.avi | seq.1=in/seq.1"},
		{"in", 1, "in/a=in/a.MP4 | in/run/a=in/run/a.avi | in/seq.1=in/seq.1"},
		{"in/a.MP4 in/run/a.avi", 1, "in/a=in/a.MP4 | run/a=in/run/a.avi"},
		{"in/seq.1/ in/seq.1/shot_%04d.png", 0, "seq.1=in/seq.1/ | shot=in/seq.1/shot_%04d.png"},
		{"in/seq.1/10.png in/seq.1/11.png in/seq.1/9.png", 0, "seq.1=in/seq.1+in/seq.1/9.png+in/seq.1/10.png+in/seq.1/11.png"},
		{"empty 0 ...mp4", 0, "empty: the folder holds no video and no sequence of pictures | 0: no such file or directory | ...mp4=...mp4"},
	} {
		if got := planned(t, Inputs{strings.Fields(c.paths), c.parents}, Shard{}); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.paths, got, c.want)
		}
	}
}

func TestListsAsPeopleSaveThem(t *testing.T) {
	t.Chdir(t.TempDir())
	create(t, "x", "v/café 1.mp4", "#2.mp4")
	const clean = "v/café 1.mp4\n#2.mp4\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{
		clean, utf16, "\uFEFFv/café 1.mp4\r\n\r\n#2.mp4", "v/café 1.mp4\r#2.mp4\r", "# my clips\n  v/café 1.mp4 \t\n\n\uFEFF#2.mp4\n",
		"\"v\\café 1.mp4\"\n'#2.mp4'\n", "v/cafe\u0301 1.mp4\n#2.mp4\n", "../v/café 1.mp4\n../#2.mp4\n",
		"v/café 1.mp4 3\n#2.mp4\t0 12\n",
	} {
		create(t, text, "lists/all.txt")
		if got := planned(t, Inputs{Paths: []string{"lists/all.txt"}}, Shard{}); got != "café 1=v/café 1.mp4 | #2=#2.mp4" {
			t.Errorf("%q gives %s", text, got)
		}
	}
	for text, want := range map[string]string{"\r\n\r\nhi\r\n": "hi: no such file or directory (bad.txt, line 3)", "\n\n": "is empty", "a\x00b": "not a text file", strings.Repeat("a", 1<<17): "not a list"} {
		create(t, text, "bad.txt")
		if got := planned(t, Inputs{Paths: []string{"bad.txt"}}, Shard{}); !strings.Contains(got, want) {
			t.Errorf("got %.80s, want %q", got, want)
		}
	}
}

func TestShardsAgreeOnWhoGetsAName(t *testing.T) {
	t.Chdir(t.TempDir())
	inputs := Inputs{Paths: []string{"a.mp4", "a.avi", "b.mp4"}}
	create(t, "x", inputs.Paths...)
	for text, want := range map[string]string{"1/2": "a=a.mp4 | b=b.mp4", "2/2": "a.avi: the output name", "0/2": "a.avi: the output name"} {
		var shard Shard
		if err := shard.UnmarshalText([]byte(text)); err != nil {
			t.Fatal(err)
		}
		if got := planned(t, inputs, shard); !strings.HasPrefix(got, want) {
			t.Errorf("shard %s has %s", text, got)
		}
	}
}

func FuzzListLine(f *testing.F) {
	f.Add("\uFEFF \"a\\b.mp4\" ")
	f.Add("/../..png")
	f.Fuzz(func(t *testing.T, line string) {
		if path := resolve(line, "."); path != "" {
			if name := stem(absolute(path)); slices.Contains([]string{"", ".", ".."}, name) {
				t.Errorf("%q would be written to %q", line, name)
			}
		}
	})
}

func TestFingerprintsFollowTheContents(t *testing.T) {
	t.Chdir(t.TempDir())
	large := strings.Repeat("x", 3<<20)
	seen := map[string]bool{}
	for i, text := range []string{"a", "b", large, large + "x", "y" + large[1:], large[1:] + "y"} {
		create(t, text, "a", fmt.Sprint("copy", i))
		sum, err := fingerprint([]string{"a"})
		if again, _ := fingerprint([]string{fmt.Sprint("copy", i)}); err != nil || again != sum || seen[sum] {
			t.Errorf("file %d: %s and %s, %v", i, sum, again, err)
		}
		seen[sum] = true
	}
}
