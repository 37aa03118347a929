package workspace

import (
	"strings"

	"codexbridge/bridge/diff"
)

// keepLineEnds returns text, whose lines end in line feeds, with the ends that
// they have in was. A changed line takes the end of the one that it replaces,
// and a new line that of the one before it.
func keepLineEnds(was, text string) string {
	ends := lineEnds(was)
	if len(ends) == 0 {
		return text
	}
	before := diff.SplitLines(lineFeeds.Replace(was))
	after := diff.SplitLines(text)
	var out strings.Builder
	line, end := 0, ends[0]
	// add writes part in place of that many old lines.
	add := func(part []string, lines int) {
		own := ends[min(line, len(ends)):min(line+lines, len(ends))] // the last line may have no end
		for _, piece := range part {
			body, ended := strings.CutSuffix(piece, "\n")
			if out.WriteString(body); !ended {
				continue
			}
			if len(own) > 0 {
				end, own = own[0], own[1:]
			}
			if end == "\n" && strings.HasSuffix(out.String(), "\r") { // the two would read as one
				out.WriteString("\r")
			}
			out.WriteString(end)
		}
		line += lines
	}
	for _, edit := range diff.CompareLines(before, after) {
		add(before[line:edit.BeforeStart], edit.BeforeStart-line)
		add(after[edit.AfterStart:edit.AfterEnd], edit.BeforeEnd-edit.BeforeStart)
	}
	add(before[line:], len(before)-line)
	return out.String()
}

func lineEnds(text string) (ends []string) {
	for at := strings.IndexAny(text, "\r\n"); at >= 0; at = strings.IndexAny(text, "\r\n") {
		size := 1
		if strings.HasPrefix(text[at:], "\r\n") {
			size = 2
		}
		ends, text = append(ends, text[at:at+size]), text[at+size:]
	}
	return ends
}
