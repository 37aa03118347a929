package chat

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"codexbridge/bridge/codex"
	"codexbridge/bridge/transcript"
)

// A rerun that ends before it has forked its thread leaves the dropped turns in that thread. Once the
// branch is deleted they must be purged, so the chat is forked without waiting for its next turn.

var errChatChanged = errors.New("the chat changed while its thread was forked")

// forkPendingCuts skips a chat while its workspace is missing or its account is not signed in.
func (s *Service) forkPendingCuts() error {
	records, err := s.Transcripts.ListPendingCuts()
	records = slices.DeleteFunc(records, func(record transcript.Record) bool {
		_, err := s.Workspaces.Existing(record.Workspace)
		return err != nil
	})
	if err != nil || len(records) == 0 || s.shared || s.Account.Refusal() != nil {
		return err
	}
	session, release, err := s.Codex.Acquire(s.life)
	if err != nil {
		return err
	}
	defer release()
	identity, _, err := s.Account.Confirm(s.life, session)
	if err != nil {
		return err
	}
	var failures []error
	for _, record := range records {
		if record.Identity != identity { // Codex would load the thread under another account
			continue
		}
		err := s.forkIdleChat(session, record)
		if err != nil && !errors.Is(err, codex.ErrNoThread) {
			failures = append(failures, fmt.Errorf("fork the thread of chat %s: %w", record.ID, err))
		}
	}
	return errors.Join(failures...)
}

func (s *Service) forkIdleChat(session *codex.Session, record transcript.Record) error {
	terms, _, err := s.terms(record.Chat)
	if err != nil {
		return err
	}
	fork, err := forkAtCut(s.life, session, record.Thread, record.Cut(), terms)
	if err != nil {
		return err
	}
	goal, err := copyGoal(s.life, session, record.Goal, fork)
	if err == nil {
		err = s.moveToForkIfUnchanged(record, fork, goal)
	}
	if err != nil {
		return errors.Join(err, session.DeleteThread(s.life, fork))
	}
	return s.purgeIfOrphaned(record.Thread)
}

// moveToForkIfUnchanged holds the service's lock, so that no turn begins between the check and the move.
func (s *Service) moveToForkIfUnchanged(expected transcript.Record, fork string, goal *transcript.Goal) error {
	current, err := s.lockChat(expected.ID)
	defer s.mu.Unlock()
	if err != nil {
		return err
	}
	isUnchanged := current.Thread == expected.Thread && current.Cut() == expected.Cut() && reflect.DeepEqual(current.Goal, expected.Goal)
	if !isUnchanged || s.running[expected.ID] != nil {
		return errChatChanged
	}
	return s.Transcripts.MoveToFork(expected.ID, expected.Thread, fork, goal)
}

// purgeIfOrphaned requests a purge if the move to a fork has made sourceThread an orphan.
func (s *Service) purgeIfOrphaned(sourceThread string) error {
	orphans, err := s.Transcripts.Orphans()
	if err != nil || !slices.Contains(orphans, sourceThread) {
		return err
	}
	return s.Codex.RequestPurge()
}
