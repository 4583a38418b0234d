package batch

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/adaflow/adaflow/internal/atomicfile"
	"github.com/adaflow/adaflow/internal/disk"
	"github.com/adaflow/adaflow/internal/wait"
	"github.com/adaflow/adaflow/viz"
)

const (
	manifestName = "manifest.json"
	tableName    = "frames.csv"
	// workName is the folder of an unfinished item's claim, parts and temporary files.
	workName  = ".adaflow"
	claimName = "claim.json"
)

// folder is an item's output folder, locked against other runs on this machine.
//
// Files get their final names by rename. While the item is unfinished, a claim says whose they are, and a part
// stands for each chunk whose files are all there. The manifest comes last.
type folder struct {
	path     string
	settings *Settings
	lock     *os.File
}

func holdsOutputs(path string) bool {
	return exists(filepath.Join(path, workName, claimName)) || exists(filepath.Join(path, manifestName)) && exists(filepath.Join(path, tableName))
}

func openFolder(ctx context.Context, path string, settings *Settings) (*folder, error) {
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, err
	}
	lock, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	// Where the file system has no locks, two runs of one job still agree on every byte.
	for errors.Is(syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		if err := wait.For(ctx, 100*time.Millisecond); err != nil {
			_ = lock.Close()
			return nil, err
		}
	}
	return &folder{path, settings, lock}, nil
}

func (f *folder) close() { _ = f.lock.Close() }

func (f *folder) file(name string) string { return filepath.Join(f.path, name) }

func (f *folder) work(name string) string { return filepath.Join(f.path, workName, name) }

func (f *folder) part(number int) string { return f.work(fmt.Sprint(number, ".part")) }

func (f *folder) temporary() string { return f.work(rand.Text()) }

func (f *folder) write(path string, data []byte) error {
	return atomicfile.WriteVia(f.temporary(), path, data)
}

// state is what an earlier run left in a folder.
type state struct {
	// finished is the manifest, if the work is done.
	finished *manifest
	// claimed is true when the folder holds a part of this work.
	claimed bool
}

// inspect changes nothing. It fails if the folder has other work that may not be replaced.
func (f *folder) inspect(want manifest, overwrite bool) (state, error) {
	files := 0
	if err := f.eachOutput(func(string) error { files++; return nil }); err != nil {
		return state{}, err
	}
	done, claim := readManifest(f.file(manifestName)), readManifest(f.work(claimName))
	if f.settings.Denseflow {
		done, overwrite = nil, true
	}
	var conflict string
	switch previous := cmp.Or(done, claim); {
	case previous != nil:
		conflict = want.differenceFrom(previous)
	case files > 0:
		conflict = "files that this job did not write"
	}
	switch {
	case conflict != "" && !overwrite:
		return state{}, fmt.Errorf("%s holds %s: choose another output folder, or replace them with --overwrite", f.path, conflict)
	case conflict != "":
	case done != nil && done.Error == "" && files == f.settings.fileCount(done.Pairs):
		return state{finished: done}, nil
	case done == nil && claim != nil && claim.Program == want.Program: // another version may solve differently
		return state{claimed: true}, nil
	}
	return state{}, nil
}

// claim empties the folder of outputs and marks it as this work's. Whenever it is interrupted, the files that are
// left are still covered by a manifest or a claim, or else need the same permission as before.
func (f *folder) claim(want manifest) error {
	parts, _ := os.ReadDir(f.work(""))
	for _, part := range parts {
		if part.Name() != claimName {
			if err := os.RemoveAll(f.work(part.Name())); err != nil {
				return err
			}
		}
	}
	err := f.eachOutput(func(name string) error {
		if name == manifestName {
			return nil
		}
		return os.Remove(f.file(name))
	})
	if err != nil {
		return err
	}
	if !f.settings.Denseflow {
		if err := os.Remove(f.file(manifestName)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := os.MkdirAll(f.work(""), 0o777); err != nil {
		return err
	}
	return f.write(f.work(claimName), want.encode())
}

// outputNames returns a test for the names of outputs. Files with other names are the user's.
func (s *Settings) outputNames() func(name string) bool {
	formats, singles := s.Formats, []string(nil)
	if !s.Denseflow {
		formats, singles = []Format{Flo, NPY, KITTI, JPEG, Lambda}, []string{manifestName, tableName}
		for _, view := range viz.Views() {
			singles = append(singles, videoName(view))
		}
	}
	all := s.series(formats)
	return func(name string) bool {
		return slices.ContainsFunc(all, func(s series) bool { return s.matches(name) }) || slices.Contains(singles, name)
	}
}

// wouldReplace reports whether any of some files would be taken for an output in a folder.
func (s *Settings) wouldReplace(files []string, folder string) bool {
	isOutput := s.outputNames()
	return slices.ContainsFunc(files, func(file string) bool {
		return isOutput(filepath.Base(file)) && disk.Same(filepath.Dir(file), folder)
	})
}

// eachOutput visits the files that have an output's name.
func (f *folder) eachOutput(visit func(name string) error) error {
	isOutput := f.settings.outputNames()
	dir, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer dir.Close()
	for {
		names, err := dir.Readdirnames(1024)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for _, name := range names {
			if isOutput(name) {
				if err := visit(name); err != nil {
					return err
				}
			}
		}
	}
}

func videoName(view viz.View) string { return string(view) + ".mp4" }

// fileCount is the number of files in a finished folder.
func (s *Settings) fileCount(pairs int) int {
	files := pairs*len(s.series(s.Formats)) + len([]string{manifestName, tableName})
	if s.writes(Video) {
		files++
	}
	return files
}
