package chat

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"codexbridge/bridge/codex"
	"codexbridge/bridge/retell"
	"codexbridge/bridge/transcript"
	"codexbridge/bridge/undo"
)

// undoReplacedTurns undoes the file changes of the turns that the rerun message drops, unless message would be refused or is a repeat.
func (s *Service) undoReplacedTurns(chatID string, message transcript.Message, conflicts undo.ConflictChoice) error {
	isRepeat, err := s.validateRerun(chatID, message)
	if err != nil || isRepeat {
		return err
	}
	_, err = s.ApplyUndo(chatID, message.Replaces, undo.UndoRequest{Later: true, Conflicts: conflicts})
	return err
}

func (s *Service) validateRerun(chatID string, message transcript.Message) (isRepeat bool, err error) {
	record, err := s.lockChat(chatID)
	defer s.mu.Unlock()
	if err != nil {
		return false, err
	}
	if isRepeat, err := s.Transcripts.Accepted(chatID, message.ID); isRepeat || err != nil {
		return isRepeat, err
	}
	if err := s.refusal(record.Chat); err != nil {
		return false, err
	}
	if err := s.fits(record, message); err != nil {
		return false, err
	}
	return false, s.Transcripts.Adopt(chatID, message.Images)
}

// copyUndoNews has the model in copyID told of each Undo that the model in source has not been told of.
func (s *Service) copyUndoNews(source transcript.Chat, copyID string) {
	if err := s.Undo.CopyNews(source.Workspace, source.ID, copyID); err != nil {
		slog.Warn("could not copy Undo notifications to a fork or branch", "chat", copyID, "cause", err)
	}
}

// forkAtCut returns a new thread with the turns of thread that precede cut.
func forkAtCut(ctx context.Context, session *codex.Session, thread string, cut transcript.Cut, terms codex.Terms) (string, error) {
	beforeTurn, err := firstOf(ctx, session, thread, cut)
	if err != nil {
		return "", err
	}
	ctx = context.WithoutCancel(ctx) // a fork whose id is lost could never be deleted
	fork, err := session.ForkThread(ctx, thread, beforeTurn, terms)
	if codex.IsTurnNotFound(err) { // a crash kept Codex from saving that turn
		return session.ForkThread(ctx, thread, "", terms)
	}
	return fork, err
}

// forkOwnThread moves the chat to a fork of its thread, without the turns that a rerun has dropped.
func (t *codexTurn) forkOwnThread() error {
	fork, err := forkAtCut(t.ctx, t.session, t.chat.Thread, t.chat.Cut(), t.terms)
	if err != nil {
		return err
	}
	goal, err := copyGoal(t.life, t.session, t.chat.Goal, fork)
	if err == nil {
		err = t.Transcripts.MoveToFork(t.chat.ID, t.chat.Thread, fork, goal)
	}
	if err != nil {
		return errors.Join(err, t.session.DeleteThread(t.life, fork))
	}
	sourceThread := t.chat.Thread
	t.chat.Thread = fork
	return t.purgeIfOrphaned(sourceThread)
}

// copyGoal sets source, if it is not nil, on thread: paused, with the unused part of its budget. A fork has no goal of its own.
func copyGoal(ctx context.Context, session *codex.Session, source *transcript.Goal, thread string) (*transcript.Goal, error) {
	if source == nil {
		return nil, nil
	}
	remainingBudget := max(source.TokenBudget-source.TokensUsed, 1)
	goal, err := session.SetGoal(ctx, thread, codex.Goal{Objective: source.Objective, Status: codex.GoalPaused, TokenBudget: remainingBudget})
	if err != nil {
		return nil, fmt.Errorf("copy the goal to thread %s: %w", thread, err)
	}
	return retell.Goal(&goal), nil
}
