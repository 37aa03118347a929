package home

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/tidwall/gjson"
	"golang.org/x/text/unicode/norm"

	"codexbridge/bridge/prose"
)

const (
	// maxPage is in bytes. Codex cuts the middle out of a result of more than 10,000 tokens.
	maxPage = 20 << 10
	// maxValue is the most that is shown of one attribute, variable or message.
	maxValue = 1000
)

// Paged is part of the arguments of a tool whose result may be long.
type Paged struct {
	Offset int `json:"offset,omitempty" jsonschema:"where to go on from, as the last page said"`
}

// page returns up to limit of the total lines, and how to get the rest.
func (p Paged) page(total, limit int, line func(int) string) (text string, more bool) {
	var out strings.Builder
	first := min(max(p.Offset, 0), total)
	end := first
	for ; end < min(total, first+limit) && out.Len() < maxPage; end++ {
		out.WriteString(line(end) + "\n")
	}
	if end < total {
		fmt.Fprintf(&out, "(That was %d to %d of %d. For more, pass offset %d.)\n", first+1, end, total, end)
	} else if first == total && total > 0 {
		fmt.Fprintf(&out, "(The offset is past the last of %d.)\n", total)
	}
	return out.String(), end < total
}

func (p Paged) lines(lines []string, limit int) string {
	text, _ := p.page(len(lines), limit, func(i int) string { return lines[i] })
	return text
}

// pattern compiles on first use, since every start of the program would pay for it, the sandbox's shim included.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// brief conceals text before it cuts it, since half a secret would no longer be recognised.
func (v *view) brief(text string) string { return clip(prose.OneLine(v.conceal(text)), maxValue) }

// show writes attributes, variables or a response for the model: in the home's time, with nothing secret or hidden, and with coordinates rounded.
func (v *view) show(document gjson.Result) gjson.Result {
	return rewrite(v.coordinates.roundDocument(withoutSecrets(v.withoutHidden(document))), "", func(_ string, value gjson.Result) (string, bool) {
		if value.Type != gjson.String {
			return "", false
		}
		return quote(v.mask(v.localize(value.Str))), true
	})
}

// fold lets "kuche" find "Küche", and "living room" find living_room.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '_' || r == '-':
			return ' '
		case r == '’':
			return '\''
		case r > unicode.MaxASCII && unicode.Is(unicode.Mn, r):
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(strings.TrimSpace(text)))
}

// hasWords reports whether each of the folded words is in text, where it may span several words: "bedlight" is in "bed light".
func hasWords(text string, words []string) bool {
	if len(words) > 0 {
		text = fold(text)
	}
	for _, word := range words {
		if !strings.Contains(text, word) && !containsCompound(text, word) {
			return false
		}
	}
	return true
}

// containsCompound reports whether compound starts at a word of text, if the spaces that follow are ignored.
func containsCompound(text, compound string) bool {
	for start := range len(text) {
		if start > 0 && text[start-1] != ' ' && text[start-1] != '.' {
			continue
		}
		matchedCount := 0
		for i := start; i < len(text) && matchedCount < len(compound); i++ {
			if text[i] == compound[matchedCount] {
				matchedCount++
			} else if text[i] != ' ' {
				break
			}
		}
		if matchedCount == len(compound) {
			return true
		}
	}
	return false
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.Itoa(n) + " " + many
}

// listed joins as many items as fit in limit bytes, and counts the rest.
func listed[T any](items []T, limit int) string {
	var out strings.Builder
	for i, item := range items {
		text := fmt.Sprint(item)
		if i > 0 && out.Len()+len(text) > limit {
			return fmt.Sprintf("%s and %d more", out.String(), len(items)-i)
		} else if i > 0 {
			out.WriteString(", ")
		}
		out.WriteString(clip(text, limit))
	}
	return out.String()
}

func (v *view) clock(t time.Time) string { return t.In(v.zone).Format(time.DateTime) }

// localize returns a timestamp in the home's time, and any other text as it is.
func (v *view) localize(text string) string {
	if len(text) < len("2006-01-02T15:04:05Z") || text[10] != 'T' {
		return text
	} else if t, err := time.Parse(time.RFC3339, text); err == nil {
		return v.clock(t)
	}
	return text
}

// unix reads Core's seconds since 1970.
func unix(seconds gjson.Result) time.Time { return time.UnixMilli(int64(seconds.Num * 1000)) }
