package attach

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"codexbridge/bridge/chat"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/history"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/transcript"
)

// patience is how long the server may take to begin a turn that it has agreed to, or to stop one.
const patience = 30 * time.Second

var (
	errElsewhere = problem.New(problem.Conflict, "open_elsewhere", "This thread is open elsewhere, in a Codex that is not the attached server. Close it there, then send the message again.")
	errTaken     = problem.New(problem.Conflict, "busy", "Another client has just begun a turn in this thread. Try again when it has ended.")
	errStale     = problem.New(problem.Conflict, "thread_went_on", "The thread has gone on elsewhere, and a rerun would drop turns that you have not seen. They are shown below; nothing was dropped.")
	errSilent    = problem.New(problem.Unavailable, "codex_error", "The app-server did not do as it was asked within %v.", patience)
	errTooLarge  = problem.New(problem.TooLarge, "too_large", "An attached server takes about %d MiB of images in one message. Send fewer or smaller ones.", codex.MaxShared*3/4>>20)
)

// converse carries out a message of ours, or follows the turn that the chat was begun for.
func (s *Service) converse(e chat.Errand) error {
	l, err := s.current(e.Life)
	if err != nil {
		return err
	}
	w := l.adopt(e)
	if w == nil {
		w, err = l.start(e)
	}
	if w != nil {
		if err == nil {
			err = l.follow(w)
		}
		l.locked(w.retire)
		go func() { // to read the thread and list it, and to find a turn that has followed at once
			<-e.Done
			l.locked(func() { l.nudge(w.thread) })
			l.turned.Raise()
		}()
	}
	switch {
	case errors.Is(err, codex.ErrOpenElsewhere):
		return errElsewhere
	case errors.Is(err, codex.ErrGone), errors.Is(err, context.Canceled) && l.ctx.Err() != nil:
		return chat.ErrDetached
	}
	return history.Explain(err)
}

// adopt returns a scribe if the errand is another client's turn.
func (l *link) adopt(e chat.Errand) *scribe {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := l.threads[e.Chat.Thread]
	if t == nil || t.joining == nil || t.joining.ID != e.Message.ID {
		return nil
	}
	w := l.newScribe(e, t)
	opening, rest := history.Opening(t.joining.Items)
	w.done[opening.ID], t.joining = true, nil
	w.begin(e.Message.ID, rest)
	t.assign(w)
	return w
}

// start sends the message. It returns a scribe, even with an error, once it has a thread.
func (l *link) start(e chat.Errand) (*scribe, error) {
	if e.Joined() { // through a connection that has ended since
		return nil, chat.ErrDetached
	}
	if _, _, err := l.Account.Confirm(e.Life, l.session); err != nil {
		return nil, err
	}
	terms, err := e.Terms()
	if err != nil {
		return nil, err
	}
	in, err := e.Input()
	size := 2 * len(in.Text)
	for _, url := range in.Images {
		size += len(url)
	}
	if err == nil && size > codex.MaxShared {
		err = errTooLarge
	}
	if err != nil {
		return nil, err
	}
	t, sub, err := l.open(e, terms.Workspace)
	if t == nil {
		return nil, err
	}
	defer t.work.Unlock()
	w := l.newScribe(e, t)
	if err = cmp.Or(err, context.Cause(e.Life), e.Unread(l.session, t.id)); err != nil {
		return w, err
	}
	if sub.Running() != nil && e.Message.Intent != "" && e.Message.Intent != transcript.Implement {
		return w, errTaken
	}
	turn, err := l.send(e, sub, in, terms)
	if err != nil {
		return w, err
	}
	l.locked(func() {
		if running := sub.Running(); running != nil && running.ID == turn { // the message has joined another client's turn
			w.begin(turn, running.Items)
		} else if turn != "" {
			w.begin(turn, nil)
		}
		t.assign(w)
	})
	return w, nil
}

// open subscribes to the chat's thread, or to a new one. Any thread that it returns is locked for work.
func (l *link) open(e chat.Errand, dir string) (t *thread, sub codex.Subscription, err error) {
	if e.Chat.Thread != "" {
		t = l.find(e.Chat.Thread)
		t.work.Lock()
		l.locked(func() { t.backlog = nil })
		if sub, err = l.session.Reopen(l.ctx, t.id); errors.Is(err, codex.ErrNoThread) {
			t.work.Unlock()
			t = nil
			e.Afresh()
		}
	} else if e.Chat.BranchOf != "" { // its rerun failed before the thread was forked
		e.Afresh()
	}
	if t == nil {
		if sub, err = l.session.NewThread(l.ctx, dir); err != nil {
			return nil, sub, err
		}
		t = l.find(sub.Thread.ID)
		t.work.Lock()
	} else if err != nil {
		return t, sub, err
	}
	t.chat, t.subscribed, t.planning = e.Chat.ID, true, nil
	l.locked(func() { t.dir = sub.Thread.Cwd })
	if t.id == e.Chat.Thread && e.Chat.Rewind == "" {
		return t, sub, nil
	}
	if t.id == e.Chat.Thread {
		if sub.Running() != nil {
			return t, sub, errTaken
		} else if err := l.rewind(e.Chat); err != nil {
			return t, sub, err
		}
	}
	_, err = l.Transcripts.Update(e.Chat.ID, func(r *transcript.Record) { r.Thread, r.Rewind = t.id, "" })
	return t, sub, err
}

// rewind drops turns from the thread for all of its clients, so it refuses if there are any that the chat never showed.
func (l *link) rewind(record transcript.Record) error {
	turns, err := l.session.Outline(l.ctx, record.Thread)
	if err != nil || !slices.ContainsFunc(turns, func(t codex.PastTurn) bool { return t.ID == record.Rewind }) {
		return err
	}
	if turns[len(turns)-1].ID != record.Newest {
		return errStale
	}
	if err := l.forkForBranch(record); err != nil {
		return err
	}
	return l.session.Revert(l.ctx, record.Thread, record.Rewind)
}

// forkForBranch gives record's pending branch a fork of the whole thread, unless the branch has been deleted or has a thread.
func (l *link) forkForBranch(record transcript.Record) error {
	if !l.Transcripts.Exists(record.PendingBranch) {
		return nil
	}
	branch, err := l.Transcripts.Get(record.PendingBranch)
	if err != nil || branch.Thread != "" {
		return err
	}
	fork, err := l.session.Branch(l.ctx, record.Thread, "")
	if err != nil {
		return err
	}
	return l.Transcripts.MoveToFork(branch.ID, record.Thread, fork, nil)
}

// onlyChanges leaves of the terms what was chosen here, since other clients set the thread's model and mode too.
func onlyChanges(terms codex.Terms, e chat.Errand, on codex.Subscription) codex.Terms {
	last := e.Chat.Mirrored
	if e.Chat.Thread != on.Thread.ID {
		return terms
	}
	if terms.Model == last.Model && terms.Effort == last.Effort {
		terms.Model, terms.Effort = "", ""
	}
	if terms.Plan == last.Plan && e.Message.Intent != transcript.Implement {
		terms.Plan = on.Planning()
	}
	return terms
}

// send returns the id of the turn, unless the server is to begin one by itself.
func (l *link) send(e chat.Errand, sub codex.Subscription, in codex.Input, terms codex.Terms) (turn string, err error) {
	thread := sub.Thread.ID
	switch e.Message.Intent {
	case transcript.Compact:
		return "", l.session.Compact(l.ctx, thread)
	case transcript.SetGoal, transcript.ResumeGoal:
		return "", chat.Pursue(l.ctx, l.session, thread, e.Message)
	}
	terms = onlyChanges(terms, e, sub)
	if turn, err = l.session.Prompt(l.ctx, sub, in, terms); err == nil && (terms.Plan != e.Chat.Plan || terms.Plan != e.Chat.Mirrored.Plan) {
		_, err = l.Transcripts.Update(e.Chat.ID, func(r *transcript.Record) {
			if r.Mirrored.Plan = terms.Plan; r.Plan == e.Chat.Plan {
				r.Plan = terms.Plan
			}
		})
	}
	return turn, err
}

// follow saves the turn's items until it ends. Only Stop ends the work itself:
// for any other reason to leave, the turn goes on without us.
func (l *link) follow(w *scribe) error {
	tick, leaving := time.Tick(transcript.PartialInterval), w.Life.Done()
	deadline := time.Now().Add(patience)
	for {
		var err error
		select {
		case <-w.Live.Due():
			err = w.Live.Save(false)
		case <-tick:
			err = w.Live.Save(true)
		case <-w.Nudged:
		case <-w.changed:
		case <-leaving:
			if !w.Stopped() {
				return chat.ErrDetached
			}
			leaving, deadline = nil, time.Now().Add(patience)
		case <-l.ctx.Done():
			err = chat.ErrDetached
		}
		var turn string
		var end *codex.Turn
		l.locked(func() { turn, end = w.turn, w.end })
		switch {
		case end != nil && leaving == nil:
			l.endCommands(w)
			fallthrough
		case end != nil:
			return chat.Result(end)
		case err != nil:
			return err
		case (turn == "" || leaving == nil) && time.Now().After(deadline):
			return errSilent
		case leaving == nil:
			l.interrupt(w, turn)
		default:
			if err := w.Steer(l.session, w.thread.id, turn); err != nil {
				return err
			}
		}
	}
}

// interrupt is repeated until the turn ends, since the server refuses before one is under way.
func (l *link) interrupt(w *scribe, turn string) {
	var running map[string]string
	l.locked(func() { running = maps.Clone(w.running) })
	l.complain(l.session.PauseGoal(l.ctx, w.thread.id))
	running[w.thread.id] = turn
	for thread, turn := range running {
		if turn != "" {
			l.session.Interrupt(l.ctx, thread, turn)
		}
	}
}

// endCommands kills those of the stopped turn, and none that the thread had from before.
func (l *link) endCommands(w *scribe) {
	var items, threads []string
	l.locked(func() { items, threads = slices.Collect(maps.Keys(w.open)), slices.Collect(maps.Keys(w.agents)) })
	for _, thread := range append(threads, w.thread.id) {
		l.complain(l.session.EndCommandsOf(l.ctx, thread, items))
	}
}
