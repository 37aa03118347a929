package undo

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestLastCopyOfWhatWasNotSavedIsAConflict(t *testing.T) {
	r := newRig(t)
	r.limits.file = 100
	large := strings.Repeat("a", 101)
	r.write("film", large, "log", large, "growing", large, ".git/HEAD", "main", "__pycache__/x", "")
	for _, c := range []struct {
		do   func() error
		want string
	}{
		{func() error { r.write("log.gz", "packed"); return os.Remove(r.at("log")) }, "added log left out; deleted log.gz conflict"},
		{func() error { return os.Rename(r.at(".git"), r.at("old")) }, "added .git/ left out; deleted old/HEAD conflict"},
		{func() error {
			r.write("note", "text", "growing", large+"a")
			return errors.Join(os.Rename(r.at("film"), r.at("movie")), os.RemoveAll(r.at("__pycache__")))
		}, "added __pycache__/ left out; added film left out; modified growing left out; deleted movie left out; deleted note"},
	} {
		turn, _ := r.turn("chat", func() { r.check(c.do()) })
		r.equal("what was done", lines(r.apply(turn, UndoRequest{Conflicts: Keep})), c.want)
	}
	r.equal("the files", []string{r.read("log.gz"), r.read("old/HEAD"), r.read("note")}, []string{"packed", "main", ""})
}

func TestMovedFileStaysIfItsCopyIsDamaged(t *testing.T) {
	r := newRig(t)
	r.write("a", "text")
	moved, _ := r.turn("chat", func() { r.check(os.Rename(r.at("a"), r.at("b"))) })
	added, _ := r.turn("chat", func() { r.write("c", "which Redo could not bring back") })
	r.check(os.Remove(r.space(ws).path("contents")))
	r.refused(moved, UndoRequest{}, "undo_stopped")
	r.refused(added, UndoRequest{}, "undo_stopped")
}

func TestUploadThroughALinkIsKeptOutOfTheTurn(t *testing.T) {
	r := newRig(t)
	r.write("real/a", "old")
	r.workspaces.Dir = r.top + "/linked" // as a project is reached
	r.check(errors.Join(os.Symlink("real", r.at("link")), os.Symlink("workspaces", r.workspaces.Dir)))
	_, report := r.turn("chat", func() {
		r.write("real/b", "codex")
		r.upload("link/a", "mine")
		r.upload("link/new/c", "mine")
	})
	r.equal("the list", lines(report), "added real/b")
}

func TestUploadWhileUndoWritesThatFileStays(t *testing.T) {
	r := newRig(t)
	r.write("a", strings.Repeat("a", int(r.limits.file)))
	turn, _ := r.turn("chat", func() { r.write("a", "new") })
	var undoing sync.WaitGroup
	var over atomic.Bool
	var err error
	undoing.Go(func() {
		_, err = r.Apply(ws, turn.ID, "chat", UndoRequest{})
		over.Store(true)
	})
	for drafts := []string(nil); drafts == nil && !over.Load(); time.Sleep(100 * time.Microsecond) {
		drafts, _ = filepath.Glob(r.at("../.*"))
	}
	r.upload("a", "mine")
	undoing.Wait()
	r.check(err)
	r.equal("whether the upload is there", r.read("a") == "mine", true)
}

// To root no folder is closed, and its files are simply known.
func TestFilesOfAFolderThatATurnOpensAreNotRemoved(t *testing.T) {
	r := newRig(t)
	r.write("shut/deep/a", "mine", "listed/b", "mine")
	r.check(errors.Join(os.Chmod(r.at("shut"), 0), os.Chmod(r.at("listed"), 0o400)))
	turn, _ := r.turn("chat", func() { r.check(errors.Join(os.Chmod(r.at("shut"), 0o700), os.Chmod(r.at("listed"), 0o700))) })
	r.apply(turn, UndoRequest{Conflicts: Keep})
	r.check(errors.Join(os.Chmod(r.at("shut"), 0o700), os.Chmod(r.at("listed"), 0o700)))
	r.equal("the files", []string{r.read("shut/deep/a"), r.read("listed/b")}, []string{"mine", "mine"})
}
