package chat

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"codexbridge/bridge/account"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/transcript"
)

// stopLimit is how long Codex may take to obey a stop before it is killed.
const stopLimit = 15 * time.Second

// ownCodex is the provider whose turns run on the bridge's own Codex, in the sandbox.
type ownCodex struct{ *Service }

func (c ownCodex) refusal() error { return cmp.Or(c.Codex.Refusal(), c.Account.Refusal()) }

func (c ownCodex) wake() { c.Codex.Wake() }

func (ownCodex) offers(feature) error { return nil }

func (ownCodex) converse(t *turn) error {
	c := &codexTurn{turn: t, strands: map[string]*strand{}, turns: map[string]bool{}, unfinished: map[string]*codex.Item{}}
	return c.converse()
}

// A codexTurn carries one message to Codex and its events back.
type codexTurn struct {
	*turn

	// Set before Codex is heard.
	session *codex.Session
	thread  string
	terms   codex.Terms
	briefed briefing
	watch   *sandbox.Watch
	tenure  context.Context // of the sign-in under which the turn runs

	// Guarded by the turn's state lock.
	strands    map[string]*strand // by thread
	turns      map[string]bool    // Codex's that belong to this one
	last       *codex.Turn        // how the chat's own thread last ended
	goal       *codex.Goal
	unfinished map[string]*codex.Item
}

func (t *codexTurn) converse() error {
	session, release, err := t.Codex.Acquire(t.ctx)
	if err != nil {
		return err
	}
	defer release()
	identity, tenure, err := t.Account.Confirm(t.ctx, session)
	if err != nil {
		return err
	}
	t.session, t.tenure = session, tenure
	defer context.AfterFunc(tenure, func() { t.stop(account.ErrSignedOut) })()
	var notice string
	if t.terms, notice, err = t.Service.terms(t.chat.Chat); err != nil {
		return err
	}
	t.notice(notice)
	if err := t.openDoor(); err != nil {
		return err
	}
	if err := t.brief(); err != nil {
		return err
	}
	t.DB.Reserve()
	t.watch = t.guard.Watch(t.terms.Workspace)
	if err = t.openThread(identity); t.thread != "" {
		defer session.Rest(t.life, t.thread)
	}
	if err = cmp.Or(err, context.Cause(t.ctx)); err != nil {
		return err
	}
	if err := t.unread(session, t.thread); err != nil {
		return err
	}
	defer t.checkpoint()()
	t.state.Lock()
	t.expect(t.thread, "", firstTurn)
	t.state.Unlock()
	defer t.leave()
	if err := t.start(); err != nil {
		if errors.Is(err, context.DeadlineExceeded) {
			session.Kill() // a turn that began unheard could not be stopped
		}
		return err
	}
	return t.follow()
}

// start is seen through even if the turn is stopped meanwhile.
func (t *codexTurn) start() error {
	switch t.message.Intent {
	case transcript.SetGoal, transcript.ResumeGoal:
		return t.startGoal()
	case transcript.Compact:
		if err := t.session.Configure(t.life, t.thread, t.terms); err != nil {
			return err
		}
		return t.session.Compact(t.life, t.thread)
	}
	in, err := t.input(t.message)
	if err != nil {
		return err
	}
	if in.Context, in.Quoted = t.context, t.briefed.Pieces; t.job != nil {
		in.Schema = t.job.Schema
	}
	return t.session.StartTurn(t.life, t.thread, in, t.terms)
}

// follow saves the turn's items as they come, until all of its work has ended.
func (t *codexTurn) follow() error {
	tick, stopping := time.Tick(transcript.PartialInterval), t.ctx.Done()
	var patrol <-chan time.Time // not while the model only writes
	for {
		if patrol == nil && (stopping == nil || t.commanding() || t.expecting()) {
			patrol = time.After(sandbox.WatchInterval)
		}
		var err error
		select {
		case <-t.live.Due():
			err = t.live.Save(false)
		case <-tick:
			err = cmp.Or(t.live.Save(true), t.watch.Check(t.commanding()))
		case <-patrol:
			patrol, err = nil, t.watch.Check(t.commanding())
		case <-t.nudged:
			err = cmp.Or(t.rebrief(), t.steer(), t.boundGoal())
		case <-stopping:
			stopping = nil
			defer time.AfterFunc(stopLimit, t.session.Kill).Stop()
		case <-t.life.Done():
			return context.Cause(t.life)
		case <-t.session.Done():
			if t.settled() {
				return t.result()
			}
			return cmp.Or(context.Cause(t.ctx), codex.ErrGone)
		}
		if err != nil {
			t.stop(err)
		}
		if t.settled() {
			return t.result()
		}
		if stopping == nil {
			t.pauseGoal()
			t.interrupt()
		}
	}
}

func (t *codexTurn) commanding() bool {
	t.state.Lock()
	defer t.state.Unlock()
	for _, item := range t.unfinished {
		if item.Command != "" {
			return true
		}
	}
	return false
}

// leave ends what the turn left going, so that nothing runs unwatched, and no
// sub-agent keeps this turn's rights for a later one.
func (t *codexTurn) leave() {
	defer time.AfterFunc(stopLimit, t.session.Kill).Stop()
	t.pauseGoal()
	t.state.Lock()
	t.over = true
	left := len(t.unfinished) > 0 || t.ctx.Err() != nil
	t.state.Unlock()
	t.session.Leave(t)
	for thread := range t.strands {
		var err error
		if thread != t.thread {
			err = t.session.Unload(t.life, thread)
		} else if left {
			err = t.session.EndCommands(t.life, thread)
		}
		t.insist(err)
	}
}

// insist kills a Codex that has failed to end something.
func (t *codexTurn) insist(err error) {
	if err != nil && t.life.Err() == nil && !t.session.Ended() {
		slog.Warn("Codex did not obey, and is ended", "cause", err)
		t.session.Kill()
	}
}
