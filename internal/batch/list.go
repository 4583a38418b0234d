package batch

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/adaflow/adaflow/capture"
)

// list reads a path from each line.
func (f *finder) list(path string) {
	file, err := os.Open(path)
	if err != nil {
		f.fail(path, err)
		return
	}
	defer file.Close()
	before := f.found
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	lines.Split(scanLines)
	for number := 1; !f.stopped && lines.Scan(); number++ {
		if strings.ContainsRune(lines.Text(), 0) {
			err = errors.New("not a text file: save the list as UTF-8")
			break
		}
		if listed := resolve(lines.Text(), filepath.Dir(path)); listed != "" {
			f.origin = fmt.Sprintf(" (%s, line %d)", path, number)
			f.path(listed, false)
			f.origin = ""
		}
	}
	f.endSequence(false)
	switch {
	case err != nil:
		f.fail(path, err)
	case lines.Err() != nil:
		f.fail(path, fmt.Errorf("not a list with a path on each line: %w", lines.Err()))
	case f.found == before:
		f.fail(path, errors.New("the list is empty"))
	}
}

// scanLines also ends a line at a lone CR.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && i+1 < len(data) && data[i] == '\r' && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

// labels matches the class numbers that follow a path in a dataset's annotation list.
var labels = regexp.MustCompile(`(\s+-?\d+)+$`)

// resolve returns the path that a line of a list stands for, or "" for a blank line or a comment.
// Any of these marks could be part of a real name, so the first reading that exists is taken.
func resolve(line, listFolder string) string {
	trimmed := strings.TrimSpace(strings.Trim(line, "\uFEFF\x1a")) // lists that were joined keep their marks
	if trimmed == "" {
		return ""
	}
	plain := strings.Trim(trimmed, `"'`)
	slashed := strings.ReplaceAll(plain, `\`, "/")
	for _, path := range slices.Compact([]string{line, trimmed, plain, slashed, norm.NFC.String(slashed), norm.NFD.String(slashed), labels.ReplaceAllString(slashed, "")}) {
		if exists(path) {
			return path
		}
		if beside := filepath.Join(listFolder, path); !filepath.IsAbs(path) && path != "" && exists(beside) {
			return beside
		}
	}
	if trimmed[0] == '#' {
		return ""
	}
	return plain
}

// exists is also true for a pattern that matches pictures.
func exists(path string) bool {
	_, err := os.Stat(path)
	if err != nil && capture.IsPicture(path) {
		_, err = capture.ListPictures(path)
	}
	return err == nil
}
