package chat

import (
	"context"
	"time"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/retell"
	"codexbridge/bridge/transcript"
)

// lingering is how long an optional question stays after its turn.
const lingering = time.Hour

// Inquire implements codex.Listener, for the questions that pause a turn.
func (t *codexTurn) Inquire(e *codex.Event) map[string]string {
	request, asking := t.requestFor(e)
	if asking == nil || len(e.Questions) == 0 {
		return nil
	}
	retell.Request(&request, e, nil, "")
	key, item := "a question "+e.ItemID, transcript.Item{Kind: transcript.Question, Status: transcript.Declined, Agent: request.Agent}
	item.Text = ask.Recap(request.Questions, nil)
	t.unlessOver(func() { t.live.Open(key, item) })
	answer, err := t.Ask(asking, request)
	if err != nil {
		return nil
	}
	if answer.Decision == ask.Accept {
		item.Status, item.Text = transcript.Completed, ask.Recap(request.Questions, answer.Answers)
	} else {
		answer.Answers = nil
	}
	t.unlessOver(func() { t.live.Close(key, item) })
	return answer.Answers
}

// suggest posts questions that hold nothing up. To Codex their answer is an
// ordinary message, so it steers the running turn or starts a new one.
func (t *turn) suggest(tenure context.Context, from *codex.Item, agent string) {
	if t.job != nil {
		t.declined.Store(true)
		return
	}
	request := retell.Suggestion(from)
	request.ChatID, request.Agent = t.chat.ID, agent
	withdraw := t.Requests.Post(request, func(answer ask.Answer) (err error) {
		if answer.Decision == ask.Accept {
			_, err = t.Send(t.chat.ID, NewMessage{Text: ask.Recap(request.Questions, answer.Answers), Steer: true})
		}
		return err
	})
	stop := context.AfterFunc(tenure, withdraw) // its text must not reach another account
	context.AfterFunc(t.ctx, func() {
		time.AfterFunc(lingering, func() {
			stop()
			withdraw()
		})
	})
}
