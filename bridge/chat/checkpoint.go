package chat

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"syscall"
	"time"

	"codexbridge/bridge/codex"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/shell"
	"codexbridge/bridge/transcript"
	"codexbridge/bridge/undo"
	"codexbridge/bridge/workspace"
)

const (
	changesKey = "the changes"
	savingKey  = "the checkpoint"
	// slowCheckpoint is when a checkpoint is worth mentioning, as the first of a large workspace is.
	slowCheckpoint = 2 * time.Second
)

// checkpoint runs before Codex begins, and finish once all of its work has ended.
func (t *codexTurn) checkpoint() (finish func()) {
	news, told := t.undone()
	if news != "" {
		t.context["undo"] = news
	}
	var changes *undo.Turn
	if t.terms.Profile == codex.ProfileEdit && t.message.Intent != transcript.Compact {
		changes = t.saveWorkspace()
	}
	if changes != nil {
		changes.UseGate()
	}
	return func() {
		// Only a message carries context, and only a turn that began has delivered it.
		if intent := t.message.Intent; len(t.turns) > 0 && (intent == "" || intent == transcript.Implement) {
			told()
		}
		if changes != nil {
			t.listChanges(changes)
		}
	}
}

// undone returns what the model has yet to hear of Undo, and what to call once it has.
func (t *turn) undone() (news string, told func()) {
	if t.message.Replaces > 0 {
		t.copyUndoNews(t.chat.Chat, transcript.GetBranchID(t.chat.ID, t.message.ID))
	}
	news, record := t.Undo.News(t.chat.Workspace, t.chat.ID)
	return news, func() {
		if err := record(); err != nil {
			slog.Warn("the model may hear twice of an Undo", "cause", err)
		}
	}
}

func (t *turn) saveWorkspace() *undo.Turn {
	saving, shown := transcript.Item{Kind: transcript.Other, Title: "Saving the workspace for Undo"}, make(chan struct{})
	slow := time.AfterFunc(slowCheckpoint, func() {
		t.live.Open(savingKey, saving)
		close(shown)
	})
	changes, err := t.Undo.Begin(t.chat.Workspace, t.chat.ID, t.message.ID)
	if !slow.Stop() {
		<-shown
		saving.Status = transcript.Completed
		t.live.Close(savingKey, saving)
	}
	if err != nil {
		t.noUndo(err)
	}
	return changes
}

func (t *turn) noUndo(cause error) {
	why := "The log has the cause."
	if p, ok := errors.AsType[*problem.Problem](cause); ok {
		why = p.Message
	} else if errors.Is(cause, syscall.ENOSPC) {
		why = problem.DiskFull.Message
	} else {
		slog.Error("a checkpoint failed", "cause", cause)
	}
	t.notice("This turn's changes to files are not listed and cannot be undone. " + why)
}

// working tells Undo of an item that may write to the workspace.
func (t *codexTurn) working(item *codex.Item, finished bool) {
	switch item.Type {
	case "commandExecution":
		if line, _ := shell.Script(item.Command); !shell.OnlyReads(line) {
			t.Undo.Working(t.chat.Workspace, t.chat.ID, item.ID, nil, finished)
		}
	case "fileChange":
		var paths []string
		for _, change := range item.Changes {
			paths = append(paths, workspace.Landings(t.terms.Workspace, change.Path)...)
			paths = append(paths, workspace.Landings(t.terms.Workspace, cmp.Or(change.Kind.MovePath, change.Path))...)
		}
		if len(paths) > 0 {
			t.Undo.Working(t.chat.Workspace, t.chat.ID, item.ID, paths, finished)
		}
	}
}

func (t *turn) listChanges(changes *undo.Turn) {
	defer changes.Release()
	report, err := changes.End()
	if err != nil {
		t.noUndo(err)
	} else if report.Count > 0 {
		t.live.Close(changesKey, changesItem(changes, report))
		t.live.Save(false) // if it fails, the turn's end tries again
	}
}

func changesItem(turn *undo.Turn, report undo.ChangeReport) transcript.Item {
	title := fmt.Sprintf("Changed %d files", report.Count)
	if report.Count == 1 {
		title = "Changed 1 file"
	}
	return transcript.Item{
		Kind: transcript.Changed, Status: transcript.Completed, Title: title, Text: transcript.Excerpt(undo.Names(report.Files, 20, undo.Quoted)),
		Changes: &transcript.Changes{ID: turn.ID, Count: report.Count},
	}
}

// RecoverChanges lists the changes of the turns that a crash cut off. Call it before Start.
func (s *Service) RecoverChanges() {
	s.Undo.Recover(func(turn *undo.Turn, report undo.ChangeReport) error {
		return s.Transcripts.AddChanges(turn.Chat, turn.Message, changesItem(turn, report))
	})
}

// dropChanges removes what Undo has saved for deleted chats.
func (s *Service) dropChanges() error { return s.Undo.Prune(s.Transcripts) }

// ChangesOf finds the record of the turn that holds the item at seq, or for 0, of the last turn.
func (s *Service) ChangesOf(id string, seq int) (workspace, record string, err error) {
	chat, err := s.getChatForUndo(id, seq == 0)
	if err != nil {
		return "", "", err
	}
	changes, err := s.Transcripts.ChangesAt(id, seq)
	return chat.Workspace, changes.ID, err
}

// ApplyUndo undoes or redoes the file changes of the turn that holds the item at seq, or for 0, of the last turn.
func (s *Service) ApplyUndo(chatID string, seq int, request undo.UndoRequest) (undo.ChangeReport, error) {
	chat, err := s.getChatForUndo(chatID, true)
	if err != nil {
		return undo.ChangeReport{}, err
	}
	if request.Later {
		recordIDs, err := s.Transcripts.ListChangeIDsFrom(chatID, seq)
		if err != nil {
			return undo.ChangeReport{}, err
		}
		return s.Undo.ApplySeries(chat.Workspace, recordIDs, chatID, request)
	}
	changes, err := s.Transcripts.ChangesAt(chatID, seq)
	if err != nil {
		return undo.ChangeReport{}, err
	}
	return s.Undo.Apply(chat.Workspace, changes.ID, chatID, request)
}

func (s *Service) getChatForUndo(chatID string, mustNotBeRunning bool) (transcript.Record, error) {
	chat, err := s.Transcripts.Get(chatID)
	if err != nil {
		return chat, err
	}
	if err := s.unshared(chat.Provider == transcript.Codex, "list or undo a turn's changes"); err != nil {
		return chat, err
	}
	if mustNotBeRunning && chat.State == transcript.Busy {
		return chat, problem.New(problem.Conflict, "busy", "Wait for the chat's turn to end, or stop it first.")
	}
	return chat, nil
}

// Guard returns what watches the turns' commands. Terminals share it, so that whichever it ends learns why.
func (s *Service) Guard() *sandbox.Guard { return &s.guard }
