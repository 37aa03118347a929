package chat

import (
	"cmp"
	"errors"
	"log/slog"
	"slices"
	"sync"

	"codexbridge/bridge/codex"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/transcript"
)

// A steering message waits in the queue like any other, and leaves it only when
// Codex reports having read it. So if the turn ends first, it simply runs next,
// unless Codex's own record shows that a crash has only swallowed the report.

var errAlreadyRead = errors.New("the message has steered an earlier turn")

// unread returns errAlreadyRead if the turn's message was meant to steer an earlier one, and has.
func (t *turn) unread(session *codex.Session, thread string) error {
	m := t.message
	if m.Steers == "" || thread != t.chat.Thread {
		return nil
	}
	var read error
	err := session.Turns(t.ctx, thread, false, func(turn codex.PastTurn) bool {
		said := messagesIn(turn)
		// One that has been edited since is new.
		if slices.ContainsFunc(said, func(step codex.Step) bool { return step.ClientID == m.ID && step.Text == m.Text }) {
			read = errAlreadyRead
		}
		return read == nil && (len(said) == 0 || said[0].ClientID != m.Steers)
	})
	if _, refused := errors.AsType[*codex.Refusal](err); refused || errors.Is(err, codex.ErrNoThread) {
		return read // as of a thread that has had no turn
	}
	return cmp.Or(read, err)
}

// A handover holds the steering messages that a turn has given its provider, by id.
type handover struct{ messages sync.Map }

func (h *handover) get(id string) (transcript.Message, bool) {
	held, found := h.messages.Load(id)
	message, _ := held.(transcript.Message)
	return message, found
}

// holds reports whether the message has been handed over by this turn, which may be nil.
func (t *turn) holds(id string) (held bool) {
	if t != nil {
		_, held = t.steering.get(id)
	}
	return held
}

// steerable reports whether a person's message can join the turn, which may be nil.
func (t *turn) steerable() bool {
	return t != nil && t.job == nil && t.chat.Provider == transcript.Codex
}

// Revision changes a queued message.
type Revision struct {
	Text  *string `json:"text,omitempty"`
	Steer bool    `json:"steer,omitempty" jsonschema:"join the running turn now"`
}

var errTaken = problem.New(problem.Conflict, "already_sent", "Codex already has that message.")

// Revise edits a message that has not begun.
func (s *Service) Revise(id, message string, in Revision) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.running[id]
	if t.holds(message) {
		return errTaken
	}
	return s.Transcripts.Requeue(id, message, func(m *transcript.Message) error {
		if set(&m.Text, in.Text); in.Steer && t.steerable() {
			m.Steers = t.message.ID
			t.nudge() // it looks at the queue once we let go of the lock
		}
		return check(*m, in.Steer)
	})
}

// Withdraw removes a message that has not begun.
func (s *Service) Withdraw(id, message string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running[id].holds(message) {
		return errTaken
	}
	if err := s.Transcripts.Dequeue(id, message); err != nil {
		return err
	}
	if s.isHeldLocked(id, message) {
		s.join(id) // the messages behind it may start now
	}
	return nil
}

// steer hands Codex the queued messages that are meant for this turn, once it is running.
func (t *codexTurn) steer() error {
	t.state.Lock()
	running := t.strands[t.thread].turn
	t.state.Unlock()
	return t.steerAt(t.session, t.thread, running)
}

func (t *turn) steerAt(session *codex.Session, thread, running string) error {
	if running == "" || t.ctx.Err() != nil {
		return nil
	}
	messages, err := t.takeSteering()
	for _, m := range messages {
		in, err := t.input(m)
		if err == nil {
			err = session.Steer(t.life, thread, running, in)
		}
		if err != nil {
			slog.Debug("a message could not steer its turn, and waits", "cause", err)
			t.steering.messages.Delete(m.ID)
		}
	}
	return err
}

// takeSteering puts those messages beyond editing.
func (t *turn) takeSteering() ([]transcript.Message, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	queue, err := t.Transcripts.Queue(t.chat.ID)
	queue = slices.DeleteFunc(queue, func(m transcript.Message) bool {
		return m.Steers != t.message.ID || t.holds(m.ID) || t.isHeldLocked(t.chat.ID, m.ID)
	})
	for _, m := range queue {
		t.steering.messages.Store(m.ID, m)
	}
	return queue, err
}
