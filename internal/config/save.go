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
	"strconv"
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
	edited, err := yaml.Dump(p.document, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
	if err != nil {
		return nil, err
	}
	edited = restoreLayout(text, edited)
	// Through an anchor, an edit can reach what it was not meant for.
	if got, _, err := parse(path, edited); err != nil || !reflect.DeepEqual(got, want) || len(edited) > maxFileSize {
		return nil, fmt.Errorf("%s: saving would change other settings, which share these through a YAML anchor: edit the file by hand", path)
	}
	return edited, nil
}

// editList sets a camera's list, and *old with it. An item takes the place of the old one that it is a version of,
// and so keeps its comments and the spelling of what has not changed.
func editList[T any](camera *yaml.Node, key string, old *[]T, items []T, encode func(T) *yaml.Node) bool {
	items = append([]T(nil), items...)
	if reflect.DeepEqual(*old, items) {
		return false
	}
	sequence := ownValue(camera, key)
	var written, was []*yaml.Node
	if sequence.Kind == yaml.SequenceNode {
		written = sequence.Content
		for _, item := range *old {
			was = append(was, encode(item))
		}
	}
	nodes, origins := make([]*yaml.Node, len(items)), slices.Repeat([]int{-1}, len(items))
	for i, item := range items {
		nodes[i] = encode(item)
	}
	for _, related := range []func(i, j int) bool{
		func(i, j int) bool { return same(child(nodes[i], "name"), child(was[j], "name")) },
		func(i, j int) bool { return i == j && len(nodes) == len(was) }, // renamed, or a mask redrawn
	} {
		for i := range nodes {
			for j := range was {
				if origins[i] < 0 && !slices.Contains(origins, j) && related(i, j) {
					origins[i], nodes[i] = j, revise(written[j], was[j], nodes[i])
				}
			}
		}
	}
	if len(written) == 0 {
		sequence.Style = 0
	}
	sequence.Kind, sequence.Tag, sequence.Value, sequence.Alias, sequence.Content = yaml.SequenceNode, "", "", nil, nodes
	*old = items
	return true
}

// ownValue returns the value that a mapping itself gives a key, which it adds if need be.
func ownValue(mapping *yaml.Node, key string) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return pair[1]
		}
	}
	value := &yaml.Node{}
	mapping.Content = append(mapping.Content, scalar(key), value)
	return value
}

// revise changes a node that the user wrote, and that means was, to mean now.
func revise(written, was, now *yaml.Node) *yaml.Node {
	switch {
	case same(was, now):
	case written.Kind == yaml.SequenceNode && len(written.Content) == len(now.Content):
		for i := range now.Content {
			written.Content[i] = revise(written.Content[i], was.Content[i], now.Content[i])
		}
	case written.Kind == yaml.MappingNode:
		for pair := range slices.Chunk(was.Content, 2) {
			if child(now, pair[0].Value) == now { // back at its default
				value := ownValue(written, pair[0].Value)
				at := slices.Index(written.Content, value)
				written.Content = slices.Delete(written.Content, at-1, at+1)
			}
		}
		for pair := range slices.Chunk(now.Content, 2) {
			if before := child(was, pair[0].Value); !same(before, pair[1]) {
				value := ownValue(written, pair[0].Value)
				*value = *revise(value, before, pair[1])
			}
		}
	default:
		now.HeadComment, now.LineComment, now.FootComment = written.HeadComment, written.LineComment, written.FootComment
		return now
	}
	return written
}

func same(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, same)
}

func scalar(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
}

func numberNode(value float64) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.FormatFloat(value, 'f', -1, 64)}
}

func pointNode(p motion.Point) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle, Content: []*yaml.Node{numberNode(p[0]), numberNode(p[1])}}
}

func polygonNode(polygon motion.Polygon) *yaml.Node {
	node := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, p := range polygon {
		node.Content = append(node.Content, pointNode(p))
	}
	return node
}

func lineNode(l motion.Line) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{
		scalar("name"), scalar(l.Name), scalar("from"), pointNode(l.From), scalar("to"), pointNode(l.To),
	}}
}

// zoneNode leaves out what is at its default.
func zoneNode(z motion.Zone) *yaml.Node {
	content := []*yaml.Node{scalar("name"), scalar(z.Name), scalar("points"), polygonNode(z.Points)}
	if z.Direction != nil {
		content = append(content, scalar("direction"), numberNode(*z.Direction))
	}
	usual := motion.NewZone("", nil)
	for _, setting := range []struct {
		key          string
		value, usual float64
	}{
		{"tolerance", z.Tolerance, usual.Tolerance}, {"min_speed", z.MinSpeed, usual.MinSpeed}, {"max_speed", z.MaxSpeed, usual.MaxSpeed},
		{"min_share", z.MinShare, usual.MinShare}, {"start_after", z.StartAfter, usual.StartAfter}, {"end_after", z.EndAfter, usual.EndAfter},
	} {
		if setting.value != setting.usual {
			content = append(content, scalar(setting.key), numberNode(setting.value))
		}
	}
	return &yaml.Node{Kind: yaml.MappingNode, Content: content}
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
