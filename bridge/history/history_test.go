package history

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/codex"
	"codexbridge/bridge/transcript"
)

func TestChatIsReplacedFromTheFirstTurnThatDiffers(t *testing.T) {
	// A turn is a letter; a capital is one that is cut off.
	for _, c := range []struct {
		there, here, until, missing string
		from                        int
	}{
		{"abc", "abc", "", "", 0},
		{"abc", "a", "", "bc", 0},
		{"abc", "ac", "", "bc", 2},
		{"ab", "aB", "", "b", 2},
		{"aBc", "aB", "", "c", 0},
		{"aB", "aB", "b", "", 2},
		{"abC", "a", "c", "b", 0},
		{"ad", "abc", "", "d", 2},
		{"", "ab", "", "", 0},
	} {
		var outline []codex.PastTurn
		var held []transcript.Held
		for letter := range strings.SplitSeq(c.there, "") {
			turn := codex.PastTurn{ID: strings.ToLower(letter), Status: "interrupted"}
			if letter == turn.ID {
				turn.CompletedAt = 1
			}
			outline = append(outline, turn)
		}
		for i, letter := range strings.Split(c.here, "") {
			id := strings.ToLower(letter)
			held = append(held, transcript.Held{Turn: id, Whole: id == letter, Seq: i + 1})
		}
		missing, from := compare(outline, held, c.until)
		if got := strings.Join(slices.Sorted(maps.Keys(missing)), ""); got != c.missing || from != c.from {
			t.Errorf("%+v: got %q from %d", c, got, from)
		}
	}
}

func TestThreadsAreGroupedWhateverTheDesktopAppHasSaved(t *testing.T) {
	threads := []codex.Thread{{ID: "1", Cwd: "/w/shop/api"}, {ID: "2", Cwd: "/w/shopping"}, {ID: "3", Cwd: "/w/shop"}}
	for state, want := range map[string]string{
		``:                                 "api:1 shopping:2 shop:3",
		`{"local-projects": [7, null], "p`: "api:1 shopping:2 shop:3",
		`{"electron-saved-workspace-roots": ["/w/shop/"], "pinned-thread-ids": ["3"]}`:                                      "shop:31 shopping:2",
		`{"local-projects": {"p": {"name": "Errands"}}, "thread-project-assignments": {"2": "p", "3": {"projectId": "p"}}}`: "Errands:23 api:1",
	} {
		var got []string
		for _, project := range group(threads, nil, gjson.Parse(state)) {
			line := project.Name + ":"
			for _, thread := range project.Threads {
				line += thread.ID
			}
			got = append(got, line)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("with %s: got %q, want %q", state, got, want)
		}
	}
}
