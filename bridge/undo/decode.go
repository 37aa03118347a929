package undo

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/workspace"
)

// A diffDecoder decodes the contents for one ChangeDiff, and records in it which encoding that took.
type diffDecoder struct {
	workspaces     *workspace.Folders
	requestedLabel string
	result         *ChangeDiff
}

// decodeTexts converts a file's contents before and after a turn to UTF-8, in place. If they cannot
// be compared, it returns the sentence to show instead. UTF-8 contents keep their line ends.
func (d diffDecoder) decodeTexts(texts *[2]string) (notice string, err error) {
	if isPlainUTF8(texts[0]) && isPlainUTF8(texts[1]) {
		return "", nil
	}
	contents := *texts
	for index, content := range contents {
		label := ""
		if !isPlainUTF8(content) {
			if label, err = d.workspaces.ResolveEncoding(d.result.Workspace, []byte(content), d.requestedLabel); err != nil {
				return "", err
			}
		}
		decoded, err := workspace.DecodeAs([]byte(content), label)
		if refusal, isProblem := errors.AsType[*problem.Problem](err); isProblem && refusal.Code == "not_text" {
			return fmt.Sprintf("Not text: %d bytes before and %d after.", len(contents[0]), len(contents[1])), nil
		} else if isProblem && refusal.Code == "unknown_encoding" {
			d.result.Undecodable = true
			return refusal.Message, nil
		} else if err != nil {
			return "", err
		}
		texts[index] = decoded.Text
		if decoded.Encoding != "UTF-8" && decoded.Encoding != "UTF-16" {
			d.result.Encoding = decoded.Encoding
		}
	}
	if texts[0] == texts[1] {
		return "Only the encoding or the line ends changed.", nil
	}
	return "", nil
}

func isPlainUTF8(content string) bool {
	return utf8.ValidString(content) && !strings.Contains(content, "\x00")
}
