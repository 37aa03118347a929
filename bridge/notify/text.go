package notify

import (
	"strings"
	"unicode"
)

const ellipsis = "…"

// clip returns at most limit bytes of valid text, with no characters that
// steer a display. It marks a cut, and reads little more than it returns.
func clip(text string, limit int) string {
	var kept strings.Builder
	for _, r := range strings.TrimSpace(text) {
		switch {
		case r == '\u2028', r == '\u2029':
			r = '\n'
		case r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control):
			continue
		}
		if kept.WriteRune(r); kept.Len() > limit {
			return strings.ToValidUTF8(kept.String()[:limit-len(ellipsis)], "") + ellipsis
		}
	}
	return kept.String()
}

// line is clip for one line.
func line(text string, limit int) string { return strings.Join(strings.Fields(clip(text, limit)), " ") }
