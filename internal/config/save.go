package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"

	"go.yaml.in/yaml/v4"

	"github.com/adaflow/adaflow/internal/atomicfile"
	"github.com/adaflow/adaflow/motion"
)

// ErrNoFile is returned when there is nowhere to save.
var ErrNoFile = errors.New("there is no config file to save to: start with --config FILE")

// SaveShapes replaces one camera's zones, lines and masks in the file as it is now on the disk. Comments and all other settings
// stay. The file is replaced whole or not at all. f.Cameras does not change.
func (f *File) SaveShapes(camera string, zones []motion.Zone, lines []motion.Line, masks []motion.Polygon) error {
	if f.Path == "" {
		return ErrNoFile
	}
	f.saving.Lock()
	defer f.saving.Unlock()
	text, err := readFile(f.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	edited, err := editShapes(f.Path, text, camera, motion.Options{Zones: zones, Lines: lines, Masks: masks})
	if err != nil || bytes.Equal(edited, text) {
		return err
	}
	return replaceFile(f.Path, edited)
}

func editShapes(path string, text []byte, camera string, shapes motion.Options) ([]byte, error) {
	if err := shapes.Validate(); err != nil {
		return nil, err
	}
	want, p, err := parse(path, text)
	if err != nil {
		return nil, err
	}
	index := slices.IndexFunc(want.Cameras, func(c Camera) bool { return c.Name == camera })
	if index < 0 {
		return nil, fmt.Errorf("%s has no camera named %q", path, camera)
	}
	node, options := p.cameras[index], &want.Cameras[index].Options
	if len(node.Content) == 0 && len(p.cameras) == 1 && node.Line == 0 { // a file of comments alone
		p.document.HeadComment = strings.Join(slices.DeleteFunc(strings.Split(strings.TrimSpace(string(text)), "\n"),
			func(line string) bool { return !strings.HasPrefix(strings.TrimSpace(line), "#") }), "\n")
	}
	changed := editList(node, "zones", &options.Zones, shapes.Zones, zoneNode)
	changed = editList(node, "lines", &options.Lines, shapes.Lines, lineNode) || changed
	if changed = editList(node, "masks", &options.Masks, shapes.Masks, polygonNode) || changed; !changed {
		return text, nil
	}
	original, _ := parseYAML(text)
	keepAliases(p.document, original)
	edited, err := yaml.Dump(p.document, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
	if err != nil {
		return nil, err
	}
	edited = restoreLayout(text, edited)
	if got, _, err := parse(path, edited); err != nil || !reflect.DeepEqual(got, want) || len(edited) > maxFileSize {
		return nil, fmt.Errorf("%s: the file is written in a way that cannot be saved without changing other settings: edit it by hand", path)
	}
	return edited, nil
}

// restoreLayout gives each line that YAML's writer has only respaced its old text, with the blank lines before it,
// and keeps the file's line ends.
func restoreLayout(before, after []byte) []byte {
	type oldLine struct {
		text   string
		blanks int
	}
	essence := func(line string) string {
		body := strings.TrimLeft(line, " ")
		return line[:len(line)-len(body)] + strings.Join(strings.Fields(body), "")
	}
	old, blanks := map[string][]oldLine{}, 0
	for line := range strings.Lines(string(before)) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) == "" {
			blanks++
		} else {
			old[essence(line)], blanks = append(old[essence(line)], oldLine{line, blanks}), 0
		}
	}
	end := "\n"
	if bytes.Contains(before, []byte("\r\n")) {
		end = "\r\n"
	}
	var out bytes.Buffer
	blanks = 0
	for line := range strings.Lines(string(after)) {
		if line = strings.TrimRight(line, "\r\n"); line == "" {
			blanks++
			continue
		}
		// Spaces within a name are no layout.
		if key := essence(line); len(old[key]) > 0 && sameMeaning(old[key][0].text, line) {
			line, blanks, old[key] = old[key][0].text, old[key][0].blanks, old[key][1:]
		}
		out.WriteString(strings.Repeat(end, blanks) + line + end)
		blanks = 0
	}
	return out.Bytes()
}

// sameMeaning reports whether two lines, each read by itself, hold the same values.
func sameMeaning(a, b string) bool {
	var first, second yaml.Node
	return (yaml.Unmarshal([]byte(a), &first) == nil) == (yaml.Unmarshal([]byte(b), &second) == nil) && same(&first, &second)
}

// replaceFile follows a link, and keeps the permissions, as the file may hold passwords.
func replaceFile(path string, data []byte) error {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return atomicfile.Write(path, data)
	}
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	original, err := os.OpenFile(path, os.O_WRONLY, 0) // a rename would ignore that the file is read-only
	if err != nil {
		return err
	}
	defer original.Close()
	info, err := original.Stat()
	if err != nil {
		return err
	}
	const hint = "%w (saving replaces the file, so its folder must be writable; in a container, mount the folder and not the file)"
	temporary, err := os.CreateTemp(filepath.Dir(path), ".adaflow-*.partial")
	if err != nil {
		return fmt.Errorf(hint, err)
	}
	defer os.Remove(temporary.Name())
	keepOwner(temporary, info)
	if err := errors.Join(temporary.Chmod(info.Mode().Perm()), temporary.Close()); err != nil {
		return err
	}
	if err := atomicfile.WriteVia(temporary.Name(), path, data); err != nil {
		return fmt.Errorf(hint, err)
	}
	return nil
}

// keepOwner lets a server that runs as root leave the file to its user. Others may not give a file away, and need not.
func keepOwner(file *os.File, original os.FileInfo) {
	if stat, ok := original.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}
