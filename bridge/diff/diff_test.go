package diff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func generateLines(random *rand.Rand, lineCount, distinctCount int) []string {
	lines := make([]string, lineCount)
	for index := range lines {
		lines[index] = fmt.Sprintln(random.IntN(distinctCount))
	}
	return lines
}

// computeCommonLength returns the length of a longest common subsequence, by dynamic programming.
func computeCommonLength(before, after []string) int {
	row := make([]int, len(after)+1)
	for _, beforeLine := range before {
		previousRow := slices.Clone(row)
		for index, afterLine := range after {
			row[index+1] = max(row[index], previousRow[index+1])
			if beforeLine == afterLine {
				row[index+1] = previousRow[index] + 1
			}
		}
	}
	return row[len(after)]
}

// verifyEdits checks that edits turn before into after, and returns the number of lines removed.
func verifyEdits(t *testing.T, before, after []string, edits []Edit) (removedCount int) {
	t.Helper()
	var patched []string
	nextIndex := 0
	for _, edit := range edits {
		patched = append(patched, before[nextIndex:edit.BeforeStart]...)
		patched = append(patched, after[edit.AfterStart:edit.AfterEnd]...)
		removedCount += edit.BeforeEnd - edit.BeforeStart
		nextIndex = edit.BeforeEnd
	}
	patched = append(patched, before[nextIndex:]...)
	if !slices.Equal(patched, after) {
		t.Fatalf("the edits do not turn %.200s into %.200s", fmt.Sprint(before), fmt.Sprint(after))
	}
	return removedCount
}

func TestRandomDiffsAreMinimal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		before := generateLines(random, random.IntN(40), 1+random.IntN(8))
		after := generateLines(random, random.IntN(40), 1+random.IntN(8))
		removedCount := verifyEdits(t, before, after, CompareLines(before, after))
		if expected := len(before) - computeCommonLength(before, after); removedCount != expected {
			t.Fatalf("%q to %q removes %d lines, expected %d", before, after, removedCount, expected)
		}
	}
}

func TestScatteredChangesInLargeTextAreMinimal(t *testing.T) {
	const lineCount = 20_000
	for _, test := range []struct{ distinctCount, changedCount int }{{1 << 30, 200}, {50, 200}, {1 << 30, 10_000}, {50, 4000}} {
		before := generateLines(rand.New(rand.NewPCG(3, 4)), lineCount, test.distinctCount)
		after := slices.Clone(before)
		for index := 0; index < lineCount; index += lineCount / test.changedCount {
			after[index] = fmt.Sprintln("changed", index)
		}
		if removedCount := verifyEdits(t, before, after, CompareLines(before, after)); removedCount != test.changedCount {
			t.Errorf("%+v: removed %d lines", test, removedCount)
		}
	}
}

func TestStepsPastTheLimitAreLinear(t *testing.T) {
	const lineCount = 20_000
	random := rand.New(rand.NewPCG(5, 6))
	for _, distinctCount := range []int{2, 50, lineCount} {
		before := generateLines(random, lineCount, distinctCount)
		after := generateLines(random, lineCount, distinctCount)
		m := &matcher{remainingSteps: 100_000}
		verifyEdits(t, before, after, computeEdits(before, after, m))
		if limit := 8 * fallbackDepth * lineCount; m.remainingSteps > 0 || -m.remainingSteps > limit {
			t.Errorf("%d distinct lines: %d steps past the limit, expected 0 to %d", distinctCount, -m.remainingSteps, limit)
		}
	}
}

func TestScatteredDeletionsStayNearlyMinimalPastTheLimit(t *testing.T) {
	before := generateLines(rand.New(rand.NewPCG(7, 8)), 20_000, 50)
	var after []string
	for chunk := range slices.Chunk(before, 20) {
		after = append(after, chunk[1:]...)
	}
	if removedCount := verifyEdits(t, before, after, computeEdits(before, after, &matcher{})); removedCount > 1010 {
		t.Errorf("removed %d lines, expected about 1000", removedCount)
	}
}

func TestFormatUnified(t *testing.T) {
	for _, test := range []struct{ before, after, expectedHunks string }{
		{"", "a\n", "@@ -0,0 +1 @@\n+a\n"},
		{"a\nb\n", "", "@@ -1,2 +0,0 @@\n-a\n-b\n"},
		{"a\nb", "a\nb\n", "@@ -1,2 +1,2 @@\n a\n-b\n\\ No newline at end of file\n+b\n"},
		{"a\n1\n2\n3\n4\n5\n6\nb\n", "1\n2\n3\n4\n5\n6\n", "@@ -1,8 +1,6 @@\n-a\n 1\n 2\n 3\n 4\n 5\n 6\n-b\n"},
		{"a\n1\n2\n3\n4\n5\n6\n7\nb\n", "1\n2\n3\n4\n5\n6\n7\nc\n", "@@ -1,4 +1,3 @@\n-a\n 1\n 2\n 3\n@@ -6,4 +5,4 @@\n 5\n 6\n 7\n-b\n+c\n"},
	} {
		expected := "--- old\n+++ new\n" + test.expectedHunks
		if actual := FormatUnified("old", "new", test.before, test.after); actual != expected {
			t.Errorf("%q to %q: got %q, expected %q", test.before, test.after, actual, expected)
		}
	}
	if actual := FormatUnified("old", "new", "a\n", "a\n"); actual != "" {
		t.Errorf("equal texts: got %q, expected no diff", actual)
	}
}
