package codex

import (
	"context"
	"encoding/json"
)

// Input is a person's message. Images are data URLs: given a path, Codex would
// read it outside the sandbox.
type Input struct {
	ID     string
	Text   string
	Images []string
	// Context is said in the developer's name, and Quoted is shown as tools' outputs, both by subject.
	// Unless Context is nil, they replace what the thread holds on to; Codex sends the model only what is new.
	Context, Quoted map[string]string
	Schema          json.RawMessage // of the final answer; it counts only when a turn starts
}

func (in Input) into(params table) table {
	var parts []table
	for _, url := range in.Images {
		parts = append(parts, table{"type": "image", "url": url})
	}
	if in.Text != "" {
		parts = append(parts, table{"type": "text", "text": in.Text})
	}
	params["input"], params["clientUserMessageId"] = parts, in.ID
	if in.Context != nil {
		context := table{}
		for kind, texts := range map[string]map[string]string{"application": in.Context, "untrusted": in.Quoted} {
			for subject, text := range texts {
				context[subject] = table{"kind": kind, "value": text}
			}
		}
		params["additionalContext"] = context
	}
	return params
}

// StartTurn sends a message. A TurnStarted event follows.
func (s *Session) StartTurn(ctx context.Context, thread string, in Input, terms Terms) error {
	params := table{"threadId": thread}
	if s.swapTerms(thread, terms) != terms { // Codex takes 10 ms over settings, even unchanged ones
		params = terms.settings(thread)
	}
	if terms.Program != "" {
		params["cyberAccessProgram"] = terms.Program
	}
	if in.Schema != nil {
		params["outputSchema"] = in.Schema
	}
	err := s.call(ctx, "turn/start", in.into(params), nil)
	if err != nil {
		s.swapTerms(thread, Terms{})
	}
	return err
}

// swapTerms records the terms that the thread is being given, and returns those that it had.
func (s *Session) swapTerms(thread string, terms Terms) (old Terms) {
	s.mu.Lock()
	defer s.mu.Unlock()
	old, s.applied[thread] = s.applied[thread], terms
	return old
}

// Steer adds a message to a running turn. Codex announces it as an item when it reads it.
func (s *Session) Steer(ctx context.Context, thread, turn string, in Input) error {
	return s.call(ctx, "turn/steer", in.into(table{"threadId": thread, "expectedTurnId": turn}), nil)
}

// Configure sets the terms of the turns that Codex starts by itself.
func (s *Session) Configure(ctx context.Context, thread string, terms Terms) error {
	s.swapTerms(thread, Terms{})
	return s.call(ctx, "thread/settings/update", terms.settings(thread), nil)
}

// Compact starts a turn in which Codex shortens the thread's history.
func (s *Session) Compact(ctx context.Context, thread string) error {
	return s.call(ctx, "thread/compact/start", table{"threadId": thread}, nil)
}

// Interrupt asks Codex to end the turn. Its commands go on until EndCommands.
func (s *Session) Interrupt(ctx context.Context, thread, turn string) error {
	return s.call(ctx, "turn/interrupt", table{"threadId": thread, "turnId": turn}, nil)
}

// EndCommands kills the commands that the thread has left running.
func (s *Session) EndCommands(ctx context.Context, thread string) error {
	if err := s.call(ctx, "thread/backgroundTerminals/clean", table{"threadId": thread}, nil); missing(err) != ErrNoThread {
		return err
	}
	return nil
}
