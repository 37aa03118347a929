package chat

import (
	"context"
	"fmt"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/prose"
	"codexbridge/bridge/retell"
	"codexbridge/bridge/shell"
	"codexbridge/bridge/transcript"
	"codexbridge/bridge/undo"
	"codexbridge/bridge/workspace"
)

// MaxReviewed is the largest diff that is put to a person.
const MaxReviewed = 1 << 20

// Approve implements codex.Listener. An accepted command stays in the sandbox,
// but Codex writes an accepted patch wherever it points; so no patch gets as
// far as a person, or an earlier "accept all", before its paths are checked.
func (t *codexTurn) Approve(e *codex.Event) bool {
	t.state.Lock()
	item := t.unfinished[e.ItemID]
	t.state.Unlock()
	request, asking := t.requestFor(e)
	if asking == nil {
		return false
	} else if t.terms.Profile == codex.ProfileObserve {
		t.unattended("A change to the workspace")
		return false
	}
	mayWrite := true
	safe, approved := func() bool { return true }, t.approved.Load() || t.chat.Mode == transcript.Auto
	if e.Method == codex.PatchApproval {
		if item == nil || len(item.Changes) == 0 {
			return false
		}
		safe = func() bool { return t.confined(item.Changes) }
	} else if e.Kind == codex.RunCommand || e.Kind == "" {
		line, ordinary := shell.Script(e.Command)
		mayWrite = !ordinary || !shell.OnlyReads(line)
		approved = approved || !mayWrite
	} else if e.Kind != codex.WriteStdin { // such as "humanCommand", which only a person may settle
		approved = false
	}
	if !safe() {
		return false
	}
	if approved {
		return !mayWrite || t.tryEnableWrites()
	}
	retell.Request(&request, e, item, t.terms.Workspace)
	defer t.live.Restart(e.ItemID) // the wait is no part of its duration
	// Nor is what is written meanwhile its doing.
	waits := item != nil && e.Kind != codex.WriteStdin
	if waits {
		t.working(item, true)
	}
	// A person can take long enough for a folder to have become a link.
	accepted := t.askPerson(asking, request) && t.tryEnableWrites() && safe()
	if accepted && waits {
		t.working(item, false)
	}
	return accepted
}

// tryEnableWrites reports whether enableWrites succeeded, and otherwise shows its error.
func (t *codexTurn) tryEnableWrites() bool {
	err := t.enableWrites()
	if err != nil {
		t.tell("A change was declined, because the workspace could not be marked as holding home data: " + describe(err).Text)
	}
	return err == nil
}

// requestFor begins a request, with a context for asking it that is nil if its turn has ended.
func (t *codexTurn) requestFor(e *codex.Event) (request ask.Request, asking context.Context) {
	t.state.Lock()
	defer t.state.Unlock()
	s := t.strands[e.ThreadID]
	if !t.over && s.turn == e.TurnID {
		asking = s.asking
	}
	return ask.Request{ChatID: t.chat.ID, Reason: e.Reason, Agent: s.agent}, asking
}

func (t *codexTurn) confined(changes []codex.Change) bool {
	for _, change := range changes {
		for _, path := range []string{change.Path, change.Kind.MovePath} {
			if path != "" && (!workspace.Writable(t.terms.Workspace, path) || t.terms.Grants.LockGit && workspace.InGit(t.terms.Workspace, path)) {
				t.tell(fmt.Sprintf("A change to %s was declined: it lies outside the workspace or in a protected folder.", undo.Quoted(prose.Relative(t.terms.Workspace, path))))
				return false
			}
		}
	}
	return true
}

func (t *turn) askPerson(ctx context.Context, request ask.Request) bool {
	if len(request.Diff) > MaxReviewed {
		advice := "Ask for smaller steps"
		if t.chat.Provider == transcript.Codex {
			advice += ", or use Full auto"
		}
		t.tell(fmt.Sprintf("A change was declined: its diff is over %d MiB, too large to review. %s.", MaxReviewed>>20, advice))
		return false
	}
	answer, err := t.Ask(ctx, request)
	if err == nil {
		t.Undo.Settle(t.chat.Workspace, t.chat.ID)
	}
	if answer.Decision == ask.AcceptForTurn {
		t.approved.Store(true)
	}
	return err == nil && answer.Decision != ask.Decline
}

func (t *turn) tell(text string) { t.unlessOver(func() { t.notice(text) }) }

// unlessOver changes the transcript from outside the flow of events.
func (t *turn) unlessOver(change func()) {
	t.state.Lock()
	defer t.state.Unlock()
	if !t.over {
		change()
	}
}
