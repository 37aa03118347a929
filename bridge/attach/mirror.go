package attach

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"codexbridge/bridge/codex"
	"codexbridge/bridge/history"
	"codexbridge/bridge/retell"
	"codexbridge/bridge/transcript"
)

// A want says when a thread that has no chat gets one.
type want int

const (
	ifAtWork      want = iota
	unlessDeleted      // or if at work
	always
)

// mirror brings a thread's chat up to date and returns its id, or nothing if it has none.
func (l *link) mirror(ctx context.Context, id string, wanted want) (string, error) {
	t := l.find(id)
	t.work.Lock()
	defer t.work.Unlock()
	err := l.refresh(ctx, t, wanted)
	if t.chat != "" {
		l.post(t)
	}
	if errors.Is(err, transcript.ErrRunning) { // a turn of ours came first, and its end nudges
		err = nil
	}
	return t.chat, err
}

func (l *link) refresh(ctx context.Context, t *thread, wanted want) error {
	var shown, ran bool
	l.locked(func() { shown, ran = t.scribe != nil && t.subscribed || t.joining != nil, t.ran })
	if shown && t.chat != "" {
		return nil
	}
	summary, err := l.session.ReadThread(ctx, t.id)
	if err != nil || summary.Ephemeral || summary.AttachedToThreadID != "" {
		return err
	}
	active := summary.Status.Active()
	l.locked(func() { t.dir, t.agent, t.ran = summary.Cwd, summary.ParentThreadID != "", t.ran || active })
	var running *codex.PastTurn
	if active {
		running, err = l.subscribe(ctx, t)
	} else if ran || t.subscribed {
		err = l.leave(ctx, t)
	}
	if err != nil {
		return err
	}
	if summary.ParentThreadID != "" {
		if t.name = cmp.Or(summary.AgentNickname, summary.Name, "of this chat"); active && t.chat == "" {
			t.chat, err = l.mirror(ctx, summary.ParentThreadID, always)
		}
		return err
	}
	if ran || active {
		wanted = always
	}
	record, err := l.chatOf(t, summary, wanted)
	if err != nil || t.chat == "" || record.State == transcript.Busy {
		return err
	}
	if active && running == nil { // its first event nudges
		return nil
	}
	if running == nil {
		return history.CatchUp(ctx, l.session, summary, l.Transcripts, record, "")
	}
	if err := history.CatchUp(ctx, l.session, summary, l.Transcripts, record, running.ID); err != nil {
		return err
	}
	return l.join(t, running)
}

// subscribe returns the turn that is running, once something of it can be shown.
func (l *link) subscribe(ctx context.Context, t *thread) (*codex.PastTurn, error) {
	sub, err := l.session.Subscribe(ctx, t.id)
	if err != nil {
		return nil, err
	}
	t.subscribed, t.planning = true, new(sub.Planning())
	running := sub.Running()
	if running == nil {
		return nil, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for i := range running.Items {
		t.notePatch(&running.Items[i], running.Items[i].Status != "inProgress")
	}
	if len(running.Items) > 0 || len(t.requests) > 0 {
		return running, nil
	}
	for _, n := range t.backlog {
		if n.TurnID == running.ID && (n.Item != nil || n.Delta != "" || n.Error != nil) {
			if n.Item != nil && n.Item.Type == "userMessage" {
				running.Items = []codex.Step{*n.Item}
			}
			return running, nil
		}
	}
	return nil, nil
}

// leave lets go of an idle thread. Should it have just begun again, that nudges, and its requests are repeated.
func (l *link) leave(ctx context.Context, t *thread) error {
	err := l.session.Unsubscribe(ctx, t.id)
	t.subscribed = false
	l.turned.Raise()
	l.locked(func() {
		t.ran, t.backlog = false, nil
		clear(t.patches)
		t.withdrawAll()
	})
	return err
}

// chatOf finds or makes the thread's chat, and gives it the thread's name, model and mode.
func (l *link) chatOf(t *thread, summary codex.Thread, wanted want) (record transcript.Record, err error) {
	if record, err = l.Transcripts.Get(t.chat); err != nil || record.Thread != t.id {
		if t.chat, err = l.Transcripts.OfThread(t.id); err != nil || t.chat == "" && wanted == ifAtWork {
			return record, err
		}
		if t.chat == "" && wanted == unlessDeleted { // asked only now, since it may have been deleted a moment ago
			if deleted, err := l.Transcripts.Orphans(); err != nil || slices.Contains(deleted, t.id) {
				return record, err
			}
		}
		if t.chat == "" {
			record, err = history.NewChat(l.Service, summary, "thread-"+t.id)
		} else {
			record, err = l.Transcripts.Get(t.chat)
		}
		if t.chat = record.ID; err != nil {
			return record, err
		}
	}
	// Only a change there is taken over, so that one made here lasts.
	now := transcript.Mirrored{Name: summary.Name, Model: summary.Model, Effort: summary.ReasoningEffort}
	now.Plan, t.planning = *cmp.Or(t.planning, &record.Mirrored.Plan), nil
	// A thread can be found before its first message is.
	untitled := (record.Title == "" || record.Title == history.NoMessage) && summary.Preview != ""
	if record.Thread == t.id && record.Mirrored == now && !untitled {
		return record, nil
	}
	return l.Transcripts.Update(t.chat, func(r *transcript.Record) {
		if untitled {
			r.Title = transcript.TitleOf(now.Name, summary.Preview)
		} else if now.Name != r.Mirrored.Name {
			r.Title = cmp.Or(transcript.TitleOf(now.Name), r.Title)
		}
		if r.State != transcript.Waiting && (now.Model != r.Mirrored.Model || now.Effort != r.Mirrored.Effort) {
			r.Model, r.Effort = now.Model, now.Effort
		}
		if now.Plan != r.Mirrored.Plan {
			r.Plan = now.Plan
		}
		r.Thread, r.Mirrored = t.id, now
	})
}

// join has the chat begin to show another client's turn.
func (l *link) join(t *thread, running *codex.PastTurn) error {
	opening, _ := history.Opening(running.Items)
	message := transcript.Message{ID: running.ID, Text: opening.Text}
	for _, url := range opening.Images {
		if upload, err := l.Transcripts.Upload(retell.Decoded(url)); err == nil && l.Transcripts.Adopt(t.chat, []string{upload.ID}) == nil {
			message.Images = append(message.Images, upload.ID)
		}
	}
	l.locked(func() { t.joining = running })
	err := l.Join(t.chat, message)
	if err != nil {
		l.locked(func() { t.joining = nil })
	}
	return err
}
