package stereo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/jpeg"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/adaflow/adaflow/learn/depth"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

// tree makes a folder with a picture of 2×1 pixels at each path.
func tree(t *testing.T, paths ...string) string {
	t.Helper()
	root := t.TempDir()
	for _, path := range paths {
		check(t, WritePicture(filepath.Join(root, path), image.NewGray(image.Rect(0, 0, 2, 1))))
	}
	return root
}

func TestFindsEachLayout(t *testing.T) {
	const drive = "raw/2011_09_26/2011_09_26_drive_0001_sync/"
	want := Folder{
		{"2012/training/colored_0/000000_10.png", "2012/training/colored_1/000000_10.png", "2012/training/disp_occ/000000_10.png"},
		{"2015/training/image_2/000000_10.png", "2015/training/image_3/000000_10.png", "2015/training/disp_occ_0/000000_10.png"},
		{"2015/training/image_2/000000_11.png", "2015/training/image_3/000000_11.png", ""},
		{"own [1]/left/a.JPG", "own [1]/right/a.JPG", "own [1]/disparity/a.png"},
		{drive + "image_02/data/0000000000.png", drive + "image_03/data/0000000000.png", ""},
	}
	paths := []string{"own [1]/left/._a.JPG", "own [1]/left/Thumbs.db", drive + "image_00/data/0000000000.png"}
	for _, pair := range want {
		paths = append(paths, pair.Left, pair.Right, pair.Truth)
	}
	t.Chdir(tree(t, slices.DeleteFunc(paths, func(path string) bool { return path == "" })...))
	check(t, os.Symlink("..", "raw/loop"))
	got, err := Find(".")
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestFindFollowsLinks(t *testing.T) {
	root := t.TempDir()
	check(t, os.Symlink(tree(t, "left/a.png", "right/a.png"), filepath.Join(root, "drive")))
	if got, err := Find(root); err != nil || got.Len() != 1 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestBadFoldersAreExplained(t *testing.T) {
	_, err := Find(tree(t, "left/a.png"))
	wantError(t, err, "no stereo pairs")
	_, err = Find(tree(t, "left/a.png", "right/a.png", "right/b.png"))
	wantError(t, err, "b.png has no partner")

	folder, err := Find(tree(t, "left/a.png", "right/a.png"))
	check(t, err)
	check(t, WritePicture(folder[0].Right, image.NewGray(image.Rect(0, 0, 3, 1))))
	_, _, err = folder.Pair(0)
	wantError(t, err, "is 3×1")
	_, err = ReadDisparity(folder[0].Right)
	wantError(t, err, "16-bit")
	check(t, os.Truncate(folder[0].Right, 45))
	_, _, err = folder.Pair(0)
	wantError(t, err, folder[0].Right)
}

func TestPhotographsAreTurnedUpright(t *testing.T) {
	const quarterTurn = "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08" +
		"\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	var file bytes.Buffer
	check(t, jpeg.Encode(&file, image.NewRGBA(image.Rect(0, 0, 16, 8)), nil))
	path := filepath.Join(t.TempDir(), "photo.jpg")
	check(t, os.WriteFile(path, slices.Insert(file.Bytes(), 2, []byte(quarterTurn)...), 0o600))
	picture, err := ReadPicture(path)
	check(t, err)
	if size := picture.Bounds().Size(); size != image.Pt(8, 16) {
		t.Errorf("got %v", size)
	}
}

func TestDisparityFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	m := depth.Map{Width: 3, Height: 2, Values: []float32{0, 0.5, 1, 2, 100.25, 255.5}}
	check(t, errors.Join(WriteDisparity("d.png", m), WriteDisparity("d.pfm", m), WriteDisparity("d.NPY", m)))
	if got, err := ReadDisparity("d.png"); err != nil || got.Width != 3 || !slices.Equal(got.Values, m.Values) {
		t.Errorf("png: got %v, %v", got, err)
	}
	for path, want := range map[string]struct {
		header string
		values []float32
	}{
		"d.pfm": {"Pf\n3 2\n-1.0\n", slices.Concat(m.Values[3:], m.Values[:3])},
		"d.NPY": {"(2, 3)", m.Values},
	} {
		file, err := os.ReadFile(path)
		check(t, err)
		values, _ := binary.Append(nil, binary.LittleEndian, want.values)
		if !bytes.Contains(file, []byte(want.header)) || !bytes.HasSuffix(file, values) {
			t.Errorf("%s: got %q", path, file)
		}
	}
	m.Values[0] = 256
	wantError(t, WriteDisparity("d.png", m), "does not fit")
}

func TestEvaluateScoresDepthBesideTheMean(t *testing.T) {
	root := tree(t, "left/a.png", "right/a.png", "left/b.png", "right/b.png", "left/c.png", "right/c.png")
	row := func(values ...float32) depth.Map { return depth.Map{Width: 2, Height: 1, Values: values} }
	evaluate := func() (Report, error) {
		folder, err := Find(root)
		check(t, err)
		return Evaluate(t.Context(), folder, func(image.Image) (depth.Map, error) { return row(2, 4), nil })
	}
	_, err := evaluate()
	wantError(t, err, "no pair has true disparity")

	check(t, WriteDisparity(filepath.Join(root, "disparity/a.png"), row(2, 0)))
	check(t, WriteDisparity(filepath.Join(root, "disparity/b.png"), row(6, 2)))
	report, err := evaluate()
	check(t, err)
	// The depths are 1, 3 and 1/2 times the truth; by the mean, (4, 2), they are 1/2, 3/2 and 1 times.
	got := []float64{float64(report.Pairs), report.Predicted.RelativeError(), report.Predicted.Close(), report.Baseline.RelativeError()}
	if want := []float64{2, 2.5 / 3, 1.0 / 3, 1.0 / 3}; !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
		t.Errorf("got %v, want %v", got, want)
	}
}
