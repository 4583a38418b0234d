// Package stereo finds stereo pairs in folders, reads and writes disparity, and scores it.
package stereo

import (
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// layout names the folders of the left and right pictures, and that of any true disparity.
type layout struct {
	left, right string
	truth       string
}

var layouts = []layout{
	{"left", "right", "disparity"},
	{"image_2", "image_3", "disp_occ_0"},   // KITTI 2015, odometry and objects
	{"colored_0", "colored_1", "disp_occ"}, // KITTI 2012
	{"image_02/data", "image_03/data", ""}, // KITTI raw
}

// Pair is the paths of two pictures, and of the left one's true disparity if there is one.
type Pair struct{ Left, Right, Truth string }

// Folder is the pairs found under a folder. It is a depth.Pairs.
type Folder []Pair

// Find lists the pairs at any depth under a folder. The two pictures of a pair have one name.
func Find(root string) (Folder, error) {
	var found Folder
	err := walk(root, nil, func(dir string) (bool, error) {
		for _, l := range layouts {
			if isDir(filepath.Join(dir, l.left)) && isDir(filepath.Join(dir, l.right)) {
				pairs, err := l.pairs(dir)
				found = append(found, pairs...)
				return len(pairs) > 0, err
			}
		}
		return false, nil
	})
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("no stereo pairs under %s: expected PNG or JPEG files in left/ and right/, "+
			"or KITTI's image_2/ and image_3/, colored_0/ and colored_1/, or image_02/data/ and image_03/data/", root)
	}
	return found, err
}

// walk visits folders from the top down, following links, and stays out of those that visit has used.
func walk(dir string, ancestors []os.FileInfo, visit func(dir string) (used bool, err error)) error {
	info, err := os.Stat(dir)
	if err != nil || slices.ContainsFunc(ancestors, func(a os.FileInfo) bool { return os.SameFile(a, info) }) {
		return err
	}
	if used, err := visit(dir); used || err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); !entry.Type().IsRegular() && !isHidden(entry.Name()) && isDir(path) {
			if err := walk(path, append(ancestors, info), visit); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l layout) pairs(dir string) ([]Pair, error) {
	leftDir, rightDir := filepath.Join(dir, l.left), filepath.Join(dir, l.right)
	lefts, err := ListPictures(leftDir)
	if err != nil {
		return nil, err
	}
	rights, err := ListPictures(rightDir)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(unmatched(leftDir, lefts, rightDir, rights), unmatched(rightDir, rights, leftDir, lefts)); err != nil {
		return nil, err
	}
	pairs := make([]Pair, len(lefts))
	for i, name := range lefts {
		pairs[i] = Pair{Left: filepath.Join(leftDir, name), Right: filepath.Join(rightDir, name)}
		truth := filepath.Join(dir, l.truth, Stem(name)+".png")
		if _, err := os.Stat(truth); l.truth != "" && err == nil {
			pairs[i].Truth = truth
		}
	}
	return pairs, nil
}

func unmatched(dir string, names []string, otherDir string, others []string) error {
	for _, name := range names {
		if _, found := slices.BinarySearch(others, name); !found {
			return fmt.Errorf("%s has no partner of the same name in %s", filepath.Join(dir, name), otherDir)
		}
	}
	return nil
}

// ListPictures returns the sorted names of the PNG and JPEG files in a folder.
func ListPictures(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		extension := strings.ToLower(filepath.Ext(entry.Name()))
		if !entry.IsDir() && !isHidden(entry.Name()) && slices.Contains([]string{".png", ".jpg", ".jpeg"}, extension) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// Stem returns a file's name without its folder and extension.
func Stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func isHidden(name string) bool { return strings.HasPrefix(name, ".") }

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Len returns the number of pairs.
func (f Folder) Len() int { return len(f) }

// Pair reads one pair.
func (f Folder) Pair(i int) (left, right image.Image, err error) {
	if left, err = ReadPicture(f[i].Left); err != nil {
		return nil, nil, err
	}
	if right, err = ReadPicture(f[i].Right); err != nil {
		return nil, nil, err
	}
	if a, b := left.Bounds().Size(), right.Bounds().Size(); a != b {
		return nil, nil, fmt.Errorf("%s is %d×%d, but %s is %d×%d", f[i].Left, a.X, a.Y, f[i].Right, b.X, b.Y)
	}
	return left, right, nil
}
