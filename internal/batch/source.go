package batch

import (
	"errors"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/adaflow/adaflow/capture"
	"github.com/adaflow/adaflow/internal/disk"
)

// denseflowOutput matches the pictures that denseflow's users keep beside their frames.
var denseflowOutput = regexp.MustCompile(`^flow_([xy]_)?([pm]\d+_)?\d{5,}\.(jpg|png)$`)

// pictures returns the item's frames, or nil for a video.
func (item Item) pictures(s *Settings) ([]string, error) {
	if item.Pictures != nil {
		return item.Pictures, nil
	}
	info, err := os.Stat(item.Input)
	isFolder := err == nil && info.IsDir()
	if !isFolder && !capture.IsPicture(item.Input) {
		return nil, err
	}
	if !isFolder || !s.Denseflow {
		return capture.ListPictures(item.Input)
	}
	paths, err := capture.ListPictures(filepath.Join(item.Input, "*")) // denseflow refuses no folder
	paths = slices.DeleteFunc(paths, func(path string) bool { return denseflowOutput.MatchString(filepath.Base(path)) })
	if err == nil && len(paths) == 0 {
		err = errors.New("no pictures found")
	}
	return paths, err
}

// fingerprint tells inputs apart by their contents, so that a dataset can be moved or copied. It samples a large
// file, as a run over a finished dataset should not have to read all of it.
func fingerprint(paths []string) (string, error) {
	const blocks, blockSize = 32, 16 << 10
	sum, block := fnv.New64a(), make([]byte, blockSize)
	for _, path := range paths {
		info, err := os.Stat(path)
		if err == nil && !info.Mode().IsRegular() {
			err = errors.New("not a regular file")
		}
		var file *os.File
		if err == nil {
			file, err = os.Open(path)
		}
		if err != nil {
			return "", fmt.Errorf("%s: %w", capture.Name(path), disk.Cause(err))
		}
		size, check := info.Size(), uint32(0)
		for i := int64(0); i < blocks && i*blockSize < size && err == nil; i++ {
			var n int
			n, err = file.ReadAt(block, max(i*blockSize, i*(size-blockSize)/(blocks-1)))
			check = crc32.Update(check, crc32.IEEETable, block[:n])
		}
		_ = file.Close()
		if err != nil && !errors.Is(err, io.EOF) {
			return "", err
		}
		_, _ = fmt.Fprintln(sum, size, check)
	}
	return fmt.Sprintf("%016x", sum.Sum64()), nil
}
