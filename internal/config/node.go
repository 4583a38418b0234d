package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

// reader takes a setting's value from its node.
type reader func(*yaml.Node) error

// settings are the keys that a mapping may have.
type settings map[string]reader

func wrong(node *yaml.Node, format string, args ...any) error {
	return mistake{node.Line, fmt.Errorf(format, args...)}
}

// parseYAML returns the document, whose one child is an empty mapping if the file has no settings.
func parseYAML(text []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var document, second yaml.Node
	if err := decoder.Decode(&document); err != nil && !errors.Is(err, io.EOF) {
		return nil, syntaxMistake(err)
	}
	switch err := decoder.Decode(&second); {
	case err == nil && len(second.Content) > 0 && !isNull(second.Content[0]):
		return nil, wrong(&second, "a second document starts here: list several cameras under \"cameras\"")
	case err != nil && !errors.Is(err, io.EOF):
		return nil, syntaxMistake(err)
	}
	if len(document.Content) == 0 || isNull(document.Content[0]) {
		return &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Kind: yaml.MappingNode}}}, nil
	}
	return &document, nil
}

func syntaxMistake(err error) error {
	problem, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return err
	}
	line, message := problem.Mark.Line, problem.Message
	const quoteIt = "put a value that starts with a sign, such as a password, in 'single quotes'"
	switch {
	case strings.Contains(message, "unknown anchor"): // its name may be a password
		message = "no anchor has this name: " + quoteIt
	case strings.Contains(message, "cannot start any token"):
		message += ": indent with spaces, not tabs, and " + quoteIt
	case problem.ContextMark.Line > 0 && problem.ContextMark.Line != line && strings.Contains(problem.ContextMsg, "block"):
		message += ": check the indentation"
	case problem.ContextMark.Line > 0 && problem.ContextMark.Line != line: // something opened there and never closed
		line, message = problem.ContextMark.Line, fmt.Sprintf("%s that starts here, %s by line %d", problem.ContextMsg, message, line)
	}
	return mistake{line, errors.New(message)}
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

type entry struct{ key, value *yaml.Node }

// entries returns a mapping's keys and values, followed by those that it merges in with "<<" and does not override.
func entries(mapping *yaml.Node) ([]entry, error) {
	var all []entry
	seen, visited := map[string]*yaml.Node{}, map[*yaml.Node]bool{}
	for queue := []*yaml.Node{mapping}; len(queue) > 0; queue = queue[1:] {
		node := resolve(queue[0])
		if isNull(node) || visited[node] {
			continue
		}
		if visited[node] = true; node.Kind != yaml.MappingNode {
			return nil, wrong(node, "expected settings, each written as \"name: value\"")
		}
		for pair := range slices.Chunk(node.Content, 2) {
			key, value := pair[0], pair[1]
			switch {
			case key.Value == "<<" && value.Kind == yaml.SequenceNode:
				queue = append(queue, value.Content...)
			case key.Value == "<<":
				queue = append(queue, value)
			case seen[key.Value] == node:
				return nil, wrong(key, "%q is set twice", key.Value)
			case seen[key.Value] == nil:
				seen[key.Value], all = node, append(all, entry{key, resolve(value)})
			}
		}
	}
	return all, nil
}

// child returns the node that a path of keys and indices leads to, or the last that exists on the way.
func child(node *yaml.Node, path ...any) *yaml.Node {
	for _, step := range path {
		all, _ := entries(node)
		if i, ok := step.(int); ok && i < len(node.Content) {
			node = resolve(node.Content[i])
		} else if i := slices.IndexFunc(all, func(e entry) bool { return e.key.Value == step }); i >= 0 {
			node = all[i].value
		} else {
			break
		}
	}
	return node
}

func (s settings) read(node *yaml.Node) error {
	all, err := entries(node)
	if err != nil {
		return err
	}
	for _, e := range all {
		read := s[e.key.Value]
		if read == nil {
			// With no space after its colon, a key runs into its value, which may be a secret.
			if name, _, joined := strings.Cut(e.key.Value, ":"); joined {
				return wrong(e.key, "put a space after the colon of %q", name)
			}
			return wrong(e.key, "unknown setting %q: here you can set %s", e.key.Value, strings.Join(slices.Sorted(maps.Keys(s)), ", "))
		}
		if err := read(e.value); errors.As(err, &mistake{}) {
			return err
		} else if err != nil {
			return wrong(e.value, "%s: %w", e.key.Value, err)
		}
	}
	return nil
}

// maxItems bounds every list, so that aliases cannot multiply a small file into a huge one.
const maxItems = 1000

// list reads each item into a new element. An empty value is an empty list.
func list[T any](into *[]T, item func(*T) reader) reader {
	return func(node *yaml.Node) error {
		if !isNull(node) && node.Kind != yaml.SequenceNode {
			return errors.New("expected a list, with \"- \" before each item")
		}
		if len(node.Content) > maxItems {
			return fmt.Errorf("a list may have %d items, not %d", maxItems, len(node.Content))
		}
		for _, child := range node.Content {
			var value T
			if err := item(&value)(resolve(child)); errors.As(err, &mistake{}) {
				return err
			} else if err != nil {
				return mistake{child.Line, err}
			}
			*into = append(*into, value)
		}
		return nil
	}
}

// text reads a value as it is written, so that a password of 007 or a zone named no stays that.
func text(into *string) reader {
	return func(node *yaml.Node) error {
		if node.Kind != yaml.ScalarNode || node.Value == "" && node.Style == 0 || node.Style&yaml.TaggedStyle != 0 && node.Tag != "!!str" {
			return errors.New("expected text: put a value that starts with a sign, such as # or !, in 'single quotes'")
		}
		*into = node.Value
		return nil
	}
}

var variable = regexp.MustCompile(`\$\{[A-Za-z_]\w*\}`)

// secret reads text in which ${NAME} stands for an environment variable.
func secret(into *string) reader {
	return func(node *yaml.Node) error {
		err := text(into)(node)
		*into = variable.ReplaceAllStringFunc(*into, func(match string) string {
			name := match[2 : len(match)-1]
			value, ok := os.LookupEnv(name)
			if !ok {
				err = fmt.Errorf("the environment variable %s is not set", name)
			}
			return value
		})
		return err
	}
}

func boolean(into *bool) reader {
	return func(node *yaml.Node) error {
		switch strings.ToLower(node.Value) {
		case "true", "yes", "on":
			*into = true
		case "false", "no", "off":
			*into = false
		default:
			return fmt.Errorf("expected true or false, not %q", node.Value)
		}
		return nil
	}
}

func number(into *float64) reader {
	return func(node *yaml.Node) (err error) {
		if *into, err = strconv.ParseFloat(strings.TrimSpace(node.Value), 64); err != nil || math.IsNaN(*into) || math.IsInf(*into, 0) {
			return fmt.Errorf("expected a number, such as 0.5, not %q", node.Value)
		}
		return nil
	}
}

// share reads 0.05 or 5%.
func share(into *float64) reader {
	return func(node *yaml.Node) error {
		digits, percent := strings.CutSuffix(node.Value, "%")
		err := number(into)(&yaml.Node{Value: digits})
		if percent {
			*into /= 100
		}
		return err
	}
}

// seconds reads 1.5, 1.5s or 1500ms.
func seconds(into *float64) reader {
	return func(node *yaml.Node) error {
		if duration, err := time.ParseDuration(strings.ReplaceAll(node.Value, " ", "")); err == nil {
			*into = duration.Seconds()
		} else if number(into)(node) != nil {
			return fmt.Errorf("expected a time, such as 2s or 500ms, not %q", node.Value)
		}
		return nil
	}
}

func pair(into *[2]float64, each func(*float64) reader) reader {
	return func(node *yaml.Node) error {
		if node.Kind != yaml.SequenceNode || len(node.Content) != 2 {
			return errors.New("expected a point, written as [x, y]")
		}
		if err := each(&into[0])(resolve(node.Content[0])); err != nil {
			return err
		}
		return each(&into[1])(resolve(node.Content[1]))
	}
}
