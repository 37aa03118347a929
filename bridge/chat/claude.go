package chat

import (
	"cmp"
	"context"
	"time"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/claude"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/transcript"
	"codexbridge/bridge/workspace"
)

// claudeCode is the provider whose turns run on the user's own Claude Code, under its permissions.
type claudeCode struct{ *claude.Program }

// UseClaude lets chats choose Claude Code. Call it before Start.
func (s *Service) UseClaude(program *claude.Program) { s.use(transcript.Claude, claudeCode{program}) }

func (c claudeCode) refusal() error {
	_, err := c.Locate()
	return err
}

func (claudeCode) wake() {}

func (claudeCode) offers(f feature) error {
	return problem.New(problem.Conflict, "codex_only", "This chat is Claude Code's, and %s are for Codex alone.", f)
}

func (c claudeCode) converse(t *turn) error {
	dir, err := t.Workspaces.Prepare(t.chat.Workspace)
	if err != nil {
		return err
	}
	in, err := t.input(t.message)
	if err != nil {
		return err
	}
	session := t.chat.Session
	if session != "" {
		if kept, err := c.Has(session); err != nil {
			return err
		} else if !kept {
			session = ""
			t.notice("Claude Code has no record of this conversation, so it starts afresh here and does not see the messages above.")
		}
	}
	t.DB.Reserve()
	news, told := t.undone()
	if changes := t.saveWorkspace(); changes != nil {
		changes.UseCheckpoints()
		defer t.listChanges(changes)
	}
	if err := context.Cause(t.ctx); err != nil {
		return err
	}
	ct, ended := claudeTurn{t, dir}, make(chan error)
	go func() {
		ended <- c.Run(t.ctx, claude.Turn{
			Dir: dir, Session: session, Model: t.chat.Model, Text: in.Text, Note: news, Images: in.Images,
			Items: t.live, Began: ct.began, Working: ct.working, BeforeWrite: ct.saveCheckpoint, Ask: ct.permit,
		})
	}()
	if err := t.saveUntil(ended); err != nil {
		return err
	}
	told()
	return nil
}

// saveUntil saves the turn's items as they come, and returns what ended gives.
func (t *turn) saveUntil(ended <-chan error) error {
	for tick := time.Tick(transcript.PartialInterval); ; {
		var err error
		select {
		case <-t.live.Due():
			err = t.live.Save(false)
		case <-tick:
			err = t.live.Save(true)
		case err := <-ended:
			return err
		}
		if err != nil {
			t.stop(err)
		}
	}
}

type claudeTurn struct {
	*turn
	dir string
}

func (t claudeTurn) began(session string) {
	if _, err := t.Transcripts.Update(t.chat.ID, func(r *transcript.Record) { r.Session = cmp.Or(session, r.Session) }); err != nil {
		t.stop(err)
	}
}

func (t claudeTurn) working(call, path string, done bool) {
	if path == "" {
		t.Undo.Working(t.chat.Workspace, t.chat.ID, call, nil, done)
	} else if paths := workspace.Landings(t.dir, path); len(paths) > 0 {
		t.Undo.Working(t.chat.Workspace, t.chat.ID, call, paths, done)
	}
}

func (t claudeTurn) saveCheckpoint(callID, path string) {
	if path == "" {
		t.Undo.Checkpoint(t.chat.Workspace, t.chat.ID, callID, nil)
	} else if paths := workspace.Landings(t.dir, path); len(paths) > 0 {
		t.Undo.Checkpoint(t.chat.Workspace, t.chat.ID, callID, paths)
	}
}

// permit asks a person. Accepting the rest of a turn covers its commands, and its edits inside the workspace.
func (t claudeTurn) permit(ctx context.Context, request ask.Request, path string) ask.Answer {
	declined := ask.Answer{Decision: ask.Decline}
	if request.Kind != ask.Command && request.Kind != ask.Patch {
		if answer, err := t.Ask(ctx, request); err == nil {
			return answer
		}
		return declined
	}
	inside := func() bool { return path == "" || workspace.Writable(t.dir, path) }
	wasInside := inside()
	if !wasInside {
		request.Offers = []ask.Decision{ask.Accept, ask.Decline}
		request.Notes = append(request.Notes, "This file lies outside the workspace, behind a link, or in a protected folder. All that it holds now may not be shown.")
	} else if path != "" {
		request.Notes = append(request.Notes, "Allowing all this turn also lets Claude run commands outside the sandbox.")
	}
	// A person can take long enough for a sandboxed command to have made the file a link.
	if wasInside && t.approved.Load() || t.askPerson(ctx, request) && inside() == wasInside {
		return ask.Answer{Decision: ask.Accept}
	}
	return declined
}
