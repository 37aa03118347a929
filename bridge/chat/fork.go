package chat

import (
	"context"
	"errors"

	"codexbridge/bridge/codex"
	"codexbridge/bridge/transcript"
)

// NewFork describes a copy of a chat that goes its own way.
type NewFork struct {
	RequestID string `json:"requestId,omitempty" jsonschema:"chosen by the client; a repeat returns the same fork"`
	Through   int    `json:"through,omitempty" jsonschema:"the seq of the last turn's end to be copied; all by default"`
}

// Fork copies an idle chat. Both go on in the same workspace.
func (s *Service) Fork(ctx context.Context, id string, in NewFork) (transcript.Chat, error) {
	forkID, err := chatID(in.RequestID)
	if err != nil {
		return transcript.Chat{}, err
	}
	source, err := s.Transcripts.Get(id)
	if err == nil {
		err = s.provider(source.Chat).offers(forks)
	}
	if err != nil {
		return transcript.Chat{}, err
	}
	session, release, err := s.Codex.Acquire(ctx)
	if err != nil {
		return transcript.Chat{}, err
	}
	defer release()
	identity, _, err := s.Account.Confirm(ctx, session)
	if err != nil {
		return transcript.Chat{}, err
	}

	s.forking.Lock() // so that a repeat finds the first fork
	defer s.forking.Unlock()
	if made, err := s.Transcripts.Get(forkID); err == nil {
		return made.Chat, nil
	}
	source, err = s.Transcripts.Get(id)
	if err == nil && source.State != transcript.Idle {
		err = errBusy
	}
	if err != nil {
		return transcript.Chat{}, err
	}
	through, cut, err := s.Transcripts.ForkPoint(source, in.Through)
	if err != nil {
		return transcript.Chat{}, err
	}
	thread := "" // under another account, the fork's first turn starts afresh and says so
	if source.Thread != "" && s.shared {
		if thread, err = session.Branch(context.WithoutCancel(ctx), source.Thread, cut.Turn); err != nil {
			return transcript.Chat{}, err
		}
	} else if source.Thread != "" && source.Identity == identity {
		terms, _, err := s.terms(source.Chat)
		if err == nil {
			thread, err = forkAtCut(ctx, session, source.Thread, cut, terms)
		}
		if err != nil && !errors.Is(err, codex.ErrNoThread) {
			return transcript.Chat{}, err
		}
	}
	fork, err := s.Transcripts.Fork(source, through, forkID, thread)
	if err != nil && thread != "" {
		err = errors.Join(err, session.DeleteThread(context.WithoutCancel(ctx), thread))
	}
	if err == nil {
		s.copyUndoNews(source.Chat, forkID)
	}
	return fork, err
}
