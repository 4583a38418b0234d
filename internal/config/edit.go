package config

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v4"

	"github.com/adaflow/adaflow/motion"
)

// editList sets a camera's list, and *old with it. An item takes the place of the old one that it is a version of,
// and so keeps its comments and the spelling of what has not changed.
func editList[T any](camera *yaml.Node, key string, old *[]T, items []T, encode func(T) *yaml.Node) bool {
	items = append([]T(nil), items...)
	if reflect.DeepEqual(*old, items) {
		return false
	}
	at := ownKey(camera, key)
	name, sequence := camera.Content[at], camera.Content[at+1]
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
	// A comment stays on the key's line only if it belongs to what ends that line.
	comment := cmp.Or(name.LineComment, sequence.LineComment)
	if len(nodes) == 0 {
		sequence.Style, name.LineComment, sequence.LineComment = yaml.FlowStyle, "", comment
	} else if len(written) == 0 && camera.Style&yaml.FlowStyle == 0 {
		sequence.Style, name.LineComment, sequence.LineComment = 0, comment, ""
	}
	sequence.Kind, sequence.Tag, sequence.Value, sequence.Alias, sequence.Content = yaml.SequenceNode, "", "", nil, nodes
	*old = items
	return true
}

// ownKey returns the index of a key in a mapping itself, not one that it merges in. It adds the key if need be.
func ownKey(mapping *yaml.Node, key string) int {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	mapping.Content = append(mapping.Content, scalar(key), &yaml.Node{})
	return len(mapping.Content) - 2
}

// keepAliases makes every alias mean what it did in the original document: an anchor whose node was edited or removed
// passes, with the old content, to its first alias.
func keepAliases(edited, original *yaml.Node) {
	meanings, defined := map[string]*yaml.Node{}, map[string]bool{}
	walk(original, func(node *yaml.Node) { meanings[node.Anchor] = node })
	walk(edited, func(node *yaml.Node) {
		if node.Kind == yaml.AliasNode && !defined[node.Value] {
			alias := *node
			*node = *meanings[alias.Value]
			node.HeadComment, node.LineComment, node.FootComment = alias.HeadComment, alias.LineComment, alias.FootComment
		}
		if node.Anchor != "" && !same(node, meanings[node.Anchor]) {
			node.Anchor = ""
		}
		defined[node.Anchor] = true
		if node.Value == "<<" && node.Tag == "!!merge" {
			node.Tag = "" // or the writer spells it out
		}
	})
}

func walk(node *yaml.Node, visit func(*yaml.Node)) {
	visit(node)
	for _, child := range node.Content {
		walk(child, visit)
	}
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
				at := ownKey(written, pair[0].Value)
				written.Content = slices.Delete(written.Content, at, at+2)
			}
		}
		for pair := range slices.Chunk(now.Content, 2) {
			if before := child(was, pair[0].Value); !same(before, pair[1]) {
				at := ownKey(written, pair[0].Value) + 1
				written.Content[at] = revise(written.Content[at], before, pair[1])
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
