package retell

import (
	"cmp"
	"fmt"
	"strings"

	"codexbridge/bridge/codex"
	"codexbridge/bridge/prose"
	"codexbridge/bridge/undo"
)

func fileNames(changes []codex.Change, dir string) string {
	const named = 3
	var names []string
	for _, change := range changes[:min(len(changes), named)] {
		names = append(names, undo.Quoted(prose.Relative(dir, cmp.Or(change.Kind.MovePath, change.Path))))
	}
	if len(changes) > named {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(changes)-named)
	}
	return strings.Join(names, ", ")
}

// diffOf joins a patch's changes into one diff in git's form.
func diffOf(changes []codex.Change, dir string) string {
	var diff strings.Builder
	for _, change := range changes {
		from := undo.Quoted("a/" + prose.Relative(dir, change.Path))
		to := undo.Quoted("b/" + prose.Relative(dir, cmp.Or(change.Kind.MovePath, change.Path)))
		fmt.Fprintf(&diff, "diff --git %s %s\n", from, to)
		switch lines := lineCount(change.Diff); change.Kind.Type {
		case "add":
			fmt.Fprintf(&diff, "--- /dev/null\n+++ %s\n@@ -0,0 +1,%d @@\n", to, lines)
			writeLines(&diff, "+", change.Diff)
		case "delete":
			fmt.Fprintf(&diff, "--- %s\n+++ /dev/null\n@@ -1,%d +0,0 @@\n", from, lines)
			writeLines(&diff, "-", change.Diff)
		default:
			fmt.Fprintf(&diff, "--- %s\n+++ %s\n", from, to)
			writeLines(&diff, "", strings.TrimSuffix(change.Diff, "\n\nMoved to: "+change.Kind.MovePath))
		}
	}
	return diff.String()
}

func lineCount(text string) (n int) {
	for range strings.Lines(text) {
		n++
	}
	return n
}

func writeLines(diff *strings.Builder, sign, text string) {
	for line := range strings.Lines(text) {
		diff.WriteString(sign + strings.TrimSuffix(line, "\n") + "\n")
	}
}
