package chat

import (
	"context"
	"time"

	"codexbridge/bridge/codex"
	"codexbridge/bridge/transcript"
)

// How long to wait for one of Codex's turns that should be about to start.
const (
	firstTurn = 2 * time.Minute
	nextTurn  = 20 * time.Second // of a goal, or of a new sub-agent
	maybeTurn = 3 * time.Second  // of a sub-agent that got a message, or a goal that has just ended
)

// A strand is one thread's part in a turn: the chat's own, or a sub-agent's.
// All of it is guarded by the turn's state lock.
type strand struct {
	agent       string
	turn        string    // the one that Codex is running, if any
	expected    time.Time // until when another may start
	interrupted time.Time
	asking      context.Context // ends with that turn, and withdraws its requests
	withdraw    context.CancelFunc
}

// expect listens to the thread, and keeps the turn open for a while for work to start there.
func (t *codexTurn) expect(thread, agent string, within time.Duration) {
	s := t.strands[thread]
	if s == nil {
		s = &strand{agent: agent, withdraw: func() {}}
		t.strands[thread] = s
		if running := t.session.Listen(thread, t); running != "" {
			t.began(s, running)
		}
	}
	if s.turn == "" && within > 0 {
		s.expected = time.Now().Add(within)
	}
}

// expectAgents makes the sub-agents that an item tells of part of the turn.
func (t *codexTurn) expectAgents(item *codex.Item) {
	for _, agent := range item.Agents() {
		t.expect(agent.Thread, agent.Name, map[string]time.Duration{codex.AgentStarted: nextTurn, codex.AgentMessaged: maybeTurn}[agent.News])
	}
}

func (t *codexTurn) began(s *strand, id string) {
	if len(t.turns) == 0 {
		t.live.Mark(transcript.Mark{Thread: t.thread, Turn: id})
	}
	s.turn, s.expected, s.interrupted, t.turns[id] = id, time.Time{}, time.Time{}, true
	s.asking, s.withdraw = context.WithCancel(t.ctx)
	t.nudge()
}

func (t *codexTurn) completed(s *strand, end *codex.Turn) {
	s.turn = ""
	s.withdraw()
	switch {
	case s.agent != "" && end.Error != nil:
		t.notice("The sub-agent " + s.agent + " failed: " + said(end.Error))
	case s.agent == "":
		if t.last = end; t.pursuing() {
			s.expected = time.Now().Add(nextTurn)
		}
		if end.Status != "completed" {
			t.stop(t.failure(end)) // its sub-agents and its goal too
		}
	}
	t.nudge()
}

// settled reports whether Codex has nothing running for this turn, and nothing about to.
func (t *codexTurn) settled() bool {
	t.state.Lock()
	defer t.state.Unlock()
	for _, s := range t.strands {
		if s.turn != "" || time.Now().Before(s.expected) {
			return false
		}
	}
	return true
}

// expecting reports whether the turn waits for work to start, and so must see that wait run out.
func (t *codexTurn) expecting() bool {
	t.state.Lock()
	defer t.state.Unlock()
	for _, s := range t.strands {
		if !s.expected.IsZero() {
			return true
		}
	}
	return false
}

// interrupt asks again now and then, since Codex refuses until a turn is under way.
func (t *codexTurn) interrupt() {
	t.state.Lock()
	defer t.state.Unlock()
	for thread, s := range t.strands {
		if limit := time.Now().Add(maybeTurn); s.expected.After(limit) && t.last != nil {
			s.expected = limit
		}
		if s.turn != "" && time.Since(s.interrupted) > time.Second {
			s.interrupted = time.Now()
			go t.session.Interrupt(t.life, thread, s.turn)
		}
	}
}

// result is why the settled turn did not complete, or nil.
func (t *codexTurn) result() error {
	t.state.Lock()
	defer t.state.Unlock()
	cause, interrupted := context.Cause(t.ctx), t.goal != nil
	for _, s := range t.strands {
		interrupted = interrupted || !s.interrupted.IsZero()
	}
	switch {
	case cause == errStopped && t.last != nil && !interrupted:
		return nil // a Stop that came too late spoils nothing
	case cause == nil && t.last == nil:
		return failure("codex_error", "Codex did not begin the turn.")
	}
	return cause
}
