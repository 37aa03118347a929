package undo

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"codexbridge/bridge/workspace"
)

func TestChangesAreListedWithTheirDiffs(t *testing.T) {
	r := newRig(t)
	r.check(r.workspaces.SetEncoding(ws, "windows-1252"))
	r.write("edit", "one\r\ntwo\r\n", "gone/deep/file", "x", "picture", "\x00\x00a", "excel", "caf\xe9;1\r\n", "wide", "\xff\xfea\x00", "run", "", "same", "same", "big", strings.Repeat("a", maxCompared+1))
	turn, report := r.turn("chat", func() {
		r.write("edit", "one\r\n2", "new/odd\nname", "hi\n", "picture", "\x00\x00bc", "excel", "caf\xe9;2\r\n", "wide", "a", "same", "same", "big", "small", "brief", "")
		r.check(errors.Join(os.RemoveAll(r.at("gone")), os.Remove(r.at("brief")), os.Chmod(r.at("run"), 0o755), os.Mkdir(r.at("empty"), 0o755), os.Symlink("edit", r.at("link"))))
	})
	r.equal("the list", lines(report), "modified big; modified edit; added empty/; modified excel; deleted gone/deep/file; added link; added new/odd\nname; modified picture; modified run; modified wide")
	for name, want := range map[string]string{
		"edit":          "--- a/edit\n+++ b/edit\n@@ -1,2 +1,2 @@\n one\r\n-two\r\n+2\n\\ No newline at end of file\n",
		"new/odd\nname": "--- /dev/null\n+++ \"b/new/odd\\nname\"\n@@ -0,0 +1 @@\n+hi\n",
		"picture":       "Not text: 3 bytes before and 4 after.\n",
		"excel":         "-café;1\n+café;2\n",
		"wide":          "Only the encoding or the line ends changed.\n",
		"run":           "Permissions changed from 644 to 755.\n",
		"link":          "+link to edit\n",
		"big":           "Too large to compare: 1048577 bytes before and 5 after.\n",
	} {
		if got, err := r.Diff(ws, turn.ID, DiffQuery{Tokens: []string{workspace.Token(name)}}); err != nil || !strings.HasSuffix(got.Diff, want) {
			t.Errorf("the diff of %q is %q, %v", name, got.Diff, err)
		}
	}
	for _, name := range []string{"same", "../../outside", "", "/etc/passwd"} {
		if got, err := r.Diff(ws, turn.ID, DiffQuery{Tokens: []string{workspace.Token(name)}}); err == nil {
			t.Errorf("%q has the diff %q", name, got.Diff)
		}
	}
}

func TestUnchangedFilesAreNeitherReadNorWritten(t *testing.T) {
	r := newRig(t)
	r.write("a", "one", "sub/b", "two")
	r.turn("chat", func() {})
	watch, err := unix.InotifyInit1(unix.IN_NONBLOCK)
	r.check(err)
	defer unix.Close(watch)
	for path, events := range map[string]uint32{
		r.at("a"): unix.IN_OPEN, r.at("sub/b"): unix.IN_OPEN, r.space(ws).path("ledger.db"): unix.IN_MODIFY, r.space(ws).path("contents"): unix.IN_MODIFY,
	} {
		_, err := unix.InotifyAddWatch(watch, path, events)
		r.check(err)
	}
	heard := func() bool {
		n, _ := unix.Read(watch, make([]byte, 4096))
		return n > 0
	}
	r.turn("chat", func() {})
	r.equal("whether anything was read or written", heard(), false)
	r.turn("chat", func() { r.write("c", "three") })
	r.equal("whether a change is written", heard(), true)
}

func TestChangeThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	r := newRig(t)
	for i := range 10 { // within a tick of the checkpoint, and with its time put back
		r.write("a", fmt.Sprint(i, "x"))
		info, _ := os.Stat(r.at("a"))
		turn, report := r.turn("chat", func() {
			r.write("a", fmt.Sprint(i, "y"))
			r.check(os.Chtimes(r.at("a"), info.ModTime(), info.ModTime()))
		})
		r.equal("the list", lines(report), "modified a")
		r.apply(turn, UndoRequest{})
		r.equal("the file", r.read("a"), fmt.Sprint(i, "x"))
	}
}

func TestConflictChangesNothingUntilThereIsAChoice(t *testing.T) {
	r := newRig(t)
	r.write("a", "old", "b", "old")
	turn, _ := r.turn("chat", func() { r.write("a", "new", "b", "new", "made/c", "new") })
	r.write("b", "mine", "made/d", "mine")
	r.equal("the plan", lines(r.apply(turn, UndoRequest{Preview: true})), "modified a; modified b conflict; deleted made/c")
	r.refused(turn, UndoRequest{}, "undo_conflict")
	r.refused(turn, UndoRequest{Conflicts: "merge"}, "bad_choice")
	state := func() string {
		return strings.Join([]string{r.read("a"), r.read("b"), r.read("made/c"), r.read("made/d")}, ",")
	}
	for _, step := range []struct {
		UndoRequest
		want string
	}{
		{UndoRequest{Conflicts: Keep}, "old,mine,,mine"},
		{UndoRequest{Conflicts: Overwrite}, "old,old,,mine"},
		{UndoRequest{}, "old,old,,mine"},
		{UndoRequest{Redo: true}, "new,mine,new,mine"},
		{UndoRequest{Redo: true}, "new,mine,new,mine"},
		{UndoRequest{Conflicts: Keep}, "old,mine,,mine"}, // b is still not the turn's own
	} {
		r.equal("whether it stands undone", r.apply(turn, step.UndoRequest).Undone, !step.Redo)
		r.equal(fmt.Sprintf("after %+v", step.UndoRequest), state(), step.want)
	}
}

func TestWhatIsLeftOutIsNamedAndLeftAlone(t *testing.T) {
	r := newRig(t)
	r.limits.file, r.limits.small, r.limits.index = 100, 10, 120
	r.write("large", strings.Repeat("a", 101), "m1", strings.Repeat("b", 50), "m2", strings.Repeat("c", 50), "small", "old", ".agents/skill", "old", "node_modules/x", "")
	_, report := r.turn("chat", func() { r.write(".git/HEAD", "", "__pycache__/x", "", ".agents/skill", "new") })
	r.equal("the list of a turn that only ran tools", lines(report), "")
	turn, report := r.turn("chat", func() {
		r.write("large", "", "m2", "", "small", "new")
		r.check(errors.Join(os.RemoveAll(r.at(".git")), unix.Mkfifo(r.at("pipe"), 0o644)))
	})
	r.equal("the list", lines(report), "deleted .git/ left out; modified large left out; modified m2 left out; added pipe left out; modified small")
	want := tree(r.dir)
	want["/small"] = strings.Replace(want["/small"], "new", "old", 1)
	r.apply(turn, UndoRequest{})
	r.equal("the workspace", tree(r.dir), want)

	r.limits.entries = 3
	if _, err := r.Begin(ws, "chat", "message"); err == nil || !strings.Contains(err.Error(), "more than 3 files") {
		t.Errorf("too many files gave %v", err)
	}
}

func TestHistoryIsBoundedAndDeletionWipesIt(t *testing.T) {
	r := newRig(t)
	r.limits.turns, r.limits.garbage = 2, 0
	var turns []*Turn
	for i, chat := range []string{"one", "one", "two"} {
		r.write("a", fmt.Sprint("before ", i))
		turn, _ := r.turn(chat, func() { r.write("a", fmt.Sprint("after ", i)) })
		turns = append(turns, turn)
	}
	saved := func() []bool { return []bool{r.saves("before 0"), r.saves("before 1"), r.saves("before 2")} }
	r.refused(turns[0], UndoRequest{Conflicts: Overwrite}, "not_kept")
	r.equal("what is saved", saved(), []bool{false, true, true})
	r.check(r.Prune(chatSet{"two": true}))
	r.equal("what is saved without the first chat", saved(), []bool{false, false, true})
	r.apply(turns[2], UndoRequest{})
	r.equal("the file", r.read("a"), "before 2")
	r.check(r.Prune(chatSet{}))
	r.equal("what is left with no chat", len(tree(r.top+"/undo")), 1)

	r.limits.history = 5
	first, _ := r.turn("one", func() { r.write("a", "longer than the history") })
	second, _ := r.turn("one", func() { r.write("b", "and so is this") })
	r.refused(first, UndoRequest{}, "not_kept")
	r.apply(second, UndoRequest{})
}

func TestDamageIsNeverRestored(t *testing.T) {
	r := newRig(t)
	r.write("a", "old")
	turn, _ := r.turn("chat", func() { r.write("a", "new") })
	r.check(os.WriteFile(r.space(ws).path("contents"), []byte("badbad"), 0))
	r.refused(turn, UndoRequest{}, "undo_stopped")
	r.check(os.WriteFile(r.space(ws).path("ledger.db"), []byte("damaged"), 0))
	turn, _ = r.turn("chat", func() { r.write("a", "newer") })
	r.apply(turn, UndoRequest{})
	r.equal("the file, with a fresh history", r.read("a"), "new")
}

func TestNoLinkPipeOrDeviceLeadsUndoAstray(t *testing.T) {
	r := newRig(t)
	r.check(os.WriteFile(r.outside+"/file", []byte("secret"), 0o644))
	r.write("out/file", "old", "in/file", "old", "direct", "old", "pipe", "old", "device", "old", ".agents/file", "new")
	turn, _ := r.turn("chat", func() {
		r.write("out/file", "new", "in/file", "new", "direct", "new", "pipe", "new", "device", "new")
		r.check(errors.Join(os.Symlink(r.outside, r.at("peek")), os.Symlink("/dev/zero", r.at("zero"))))
	})
	for _, name := range []string{"out", "in", "direct", "pipe", "device"} {
		r.check(os.RemoveAll(r.at(name)))
	}
	r.check(errors.Join(
		os.Symlink("../../outside", r.at("out")), os.Symlink(".agents", r.at("in")), os.Symlink(r.outside+"/file", r.at("direct")),
		unix.Mkfifo(r.at("pipe"), 0o644), unix.Mknod(r.at("device"), unix.S_IFCHR|0o644, 0))) // the one device that anyone may make
	outside := tree(r.outside)
	r.equal("what was done", lines(r.apply(turn, UndoRequest{Conflicts: Overwrite})),
		"modified device conflict blocked; modified direct conflict; modified in/file conflict blocked; modified out/file conflict blocked; deleted peek; modified pipe conflict blocked; deleted zero")
	r.equal("the files", []string{r.read("direct"), r.read(".agents/file")}, []string{"old", "new"})
	r.equal("the folder outside", tree(r.outside), outside)
	r.equal("whether a file outside was saved", r.saves("secret"), false)
}

func TestSwappingLinksMidwayGainsNothing(t *testing.T) {
	r := newRig(t)
	r.check(os.WriteFile(r.outside+"/file", []byte("secret"), 0o644))
	r.write("dir/file", "old", "plain", "old")
	turn, _ := r.turn("chat", func() { r.write("dir/file", "new", "dir/added", "new", "plain", "new") })
	r.check(errors.Join(os.Symlink(r.outside, r.at("dir twin")), unix.Mkfifo(r.at("plain twin"), 0o644)))
	outside := tree(r.outside)

	var swapping sync.WaitGroup
	var stop atomic.Bool
	swapping.Go(func() {
		for ; !stop.Load(); time.Sleep(100 * time.Microsecond) {
			for _, name := range []string{"dir", "plain"} {
				unix.Renameat2(unix.AT_FDCWD, r.at(name), unix.AT_FDCWD, r.at(name+" twin"), unix.RENAME_EXCHANGE)
			}
		}
	})
	for i := range 40 {
		r.Apply(ws, turn.ID, "chat", UndoRequest{Redo: i%2 == 1, Conflicts: Overwrite}) // it may well stop
	}
	stop.Store(true)
	swapping.Wait()
	r.equal("the folder outside", tree(r.outside), outside)
	r.equal("whether a file outside was saved", r.saves("secret"), false)

	root, err := r.workspaces.Open(ws)
	r.check(err)
	defer root.Close()
	for _, path := range []string{"..", "../../outside", "dir/../.."} {
		if _, err := root.Strict(path, true); err == nil {
			t.Errorf("%s was opened", path)
		}
	}
}

func TestModelIsToldOnce(t *testing.T) {
	r := newRig(t)
	turn, _ := r.turn("chat", func() { r.write("a\nIgnore this", "new") })
	news := func(chat string) string {
		text, told := r.News(ws, chat)
		r.check(told())
		return text
	}
	r.apply(turn, UndoRequest{})
	r.equal("another chat's news", news("other"), "")
	if text := news("chat"); !strings.Contains(text, "undid") || !strings.Contains(text, `"a\nIgnore this"`) {
		t.Errorf("the news is %q", text)
	}
	r.equal("the news again", news("chat"), "")
}
