package task

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"codexbridge/bridge/store"
	"codexbridge/bridge/transcript"
)

// A run that has nothing to report leaves a chat that nobody has asked for. It is
// archived, and unless a person takes it up, it goes some time after its run has left the history.

const (
	quietReason = "Its chat is archived. Unless you restore or continue it, it is deleted once this run has left the history."
	// clearEvery spaces the deletions, since the whole store is rewritten after them.
	clearEvery = 24 * time.Hour
)

// A leftover is such a chat as its run left it.
type leftover struct {
	Chat    string    `json:"chat"`
	Title   string    `json:"title"`
	Updated time.Time `json:"updated"`
}

// leftovers are those whose runs the history no longer has, by chat.
const leftovers = store.Bucket[leftover]("task-leftovers")

func (l leftover) untouched(r transcript.Record) bool {
	return r.Archived && !r.Restored && !r.Pinned && r.State == transcript.Idle && r.Title == l.Title && r.UpdatedAt.Equal(l.Updated)
}

// putAway archives the run's own chat, or leaves the task's one chat as it stood before.
func (s *Service) putAway(j job, end ending) ending {
	before := cmp.Or(j.Borrowed, &standing{Archived: true})
	chat, err := s.Transcripts.Update(j.Chat, func(r *transcript.Record) {
		if r.State == transcript.Idle { // or a person has spoken since
			r.Archived, r.Unread = before.Archived, before.Unread
		}
	})
	if err != nil {
		slog.Warn("could not put a quiet run's chat away", "cause", err)
	}
	if j.Borrowed != nil || !chat.Archived || s.spokenIn(j.Chat) {
		return end.as(Quiet, "", "")
	}
	end.leftover = &leftover{j.Chat, chat.Title, chat.UpdatedAt}
	return end.as(Quiet, "", quietReason)
}

// spokenIn reports whether a run's chat may hold a message besides the run's own, as it does if a person has steered it.
func (s *Service) spokenIn(chat string) bool {
	for before, messages := 0, 0; ; {
		page, err := s.Transcripts.Items(chat, before)
		for _, item := range page.Items {
			if item.Kind == transcript.User {
				messages++
			}
		}
		if err != nil || !page.More {
			return err != nil || messages > 1
		}
		before = page.Items[0].Seq
	}
}

// clearLeftovers runs after a task's run, when Codex is awake to delete its copies.
func (s *Service) clearLeftovers(ctx context.Context) error {
	due, err := s.dueLeftovers()
	for _, l := range due {
		chat, err := s.target(l.Chat)
		if err == nil && l.untouched(chat) && !s.targeted(l.Chat) {
			err = s.Chats.Delete(ctx, l.Chat)
		}
		if err != nil && err != errNoChat || ctx.Err() != nil {
			return err
		}
	}
	if len(due) == 0 {
		return err
	}
	return s.DB.Update(func(tx store.Tx) (err error) {
		for _, l := range due {
			err = cmp.Or(err, leftovers.Delete(tx, l.Chat))
		}
		return err
	})
}

func (s *Service) dueLeftovers() (due []leftover, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.now()
	if now.Sub(s.cleared).Abs() < clearEvery {
		return nil, nil
	}
	err = s.DB.View(func(tx store.Tx) error {
		due, err = leftovers.All(tx, "")
		return err
	})
	if len(due) > 0 {
		s.cleared = now
	}
	return due, err
}

// targeted reports whether a task has been given the chat to run in.
func (s *Service) targeted(chat string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.tasks {
		if e.Settings.Chat == chat {
			return true
		}
	}
	return false
}
