package transcript

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// spellings of one letter, the first as a search reads it. The naive search
// works on these alone, and so shares no code with the real one.
var spellings = [][]string{
	{"e", "E", "é", "É", "e\u0301", "E\u0300"}, {"a", "A", "å", "a\u030a"}, {"n", "N", "ñ"}, {"u", "Ü"}, {"0"}, {"3"}, {"c", "Ç"},
	{"ss", "ß", "SS", "ẞ"}, {"i", "I", "İ", "ı"}, {"o", "Ø"}, {"σ", "Σ", "ς"}, {"ж", "Ж"}, {"灯"}, {"🙂"}, {"ש"},
	{"か"}, {"か\u3099", "が"}, {"\u1112\u1161\u11ab", "한"}, {"क"}, {"कि"},
	{"'", "’"}, {`"`}, {`\`}, {"<", "≮"}, {"&"}, {"/"}, {":"}, {"\x01"},
}

func spell(random *rand.Rand, letters int, gaps ...string) (written, read string) {
	for range letters {
		letter := spellings[random.IntN(len(spellings))]
		written, read = written+letter[random.IntN(len(letter))], read+letter[0]
		if len(gaps) > 0 && random.IntN(5) == 0 {
			written, read = written+gaps[random.IntN(len(gaps))], read+" "
		}
	}
	return written, read
}

func TestSearchFindsWhatANaiveOneDoes(t *testing.T) {
	s, _ := opened(t)
	must(t, s.Remove("c"))
	random := rand.New(rand.NewPCG(3, 4))
	type place struct {
		chat string
		seq  int
	}
	readings, archived := map[place]string{}, map[string]bool{}
	text := func(at place) (written string) {
		written, readings[at] = spell(random, 1+random.IntN(150), " ", "\n", "\t", "\u2028")
		return written
	}
	for n := range 24 {
		id := fmt.Sprintf("%02d", n)
		_, err := s.Create(Chat{ID: id, Title: text(place{id, 0}), Pinned: n%5 == 0})
		must(t, err)
		turn, _, err := s.Begin(id, Message{ID: "m", Text: text(place{id, 1})})
		must(t, err)
		for seq := range random.IntN(12) {
			at, kind := place{id, seq + 2}, []ItemKind{Answer, Plan, Question, Command, Reasoning}[random.IntN(5)]
			turn.Close("k", Item{Kind: kind, Status: Completed, Text: text(at)})
			if kind == Command || kind == Reasoning {
				delete(readings, at)
			}
		}
		must(t, turn.End(Item{Status: Completed}, ""))
		archived[id] = n%3 == 0
		_, err = s.Update(id, func(r *Record) { r.Archived = archived[id] })
		must(t, err)
	}
	listed, err := s.List(false, "")
	must(t, err)
	archive, err := s.List(true, "")
	must(t, err)

	paged := 0
	for range 200 {
		typed, read := spell(random, 1+random.IntN(3), " ")
		query := Query{Query: typed, Archived: random.IntN(2) == 0}
		var want, got []place
		for _, chat := range slices.Concat(listed.Chats, archive.Chats) {
			for _, seq := range []int{0, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1} {
				lacks := func(word string) bool { return !strings.Contains(readings[place{chat.ID, seq}], word) }
				if (query.Archived || !archived[chat.ID]) && !slices.ContainsFunc(strings.Fields(read), lacks) {
					want = append(want, place{chat.ID, seq})
				}
			}
		}
		for {
			results, err := s.Search(t.Context(), query)
			must(t, err)
			for _, match := range results.Matches {
				got = append(got, place{match.Chat.ID, match.Seq})
				if first := newMatcher(strings.Fields(typed)[0]); !utf8.ValidString(match.Snippet) || !first.holds([]byte(match.Snippet), first.words) {
					t.Fatalf("the snippet for %q is %q", typed, match.Snippet)
				}
			}
			if query.Before = results.Next; query.Before == "" {
				break
			}
			paged++
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%+q found\n%v, want\n%v", typed, got, want)
		}
	}
	if paged < 50 {
		t.Errorf("only %d pages followed another", paged)
	}
}
