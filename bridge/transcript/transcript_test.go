package transcript

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"codexbridge/bridge/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// opened returns a store that holds the chat "c", and a way to open it again as after a crash.
func opened(t *testing.T) (s *Store, reopen func() *Store) {
	dir := t.TempDir()
	db, err := store.Open(filepath.Join(dir, "bridge.db"))
	must(t, err)
	t.Cleanup(func() { db.Close() })
	reopen = func() *Store {
		s, err := Open(db, dir)
		must(t, err)
		return s
	}
	s = reopen()
	_, err = s.Create(Chat{ID: "c"})
	must(t, err)
	return s, reopen
}

func everything(t *testing.T, s *Store) (all []Item) {
	for before, more := 0, true; more; {
		page, err := s.Items("c", before)
		must(t, err)
		all, before, more = append(page.Items, all...), page.Items[0].Seq, page.More
	}
	return all
}

func TestWhatWasSavedSurvivesACrashAtAnyPoint(t *testing.T) {
	s, reopen := opened(t)
	random := rand.New(rand.NewPCG(7, 8))
	for round := range 25 {
		id := fmt.Sprint("m", round)
		turn, _, err := s.Begin("c", Message{ID: id, Text: "hello"})
		must(t, err)
		live, closed, saved := map[string]string{}, map[string]bool{}, map[string]Item{}
		for range random.IntN(60) {
			key := fmt.Sprint(random.IntN(6))
			_, known := live[key]
			switch action := random.IntN(10); {
			case action < 2:
				must(t, turn.Save(action == 0))
				for key, text := range live {
					if closed[key] {
						saved[key] = Item{Text: text, Status: Completed}
					} else if action == 0 {
						saved[key] = Item{Text: text, Status: Interrupted}
					}
				}
			case closed[key]:
			case !known:
				live[key] = ""
				turn.Open(key, Item{Kind: Answer, Title: key})
			case action == 2:
				closed[key] = true
				turn.Close(key, Item{Kind: Answer, Title: key, Status: Completed})
			default:
				live[key] += "é" + key
				turn.Append(key, "é"+key)
			}
		}
		s = reopen()
		all := everything(t, s)
		for _, item := range all {
			if want := saved[item.Title]; item.Turn == id && item.Kind == Answer {
				if delete(saved, item.Title); item.Text != want.Text || item.Status != want.Status {
					t.Fatalf("round %d: got %+v, want %+v", round, item, want)
				}
			}
		}
		record, _ := s.Get("c")
		if last := all[len(all)-1]; len(saved) > 0 || last.Kind != End || last.Status != Interrupted || record.State != Idle {
			t.Fatalf("round %d: lost %v; the last item is %+v and the chat is %s", round, saved, last, record.State)
		}
	}
}

func TestLongOutputKeepsItsEndLiveAndItsWholeOnDisk(t *testing.T) {
	s, _ := opened(t)
	turn, _, err := s.Begin("c", Message{ID: "m", Text: "go"})
	must(t, err)
	turn.Open("k", Item{Kind: Command})
	whole := strings.Repeat("€€€€€€€", 20_000) + "the end"
	for chunk := range strings.SplitAfterSeq(whole, strings.Repeat("€", 1001)) {
		turn.Append("k", chunk)
	}
	check := func(status ItemStatus) {
		item := everything(t, s)[1]
		if item.Status != status || item.FullSize != len(whole) || len(item.Text) > previewSize || !utf8.ValidString(item.Text) || !strings.HasSuffix(item.Text, "€the end") {
			t.Errorf("a %s item has %d of %d bytes", item.Status, len(item.Text), item.FullSize)
		}
	}
	check(Running)
	turn.Close("k", Item{Kind: Command, Status: Completed, Text: whole})
	must(t, turn.Save(false))
	check(Completed)
	file, err := s.Text("c", 2)
	must(t, err)
	defer file.Close()
	if text, _ := io.ReadAll(file); string(text) != whole {
		t.Errorf("the file holds %d of %d bytes", len(text), len(whole))
	}
}

func TestExportKeepsOutputInsideItsFence(t *testing.T) {
	s, _ := opened(t)
	turn, _, err := s.Begin("c", Message{ID: "m", Text: "\n  <b>Fix</b>\t*this* \r\nplease"})
	must(t, err)
	turn.Close("k", Item{Kind: Command, Status: Failed, Title: "cat a", Text: "````\n# out\n", ExitCode: new(2)})
	must(t, turn.End(Item{Status: Stopped}, ""))
	var got strings.Builder
	must(t, s.Export("c", &got))
	want := "# \\<b\\>Fix\\</b\\> \\*this\\*\n\n## You\n\n\n  <b>Fix</b>\t*this* \r\nplease\n\n## Codex\n\n" +
		"Command (exit status 2):\n\n`````console\n$ cat a\n````\n# out\n`````\n\n*Turn stopped.*\n"
	if got.String() != want {
		t.Errorf("got %q\nwant %q", &got, want)
	}
}

func TestDeltaEncodesItselfFaithfully(t *testing.T) {
	want := Delta{7, "\"\\\n\x00\x1b<é😀\u2028"}
	var got Delta
	if must(t, json.Unmarshal(want.AppendJSON(nil), &got)); got != want {
		t.Errorf("got %+v", got)
	}
}
