package chat

import (
	"fmt"

	"codexbridge/bridge/codex"
	"codexbridge/bridge/retell"
	"codexbridge/bridge/transcript"
)

// Keys of our own items. Codex's ids hold no space.
const (
	noticeKey    = "a notice"
	retryKey     = "a retry"
	checklistKey = "the checklist of "
)

// Notified implements codex.Listener.
func (t *codexTurn) Notified(e *codex.Event) {
	t.state.Lock()
	defer t.state.Unlock()
	s := t.strands[e.ThreadID]
	if t.over || !t.concerns(s, e) {
		return
	}
	switch e.Method {
	case codex.AnswerDelta, codex.SummaryDelta, codex.PlanDelta, codex.OutputDelta:
		t.live.Append(e.ItemID, e.Delta)
	case codex.SummaryPart:
		if e.SummaryIndex > 0 {
			t.live.Append(e.ItemID, "\n\n")
		}
	case codex.ItemStarted, codex.ItemCompleted:
		if e.Item != nil {
			t.record(s, e.Item, e.Method == codex.ItemCompleted)
		}
	case codex.GoalUpdated, codex.GoalCleared:
		if s.agent == "" {
			t.noteGoal(s, e.Goal)
		} else if e.Goal != nil && e.Goal.Status == codex.GoalActive {
			t.stop(failure("agent_goal", "The sub-agent %s set itself a goal, which cannot be given a budget, so the turn was ended.", s.agent))
		}
	case codex.TurnStarted:
		t.began(s, e.TurnID)
	case codex.TurnCompleted:
		if e.Turn != nil {
			t.completed(s, e.Turn)
		}
	default:
		t.remark(e, s.agent)
	}
}

// remark shows what an event says beside the turn's items.
func (t *turn) remark(e *codex.Event, agent string) {
	switch e.Method {
	case codex.ChecklistUpdated:
		t.checklist(e, agent)
	case codex.TokensUsed:
		t.measure(e, agent)
	case codex.Warned, codex.ReviewerWarned:
		t.notice(translateCodexError(e.Message))
	case codex.Rerouted:
		t.notice(fmt.Sprintf("OpenAI passed this turn from %s to %s.", e.FromModel, e.ToModel))
	case codex.Errored:
		t.retry(e)
	}
}

func (t *turn) checklist(e *codex.Event, agent string) {
	item := transcript.Item{Kind: transcript.Checklist, Text: e.Explanation, Agent: agent}
	for _, step := range e.Plan {
		item.Steps = append(item.Steps, transcript.Step{Text: step.Step, Status: step.Status})
	}
	t.live.Open(checklistKey+e.ThreadID, item)
}

func (t *turn) measure(e *codex.Event, agent string) {
	if usage := e.TokenUsage; usage != nil && agent == "" {
		t.live.Amend(func(r *transcript.Record) {
			r.ContextUsed, r.ContextSize = usage.Last.TotalTokens, usage.ModelContextWindow
		})
	}
}

func (t *turn) retry(e *codex.Event) {
	if e.WillRetry && e.Error != nil {
		t.retrying = true
		t.live.Open(retryKey, transcript.Item{Kind: transcript.Notice, Text: describeRetry(e.Error)})
	}
}

func (t *turn) retried() {
	if t.retrying {
		t.retrying = false
		t.live.Close(retryKey, transcript.Item{Kind: transcript.Notice, Status: transcript.Completed, Text: "The connection to OpenAI failed, and Codex tried again."})
	}
}

// concerns passes over the last words of an earlier turn's commands. What a
// script of an earlier turn starts now is this turn's to show and to end.
func (t *codexTurn) concerns(s *strand, e *codex.Event) bool {
	item := e.ItemID
	if e.Item != nil {
		item = e.Item.ID
	}
	return e.TurnID == s.turn || e.TurnID == "" || t.turns[e.TurnID] || e.Method == codex.TurnStarted || e.Method == codex.ItemStarted || t.unfinished[item] != nil
}

func (t *turn) notice(text string) {
	if text != "" {
		t.live.Close(noticeKey, transcript.Item{Kind: transcript.Notice, Status: transcript.Completed, Text: text})
	}
}

func (t *codexTurn) record(s *strand, from *codex.Item, finished bool) {
	t.working(from, finished)
	if from.Type == "userMessage" {
		if message, steers := t.steering.get(from.ClientID); steers && finished {
			t.live.Steered(message)
		}
		return
	}
	t.retried()
	if from.Type == "mcpToolCall" { // the door shows its own calls, even those that are cut off
		return
	}
	item, images := retell.Item(from, t.terms.Workspace)
	item.Agent = s.agent
	if from.AgentThreadID != "" { // news of a sub-agent is whole at once, and its second half may come too late
		if !finished {
			t.live.Close(from.ID, item)
			t.expectAgents(from)
		}
		return
	}
	if !finished {
		t.unfinished[from.ID] = from
		if t.live.Open(from.ID, item); from.Command != "" {
			t.nudge() // to watch it
		}
		return
	}
	delete(t.unfinished, from.ID)
	t.live.Close(from.ID, item, images...)
	t.expectAgents(from)
	if len(from.Questions) > 0 {
		t.suggest(t.tenure, from, item.Agent)
	}
	if from.ExitCode != nil {
		if err := t.watch.Exited(*from.ExitCode); err != nil {
			t.stop(err)
		}
	}
}
