package capture

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/adaflow/adaflow/internal/disk"
)

// Demo names the built-in scene, which never ends. So does the empty string.
const Demo = "demo"

// Open opens a source, which is one of:
//
//   - a video file, or a single picture;
//   - a folder of pictures, or a pattern such as shot_%04d.png or shot_*.png;
//   - a camera, by its index (0) or its device (/dev/video0);
//   - an rtsp, rtsps, http or https URL;
//   - [Demo].
//
// A file or folder that exists comes before any other meaning of its name.
func Open(source string, options Options) (Source, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	return open(context.Background(), source, options)
}

// OpenFile is [Open] for names that must stay on the disk, such as those in a list: it opens a video, a picture,
// a folder or a pattern, and never a camera, a stream or the demo.
func OpenFile(path string, options Options) (Source, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	if kindOf(path) == picturesKind {
		return open(context.Background(), path, options)
	}
	d, err := openVideoFile(path)
	return sourceOf(Name(path), d, err, options)
}

// OpenPictures opens picture files, in the order given, as a sequence with a name for its errors.
func OpenPictures(name string, paths []string, options Options) (Source, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	d, err := openSequence(paths, options)
	return sourceOf(name, d, err, options)
}

func open(ctx context.Context, source string, options Options) (Source, error) {
	var d decoder
	var err error
	switch kindOf(source) {
	case demoKind:
		return openDemo(options)
	case cameraKind:
		d, err = openCamera(ctx, source, options)
	case streamKind:
		d, err = openStream(ctx, source, options)
	case videoKind:
		d, err = openVideoFile(source)
	case picturesKind:
		var paths []string
		if paths, err = ListPictures(source); err == nil {
			d, err = openSequence(paths, options)
		}
	}
	return sourceOf(Name(source), d, err, options)
}

// sourceOf makes a source of a newly opened decoder, or puts its name to the error.
func sourceOf(name string, d decoder, err error, options Options) (Source, error) {
	if err == nil {
		var r *reader
		if r, err = newReader(name, d, options); err == nil {
			return r, nil
		}
	}
	return nil, fmt.Errorf("%s: %w", name, disk.Cause(err))
}

type kind int

const (
	videoKind kind = iota
	picturesKind
	cameraKind
	streamKind
	demoKind
)

var cameraPattern = regexp.MustCompile(`^(\d{1,4}|/dev/[^/]+|/dev/v4l/.+)$`)

// namesCamera reports whether a path that is not there would be a camera, once that is plugged in.
func namesCamera(source string) bool {
	target, _ := os.Readlink(source)
	return cameraPattern.MatchString(source) || strings.HasPrefix(target, "/dev/") && cameraPattern.MatchString(target)
}

func kindOf(source string) kind {
	info, err := os.Stat(source)
	switch {
	case err == nil && info.Mode()&fs.ModeCharDevice != 0:
		return cameraKind
	case err == nil && (info.IsDir() || IsPicture(source)):
		return picturesKind
	case err == nil:
		return videoKind
	case source == "" || source == Demo:
		return demoKind
	case schemePattern.MatchString(strings.TrimSpace(source)):
		return streamKind
	case namesCamera(source):
		return cameraKind
	case IsPicture(source):
		return picturesKind
	}
	return videoKind
}

// checkFile gives a plain reason why a path cannot be read as a video or picture.
func checkFile(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return disk.Cause(err)
	case !info.Mode().IsRegular():
		return errors.New("not a regular file")
	case info.Size() == 0:
		return errors.New("the file is empty")
	}
	return nil
}
