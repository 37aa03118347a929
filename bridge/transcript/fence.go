package transcript

import (
	"regexp"
	"strings"
)

const (
	quoteMarker = ">"
	// codeIndent is the indentation from which a line is code, and so opens or closes nothing.
	codeIndent = 4
)

var (
	fencePattern      = regexp.MustCompile("^(?:(```+)[^`]*|(~~~+).*)$")
	listMarkerPattern = regexp.MustCompile(`^(?:[-*+]|\d{1,9}[.)])(?: {1,4}|$)`)
)

// closeOpenFence returns the Markdown in text, with a closing fence if it ends inside a fenced code block.
func closeOpenFence(text string) string {
	var scanner fenceScanner
	for line := range strings.Lines(text) {
		scanner.scanLine(strings.ReplaceAll(strings.TrimRight(line, " \t\r\n"), "\t", "    "))
	}
	if scanner.openFence == "" {
		return text
	}
	var prefix strings.Builder
	for _, container := range scanner.containers {
		prefix.WriteString(container)
		if container == quoteMarker {
			prefix.WriteString(" ")
		}
	}
	return strings.TrimSuffix(text, "\n") + "\n" + prefix.String() + scanner.openFence
}

// A fenceScanner follows as much of CommonMark's block structure as decides whether a fence is open.
type fenceScanner struct {
	containers []string // outermost first: quoteMarker, or the indentation of a list item's content
	openFence  string
}

func (s *fenceScanner) scanLine(line string) {
	line = s.continueContainers(line)
	for {
		content := strings.TrimLeft(line, " ")
		indent := len(line) - len(content)
		if indent >= codeIndent {
			return
		}
		if s.openFence != "" {
			if strings.HasPrefix(content, s.openFence) && strings.Trim(content, s.openFence[:1]) == "" {
				s.openFence = ""
			}
			return
		}
		if rest, isQuote := strings.CutPrefix(content, quoteMarker); isQuote {
			s.containers = append(s.containers, quoteMarker)
			line = strings.TrimPrefix(rest, " ")
			continue
		}
		if marker := listMarkerPattern.FindString(content); marker != "" {
			s.containers = append(s.containers, strings.Repeat(" ", indent+max(len(marker), 2)))
			line = content[len(marker):]
			continue
		}
		if match := fencePattern.FindStringSubmatch(content); match != nil {
			s.openFence = match[1] + match[2]
		}
		return
	}
}

// continueContainers returns line without the prefixes of the containers that it continues. The others end, and so does a fence in them.
func (s *fenceScanner) continueContainers(line string) string {
	for index, container := range s.containers {
		rest, continues := strings.CutPrefix(line, container)
		if container == quoteMarker {
			rest, continues = strings.CutPrefix(strings.TrimLeft(line, " "), quoteMarker)
			rest = strings.TrimPrefix(rest, " ")
		} else if line == "" {
			continues = true
		}
		if !continues {
			s.containers = s.containers[:index]
			s.openFence = ""
			break
		}
		line = rest
	}
	return line
}
