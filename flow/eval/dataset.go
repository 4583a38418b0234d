package eval

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Pair names two pictures and the true flow between them.
type Pair struct {
	// Set groups the pairs that are scored together, such as "sintel-clean".
	Set    string `json:"set"`
	First  string `json:"first"`
	Second string `json:"second"`
	Truth  string `json:"truth"`
}

// Find lists the pairs of a data set, which is one of:
//
//   - a table of tab-separated values, or a folder with one named pairs.tsv. Its first line names the columns
//     first, second, truth and, if wanted, set. Paths are from the table's folder;
//   - Middlebury: a folder with other-gt-flow, and other-data or other-data-gray;
//   - Sintel: its training folder or the one above, with flow, and clean or final;
//   - KITTI 2012 or 2015: its training folder or the one above, with flow_occ, and image_2, colored_0 or image_0.
func Find(dataset string) ([]Pair, error) {
	info, err := os.Stat(dataset)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return readTable(dataset)
	}
	if has(dataset, "pairs.tsv") {
		return readTable(filepath.Join(dataset, "pairs.tsv"))
	}
	root := dataset
	if has(root, "training") {
		root = filepath.Join(root, "training")
	}
	pairs := slices.Concat(middlebury(root), sintel(root), kitti(root))
	if len(pairs) == 0 {
		return nil, fmt.Errorf("%s has no pairs.tsv, nor the pictures and truth of Middlebury (other-data, other-gt-flow), "+
			"Sintel (clean or final, flow) or KITTI (image_2 or image_0, flow_occ)", dataset)
	}
	return pairs, nil
}

func middlebury(root string) (pairs []Pair) {
	for _, pictures := range firstOf(root, "other-data", "other-data-gray") {
		for _, truth := range glob(root, "other-gt-flow/*/flow10.flo") {
			scene := path.Join(pictures, path.Base(path.Dir(truth)))
			pairs = append(pairs, Pair{"middlebury", scene + "/frame10.png", scene + "/frame11.png", truth}.under(root))
		}
	}
	return pairs
}

func sintel(root string) (pairs []Pair) {
	for _, pass := range append(firstOf(root, "clean"), firstOf(root, "final")...) {
		for _, truth := range glob(root, "flow/*/frame_*.flo") {
			var n int
			if _, err := fmt.Sscanf(path.Base(truth), "frame_%d.flo", &n); err != nil {
				continue
			}
			frame := func(n int) string { return fmt.Sprintf("%s/%s/frame_%04d.png", pass, path.Base(path.Dir(truth)), n) }
			pairs = append(pairs, Pair{"sintel-" + pass, frame(n), frame(n + 1), truth}.under(root))
		}
	}
	return pairs
}

func kitti(root string) (pairs []Pair) {
	for _, pictures := range firstOf(root, "image_2", "colored_0", "image_0") {
		for _, truth := range glob(root, "flow_occ/[0-9]*_10.png") {
			scene := path.Join(pictures, strings.TrimSuffix(path.Base(truth), "_10.png"))
			pairs = append(pairs, Pair{"kitti", scene + "_10.png", scene + "_11.png", truth}.under(root))
		}
	}
	return pairs
}

func readTable(name string) ([]Pair, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	pairs, err := parseTable(data, filepath.Dir(name))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return pairs, nil
}

func parseTable(data []byte, root string) (pairs []Pair, err error) {
	table := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(data, []byte("\uFEFF"))))
	table.Comma, table.LazyQuotes, table.FieldsPerRecord = '\t', true, -1
	var header []string
	for {
		row, err := table.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if strings.TrimSpace(strings.Join(row, "")) == "" {
			continue
		}
		if header == nil {
			header = row
			continue
		}
		pair := Pair{cell(header, row, "set"), cell(header, row, "first"), cell(header, row, "second"), cell(header, row, "truth")}
		if pair.First == "" || pair.Second == "" || pair.Truth == "" {
			line, _ := table.FieldPos(0)
			return nil, fmt.Errorf("line %d lacks one of first, second and truth, which the first line must name, with tabs between", line)
		}
		if pair.Set == "" {
			pair.Set = "pairs"
		}
		pairs = append(pairs, pair.under(root))
	}
	if len(pairs) == 0 {
		return nil, errors.New("it lists no pairs")
	}
	return pairs, nil
}

func cell(header, row []string, column string) string {
	i := slices.IndexFunc(header, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), column) })
	if i < 0 || i >= len(row) {
		return ""
	}
	return strings.TrimSpace(row[i])
}

func (p Pair) under(root string) Pair {
	for _, name := range []*string{&p.First, &p.Second, &p.Truth} {
		if !filepath.IsAbs(*name) {
			*name = filepath.Join(root, *name)
		}
	}
	return p
}

func has(root, name string) bool {
	_, err := os.Stat(filepath.Join(root, name))
	return err == nil
}

// firstOf returns the first of the names that root holds, alone in a slice, or nothing.
func firstOf(root string, names ...string) []string {
	if i := slices.IndexFunc(names, func(name string) bool { return has(root, name) }); i >= 0 {
		return names[i : i+1]
	}
	return nil
}

// glob matches below root, whose own name is no pattern.
func glob(root, pattern string) []string {
	matches, _ := fs.Glob(os.DirFS(root), pattern) // fails only on a bad pattern
	return matches
}
