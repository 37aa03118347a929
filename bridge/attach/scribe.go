package attach

import (
	"codexbridge/bridge/chat"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/feed"
	"codexbridge/bridge/retell"
	"codexbridge/bridge/transcript"
)

// A scribe writes one of the server's turns into a chat, with what its
// sub-agents do meanwhile. It is guarded by the link's lock.
type scribe struct {
	chat.Errand
	link    *link
	thread  *thread
	turn    string // empty until a goal's or a compaction's has begun
	end     *codex.Turn
	changed feed.Signal

	agents  map[string]string // their names, by thread
	running map[string]string // their turns, by thread
	open    map[string]bool
	done    map[string]bool // what is read and what is heard can overlap
}

func (l *link) newScribe(e chat.Errand, t *thread) *scribe {
	return &scribe{
		Errand: e, link: l, thread: t, changed: feed.NewSignal(),
		agents: map[string]string{}, running: map[string]string{}, open: map[string]bool{}, done: map[string]bool{},
	}
}

// begin names the turn, and writes down the steps that it has taken unheard.
func (s *scribe) begin(turn string, steps []codex.Step) {
	s.turn = turn
	s.Live.Mark(transcript.Mark{Thread: s.thread.id, Turn: turn})
	for i := range steps {
		s.record(&steps[i], "", steps[i].Status != "inProgress" && (steps[i].StartedAtMs == 0 || steps[i].CompletedAtMs > 0))
	}
	s.changed.Raise()
}

// streamed are the kinds of item whose text comes in pieces, by the method of those.
var streamed = map[string]transcript.ItemKind{
	codex.AnswerDelta: transcript.Answer, codex.SummaryDelta: transcript.Reasoning, codex.PlanDelta: transcript.Plan, codex.OutputDelta: transcript.Command,
}

// hear reports false for the events of another turn.
func (s *scribe) hear(n *codex.News) bool {
	agent, own := s.agents[n.ThreadID], n.ThreadID == s.thread.id
	if own && s.turn == "" && n.Method == codex.TurnStarted {
		s.begin(n.TurnID, nil)
	}
	if own && n.TurnID != "" && n.TurnID != s.turn {
		return false
	}
	if kind := streamed[n.Method]; kind != "" {
		if !s.open[n.ItemID] && !s.done[n.ItemID] { // joined midway: the finished item brings its start
			s.open[n.ItemID] = true
			s.Live.Open(n.ItemID, transcript.Item{Kind: kind, Agent: agent})
		}
		s.Live.Append(n.ItemID, n.Delta)
		return true
	}
	switch n.Method {
	case codex.SummaryPart:
		if n.SummaryIndex > 0 {
			s.Live.Append(n.ItemID, "\n\n")
		}
	case codex.ItemStarted, codex.ItemCompleted:
		if n.Item != nil && !s.done[n.Item.ID] && !s.Note(&n.Event, &n.Item.Item, agent) {
			s.record(n.Item, agent, n.Method == codex.ItemCompleted)
		}
	case codex.GoalUpdated, codex.GoalCleared:
		if own {
			s.Live.ShowGoal(retell.Goal(n.Goal))
		}
	case codex.TurnStarted:
		s.running[n.ThreadID] = n.TurnID
	case codex.TurnCompleted:
		if delete(s.running, n.ThreadID); own {
			s.end = n.Turn
			s.Live.Mark(transcript.Mark{Thread: s.thread.id, Turn: s.turn, Whole: true})
			s.changed.Raise()
		}
	default:
		s.Note(&n.Event, nil, agent)
	}
	return true
}

func (s *scribe) record(step *codex.Step, agent string, finished bool) {
	message := step.Type == "userMessage"
	if s.done[step.ID] || message && (!finished || agent != "" || step.ClientID == s.Message.ID) {
		return
	}
	item, images := retell.Step(step, s.thread.dir)
	item.Agent = agent
	if !finished && step.AgentThreadID == "" { // news of a sub-agent is whole at once
		if !s.open[step.ID] {
			s.Live.Open(step.ID, item)
		}
		s.open[step.ID] = true
		return
	}
	delete(s.open, step.ID)
	s.done[step.ID] = true
	s.Live.Close(step.ID, item, images...)
	for _, sub := range step.Agents() {
		if sub.Thread != s.thread.id && s.agents[sub.Thread] == "" {
			s.agents[sub.Thread] = sub.Name
			s.link.thread(sub.Thread).assign(s)
		}
	}
}

// retire ends all that the scribe hears.
func (s *scribe) retire() {
	s.thread.scribe, s.thread.ran = nil, false // work that has been shown must not bring back a chat that is then deleted
	for id := range s.agents {
		if t := s.link.thread(id); t.scribe == s {
			t.scribe = nil
			s.link.nudge(t)
		}
	}
}
