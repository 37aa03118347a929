package chat

import (
	"context"
	"errors"

	"codexbridge/bridge/codex"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/transcript"
)

// ErrDetached ends a turn that is no longer followed, and may well go on.
var ErrDetached = errors.New("the connection to the shared server has ended")

var errShared = problem.New(problem.Conflict, "busy", "A turn is running in this chat on the attached server, whose other clients may be following it. Wait for it to end, or stop it, first.")

// Share has converse carry out Codex's turns, on a server that others use too. Call it before Start.
func (s *Service) Share(converse func(Errand) error) {
	s.shared = true
	s.use(transcript.Codex, sharedCodex{ownCodex{s}, converse})
}

type sharedCodex struct {
	ownCodex
	carry func(Errand) error
}

func (c sharedCodex) offers(f feature) error { return c.unshared(f == jobs, "run unattended") }

// unshared refuses what is asked, if that rests on the bridge's own Codex and there is none.
func (s *Service) unshared(asked bool, what string) error {
	if asked && s.shared {
		return problem.New(problem.Conflict, "attached", "The attached app-server's own sandbox and settings apply, so the bridge cannot %s.", what)
	}
	return nil
}

func (c sharedCodex) converse(t *turn) error {
	return c.carry(Errand{Life: t.ctx, Live: t.live, Chat: t.chat, Message: t.message, Nudged: t.nudged, Done: t.done, t: t})
}

// misplaced stands in for the Codex that has a chat's thread, while the bridge runs with the other. The chat stays readable.
type misplaced struct{ shared bool }

func (m misplaced) refusal() error {
	if m.shared {
		return problem.New(problem.Conflict, "not_attached", "This chat is a thread of an attached app-server. Start the bridge with --attach, or continue a copy from the Codex history.")
	}
	return problem.New(problem.Conflict, "attached", "This chat belongs to the bridge's own Codex and sandbox. Start the bridge without --attach to go on with it.")
}

func (misplaced) wake()                  {}
func (m misplaced) offers(feature) error { return m.refusal() }
func (m misplaced) converse(*turn) error { return m.refusal() }

// Join shows a turn that another client has begun. It waits for no slot, since it is running already.
func (s *Service) Join(id string, message transcript.Message) error {
	_, err := s.lockChat(id)
	defer s.mu.Unlock()
	switch {
	case err != nil:
		return err
	case s.life.Err() != nil:
		return errClosing
	case s.running[id] != nil:
		return transcript.ErrRunning
	}
	if err = s.begin(id, message, nil); err == nil {
		s.running[id].joined = true
	}
	return err
}

// An Errand is a turn as a shared server's provider has it.
type Errand struct {
	Life    context.Context // ends when the turn is to be left
	Live    *transcript.Turn
	Chat    transcript.Record
	Message transcript.Message
	Nudged  <-chan struct{} // a message may be waiting to steer it
	Done    <-chan struct{} // its end is on disk

	t *turn
}

// Joined reports whether another client began the turn.
func (e Errand) Joined() bool {
	e.t.mu.Lock()
	defer e.t.mu.Unlock()
	return e.t.joined
}

// Stopped reports whether a person has asked for the work itself to end.
func (e Errand) Stopped() bool { return context.Cause(e.Life) == errStopped }

// Terms returns the chat's choices. A model or effort that it has not chosen is left to the server.
func (e Errand) Terms() (codex.Terms, error) {
	terms, notice, err := e.t.terms(e.Chat.Chat)
	e.t.tell(notice)
	terms.Model, terms.Effort = e.Chat.Model, e.Chat.Effort
	return terms, err
}

// Input returns the turn's message.
func (e Errand) Input() (codex.Input, error) { return e.t.input(e.Message) }

// Afresh says that the chat's thread is gone.
func (e Errand) Afresh() { e.t.tell(noRecord) }

// Unread returns why the message must not be sent to the thread again, or nil.
func (e Errand) Unread(session *codex.Session, thread string) error {
	return e.t.unread(session, thread)
}

// Steer hands over the queued messages that are meant for this turn.
func (e Errand) Steer(session *codex.Session, thread, turn string) error {
	return e.t.steerAt(session, thread, turn)
}

// Note shows what an event says beside the turn's items. Of a finished item
// that is a message of ours it reports true, having shown that too.
func (e Errand) Note(event *codex.Event, item *codex.Item, agent string) (ours bool) {
	t := e.t
	t.unlessOver(func() {
		switch event.Method {
		case codex.ItemStarted:
			t.retried()
		case codex.ItemCompleted:
			if message, steers := t.steering.get(item.ClientID); steers {
				t.live.Steered(message)
				ours = true
			} else if len(item.Questions) > 0 {
				t.suggest(t.life, item, agent)
			}
		default:
			t.remark(event, agent)
		}
	})
	return ours
}

// Result returns why one of a shared server's turns did not complete, or nil. Any client may have stopped it.
func Result(end *codex.Turn) error {
	switch {
	case end.Status == "completed":
		return nil
	case end.Status == "interrupted" && end.Error == nil: // with one, it is Codex that stopped it
		return errStopped
	}
	return explain(end)
}

// EndOf returns the last item of such a turn.
func EndOf(end *codex.Turn) transcript.Item { return describe(Result(end)) }
