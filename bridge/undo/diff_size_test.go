package undo

import (
	"fmt"
	"strings"
	"testing"
)

func TestDiffOfLargeFileListsOnlyChangedLines(t *testing.T) {
	r := newRig(t)
	var before, after strings.Builder
	for index := range 20_000 {
		fmt.Fprintln(&before, "line", index)
		if index%100 == 0 {
			after.WriteString("changed ")
		}
		fmt.Fprintln(&after, "line", index)
	}
	r.write("large.txt", before.String())
	turn, report := r.turn("chat", func() { r.write("large.txt", after.String()) })
	result, err := r.Diff(ws, turn.ID, DiffQuery{Tokens: []string{report.Files[0].Token}})
	r.check(err)
	r.equal("removed line count", strings.Count(result.Diff, "\n-line"), 200)
}
