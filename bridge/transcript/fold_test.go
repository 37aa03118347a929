package transcript

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

func TestFoldingAgreesWithFoldingLetterByLetter(t *testing.T) {
	random, f := rand.New(rand.NewPCG(1, 2)), new(folder)
	pieces := append(strings.Split("@AZ[`az{ \x00\x7fÜßİ温😀\u0301", ""), "\xff", "\xc3", "Plain WORDS")
	for range 3000 {
		var text, want string
		for range random.IntN(24) {
			text += pieces[random.IntN(len(pieces))]
		}
		for _, r := range text {
			want += f.foldRune(r)
		}
		if got := string(f.fold([]byte(text))); got != want {
			t.Fatalf("%q is folded to %q, want %q", text, got, want)
		}
	}
}

// The panel's tests read the same examples.
func TestFoldMatchesSharedExamples(t *testing.T) {
	data, err := os.ReadFile("testdata/folding.json")
	must(t, err)
	var examples map[string]string
	must(t, json.Unmarshal(data, &examples))
	for text, expected := range examples {
		if folded := string(new(folder).fold([]byte(text))); folded != expected {
			t.Errorf("fold(%q) = %q, expected %q", text, folded, expected)
		}
	}
}
