package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"gocv.io/x/gocv"

	"github.com/adaflow/adaflow/internal/disk"
)

// sequence reads picture files as the frames of a video.
type sequence struct {
	paths []string
	about description
	index int
	// picture is that of paths[loaded].
	picture decoded
	loaded  int
	// white is the level that 16-bit pictures are scaled by, once the first has been read.
	white int
}

var errNoPictures = errors.New("no pictures found")

func openSequence(paths []string, options Options) (decoder, error) {
	if len(paths) == 0 {
		return nil, errNoPictures
	}
	for i, path := range paths[1:] { // they would take turns, and every other pair would be still
		if path != paths[i] && withoutExtension(path) == withoutExtension(paths[i]) {
			return nil, fmt.Errorf("%s and %s are one frame twice: choose one kind with a pattern such as '*%s'",
				filepath.Base(paths[i]), filepath.Base(path), filepath.Ext(path))
		}
	}
	s := &sequence{paths: paths, picture: decoded{mat: gocv.NewMat()}}
	if err := s.load(0); err != nil {
		s.close()
		return nil, err
	}
	s.about = description{layout: layout{stored: s.picture.size}, rate: cmp.Or(options.Rate, defaultRate), frames: len(paths)}
	return s, nil
}

func (s *sequence) describe() description { return s.about }

func (s *sequence) next(_ context.Context, keep func(time.Duration) bool) (*decoded, time.Duration, error) {
	index := s.index
	if index == len(s.paths) {
		return nil, 0, io.EOF
	}
	s.index++
	at := frameTime(index, s.about.rate)
	if !keep(at) {
		return nil, at, nil
	}
	if index != s.loaded {
		if err := s.load(index); err != nil {
			return nil, 0, err
		}
	}
	if size := s.picture.size; size != s.about.layout.stored {
		return nil, 0, sizeChanged(s.about.layout.stored, size, filepath.Base(s.paths[index]))
	}
	return &s.picture, at, nil
}

func (s *sequence) load(index int) error {
	bgr, err := decodePicture(s.paths[index])
	if err != nil {
		if len(s.paths) > 1 {
			err = fmt.Errorf("%s: %w", filepath.Base(s.paths[index]), err)
		}
		return err
	}
	if s.white == 0 {
		s.white = whiteOfSequence(bgr, s.paths)
	}
	toBytes(&bgr, s.white)
	_ = s.picture.mat.Close()
	s.picture.mat, s.picture.size, s.loaded = bgr, sizeOf(bgr), index
	return nil
}

func (s *sequence) close() { s.picture.close() }

// ListPictures returns the files that [Open] reads for a folder, a pattern or a single picture, in the order
// in which people number them: 9 before 10. Hidden files are left out. A folder is refused if its pictures seem
// to be thumbnails of videos, or more than one sequence; the pattern * takes them all.
func ListPictures(source string) ([]string, error) {
	folder, matches := source, func(string) bool { return true }
	info, err := os.Stat(source)
	switch {
	case err == nil && !info.IsDir():
		return []string{source}, nil
	case errors.Is(err, fs.ErrNotExist) && disk.Wildcard.MatchString(filepath.Base(source)):
		folder, matches = filepath.Dir(source), patternOf(filepath.Base(source)).MatchString
	case err != nil:
		return nil, err
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var paths, videos []string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir() || name[0] == '.' || !matches(name):
		case IsPicture(name):
			paths = append(paths, filepath.Join(folder, name))
		case IsVideo(name):
			videos = append(videos, filepath.Join(folder, name))
		}
	}
	slices.SortStableFunc(paths, compareNumbered)
	const thumbnailsPerVideo = 3
	switch {
	case folder == source && len(videos) > 0 && len(paths) <= thumbnailsPerVideo*len(videos):
		return nil, fmt.Errorf("the folder holds video: name one file, such as %q, or pictures by a pattern, such as %q",
			videos[0], filepath.Join(folder, "*.jpg"))
	case len(paths) == 0:
		return nil, errNoPictures
	case folder == source:
		return oneSequence(paths)
	}
	return paths, nil
}

var (
	// flowPicture matches what denseflow leaves beside a video's frames.
	flowPicture = regexp.MustCompile(`^flow_([xy]_|([pm]\d+_)?\d{5,}\.)`)
	// varying matches what differs within a series of names: hashes, numbers and punctuation.
	varying = regexp.MustCompile(`[0-9a-f]{8,}|\PL`)
	digits  = regexp.MustCompile(`\d+`)
)

// oneSequence refuses a series of pictures among others whose names have other letters, such as masks or a poster.
func oneSequence(paths []string) ([]string, error) {
	frames := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return flowPicture.MatchString(filepath.Base(path)) })
	if len(frames) > 0 {
		paths = frames
	}
	names, series, counts, usual := make([]string, len(paths)), make([]string, len(paths)), map[string]int{}, 0
	for i, path := range paths {
		names[i] = withoutExtension(filepath.Base(path))
		series[i] = varying.ReplaceAllString(strings.ToLower(names[i]), "")
		if counts[series[i]]++; counts[series[i]] > counts[series[usual]] {
			usual = i
		}
	}
	// Among free-form names, a few are alike by chance.
	other := slices.IndexFunc(series, func(s string) bool { return s != series[usual] })
	if other < 0 || counts[series[usual]] < max(2, len(paths)/5) || numberedInTurn(names) {
		return paths, nil
	}
	pattern := digits.ReplaceAllString(names[usual], "%d") + filepath.Ext(paths[usual])
	return nil, fmt.Errorf("the pictures may not be one sequence, as %s and %s are named differently: choose with a pattern, such as %q",
		filepath.Base(paths[usual]), filepath.Base(paths[other]), filepath.Join(filepath.Dir(paths[usual]), pattern))
}

// numberedInTurn reports whether sorted names start alike and then have each its own number, whatever follows that.
func numberedInTurn(names []string) bool {
	start := names[0][:max(strings.IndexAny(names[0], "0123456789"), 0)]
	last := ""
	for _, name := range names {
		rest, alike := strings.CutPrefix(name, start)
		number := leadingDigits(rest)
		if !alike || number == "" || number == last {
			return false
		}
		last = number
	}
	return true
}

// patternOf turns a name with %04d or * into a regular expression.
func patternOf(name string) *regexp.Regexp {
	pattern, end := "^", 0
	for _, span := range disk.Wildcard.FindAllStringIndex(name, -1) {
		pattern += regexp.QuoteMeta(strings.ToValidUTF8(name[end:span[0]], "\uFFFD"))
		if end = span[1]; name[span[0]] == '*' {
			pattern += ".*"
		} else {
			pattern += `\d+`
		}
	}
	return regexp.MustCompile(pattern + regexp.QuoteMeta(strings.ToValidUTF8(name[end:], "\uFFFD")) + "$")
}

// compareNumbered orders names as text, without regard to case, but runs of digits by their value.
func compareNumbered(a, b string) int {
	a, b = strings.ToLower(withoutExtension(a)), strings.ToLower(withoutExtension(b))
	for a != "" && b != "" {
		x, y := leadingDigits(a), leadingDigits(b)
		if x == "" || y == "" {
			if a[0] != b[0] {
				return cmp.Compare(a[0], b[0])
			}
			a, b = a[1:], b[1:]
			continue
		}
		a, b = a[len(x):], b[len(y):]
		x, y = strings.TrimLeft(x, "0"), strings.TrimLeft(y, "0")
		if order := cmp.Or(len(x)-len(y), strings.Compare(x, y)); order != 0 {
			return order
		}
	}
	return len(a) - len(b)
}

func leadingDigits(s string) string { return s[:len(s)-len(strings.TrimLeft(s, "0123456789"))] }

func withoutExtension(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }
