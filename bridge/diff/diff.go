// Package diff compares texts line by line.
//
// A diff is minimal, that is, it removes and adds as few lines as possible, whenever the search fits
// in maxExactSteps. Lines that occur in only one text cost no steps, so that limit is reached only
// when about 10,000 edits involve moved or repeated lines. Past it the diff is still correct, the
// remaining time is linear in the number of lines, and the result is the same on every machine.
//
// The available libraries give only one of the two: go-udiff stops searching near 100 edits,
// sergi/go-diff replaces everything once its timeout expires, and Go's anchored diff matches only unique lines.
package diff

import (
	"fmt"
	"slices"
	"strings"
)

// contextLineCount is the number of unchanged lines shown on each side of an edit.
const contextLineCount = 3

// An Edit replaces the lines before[BeforeStart:BeforeEnd] with after[AfterStart:AfterEnd].
type Edit struct {
	BeforeStart, BeforeEnd int
	AfterStart, AfterEnd   int
}

// SplitLines splits text after each line feed.
func SplitLines(text string) []string {
	return slices.Collect(strings.Lines(text))
}

// CompareLines returns the edits that turn before into after, in order, with at least one unchanged line between two edits.
func CompareLines(before, after []string) []Edit {
	return computeEdits(before, after, &matcher{remainingSteps: maxExactSteps})
}

// FormatUnified returns a unified diff with the given file labels, or "" if before equals after.
func FormatUnified(beforeLabel, afterLabel, before, after string) string {
	if before == after {
		return ""
	}
	return fmt.Sprintf("--- %s\n+++ %s\n%s", beforeLabel, afterLabel, FormatHunks(before, after))
}

// FormatHunks returns the hunks of a unified diff, without the file header.
func FormatHunks(before, after string) string {
	beforeLines := SplitLines(before)
	afterLines := SplitLines(after)
	edits := CompareLines(beforeLines, afterLines)
	var output strings.Builder
	for len(edits) > 0 {
		editCount := 1
		for editCount < len(edits) && edits[editCount].BeforeStart-edits[editCount-1].BeforeEnd <= 2*contextLineCount {
			editCount++
		}
		writeHunk(&output, beforeLines, afterLines, edits[:editCount])
		edits = edits[editCount:]
	}
	return output.String()
}

func writeHunk(output *strings.Builder, before, after []string, edits []Edit) {
	first := edits[0]
	last := edits[len(edits)-1]
	leadingCount := min(contextLineCount, first.BeforeStart)
	trailingCount := min(contextLineCount, len(before)-last.BeforeEnd)
	fmt.Fprintf(output, "@@ -%s +%s @@\n",
		formatRange(first.BeforeStart-leadingCount, last.BeforeEnd+trailingCount),
		formatRange(first.AfterStart-leadingCount, last.AfterEnd+trailingCount))
	contextStart := first.BeforeStart - leadingCount
	for _, edit := range edits {
		writeLines(output, ' ', before[contextStart:edit.BeforeStart])
		writeLines(output, '-', before[edit.BeforeStart:edit.BeforeEnd])
		writeLines(output, '+', after[edit.AfterStart:edit.AfterEnd])
		contextStart = edit.BeforeEnd
	}
	writeLines(output, ' ', before[contextStart:contextStart+trailingCount])
}

// formatRange formats the zero-based range [start, end) as in a hunk header, where an empty range names the preceding line.
func formatRange(start, end int) string {
	switch end - start {
	case 0:
		return fmt.Sprintf("%d,0", start)
	case 1:
		return fmt.Sprint(start + 1)
	}
	return fmt.Sprintf("%d,%d", start+1, end-start)
}

func writeLines(output *strings.Builder, prefix byte, lines []string) {
	for _, line := range lines {
		output.WriteByte(prefix)
		output.WriteString(line)
		if !strings.HasSuffix(line, "\n") {
			output.WriteString("\n\\ No newline at end of file\n")
		}
	}
}
