package chat

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"codexbridge/bridge/codex"
)

// quiet is how long after a deletion the store is compacted, so that a run of them costs one rewrite.
const quiet = 10 * time.Second

// Delete stops the chat and removes it. Codex's copy follows, as soon as Codex
// can be woken; of a thread that a fork refers to, only the shared turns stay.
func (s *Service) Delete(ctx context.Context, id string) error {
	s.lockChat(id) // if there is no such chat, Remove says so
	for t := s.running[id]; t != nil; t = s.running[id] {
		if t.chat.Shared {
			s.mu.Unlock()
			return errShared
		}
		s.pause(id, pausedByStop) // on failure, the next message is stopped in its turn
		t.stop(errStopped)
		s.mu.Unlock()
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-t.done:
		}
		s.mu.Lock()
	}
	s.line = slices.DeleteFunc(s.line, func(waiting string) bool { return waiting == id })
	err := s.removeChat(id)
	s.advance() // a job may have been waiting for it
	s.mu.Unlock()
	if err != nil {
		return err
	}
	s.Requests.Withdraw(id)
	s.untidy.Raise()
	return nil
}

// removeChat removes the chat from the store, and has its text purged from Codex's home.
func (s *Service) removeChat(id string) error {
	record, err := s.Transcripts.Get(id)
	if err != nil || s.shared || record.Thread == "" && record.Identity == "" {
		return s.Transcripts.Remove(id)
	}
	// The first request survives a crash. The second covers a purge that ran between the two.
	if err := s.Codex.RequestPurge(); err != nil {
		return err
	}
	if err := s.Transcripts.Remove(id); err != nil {
		return err
	}
	return s.Codex.RequestPurge()
}

// tidy finishes deletions: at start, after each one, and daily.
func (s *Service) tidy() {
	for {
		again := 24 * time.Hour
		if err := cmp.Or(s.dropChanges(), s.forkPendingCuts(), s.buryThreads(), s.compact(), s.Transcripts.Expire()); err != nil && s.life.Err() == nil {
			again = time.Hour
			slog.Warn("could not finish deleting", "cause", err)
		}
		select {
		case <-s.life.Done():
			return
		case <-s.untidy:
		case <-time.After(again):
		}
	}
}

func (s *Service) buryThreads() (failed error) {
	threads, err := s.Transcripts.Orphans()
	if err != nil || len(threads) == 0 || s.shared { // a shared server's threads are never ours to delete
		return err
	}
	session, release, err := s.Codex.Acquire(s.life)
	if err != nil {
		return err
	}
	defer release()
	// Ids sort by age, so a fork comes before the thread that it rests on.
	for _, thread := range slices.Backward(threads) {
		err := session.DeleteThread(s.life, thread)
		if err == nil {
			err = s.Codex.RequestPurge() // the deleted rows are now in free pages
		}
		if err == nil {
			err = s.Transcripts.Buried(thread)
		}
		if !errors.Is(err, codex.ErrForked) {
			failed = cmp.Or(failed, err)
		}
	}
	return failed
}

// compact waits until no turn is running, since everything waits for it.
func (s *Service) compact() error {
	if wasted, err := s.DB.Wasted(); err != nil || !wasted {
		return err
	}
	for idle := false; !idle; {
		select {
		case <-s.life.Done():
			return nil
		case <-s.untidy:
			s.untidy.Raise() // start over, with its thread
			return nil
		case <-time.After(quiet):
		}
		s.mu.Lock()
		idle = len(s.running) == 0
		s.mu.Unlock()
	}
	if s.BeforeCompact != nil {
		if err := s.BeforeCompact(); err != nil {
			return err
		}
	}
	if err := s.DB.Compact(); err != nil || s.Compacted == nil {
		return err
	}
	return s.Compacted()
}
