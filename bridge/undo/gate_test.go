package undo

import (
	"os"
	"testing"
	"time"
)

var writingCommand = []string{"/bin/bash", "-c", "make"}

func beginGatedTurn(r *rig) *Turn {
	turn := r.begin("chat")
	turn.UseGate()
	return turn
}

// runSandboxed does what Codex does for a command: it reports the command only after it has run.
func runSandboxed(r *rig, turn *Turn, write func()) {
	onExit := r.space(ws).admitSandbox(writingCommand)
	write()
	onExit()
	r.start(turn)()
}

func TestOutsideEditJustBeforeACommandIsKept(t *testing.T) {
	r := newRig(t)
	r.write("shared", "old", "untouched", "old")
	turn := beginGatedTurn(r)
	r.write("shared", "mine", "untouched", "mine", "new", "mine")
	runSandboxed(r, turn, func() { r.write("shared", "mine, then codex") })
	r.equal("the changes", lines(r.end(turn)), "modified shared")
	r.apply(turn, UndoRequest{})
	r.equal("the files", []string{r.read("shared"), r.read("untouched"), r.read("new")}, []string{"mine", "mine", "mine"})
}

func TestOutsideEditAfterAPatchIsReportedButBeforeItRunsIsKept(t *testing.T) {
	r := newRig(t)
	r.write("file", "old")
	turn := beginGatedTurn(r)
	finishPatch := r.start(turn, "file")
	r.write("file", "mine")
	onExit := r.space(ws).admitSandbox(nil)
	r.write("file", "mine, then codex")
	onExit()
	finishPatch()
	r.end(turn)
	r.apply(turn, UndoRequest{})
	r.equal("the file", r.read("file"), "mine")
}

func TestOutsideEditDuringAReadOnlyCommandIsKept(t *testing.T) {
	r := newRig(t)
	turn := beginGatedTurn(r)
	onExit := r.space(ws).admitSandbox([]string{"/bin/bash", "-c", "grep -r word ."})
	r.write("file", "mine")
	onExit()
	finishCommand := r.start(turn)
	runSandboxed(r, turn, func() { r.write("other", "codex") })
	finishCommand()
	r.equal("the changes", lines(r.end(turn)), "added other")
}

func TestOutsideEditBetweenACommandAndItsSweepIsAConflict(t *testing.T) {
	r := newRig(t)
	turn := beginGatedTurn(r)
	finishCommand := r.start(turn)
	onExit := r.space(ws).admitSandbox(writingCommand)
	r.write("own", "codex")
	onExit()
	for exitTime := time.Now(); ; { // the file system's clock lags by up to one tick
		r.write("file", "mine")
		info, err := os.Stat(r.at("file"))
		r.check(err)
		if info.ModTime().After(exitTime) {
			break
		}
	}
	finishCommand()
	r.equal("the changes", lines(r.end(turn)), "added file shared; added own")
}

func TestOutsideEditJustBeforeACheckpointIsKept(t *testing.T) {
	r := newRig(t)
	r.write("file", "old")
	turn := r.begin("chat")
	turn.UseCheckpoints()
	r.write("file", "mine")
	r.Working(ws, "chat", "call", nil, false)
	r.Checkpoint(ws, "chat", "call", nil)
	r.write("file", "mine, then claude")
	r.end(turn)
	r.apply(turn, UndoRequest{})
	r.equal("the file", r.read("file"), "mine")
}
