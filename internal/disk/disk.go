// Package disk answers the questions about paths that several packages have.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"regexp"
)

// Wildcard matches what makes a file's name a pattern for a sequence: %04d or *.
var Wildcard = regexp.MustCompile(`%\d*d|\*`)

// Same reports whether two paths lead to one file or folder that exists.
func Same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// Cause strips an error of the operation and the paths, which the caller names in its own way.
func Cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	if failure, ok := errors.AsType[*os.LinkError](err); ok {
		return failure.Err
	}
	return err
}
