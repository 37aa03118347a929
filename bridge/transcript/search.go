package transcript

import (
	"bytes"
	"context"
	"strings"
	"unicode/utf8"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
)

// Query asks for the titles and messages that hold every one of its words.
type Query struct {
	Query    string `json:"query"`
	Archived bool   `json:"archived,omitempty" jsonschema:"look in archived chats too"`
	Before   string `json:"before,omitempty"`
}

// Results are matches in the order of the chat list.
type Results struct {
	Matches []Match `json:"matches"`
	Next    string  `json:"next,omitempty" jsonschema:"pass as before to go on"`
}

// Match is a place where the words occur.
type Match struct {
	Chat    Chat   `json:"chat"`
	Seq     int    `json:"seq" jsonschema:"0 for the title"`
	Snippet string `json:"snippet"`
}

const (
	maxQuery       = 256
	matchesPerPage = 40
)

// Search scans the chats, ignoring letter case and accents. There is no index
// to keep in step: only stored text that may match is even decoded.
func (s *Store) Search(ctx context.Context, query Query) (results Results, err error) {
	if words := strings.TrimSpace(query.Query); words == "" || utf8.RuneCountInString(words) > maxQuery {
		return results, problem.New(problem.Invalid, "bad_query", "Search for 1 to %d characters.", maxQuery)
	}
	// A cursor is a chat's place in the list, and where in that chat to go on.
	place, below, _ := strings.Cut(query.Before, "/")
	if place != "" {
		place += "\x00"
	}
	m := newMatcher(query.Query)
	results.Matches = []Match{}
	err = s.db.View(func(tx store.Tx) error {
		defer store.Release(tx)
		return recent.Backward(tx, "", place, func(key, id string) error {
			if !query.Archived && strings.HasPrefix(key, archiveShelf) {
				return store.Stop
			}
			if key+"\x00" != place {
				below = ""
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := m.search(tx, key, id, below, &results); err != nil || results.Next == "" {
				return err
			}
			return store.Stop
		})
	})
	return results, err
}

// search adds one chat's matches from the item below on, or from its title.
func (m *matcher) search(tx store.Tx, key, id, below string, results *Results) error {
	add := func(seq int, text string) error {
		if !m.holds([]byte(text), m.words) {
			return nil
		}
		if len(results.Matches) == matchesPerPage {
			if results.Next = key + "/"; seq > 0 {
				results.Next += ordinal(seq + 1)
			}
			return store.Stop
		}
		record, err := load(tx, id)
		results.Matches = append(results.Matches, Match{record.Chat, seq, m.snippet(text)})
		return err
	}
	if below == "" {
		err := chats.Where(tx, id, "", m.mayHold, func(_ string, record Record) error { return add(0, record.Title) })
		if err != nil || results.Next != "" {
			return err
		}
	}
	return items.Where(tx, id+"/", below, func(data []byte) bool { return isMessage(data) && m.mayHold(data) },
		func(_ string, item Item) error { return add(item.Seq, item.Text) })
}

// isMessage tells from an item's JSON whether it is something that was said.
func isMessage(data []byte) bool {
	_, kind, _ := bytes.Cut(data, []byte(`"kind":"`))
	kind, _, _ = bytes.Cut(kind, []byte(`"`))
	switch ItemKind(kind) {
	case User, Answer, Plan, Question:
		return true
	}
	return false
}

type matcher struct {
	folder
	words  [][]byte // folded
	pieces [][]byte // their parts that stand unescaped in stored JSON
}

func newMatcher(query string) *matcher {
	m := new(matcher)
	for word := range strings.FieldsSeq(query) {
		folded := bytes.Clone(m.fold([]byte(word)))
		m.words = append(m.words, folded)
		m.pieces = append(m.pieces, bytes.FieldsFunc(folded, func(r rune) bool { return r < ' ' || strings.ContainsRune(`"\<>&`, r) })...)
	}
	return m
}

func (m *matcher) mayHold(data []byte) bool { return m.holds(data, m.pieces) }

func (m *matcher) holds(text []byte, words [][]byte) bool {
	folded := m.fold(text)
	for _, word := range words {
		if !bytes.Contains(folded, word) {
			return false
		}
	}
	return true
}

// snippet returns a line's worth of text around the first word.
func (m *matcher) snippet(text string) string {
	const lead, length = 40, 200
	at, start := bytes.Index(m.fold([]byte(text)), m.words[0]), 0
	for i, r := range text {
		if start = i; at <= lead {
			break
		}
		at -= len(m.foldRune(r))
	}
	end := min(start+length, len(text))
	snippet := strings.Join(strings.Fields(strings.ToValidUTF8(text[start:end], "")), " ") // not prose.OneLine: the word may hold a control character
	if start > 0 {
		snippet = "…" + snippet
	}
	if end < len(text) {
		snippet += "…"
	}
	return snippet
}
