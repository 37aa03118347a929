package chat

import (
	"context"
	"errors"
	"testing"

	"codexbridge/bridge/transcript"
)

// The write comes after markWorkspace has passed the mark to the turn's chat, and before it selects the turns to stop.
func TestTurnWithLiveSearchIsStoppedIfItWritesAfterInheritingTheMark(t *testing.T) {
	service := withWaitingChat(t, &prompt{})
	record, err := service.Transcripts.Create(transcript.Chat{ID: "live", Workspace: "default"})
	succeed(t, err)
	liveTurn := newTurn(service, nil, transcript.Record{Chat: record}, transcript.Message{}, nil)
	liveTurn.exposure.liveSearch.Store(true)
	succeed(t, service.inheritHomeMark("live"))

	err = liveTurn.enableWrites()
	if cause := context.Cause(liveTurn.ctx); !errors.Is(err, errLiveSearchRevoked) || !errors.Is(cause, errLiveSearchRevoked) {
		t.Errorf("enableWrites returned %v and the turn's cause is %v, expected errLiveSearchRevoked for both", err, cause)
	}
}
