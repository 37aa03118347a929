package chat

import (
	"context"
	"errors"
	"slices"
	"strings"

	"codexbridge/bridge/codex"
	"codexbridge/bridge/transcript"
)

const (
	afresh   = ", so Codex starts afresh here and does not see the messages above."
	noRecord = "Codex has no record of this conversation" + afresh
)

// openThread is the account fence. Codex would send an old thread's history
// under a new account, so a change of account starts a new thread.
func (t *codexTurn) openThread(identity string) (err error) {
	thread, notice := t.chat.Thread, ""
	if t.chat.Identity != "" && t.chat.Identity != identity {
		thread, notice = "", "Another ChatGPT account is signed in"+afresh
	} else if t.chat.Identity != "" && thread == "" {
		notice = noRecord
	}
	// A Cut without CopyOnWrite was stored by a version that kept no branches.
	if thread != "" && (t.chat.CopyOnWrite || t.chat.Cut() != transcript.Cut{}) {
		err = t.forkOwnThread()
		thread = t.chat.Thread
	}
	if err == nil {
		t.thread, err = t.session.OpenThread(t.ctx, thread, t.terms)
	}
	if errors.Is(err, codex.ErrNoThread) {
		notice = noRecord
		t.thread, err = t.session.OpenThread(t.ctx, "", t.terms)
	}
	if err != nil || t.thread == t.chat.Thread {
		return err
	}
	t.notice(notice)
	return t.Transcripts.StartThread(t.chat.ID, t.thread, identity)
}

// firstOf returns the first of Codex's turns in the cut, or nothing if it has none.
func firstOf(ctx context.Context, session *codex.Session, thread string, cut transcript.Cut) (string, error) {
	first, unmarked := cut.Turn, strings.Fields(cut.Unmarked)
	if len(unmarked) == 0 {
		return first, nil
	}
	passed := cut.Turn == ""
	err := session.Turns(ctx, thread, false, func(turn codex.PastTurn) bool {
		said := messagesIn(turn)
		if len(said) > 0 && slices.Contains(unmarked, said[0].ClientID) {
			first = turn.ID
		} else if len(said) > 0 && passed {
			return false
		}
		passed = passed || turn.ID == cut.Turn
		return true
	})
	return first, err
}

// messagesIn returns the message that began the turn, if one did, and those that steered it.
func messagesIn(turn codex.PastTurn) []codex.Step {
	return slices.DeleteFunc(turn.Items, func(step codex.Step) bool { return step.Type != "userMessage" })
}
