package skills

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/prose"
)

const (
	maxName    = 64
	unreadable = "SKILL.md has a byte order mark or is not in UTF-8, so Codex cannot read it."
)

var errEncoding = badSkill(unreadable + " Opening and saving it here mends that.")

// A header is the front matter of a SKILL.md.
type header struct {
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
}

var (
	fence = regexp.MustCompile(`(?m)^[ \t]*---[ \t\r]*$`)
	// prose is a value that YAML refuses and Codex takes as text, as in "description: Use for: lights".
	bareValue = regexp.MustCompile("(?m)^( *[\\w-]+:)[ \t]+([\\[{@`].*?|[^\\s'\"|>#].*?:(?:[ \t].*?)?)[ \t\r]*$")
)

// parseHeader accepts what Codex accepts. A skill with no name takes its folder's.
func parseHeader(content document, folder string) (h header, err error) {
	text := string(content)
	fences := fence.FindAllStringIndex(text, 2)
	switch {
	case !utf8.Valid(content) || strings.HasPrefix(text, bom):
		return h, errEncoding
	case len(fences) == 0 || fences[0][0] != 0:
		return h, badSkill("SKILL.md must begin with its name: and description: between two lines of three hyphens.")
	case len(fences) == 1:
		return h, badSkill("The front matter of SKILL.md lacks its closing line of three hyphens.")
	case fences[1][0] > 16<<10:
		return h, badSkill("The front matter of SKILL.md is longer than 16 KiB.")
	}
	front := text[fences[0][1]:fences[1][0]]
	if err := yaml.Unmarshal([]byte(front), &h); err != nil {
		quoted := bareValue.ReplaceAllStringFunc(front, func(line string) string {
			parts := bareValue.FindStringSubmatch(line)
			return fmt.Sprintf("%s '%s'", parts[1], strings.ReplaceAll(parts[2], "'", "''"))
		})
		if yaml.Unmarshal([]byte(front), new(yaml.Node)) == nil || yaml.Unmarshal([]byte(quoted), &h) != nil {
			return header{}, badSkill("The front matter of SKILL.md cannot be read: " + prose.OneLine(strings.TrimPrefix(err.Error(), "yaml: ")) + ".")
		}
	}
	h = header{cmp.Or(prose.OneLine(h.Name), folder), prose.OneLine(h.Description)}
	switch {
	case utf8.RuneCountInString(h.Name) > maxName:
		return header{}, badSkill(fmt.Sprintf("A skill's name holds up to %d characters.", maxName))
	case h.Description == "":
		return h, badSkill("A skill needs a description, which tells Codex when to use it.")
	}
	return h, nil
}

func (h header) before(body string) (document, error) {
	front, err := yaml.Marshal(h)
	return fmt.Appendf(nil, "---\n%s---\n\n%s\n", front, strings.TrimSpace(body)), err
}

func badSkill(why string) error { return problem.New(problem.Invalid, "bad_skill", "%s", why) }
