package transcript

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"codexbridge/bridge/store"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var longOutput = strings.Repeat("line\n", previewSize)

// endTurnInMemory returns a store whose chat "c" has an unsaved end, and the
// path of the regular file that keeps the long output's directory from being created.
func endTurnInMemory(t *testing.T) (s *Store, blockingFile string) {
	directory := t.TempDir()
	db, err := store.Open(filepath.Join(directory, "bridge.db"))
	requireNoError(t, err)
	t.Cleanup(func() { db.Close() })
	s, err = Open(db, directory)
	requireNoError(t, err)
	_, err = s.Create(Chat{ID: "c"})
	requireNoError(t, err)
	turn, _, err := s.Begin("c", Message{ID: "first", Text: "count"})
	requireNoError(t, err)
	turn.Close("command", Item{Kind: Command, Status: Completed, Text: longOutput})
	turn.Close("answer", Item{Kind: Answer, Status: Completed, Text: "Counted."})
	blockingFile = filepath.Join(directory, "c")
	requireNoError(t, os.WriteFile(blockingFile, nil, 0o600))
	if turn.End(Item{Status: Completed}, "") == nil {
		t.Fatal("End succeeded although the output cannot be written")
	}
	turn.EndInMemory(Item{Status: Completed}, "")
	return s, blockingFile
}

func TestUnsavedEndIsReadAsEndedAndSavedBeforeTheNextTurn(t *testing.T) {
	s, blockingFile := endTurnInMemory(t)
	page, err := s.List(false, "")
	requireNoError(t, err)
	if chat := page.Chats[0]; chat.State != Idle || chat.Outcome != Completed {
		t.Errorf("the listed chat is %s with outcome %q, expected idle and completed", chat.State, chat.Outcome)
	}
	ending, err := s.Ending("c", "first")
	requireNoError(t, err)
	if ending.End.Status != Completed || ending.Answer != "Counted." {
		t.Errorf("the ending is %+v, expected a completed one with the answer", ending)
	}
	if _, _, err := s.Begin("c", Message{ID: "second", Text: "next"}); err == nil {
		t.Fatal("a turn began before the previous end was saved")
	}

	requireNoError(t, os.Remove(blockingFile))
	_, _, err = s.Begin("c", Message{ID: "second", Text: "next"})
	requireNoError(t, err)
	stored, err := s.Items("c", 0)
	requireNoError(t, err)
	if len(stored.Items) != 5 || stored.Items[3].Kind != End || stored.Items[4].Text != "next" {
		t.Errorf("the chat has %d items, expected the first turn's four and the second message", len(stored.Items))
	}
	reader, err := s.Text("c", 2)
	requireNoError(t, err)
	defer reader.Close()
	if output, _ := io.ReadAll(reader); string(output) != longOutput {
		t.Errorf("the saved output has %d bytes, expected %d", len(output), len(longOutput))
	}
}

func TestChatWithAnUnsavedEndCanBeDeleted(t *testing.T) {
	s, _ := endTurnInMemory(t)
	requireNoError(t, s.Remove("c"))
	requireNoError(t, s.SaveUnsavedEnd("c"))
	_, err := Open(s.db, s.files) // fails if the deleted chat is still marked as running
	requireNoError(t, err)
}
