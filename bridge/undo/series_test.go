package undo

import (
	"os"
	"testing"
)

// A chatSet holds the chats that exist. None of them lists another's records.
type chatSet map[string]bool

func (c chatSet) Exists(chatID string) bool                        { return c[chatID] }
func (chatSet) FindChangeOwners(string) (map[string]string, error) { return nil, nil }

func TestSeriesUndoesAndRedoesSeveralTurns(t *testing.T) {
	r := newRig(t)
	r.write("log", "0")
	initialTree := tree(r.dir)
	first, _ := r.turn("chat", func() { r.write("log", "1", "temporary", "1", "directory/file", "1") })
	second, _ := r.turn("chat", func() {
		r.write("log", "2")
		r.check(os.Remove(r.at("temporary")))
	})
	finalTree := tree(r.dir)
	recordIDs := []string{"expired", first.ID, second.ID}

	preview, err := r.ApplySeries(ws, recordIDs, "chat", UndoRequest{Preview: true})
	r.check(err)
	r.equal("the preview", []any{lines(preview), preview.ExpiredTurnCount}, []any{"deleted directory/file; modified log", 1})
	r.equal("the workspace after the preview", tree(r.dir), finalTree)
	_, err = r.ApplySeries(ws, recordIDs, "chat", UndoRequest{})
	r.check(err)
	r.equal("the workspace after Undo", tree(r.dir), initialTree)
	_, err = r.ApplySeries(ws, recordIDs, "chat", UndoRequest{Redo: true})
	r.check(err)
	r.equal("the workspace after Redo", tree(r.dir), finalTree)
}

func TestEditBetweenTheTurnsOfASeriesIsAConflict(t *testing.T) {
	r := newRig(t)
	r.write("log", "0")
	first, _ := r.turn("chat", func() { r.write("log", "1") })
	r.write("log", "mine")
	second, _ := r.turn("chat", func() { r.write("log", "2") })
	recordIDs := []string{first.ID, second.ID}

	report, err := r.ApplySeries(ws, recordIDs, "chat", UndoRequest{})
	r.equal("the refusal", []any{err != nil, lines(report), r.read("log")}, []any{true, "modified log conflict", "2"})
	_, err = r.ApplySeries(ws, recordIDs, "chat", UndoRequest{Conflicts: Keep})
	r.check(err)
	r.equal("the file", r.read("log"), "mine")
}
