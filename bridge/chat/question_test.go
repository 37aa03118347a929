package chat

import (
	"encoding/json"
	"testing"
	"testing/synctest"
	"time"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/transcript"
)

func TestOptionalQuestionStaysForAnHourAfterItsTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		board := new(ask.Board)
		asking := &codexTurn{turn: newTurn(&Service{Requests: board, life: t.Context()}, nil, transcript.Record{}, transcript.Message{}, nil)}
		var item codex.Item
		if err := json.Unmarshal([]byte(`{"questions": [{"title": "Which?"}]}`), &item); err != nil {
			t.Fatal(err)
		}
		asking.tenure = t.Context()
		asking.suggest(asking.tenure, &item, "")
		expectAfter := func(passed time.Duration, open int) {
			t.Helper()
			time.Sleep(passed)
			synctest.Wait()
			if got := len(board.List()); got != open {
				t.Fatalf("%d questions are open, want %d", got, open)
			}
		}
		expectAfter(3*time.Hour, 1)
		asking.stop(nil)
		expectAfter(59*time.Minute, 1)
		expectAfter(2*time.Minute, 0)
	})
}
