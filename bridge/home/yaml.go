package home

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v4"
)

const maxDepth = 64

var (
	// misread matches the strings that Home Assistant's older YAML would take for something else.
	misread = pattern(`(?i)^(on|off|yes|no|<<|[-+]?\d[\d_:]*)$`)
	// number leaves out 0123, which as a code or a time has to stay as it is.
	number = pattern(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d{1,2})?$`)
)

// toYAML writes a document for people and the model. An absent one is empty.
func toYAML(document gjson.Result) string {
	if !document.Exists() {
		return ""
	}
	root := toNode(document)
	placeholder, emoji := replaceEmoji(root)
	// Folded lines would reflow in a diff, and could split a redaction's mark.
	text, err := yaml.Dump(root, yaml.WithV3Defaults(), yaml.WithIndent(2), yaml.WithLineWidth(-1))
	if err != nil {
		return document.Raw + "\n" // JSON is YAML too
	}
	return strings.Map(func(r rune) rune {
		if r == placeholder && len(emoji) > 0 {
			r = emoji[0]
			emoji = emoji[1:]
		}
		return r
	}, string(text))
}

// replaceEmoji replaces each visible character above U+FFFF, which the encoder would escape, with a private-use
// placeholder that root does not contain. It returns the placeholder and the characters in document order.
func replaceEmoji(root *yaml.Node) (placeholder rune, emoji []rune) {
	const firstPrivateUse, lastPrivateUse = '\uE000', '\uF8FF'
	nodes := listNodes(root)
	placeholder = firstPrivateUse
	for slices.ContainsFunc(nodes, func(node *yaml.Node) bool { return strings.ContainsRune(node.Value, placeholder) }) {
		if placeholder++; placeholder > lastPrivateUse {
			return 0, nil
		}
	}
	for _, node := range nodes {
		if strings.HasPrefix(node.Value, "\uFEFF") {
			continue // after a byte order mark, the encoder escapes every character, the placeholder too
		}
		node.Value = strings.Map(func(r rune) rune {
			if !isVisibleSupplementary(r) {
				return r
			}
			emoji = append(emoji, r)
			return placeholder
		}, node.Value)
	}
	return placeholder, emoji
}

// isVisibleSupplementary includes emoji that are newer than Go's tables. It excludes the tags
// and variation selectors from U+E0000, which are invisible and could hide text in a diff.
func isVisibleSupplementary(r rune) bool {
	return r >= 0x1F000 && r <= 0x1FAFF || r > 0xFFFF && r < 0xE0000 && unicode.IsGraphic(r)
}

func listNodes(root *yaml.Node) []*yaml.Node {
	nodes := []*yaml.Node{root}
	for _, child := range root.Content {
		nodes = append(nodes, listNodes(child)...)
	}
	return nodes
}

func toNode(value gjson.Result) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: value.Raw}
	switch {
	case isNested(value):
		node = &yaml.Node{Kind: yaml.SequenceNode}
		for key, item := range value.All() {
			if value.IsObject() {
				node.Kind, node.Content = yaml.MappingNode, append(node.Content, toNode(key))
			}
			node.Content = append(node.Content, toNode(item))
		}
		if value.IsObject() {
			node.Kind = yaml.MappingNode
		}
	case value.Type == gjson.String:
		node.Tag, node.Value = "!!str", value.Str
		// The encoder loses leading blanks in a block, and some line breaks anywhere but in double quotes.
		if misread().MatchString(value.Str) || strings.IndexAny(value.Str, " \t\n") == 0 || strings.ContainsAny(value.Str, "\r\u0085\u2028\u2029") {
			node.Style = yaml.DoubleQuotedStyle
		}
	}
	return node
}

// fromYAML reads one automation, script or scene.
func fromYAML(text string) (gjson.Result, error) {
	var document, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&document); err == io.EOF {
		return gjson.Result{}, errors.New("the YAML is empty")
	} else if err != nil {
		return gjson.Result{}, fmt.Errorf("the YAML cannot be read: %w", err)
	}
	root := document.Content[0]
	if root.Kind == yaml.SequenceNode && len(root.Content) == 1 { // as it stands in automations.yaml
		root = root.Content[0]
	}
	if root.Kind != yaml.MappingNode || decoder.Decode(&second) != io.EOF {
		return gjson.Result{}, errors.New("the YAML must be a mapping, with one automation, script or scene")
	}
	json, err := appendNode(nil, root, 0)
	return gjson.ParseBytes(json), err
}

func appendNode(json []byte, node *yaml.Node, depth int) (_ []byte, err error) {
	switch tag := node.ShortTag(); {
	case depth > maxDepth:
		return nil, badLine(node, "it is nested too deeply")
	case node.Kind == yaml.AliasNode:
		return nil, badLine(node, "aliases cannot be stored, so write the value out")
	case !strings.HasPrefix(tag, "!!"):
		return nil, badLine(node, "Home Assistant's editor cannot store tags such as "+tag)
	case node.Kind == yaml.MappingNode:
		return appendMapping(json, node, depth)
	case node.Kind == yaml.SequenceNode:
		json = append(json, '[')
		for i, item := range node.Content {
			if i > 0 {
				json = append(json, ',')
			}
			if json, err = appendNode(json, item, depth+1); err != nil {
				return nil, err
			}
		}
		return append(json, ']'), nil
	case tag == "!!null":
		return append(json, "null"...), nil
	case tag == "!!bool":
		return fmt.Append(json, strings.EqualFold(node.Value, "true")), nil
	case (tag == "!!int" || tag == "!!float") && number().MatchString(node.Value):
		return append(json, node.Value...), nil
	}
	return gjson.AppendJSONString(json, node.Value), nil
}

func appendMapping(json []byte, node *yaml.Node, depth int) (_ []byte, err error) {
	json = append(json, '{')
	seen := map[string]bool{}
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		switch {
		case key.Kind != yaml.ScalarNode:
			return nil, badLine(key, "a template needs quotes around it")
		case seen[key.Value]: // we would check the first, and Core would keep the last
			return nil, badLine(key, fmt.Sprintf("the key %.40q is there twice", key.Value))
		case i > 0:
			json = append(json, ',')
		}
		seen[key.Value] = true
		if json, err = appendNode(append(gjson.AppendJSONString(json, key.Value), ':'), node.Content[i+1], depth+1); err != nil {
			return nil, err
		}
	}
	return append(json, '}'), nil
}

func badLine(node *yaml.Node, why string) error {
	return fmt.Errorf("line %d of the YAML: %s", node.Line, why)
}
