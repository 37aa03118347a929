package chat

import (
	"context"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/tools"
	"codexbridge/bridge/transcript"
)

// openDoor gives the turn its tools.
func (t *codexTurn) openDoor() error {
	turn := &tools.Turn{
		Chat: t.chat.ID, ID: t.message.ID, Workspace: t.chat.Workspace, Life: t.ctx, Host: t,
		ReadOnly: t.terms.Profile == codex.ProfileObserve, Plan: t.chat.Plan, Unattended: t.job != nil, Home: !t.chat.NoHome,
		FullAuto: t.chat.Mode == transcript.Auto && !t.chat.Plan, ListUserTexts: t.listUserTexts, BeforeWrite: t.enableWrites,
	}
	t.terms.Tools = t.Tools.Open(turn)
	return t.applyHomeMark(t.Tools.OffersHome(turn))
}

// Ask implements tools.Host. Every request that holds up a turn goes through it.
func (t *turn) Ask(ctx context.Context, request ask.Request) (ask.Answer, error) {
	if t.unattended("“" + request.Title + "”") {
		return ask.Answer{}, tools.ErrUnattended
	}
	request.ChatID, request.Asker = t.chat.ID, t.chat.Provider.Name()
	return t.Requests.Ask(ctx, request)
}

// Show implements tools.Host.
func (t *turn) Show(key string, item transcript.Item, files ...[]byte) {
	t.unlessOver(func() {
		if item.Status == transcript.Running {
			t.live.Open(key, item)
		} else {
			t.live.Close(key, item, files...)
		}
	})
}

// Trust implements tools.Host. It returns from an edit only when the workspace has the home mark that the result calls for.
func (t *turn) Trust(edit func(*transcript.Trust)) (transcript.Trust, error) {
	record, err := t.Transcripts.Get(t.chat.ID)
	if err != nil || edit == nil {
		return record.Trust, err
	}
	edited := record.Trust
	edit(&edited)
	if edited != record.Trust { // each home tool call sets HomeRead, and a write costs an fsync
		record, err = t.Transcripts.Update(t.chat.ID, func(r *transcript.Record) { edit(&r.Trust) })
		if err != nil {
			return transcript.Trust{}, err
		}
	}
	return record.Trust, t.propagateHomeMark()
}
