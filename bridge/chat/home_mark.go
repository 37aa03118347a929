package chat

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"codexbridge/bridge/codex"
	"codexbridge/bridge/transcript"
)

// The home mark passes from chats to workspaces and back. A workspace is marked before a chat with
// HomeRead can write to it, and each chat that has a turn in a marked workspace gets HomeRead.

var errLiveSearchRevoked = failure("home_data",
	"This turn was ended because it had live web search, and its workspace may now hold data from your home. Retry to go on with cached search.")

// turnExposure records how a turn could move home data.
type turnExposure struct {
	canWrite   atomic.Bool // it can write to the workspace with no further approval
	liveSearch atomic.Bool // its terms have live web search
}

// applyHomeMark runs before the turn's thread is opened. It exchanges the mark with the
// workspace, and downgrades live search if the chat has the mark or offersHome is true.
func (t *codexTurn) applyHomeMark(offersHome bool) error {
	// Stored before the mark is read: markWorkspace writes the mark before it reads this, so one sees the other.
	t.exposure.liveSearch.Store(t.terms.WebSearch == "live" && !offersHome && !t.chat.HomeRead)
	marked, err := t.refreshWorkspaceMark(t.chat.Workspace)
	if err != nil {
		return err
	}
	if marked {
		t.exposure.liveSearch.Store(false)
		if err := t.markWorkspace(t.ctx, t.chat.Workspace); err != nil {
			return err
		}
	}
	trust, err := t.Trust(nil)
	if err != nil {
		return err
	}
	if t.terms.WebSearch == "live" && (trust.HomeRead || offersHome) {
		t.terms.WebSearch = "cached"
		t.exposure.liveSearch.Store(false)
		reason := "This chat has the home tools"
		if trust.HomeRead {
			reason = trust.DescribeHomeMark()
		}
		t.tell(reason + ", so its web search uses OpenAI's cache instead of live pages.")
	}
	if t.terms.Profile == codex.ProfileEdit && !t.terms.AskFirst {
		return t.enableWrites()
	}
	return nil
}

// enableWrites must return nil before the turn can write to its workspace. It holds
// for the rest of the turn, since an approved command can keep running.
func (t *turn) enableWrites() error {
	t.exposure.canWrite.Store(true)
	return t.propagateHomeMark()
}

// propagateHomeMark marks the workspace if the chat has HomeRead and the turn can write.
func (t *turn) propagateHomeMark() error {
	if !t.exposure.canWrite.Load() {
		return nil
	}
	trust, err := t.Trust(nil)
	if err != nil || !trust.HomeRead {
		return err
	}
	if t.exposure.liveSearch.Load() { // it has just inherited the mark, and markWorkspace has yet to stop it
		t.stop(errLiveSearchRevoked)
		return errLiveSearchRevoked
	}
	return t.markWorkspace(t.ctx, t.chat.Workspace)
}

// markWorkspace stores the workspace's mark and passes it to the chats that run there. Codex cannot
// change a running turn's search mode, so it ends each turn with live search, and waits for that.
func (s *Service) markWorkspace(ctx context.Context, name string) error {
	if err := s.saveWorkspaceMark(name); err != nil {
		return err
	}
	turns := s.listRunningTurns(name)
	for _, running := range turns {
		err := s.inheritHomeMark(running.chat.ID)
		// A chat may have ended its turn and been deleted meanwhile.
		if err != nil && slices.Contains(s.listRunningTurns(name), running) {
			return err
		}
	}
	turns = slices.DeleteFunc(turns, func(running *turn) bool { return !running.exposure.liveSearch.Load() })
	for _, running := range turns {
		running.stop(errLiveSearchRevoked)
	}
	for _, running := range turns {
		select {
		case <-running.done:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

func (s *Service) listRunningTurns(workspaceName string) []*turn {
	s.mu.Lock()
	defer s.mu.Unlock()
	var turns []*turn
	for _, running := range s.running {
		if running.chat.Workspace == workspaceName {
			turns = append(turns, running)
		}
	}
	return turns
}

func (s *Service) inheritHomeMark(chatID string) error {
	record, err := s.Transcripts.Get(chatID)
	if err == nil && !record.HomeRead {
		_, err = s.Transcripts.Update(chatID, func(record *transcript.Record) {
			if !record.HomeRead {
				record.HomeRead = true
				record.HomeInherited = true
			}
		})
	}
	if err != nil {
		return fmt.Errorf("pass the home mark to chat %s: %w", chatID, err)
	}
	return nil
}
