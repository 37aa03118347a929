package transcript

import (
	"encoding/json"
	"testing"
	"unicode/utf8"
)

// The quick look at stored JSON never passes over a message that matches, and a delta is written as encoding/json would read it.
func FuzzSearch(f *testing.F) {
	for _, seed := range [][2]string{{"Café crème", "CAFE"}, {`say "a<b" & c\d`, `"a<b" c\d`}, {"Straße\u2028x", "strasse x"}, {"a\x7fb\x01", "a\x7fb\x01"}, {"a≮b", "a≮b"}, {"é", "\u0301"}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, text, query string) {
		if !utf8.ValidString(text) || !utf8.ValidString(query) {
			return
		}
		var delta Delta
		if err := json.Unmarshal(Delta{7, text}.AppendJSON(nil), &delta); err != nil || delta != (Delta{7, text}) {
			t.Errorf("as a delta it reads %+v, %v", delta, err)
		}
		stored, _ := json.Marshal(Item{Kind: Answer, Text: text})
		for _, words := range []string{query, text} {
			m := newMatcher(words)
			if len(m.words) == 0 || words == query && !m.holds([]byte(text), m.words) {
				continue
			}
			if !isMessage(stored) || !m.mayHold(stored) || !m.holds([]byte(text), m.words) {
				t.Fatalf("a search for %q misses it", words)
			}
			if snippet := m.snippet(text); !utf8.ValidString(snippet) || len(snippet) > 210 {
				t.Errorf("its snippet is %q", snippet)
			}
		}
	})
}
