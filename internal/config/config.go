// Package config reads the YAML file that describes cameras and where their events go, and saves edited zones back to it.
package config

import (
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/adaflow/adaflow/internal/disk"
	"github.com/adaflow/adaflow/motion"
)

// maxFileSize is far above any real file, and keeps a video given by mistake from being read.
const maxFileSize = 4 << 20

// DefaultName is that of a lone camera that is given none.
const DefaultName = "camera"

// File is the content of a config file, as it was when loaded.
type File struct {
	// Path is empty for the defaults, which have no file.
	Path string
	// Cameras has at least one.
	Cameras []Camera
	Events  Events

	saving sync.Mutex
}

// Camera is one source and how it is analysed.
type Camera struct {
	Name string
	// Source is for package capture. It may hold a password, and is empty if the file gives none.
	Source string
	// Size, unless zero, is the size that frames are resized to.
	Size    image.Point
	Options motion.Options
}

// Events says where events go.
type Events struct {
	// Snapshots adds a picture to the start of motion and to crossings.
	Snapshots bool
	Webhook   *Webhook
	MQTT      *MQTT
}

// Webhook is a URL that each event is posted to.
type Webhook struct {
	URL     string
	Headers map[string]string
}

// MQTT is a broker that events and states are published to.
type MQTT struct {
	// Broker is a URL with a port, and with no user or password.
	Broker             string
	Username, Password string
	// Topic is the start of every topic.
	Topic string
	// Discovery announces the zones and lines to Home Assistant, under DiscoveryPrefix.
	Discovery       bool
	DiscoveryPrefix string
}

// Default returns the settings that hold with no file: one camera, with no source.
func Default() *File {
	return &File{Cameras: []Camera{{Name: DefaultName, Options: motion.DefaultOptions()}}}
}

// Load reads a file, or returns [Default] if the path is empty. A mistake is reported as "path:line: what is wrong".
func Load(path string) (*File, error) {
	if path == "" {
		return Default(), nil
	}
	text, err := readFile(path)
	if err != nil {
		return nil, err
	}
	file, _, err := parse(path, text)
	return file, err
}

// LoadOrStart is Load, but takes a file that does not exist yet for an empty one, which the first save creates.
func LoadOrStart(path string) (*File, error) {
	file, err := Load(path)
	if _, folderErr := os.Stat(filepath.Dir(path)); errors.Is(err, fs.ErrNotExist) && folderErr == nil {
		slog.Warn("the config file does not exist: saving zones will create it", "path", path)
		file, err = Default(), nil
		file.Path = path
	}
	return file, err
}

func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s: a config file may not be larger than %d MiB", path, maxFileSize>>20)
	}
	return text, err
}

// Choose returns the cameras that a command line's SOURCE asks for: all of them if it is empty, or the one with that name
// or source. Any other SOURCE takes the place of a lone camera's.
func (f *File) Choose(source string) ([]Camera, error) {
	if source == "" {
		return slices.Clone(f.Cameras), nil
	}
	var names []string
	for _, camera := range f.Cameras {
		if camera.Source != "" && (source == camera.Name || source == camera.Source) {
			return []Camera{camera}, nil
		}
		names = append(names, camera.Name)
	}
	if len(f.Cameras) > 1 {
		return nil, fmt.Errorf("%s has several cameras: give no source for all of them, or one of the names %s", f.Path, strings.Join(names, ", "))
	}
	camera := f.Cameras[0]
	camera.Source = source
	return []Camera{camera}, nil
}

// besideFile makes a relative path start at the config file's folder, if that has such a file or sequence.
func besideFile(configPath, source string) string {
	if source == "" || filepath.IsAbs(source) {
		return source
	}
	joined := filepath.Join(filepath.Dir(configPath), source)
	probe := joined
	if disk.Wildcard.MatchString(filepath.Base(source)) {
		probe = filepath.Dir(joined)
	}
	if _, err := os.Stat(probe); err != nil {
		return source
	}
	return joined
}

// mistake is an error at a line of the file.
type mistake struct {
	line int
	error
}

// locate puts the path and line before an error.
func locate(path string, err error) error {
	if m, ok := errors.AsType[mistake](err); ok && m.line > 0 {
		return fmt.Errorf("%s:%d: %w", path, m.line, m.error)
	}
	return fmt.Errorf("%s: %w", path, err)
}
