package batch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/internal/disk"
)

// Item is one video or sequence of pictures, and the unit of work.
type Item struct {
	// Input is a video, a folder of pictures or a pattern.
	Input string
	// Pictures, if set, are the frames, and Input is their folder.
	Pictures []string
	// Name is the item's folder, below the job's output.
	Name string
	// Problem, if set, is why the item cannot be done.
	Problem string
	// Repeat is true when an earlier item is the same.
	Repeat bool
}

// Inputs says where to look for items.
type Inputs struct {
	// Paths are videos, pictures, patterns, folders and lists of those.
	Paths []string
	// Parents is the number of an input's enclosing folders to repeat in its item's name.
	Parents int
}

// IsList reports whether a path is read as a list of inputs.
func IsList(path string) bool {
	return slices.Contains([]string{".txt", ".list", ".lst"}, strings.ToLower(filepath.Ext(path)))
}

// finder turns paths into items, in an order that is the same on every machine.
type finder struct {
	job     *Job
	parents int
	yield   func(Item) bool
	stopped bool
	found   int
	// origin says where in a list the current path stands.
	origin string
	// pictures are those of one folder that were named in a row, and will make one sequence.
	pictures []string
}

func (in Inputs) find(job *Job, yield func(Item) bool) {
	f := finder{job: job, parents: in.Parents, yield: yield}
	for _, path := range in.Paths {
		if IsList(path) {
			f.endSequence(true)
			f.list(path)
		} else {
			f.path(path, true)
		}
	}
	f.endSequence(true)
}

func (f *finder) emit(item Item) {
	f.found++
	f.stopped = f.stopped || !f.yield(item)
}

func (f *finder) fail(path string, err error) {
	f.emit(Item{Input: path, Problem: fmt.Sprintf("%s: %v%s", capture.Name(path), disk.Cause(err), f.origin)})
}

func (f *finder) path(path string, fromShell bool) {
	info, err := os.Stat(path)
	isPicture := capture.IsPicture(path) && (err == nil && !info.IsDir() || err != nil && !disk.Wildcard.MatchString(filepath.Base(path)))
	if !isPicture || len(f.pictures) > 0 && filepath.Dir(f.pictures[0]) != filepath.Dir(path) {
		f.endSequence(fromShell)
	}
	switch {
	case isPicture:
		f.pictures = append(f.pictures, path)
	case err != nil && capture.IsPicture(path):
		if name := strings.Trim(disk.Wildcard.ReplaceAllString(stem(path), ""), "_-. "); name != "" {
			f.emit(Item{Input: path, Name: f.name(path, name)})
		} else {
			f.emit(Item{Input: path, Name: f.folderName(filepath.Dir(path))})
		}
	case err != nil:
		f.fail(path, err)
	case !info.IsDir() || f.job.Settings.Denseflow:
		f.emit(Item{Input: path, Name: f.name(path, stem(absolute(path)))})
	default:
		before := f.found
		if f.folder(path, "", []fs.FileInfo{info}); f.found == before {
			f.fail(path, errors.New("the folder holds no video and no sequence of pictures"))
		}
	}
}

// endSequence makes an item of the pictures named so far. A shell puts 10 before 9, so its order is
// not kept, unless there are just two.
func (f *finder) endSequence(fromShell bool) {
	if len(f.pictures) == 0 {
		return
	}
	folder := filepath.Dir(f.pictures[0])
	if fromShell && len(f.pictures) > 2 {
		all, _ := capture.ListPictures(filepath.Join(folder, "*"))
		rank := make(map[string]int, len(all))
		for i, path := range all {
			rank[path] = i
		}
		slices.SortStableFunc(f.pictures, func(a, b string) int { return rank[filepath.Clean(a)] - rank[filepath.Clean(b)] })
	}
	f.emit(Item{Input: folder, Pictures: f.pictures, Name: f.folderName(folder)})
	f.pictures = nil
}

// folder finds the videos in a folder and below it. One that has pictures and no video is a sequence.
// below is the way from the folder that the user named, and visited holds the folders on that way.
func (f *finder) folder(path, below string, visited []fs.FileInfo) {
	entries, err := os.ReadDir(path)
	if err != nil {
		f.fail(path, err)
		return
	}
	if below != "" && holdsOutputs(path) {
		return // outputs are not inputs
	}
	root := path
	for range len(visited) - 1 {
		root = filepath.Dir(root)
	}
	name := func(rest string) string {
		return f.name(filepath.Join(root, "_"), filepath.Join(below, rest))
	}
	videos, pictures := 0, 0
	for _, entry := range entries {
		child := filepath.Join(path, entry.Name())
		var info fs.FileInfo
		if !entry.Type().IsRegular() {
			info, _ = os.Stat(child)
		}
		switch {
		case f.stopped:
			return
		case entry.Name()[0] == '.':
		case info != nil && info.IsDir():
			if !disk.Same(child, f.job.Output) && !slices.ContainsFunc(visited, func(v fs.FileInfo) bool { return os.SameFile(v, info) }) {
				f.folder(child, filepath.Join(below, entry.Name()), append(visited, info))
			}
		case capture.IsVideo(child):
			videos++
			f.emit(Item{Input: child, Name: name(stem(child))})
		case capture.IsPicture(child):
			pictures++
		}
	}
	switch {
	case videos > 0 || pictures < 2:
	case below == "":
		f.emit(Item{Input: path, Name: f.folderName(path)})
	default:
		f.emit(Item{Input: path, Name: name("")})
	}
}

// name puts the wanted number of a path's enclosing folders before last.
func (f *finder) name(path, last string) string {
	for i := 0; i < f.parents; i++ {
		if path = filepath.Dir(absolute(path)); path == filepath.Dir(path) {
			break
		}
		last = filepath.Join(filepath.Base(path), last)
	}
	return last
}

func (f *finder) folderName(path string) string { return f.name(path, filepath.Base(absolute(path))) }

// stem is a file's name without its extension. It never names a folder above.
func stem(path string) string {
	base := filepath.Base(path)
	if name := strings.TrimSuffix(base, filepath.Ext(base)); strings.Trim(name, ".") != "" {
		return name
	}
	return base
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}
