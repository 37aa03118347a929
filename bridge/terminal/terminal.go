// Package terminal gives a person a shell in a chat's workspace, confined as
// the model's commands are.
//
// A chat has at most one, and one client is attached to it at a time. Its output
// is held only in memory. Input is passed on once, in order, and never replayed.
// When the shell ends, so does everything that it started.
package terminal

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"codexbridge/bridge/codex"
	"codexbridge/bridge/feed"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/transcript"
	"codexbridge/bridge/workspace"
)

const (
	maxOpen = 3
	// IdleLimit is how long a terminal lasts with no input or output.
	IdleLimit = 30 * time.Minute
	// DetachedLimit is how long one waits to be reattached.
	DetachedLimit = 10 * time.Minute
)

func refusal(code, format string, args ...any) *problem.Problem {
	return problem.New(problem.Conflict, code, format, args...)
}

var (
	errObserve  = refusal("observe", "A terminal can change files, and this chat is in Observe mode. Switch it to Edit or Full auto.")
	errArchived = refusal("archived", "An archived chat has no terminal. Restore the chat first.")
	errTooMany  = refusal("too_many_terminals", "Up to %d terminals are open at once. Close one first.", maxOpen)
	errClosed   = refusal("closed", "The terminal was closed.")
	errStopping = problem.New(problem.Unavailable, "closing", "Codex Bridge has stopped, which ends its terminals.")
	errUnproved = problem.New(problem.Unavailable, string(codex.Starting), "The sandbox is still being checked. Try again in a moment.")
	errGone     = problem.New(problem.NotFound, "no_terminal", "The terminal has ended.")
)

// Readiness is the standing of the sandbox's proof.
type Readiness interface {
	Health() codex.Health
	Watch(*feed.Reader) (leave func())
}

// Service holds the open terminals. Set its fields before use.
type Service struct {
	Sandbox       *sandbox.Sandbox
	Guard         *sandbox.Guard
	Readiness     Readiness
	Workspaces    *workspace.Folders
	Transcripts   *transcript.Store
	Changed       func() // called when one has opened or ended
	IdleLimit     time.Duration
	DetachedLimit time.Duration

	opening sync.Mutex // held while one starts
	shells  sync.WaitGroup

	mu      sync.Mutex
	open    []*shell
	stirred map[string]bool // workspaces in which one has ended since Stirred was asked
	stopped bool
}

// Terminal is an open shell.
type Terminal struct {
	ID       string    `json:"id"`
	ChatID   string    `json:"chatId"`
	OpenedAt time.Time `json:"openedAt"`
}

// TerminalSize is in characters. It is held between 20 by 2 and 300 by 100.
type TerminalSize struct {
	Cols int `json:"cols"`
	Rows int `json:"rows"`
}

// Run ends every terminal when ctx does.
func (s *Service) Run(ctx context.Context) {
	<-ctx.Done()
	s.opening.Lock()
	s.stopped = true
	s.opening.Unlock()
	for _, sh := range s.all() {
		sh.end(errStopping)
	}
	s.shells.Wait()
}

func (s *Service) all() []*shell {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.open)
}

func (s *Service) find(which func(*shell) bool) *shell {
	all := s.all()
	if i := slices.IndexFunc(all, which); i >= 0 {
		return all[i]
	}
	return nil
}

// List returns the open terminals, oldest first.
func (s *Service) List() []Terminal {
	list := []Terminal{}
	for _, sh := range s.all() {
		list = append(list, sh.Terminal)
	}
	return list
}

// permitted returns the chat's workspace, or why it can have no terminal.
func (s *Service) permitted(chat string) (workspace string, err error) {
	record, err := s.Transcripts.Get(chat)
	health := s.Readiness.Health()
	switch {
	case err != nil:
		return "", err
	case record.Archived:
		return "", errArchived
	case record.Mode == transcript.Observe:
		return "", errObserve
	case health.Reason == codex.SandboxUnavailable:
		return "", problem.New(problem.Unavailable, string(health.Reason), "%s", health.Message)
	}
	return record.Workspace, nil
}

// Open returns the chat's terminal, and starts one if there is none.
func (s *Service) Open(chat string, size TerminalSize) (Terminal, error) {
	s.opening.Lock()
	defer s.opening.Unlock()
	name, err := s.permitted(chat)
	if err != nil {
		return Terminal{}, err
	}
	if sh := s.find(func(sh *shell) bool { return sh.ChatID == chat }); sh != nil && sh.life.Err() == nil {
		return sh.Terminal, nil
	} else if sh != nil {
		<-sh.gone
	}
	switch health := s.Readiness.Health(); {
	case s.stopped:
		return Terminal{}, errStopping
	case health.Reason == codex.Starting:
		return Terminal{}, errUnproved
	case !health.Ready:
		return Terminal{}, problem.New(problem.Unavailable, string(health.Reason), "%s", health.Message)
	case len(s.all()) >= maxOpen:
		return Terminal{}, errTooMany
	}
	sh := newShell(s, Terminal{uuid.NewString(), chat, time.Now().UTC()}, name)
	if err := sh.start(size); err != nil {
		sh.end(err)
		return Terminal{}, err
	}
	s.mu.Lock()
	s.open = append(s.open, sh)
	s.mu.Unlock()
	s.shells.Go(func() {
		sh.run()
		s.remove(sh)
	})
	s.Changed()
	return sh.Terminal, nil
}

func (s *Service) remove(sh *shell) {
	s.mu.Lock()
	s.open = slices.DeleteFunc(s.open, func(other *shell) bool { return other == sh })
	if s.stirred == nil {
		s.stirred = map[string]bool{}
	}
	s.stirred[sh.workspace] = s.stirred[sh.workspace] || sh.stirred.Load()
	s.mu.Unlock()
	close(sh.gone)
	s.Changed()
}

// Close returns once the terminal and all that it started have been ended.
func (s *Service) Close(id string) error {
	sh := s.find(func(sh *shell) bool { return sh.ID == id })
	if sh == nil {
		return errGone
	}
	sh.end(errClosed)
	<-sh.gone
	return nil
}

// guard ends the terminal when its chat, or the sandbox, no longer allows one.
func (s *Service) guard(sh *shell) {
	for sh.life.Err() == nil {
		ctx, drop := context.WithCancelCause(sh.life)
		events := feed.NewReader(ctx, drop)
		unwatch := s.Readiness.Watch(events)
		unlist, err := s.Transcripts.WatchList(events)
		if err == nil {
			// Which event it was does not matter, and the first is a snapshot.
			for _, over := events.Next(); over == nil && err == nil; _, over = events.Next() {
				if _, err = s.permitted(sh.ChatID); err != nil {
					drop(err)
				}
			}
			unlist()
		}
		unwatch()
		drop(nil)
		if p, ok := errors.AsType[*problem.Problem](err); ok && p.Kind == problem.NotFound {
			err = refusal("chat_deleted", "The terminal's chat was deleted.")
		}
		if err != nil {
			sh.end(err)
		}
	}
}

// OpenIn reports whether a terminal is open in the workspace.
func (s *Service) OpenIn(workspace string) bool {
	return s.find(func(sh *shell) bool { return sh.workspace == workspace }) != nil
}

// Stirred reports whether a terminal may have written to the workspace since this was last asked.
func (s *Service) Stirred(workspace string) (stirred bool) {
	for _, sh := range s.all() {
		if sh.workspace == workspace {
			stirred = cmp.Or(sh.stirred.Swap(!sh.resting()), sh.stirred.Load(), stirred)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	stirred = stirred || s.stirred[workspace]
	delete(s.stirred, workspace)
	return stirred
}

// Dependent keeps a workspace in place while a terminal is open in it.
func (s *Service) Dependent() workspace.Dependent {
	return workspace.Dependent{Busy: func(name string) error {
		s.opening.Lock() // one that is starting now counts
		defer s.opening.Unlock()
		if s.OpenIn(name) {
			return refusal("busy", "A terminal is open in workspace %q. Close it first.", name)
		}
		return nil
	}}
}
