package transcript

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestExportClosesFenceOfStoppedAnswer(t *testing.T) {
	store, _ := opened(t)
	turn, _, err := store.Begin("c", Message{ID: "m", Text: "Like this:\n~~~\nalias: Hall"})
	must(t, err)
	turn.Open("answer", Item{Kind: Answer, Text: "Here:\n\n```yaml\nalias: Porch"})
	must(t, turn.End(Item{Status: Stopped}, ""))

	var exported strings.Builder
	must(t, store.Export("c", &exported))
	expected := "## You\n\nLike this:\n~~~\nalias: Hall\n~~~\n\n## Codex\n\nHere:\n\n```yaml\nalias: Porch\n```\n\n*Turn stopped.*\n"
	if !strings.HasSuffix(exported.String(), expected) {
		t.Errorf("export = %q, expected the suffix %q", exported.String(), expected)
	}
}

func TestCloseOpenFenceLeavesTextWithoutOpenFence(t *testing.T) {
	for _, text := range []string{"", "``", "```a``` b", "    ```\n    code", "- ```\n  code\n\nAfter the list.", "> ```\n> code\n\nAfter the quote."} {
		if closed := closeOpenFence(text); closed != text {
			t.Errorf("closeOpenFence(%q) = %q, expected no change", text, closed)
		}
	}
}

// The generator knows, for each line that it writes, which line would close the document there.
func TestCloseOpenFenceAtEveryLineOfGeneratedDocuments(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	containers := []struct{ firstPrefix, prefix string }{{"", ""}, {"- ", "  "}, {"10. ", "    "}, {"> ", "> "}, {"> 1. ", ">    "}, {"- - ", "    "}}
	fences := []string{"```", "````", "~~~", "~~~~~"}
	for range 500 {
		var document strings.Builder
		writeLine := func(line, closingLine string) {
			document.WriteString(line + "\n")
			expected := document.String() + closingLine
			if closed := closeOpenFence(document.String()); closed != expected {
				t.Fatalf("closeOpenFence = %q, expected %q", closed, expected)
			}
		}
		for range 1 + random.IntN(3) {
			container := containers[random.IntN(len(containers))]
			fence := fences[random.IntN(len(fences))]
			closingLine := container.prefix + fence
			codeLines := []string{"code", "", "- item", "> quote", fence[1:], fence + "js", "    " + fence}
			writeLine("Text.\n\n"+container.firstPrefix+"Text.", "")
			writeLine(container.prefix+fence+"yaml", closingLine)
			for range random.IntN(4) {
				writeLine(container.prefix+codeLines[random.IntN(len(codeLines))], closingLine)
			}
			writeLine(closingLine+"\n", "")
		}
	}
}
