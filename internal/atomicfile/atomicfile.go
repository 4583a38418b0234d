// Package atomicfile writes files so that a partial one never has the final name.
package atomicfile

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"

	"github.com/adaflow/adaflow/internal/disk"
)

// Write replaces the file at path with data, or leaves it as it was.
func Write(path string, data []byte) error {
	return WriteVia(filepath.Join(filepath.Dir(path), "."+rand.Text()+".partial"), path, data)
}

// WriteVia is Write through a temporary name of the caller's, on the same file system.
func WriteVia(temporary, path string, data []byte) error {
	err := os.WriteFile(temporary, data, 0o666)
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err == nil {
		return nil
	}
	_ = os.Remove(temporary)
	return fmt.Errorf("write %s: %w", path, disk.Cause(err)) // the temporary name would only confuse the reader
}
