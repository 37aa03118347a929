package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"

	"codexbridge/bridge/chat"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/transcript"
)

// NewChat makes an empty chat for a thread, in the workspace of its folder, or
// else in the default one. The same request gives the same chat.
func NewChat(chats *chat.Service, thread codex.Thread, request string) (transcript.Record, error) {
	workspace, err := chats.Workspaces.Adopt(thread.Cwd)
	if err != nil {
		slog.Debug("a thread's folder cannot be a workspace", "cause", err)
		workspace = ""
	}
	made, err := chats.Create(chat.NewChat{RequestID: request, Workspace: workspace})
	if err != nil {
		return transcript.Record{}, err
	}
	return chats.Transcripts.Update(made.ID, func(r *transcript.Record) {
		r.Title = cmp.Or(r.Title, transcript.TitleOf(thread.Name, thread.Preview))
	})
}

func (s *Service) copy(ctx context.Context, id string, confirmed bool) (string, error) {
	reader, release, err := s.open(ctx)
	if err != nil {
		return "", err
	}
	defer release() // which also keeps a repeat waiting
	thread, err := reader.ReadThread(ctx, id)
	if err != nil {
		return "", err
	} else if !confirmed {
		return "", problem.New(problem.Conflict, "confirm_copy", "%s", warning(thread))
	}
	own, done, err := s.Chats.Codex.Acquire(ctx)
	if err != nil {
		return "", err
	}
	defer done()
	identity, _, err := s.Chats.Account.Confirm(ctx, own)
	if err != nil {
		return "", err
	}
	record, err := NewChat(s.Chats, thread, fmt.Sprintf("copy-%s-%d", thread.ID, thread.UpdatedAt))
	if err != nil {
		return "", err
	}
	ctx = context.WithoutCancel(ctx)
	if record.Thread == "" {
		if record, err = s.fork(ctx, own, thread, record, identity); err != nil {
			return "", errors.Join(err, s.Chats.Delete(ctx, record.ID))
		}
	} else if record.Imported {
		return record.ID, nil
	}
	if err := CatchUp(ctx, reader, thread, s.Chats.Transcripts, record, ""); err != nil {
		return "", err
	}
	_, err = s.Chats.Transcripts.Update(record.ID, func(r *transcript.Record) { r.Imported = true })
	return record.ID, err
}

// fork gives the chat a thread of its own with the original's history.
func (s *Service) fork(ctx context.Context, own *codex.Session, thread codex.Thread, record transcript.Record, identity string) (transcript.Record, error) {
	dir, err := s.Chats.Workspaces.Prepare(record.Workspace)
	if err != nil {
		return record, err
	}
	fork, bases, err := own.Import(ctx, s.Home, thread, codex.Terms{Workspace: dir, Profile: codex.ProfileObserve, WebSearch: "disabled"})
	if err = cmp.Or(err, s.Chats.Transcripts.Depend(record.ID, bases)); err != nil {
		return record, problem.New(problem.Unavailable, "import_failed", "The thread could not be copied: %s.", problem.DescribeCause(err))
	}
	record.Thread, record.Identity = fork, identity
	_, err = s.Chats.Transcripts.Update(record.ID, func(r *transcript.Record) { r.Thread, r.Identity = fork, identity })
	return record, err
}
