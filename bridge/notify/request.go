package notify

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"codexbridge/bridge/ask"
)

// maxGlance is how many characters a phone is trusted to show in full, above its buttons.
const maxGlance = 240

// distorted matches what a phone would hide or show as something else: what is
// invisible or runs from right to left, and what Android takes for markup, an
// entity, a line break, an emoji's name or a single space.
var distorted = regexp.MustCompile(`[^ -~\p{Latin}\p{Greek}\p{Cyrillic}\p{Han}\p{Hiragana}\p{Katakana}“”’°·]|<|&[#A-Za-z]|\\[nr]|:[\w+|-]+:|  |^ | $`)

var lineBreak = regexp.MustCompile(`\n *`)

// describe puts a request into words. It is whole if they hold all that the
// approval card would show of the act, and a phone shows them faithfully.
func describe(r ask.Request) (text string, whole bool) {
	lines := []string{r.Title, r.Command}
	if r.Cwd != "" {
		lines = append(lines, "In "+r.Cwd)
	}
	lines = append(lines, strings.TrimSpace(r.Server+" "+r.Tool+" "+folded(r.Arguments)))
	lines = append(append(lines, r.Notes...), r.Message)
	for _, question := range r.Questions {
		lines = append(lines, question.Text)
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	text = strings.Join(lines, "\n")
	plain := r.Kind == ask.Command && r.Command != "" || r.Kind == ask.Tool && r.Tool != ""
	return text, plain && r.Diff == "" && r.URL == "" && len(r.Fields) == 0 &&
		utf8.RuneCountInString(text) <= maxGlance && !slices.ContainsFunc(lines, distorted.MatchString)
}

// folded puts a tool's arguments, which are indented JSON or YAML, on one line.
func folded(arguments string) string {
	if compact := new(bytes.Buffer); json.Compact(compact, []byte(arguments)) == nil {
		return compact.String()
	}
	return lineBreak.ReplaceAllString(strings.TrimSpace(arguments), " · ")
}

func summarize(r ask.Request) string {
	asker := cmp.Or(r.Asker, "Codex")
	if r.Kind == ask.Questions || r.Kind == ask.Form {
		return asker + " is waiting for your answer."
	}
	return asker + " is waiting for your approval."
}
