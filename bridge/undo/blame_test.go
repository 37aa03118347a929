package undo

import (
	"crypto/rand"
	"os"
	"sync/atomic"
	"testing"
	"time"
)

func TestPersonsEditsAreKeptOutOfTheTurn(t *testing.T) {
	r := newRig(t)
	r.write("a", "old", "b", "old", "c", "old", "d", "old")
	turn := r.begin("chat")
	r.run(turn, func() {
		r.write("a", "codex", "d", "codex")
		r.upload("photos/new", "mine")
		r.upload("b", "mine")
	})
	r.write("c", "by other means, between commands")
	r.upload("d", "mine")
	r.sweep()
	r.run(turn, func() { r.write("b", "mine, then codex", "d", "mine, then codex") })
	r.equal("the list", lines(r.end(turn)), "modified a; modified b; modified d shared")
	r.refused(turn, UndoRequest{}, "undo_conflict")
	r.apply(turn, UndoRequest{Conflicts: Keep})
	r.equal("the files", []string{r.read("a"), r.read("b"), r.read("c"), r.read("d"), r.read("photos/new")},
		[]string{"old", "mine", "by other means, between commands", "mine, then codex", "mine"})
}

func TestChangeFromBeforeACommandIsNotItsOwn(t *testing.T) {
	r := newRig(t)
	r.write("dir/old", "")
	turn := r.begin("chat")
	r.run(turn, func() { r.write("dir/own", "codex") })
	r.write("theirs", "", "dir/theirs", "copied in", "loose", "typed")
	r.check(os.Chtimes(r.at("dir/theirs"), time.Time{}, time.Unix(1e9, 0)))
	time.Sleep(lag + 50*time.Millisecond) // the kernel's clock stamps the files
	done := r.start(turn)
	r.check(os.Rename(r.at("dir"), r.at("moved"))) // which leaves the stamps in it as they were
	r.check(os.Rename(r.at("loose"), r.at("moved/loose")))
	done()
	r.equal("the list", lines(r.end(turn)), "deleted dir/old; added moved/loose shared; added moved/old; added moved/own; added moved/theirs shared")
	r.refused(turn, UndoRequest{}, "undo_conflict") // no sweep saw those two where they were, so it could only remove them
}

func TestCommandThatIsHeardOfLateKeepsItsChanges(t *testing.T) {
	r := newRig(t)
	turn := r.begin("chat")
	r.write("early", "text")
	swept := make(chan error)
	go func() { swept <- r.space(ws).use(true, (*ledger).refresh) }()
	for size := int64(0); size == 0; time.Sleep(time.Millisecond) { // until the sweep has saved it
		info, err := os.Stat(r.space(ws).path("contents"))
		r.check(err)
		size = info.Size()
	}
	r.start(turn)()
	r.check(<-swept)
	r.equal("the list", lines(r.end(turn)), "added early")
}

func TestOverlappingTurnsNeverSilentlyShareAChange(t *testing.T) {
	r := newRig(t)
	one, two, talker := r.begin("one"), r.begin("two"), r.begin("talker")
	r.run(one, func() { r.write("command of one", "") })
	patched := r.start(two, "patch of two")
	r.write("patch of two", "")
	r.run(one, func() { r.write("patch of one", "") }, "patch of one")
	patched()
	r.sweep()
	running := r.start(two)
	r.run(one, func() { r.write("either", "") })
	running()
	r.equal("the first's list", lines(r.end(one)), "added command of one; added either shared; added patch of one")
	r.equal("the list of one that only talked", lines(r.end(talker)), "")

	r.refused(one, UndoRequest{}, "undo_conflict")
	running = r.start(two)
	r.apply(one, UndoRequest{Conflicts: Keep}) // is no work of the running turn
	running()
	r.equal("the second's list", lines(r.end(two)), "added either shared; added patch of two")
	r.equal("what is left", len(tree(r.dir)), 3)
}

type shells func() (stirred bool)

func (s shells) OpenIn(string) bool  { return true }
func (s shells) Stirred(string) bool { return s() }

func TestBusyTerminalMakesChangesShared(t *testing.T) {
	r := newRig(t)
	for stirred, want := range map[bool]string{false: "modified a", true: "modified a shared"} {
		r.Shells = shells(func() bool { return stirred })
		r.write("a", "old")
		_, report := r.turn("chat", func() { r.write("a", "new") })
		r.equal("the list", lines(report), want)
	}
}

func TestWhatIsTypedBehindASweepIsSharedInTheNext(t *testing.T) {
	r := newRig(t)
	var typing atomic.Bool
	r.Shells = shells(func() bool {
		if !typing.Load() {
			return false
		}
		r.write("typed", rand.Text())
		return true
	})
	turn := r.begin("chat")
	done := r.start(turn)
	r.check(r.space(ws).use(true, func(l *ledger) error {
		typing.Store(true)
		defer typing.Store(false)
		err := l.refresh()
		r.check(os.Rename(r.at("typed"), r.at("last")))
		return err
	}))
	done()
	r.equal("the list", lines(r.end(turn)), "added last shared")
}

func TestCrashKeepsTheChangesAndWhoMadeThem(t *testing.T) {
	r := newRig(t)
	r.write("a", "old", "b", "old")
	turn := r.begin("chat")
	r.begin("talker")
	r.run(turn, func() { r.write("swept", "") }, "swept")
	r.start(turn)
	r.space(ws).disk.Lock() // so that this history does nothing more
	r.write("a", "new")
	r.upload("b", "mine")

	r.restart()
	recovered := map[string]string{}
	for range 2 {
		r.Recover(func(turn *Turn, report ChangeReport) error {
			recovered[turn.Chat] += lines(report)
			return nil
		})
	}
	r.equal("what was recovered", recovered, map[string]string{"chat": "modified a; added swept"})
	r.apply(turn, UndoRequest{})
	r.equal("the files", []string{r.read("a"), r.read("b")}, []string{"old", "mine"})
}
