package skills

import (
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

// overrideHeader sets the name in content's front matter, and the description if typed has one.
// It edits the text, so that other keys and comments keep their bytes.
func overrideHeader(content document, typed header) (document, error) {
	text := string(content)
	fences := fence.FindAllStringIndex(text, 2)
	pasted, pastedErr := parseHeader(content, "")
	if len(fences) < 2 || fences[0][0] != 0 {
		return nil, pastedErr
	}
	start := fences[0][1] + len("\n")
	end := fences[1][0]
	frontMatter := text[start:end]

	var err error
	if typed.Description != "" && typed.Description != pasted.Description {
		if frontMatter, err = setKey(frontMatter, "description", typed.Description); err != nil {
			return nil, err
		}
	}
	if typed.Name != pasted.Name {
		if frontMatter, err = setKey(frontMatter, "name", typed.Name); err != nil {
			return nil, err
		}
	}

	edited := document(text[:start] + frontMatter + text[end:])
	result, err := parseHeader(edited, "")
	if err != nil && pastedErr != nil {
		return nil, err
	}
	if err != nil || result.Name != typed.Name {
		return nil, badSkill("The name cannot be set in this front matter. Start each of its keys on a line of its own, with no indentation.")
	}
	return edited, nil
}

// setKey replaces the top-level key with its continuation lines, or prepends it if frontMatter lacks it.
func setKey(frontMatter, key, value string) (string, error) {
	encoded, err := yaml.Marshal(map[string]string{key: value})
	if err != nil {
		return "", fmt.Errorf("encode front matter key %s: %w", key, err)
	}
	entry := string(encoded)
	if strings.Contains(frontMatter, "\r\n") {
		entry = strings.ReplaceAll(entry, "\n", "\r\n")
	}
	entryPattern := regexp.MustCompile(`(?m)^["']?` + key + `["']?[ \t]*:.*\n(?:(?:\r?\n)*[ \t].*\n)*`)
	span := entryPattern.FindStringIndex(frontMatter)
	if span == nil {
		return entry + frontMatter, nil
	}
	return frontMatter[:span[0]] + entry + frontMatter[span[1]:], nil
}
