package undo

import (
	"errors"
	"os"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/store"
)

func TestOutsideEditSurvivesUndoOfALaterChangeToThatFile(t *testing.T) {
	r := newRig(t)
	r.limits.glance = 10 * time.Millisecond
	r.write("dir/patched", "old", "dir/appended", "old")
	turn := r.begin("chat")
	r.write("dir/patched", "mine", "dir/appended", "mine too")
	for deadline, indexed := time.Now().Add(time.Minute), false; !indexed; time.Sleep(10 * time.Millisecond) {
		r.equal("whether the edits have gone unnoticed", time.Now().After(deadline), false)
		r.check(r.space(ws).use(false, func(l *ledger) error {
			return l.db.View(func(tx store.Tx) error {
				e, _, err := files.Get(tx, indexKey("dir/appended"))
				indexed = e.Sum == sumOf([]byte("mine too"))
				return err
			})
		}))
	}
	r.run(turn, func() { r.write("dir/patched", "mine, then codex") }, "dir/patched")
	r.run(turn, func() { r.write("dir/appended", "mine too, then codex") })
	r.equal("the list", lines(r.end(turn)), "modified dir/appended; modified dir/patched")
	r.apply(turn, UndoRequest{})
	r.equal("the files", []string{r.read("dir/patched"), r.read("dir/appended")}, []string{"mine", "mine too"})
}

func TestWorkThatResumesDuringASweepIsNotForgotten(t *testing.T) {
	r := newRig(t)
	turn, s := r.begin("chat"), r.space(ws)
	s.disk.Lock()
	r.Working(ws, "chat", "asked", nil, true)
	retire := s.finished()
	r.Working(ws, "chat", "asked", nil, false)
	retire()
	s.disk.Unlock()
	r.write("a", "codex")
	r.equal("the list", lines(r.end(turn)), "added a")
}

func TestNewFileOfAnotherUserIsShared(t *testing.T) {
	r := newRig(t)
	r.write("a", "old")
	r.workspaces.User = sandbox.User(os.Getuid() + 1)
	_, report := r.turn("chat", func() { r.write("a", "in place", "b", "copied in") })
	r.equal("the list", lines(report), "modified a; added b shared")
}

func TestWorkThatWritesNothingListsNoFolder(t *testing.T) {
	r := newRig(t)
	r.write("sub/a", "old")
	turn := r.begin("chat")
	watch, err := unix.InotifyInit1(unix.IN_NONBLOCK)
	r.check(err)
	defer unix.Close(watch)
	_, err = unix.InotifyAddWatch(watch, r.at("sub"), unix.IN_OPEN)
	r.check(err)
	done := r.start(turn)
	r.check(errors.Join(os.Mkdir(r.at(".codex"), 0o755), os.Remove(r.at(".codex")))) // as the sandbox does
	done()
	r.equal("the list", lines(r.end(turn)), "")
	n, _ := unix.Read(watch, make([]byte, 4096))
	r.equal("whether a folder was opened", n > 0, false)
}

func TestQuietWaysToWriteAreSeen(t *testing.T) {
	r := newRig(t)
	r.write("deep/er/a", "old", "node_modules/x/y", "")
	a, twin := r.at("deep/er/a"), r.at("node_modules/x/twin")
	seen := func(how string, write func() error) {
		_, report := r.turn("chat", func() { r.check(write()) })
		r.equal("the list after "+how, lines(report), "modified deep/er/a")
	}
	seen("a chmod", func() error { return os.Chmod(a, 0o600) })
	seen("a truncation", func() error { return os.Truncate(a, 2) })
	seen("a write through a mapping", func() error {
		file, err := os.OpenFile(a, os.O_RDWR, 0)
		r.check(err)
		content, err := unix.Mmap(int(file.Fd()), 0, 2, unix.PROT_WRITE, unix.MAP_SHARED)
		r.check(err)
		content[0] = 'x'
		return errors.Join(file.Close(), unix.Munmap(content))
	})
	r.check(os.Link(a, twin))
	seen("a write under another name", func() error { return os.WriteFile(twin, []byte("linked"), 0) })
}
