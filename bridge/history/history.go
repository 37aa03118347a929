// Package history lists, reads and continues the threads of a person's own
// Codex home. It asks Codex rather than parsing its files, and never writes to that home.
package history

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"codexbridge/bridge/chat"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/transcript"
)

// linger is how long the Codex that reads the home waits for another question.
const linger = time.Minute

// Service reads one Codex home.
type Service struct {
	Chats *chat.Service
	Home  string
	// InPlace is set in attach mode, where the home is the server's. It returns the id of a thread's chat.
	InPlace func(ctx context.Context, thread string) (string, error)

	mu     sync.Mutex // held through each use of the reader
	reader *codex.HomeReader
	idle   *time.Timer
}

// Run returns once ctx has ended and the reader with it.
func (s *Service) Run(ctx context.Context) {
	<-ctx.Done()
	s.rest()
}

func (s *Service) rest() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dismiss()
}

func (s *Service) dismiss() {
	if s.reader != nil {
		s.idle.Stop()
		s.reader.Close()
		s.reader = nil
	}
}

// open returns a Codex that has the home.
func (s *Service) open(ctx context.Context) (*codex.Session, func(), error) {
	if s.InPlace != nil {
		return s.Chats.Codex.Acquire(ctx)
	}
	if info, err := os.Stat(s.Home); err != nil || !info.IsDir() {
		return nil, nil, problem.New(problem.NotFound, "no_codex_home", "There is no Codex home at %s. Name yours with `serve --codex-home`.", s.Home)
	}
	s.mu.Lock()
	if s.reader != nil && s.reader.IsStale() {
		s.dismiss()
	}
	if s.reader == nil {
		reader, err := s.Chats.Codex.OpenHomeReader(ctx, s.Home)
		if err != nil {
			s.mu.Unlock()
			return nil, nil, problem.New(problem.Unavailable, "history_unreadable", "Codex could not read %s: %s", s.Home, problem.DescribeCause(err))
		}
		s.reader = reader
		s.idle = time.AfterFunc(linger, s.rest)
	}
	return s.reader.Session, func() {
		s.idle.Reset(linger)
		s.mu.Unlock()
	}, nil
}

// Explain turns Codex's own refusals into errors for people.
func Explain(err error) error {
	if refusal, ok := errors.AsType[*codex.Refusal](err); ok {
		return problem.New(problem.Unavailable, "codex_error", "%s.", refusal.Error())
	} else if errors.Is(err, codex.ErrNoThread) {
		return problem.New(problem.NotFound, "not_found", "Codex has no thread with that id.")
	}
	return err
}

// ThreadPage is a stretch of a thread.
type ThreadPage struct {
	Thread  PastThread        `json:"thread"`
	Items   []transcript.Item `json:"items" jsonschema:"oldest first, with long outputs cut and no images; seq counts within the page"`
	Before  string            `json:"before,omitempty" jsonschema:"pass as before to get the earlier turns"`
	Confirm string            `json:"confirm,omitempty" jsonschema:"what to confirm before it is continued as a copy"`
}

// Read returns a thread's latest turns, or those before a cursor.
func (s *Service) Read(ctx context.Context, id, before string) (page ThreadPage, err error) {
	cursor, err := base64.RawURLEncoding.DecodeString(before)
	if err != nil {
		return page, problem.New(problem.Invalid, "bad_cursor", "Pass as before what the last page gave.")
	}
	session, release, err := s.open(ctx)
	if err != nil {
		return page, err
	}
	defer release()
	thread, err := session.ReadThread(ctx, id)
	if err != nil {
		return page, Explain(err)
	}
	turns, next, err := session.TurnsBefore(ctx, id, string(cursor))
	page = ThreadPage{Thread: summary(thread), Items: []transcript.Item{}, Before: base64.RawURLEncoding.EncodeToString([]byte(next))}
	if s.InPlace == nil {
		page.Confirm = warning(thread)
	}
	for _, turn := range slices.Backward(turns) {
		for _, item := range pastOf(turn, thread).Items {
			item.Seq = len(page.Items) + 1
			page.Items = append(page.Items, item.Shortened())
		}
	}
	return page, Explain(err)
}

func warning(thread codex.Thread) string {
	return fmt.Sprintf("This makes a copy. The original stays as it is, and gets none of the new turns.\n\n"+
		"The copy works in %q, which becomes a workspace if it can.\n\n"+
		"Your next message sends the whole thread to OpenAI, under the account that is signed in here.", thread.Cwd)
}

// Continuation asks for a thread's chat.
type Continuation struct {
	Copy bool `json:"copy,omitempty" jsonschema:"confirms the import, which is needed outside attach mode"`
}

// Continue returns the chat in which a thread goes on. A repeat returns the same one, unless a copy's original has gone on since.
func (s *Service) Continue(ctx context.Context, id string, in Continuation) (transcript.Chat, error) {
	var chat string
	var err error
	if s.InPlace != nil {
		chat, err = s.InPlace(ctx, id)
	} else {
		chat, err = s.copy(ctx, id, in.Copy)
	}
	if err != nil {
		return transcript.Chat{}, Explain(err)
	}
	record, err := s.Chats.Transcripts.Get(chat)
	return record.Chat, err
}
