package codex

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"codexbridge/bridge/direct"
)

const (
	// Flooded, Codex leaves some calls unanswered; so few are in flight, and each has a limit.
	maxCalls    = 32
	callTimeout = 2 * time.Minute
	// strayLimit is how long a turn may run before it has a listener.
	strayLimit = 5 * time.Second
)

// ErrGone means that the session's process has ended.
var ErrGone = errors.New("the Codex process has ended")

// A Listener receives one thread's messages.
type Listener interface {
	// Notified gets the thread's events in order. It must not block or keep one.
	Notified(*Event)
	// Approve and Inquire run on goroutines of their own, and may wait for a person.
	Approve(*Event) bool
	// Inquire returns the answers to the event's questions, by id.
	Inquire(*Event) map[string]string
}

// Session is the connection to one run of the app-server.
type Session struct {
	*process // nil where the server is not ours
	host     *Host
	home     string
	version  string
	observer Observer
	lines    *bufio.Reader
	delta    Event // reused for each
	conn     *jsonrpc2.Conn
	calls    chan struct{}
	offers   offers
	resting  resting

	mu        sync.Mutex
	listeners map[string]Listener
	loaded    map[string]rights // by thread
	applied   map[string]Terms  // by thread, where Codex is known to have them
	active    map[string]string // threads, and the turn that each is running
	strays    map[string]bool   // threads that began a turn with no listener, and have had none since
}

func startSession(ctx context.Context, host *Host, p *process, observer Observer) (*Session, error) {
	s := &Session{
		process: p, host: host, observer: observer,
		lines: bufio.NewReaderSize(direct.Pipe(p.stdout), 64<<10), calls: make(chan struct{}, maxCalls),
		listeners: map[string]Listener{}, loaded: map[string]rights{}, applied: map[string]Terms{}, active: map[string]string{}, strays: map[string]bool{},
	}
	if err := s.greet(ctx, wire{s}, unheard); err != nil {
		return nil, fmt.Errorf("%w (%w)", err, s.exit())
	}
	return s, nil
}

// A transport carries a session's messages, and takes Codex's requests.
type transport interface {
	jsonrpc2.ObjectStream
	jsonrpc2.Handler
}

func (s *Session) greet(ctx context.Context, over transport, unheard []string) error {
	quiet := jsonrpc2.SetLogger(slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug))
	s.conn = jsonrpc2.NewConn(context.Background(), over, over, quiet)
	var reply struct{ CodexHome, UserAgent string }
	err := s.call(ctx, "initialize", table{
		"clientInfo":   table{"name": "codex_bridge", "title": "Codex Bridge", "version": s.host.options.Version},
		"capabilities": table{"experimentalApi": true, "optOutNotificationMethods": unheard},
	}, &reply)
	if s.home = reply.CodexHome; err != nil {
		return err
	}
	s.version = parseVersion(reply.UserAgent)
	return s.conn.Notify(ctx, "initialized", nil)
}

// userAgentPattern matches the start of "ORIGINATOR/VERSION (OS; ARCHITECTURE) …".
// The originator is a client's name, which may contain spaces and slashes.
var userAgentPattern = regexp.MustCompile(`/(\d+\.\d+\.\d+[\w.+-]{0,40}) \(`)

// parseVersion returns the Codex version in userAgent, or an empty string.
func parseVersion(userAgent string) string {
	if match := userAgentPattern.FindStringSubmatch(userAgent); match != nil {
		return match[1]
	}
	return ""
}

// Home returns the folder in which the server keeps its settings and threads.
func (s *Session) Home() string { return s.home }

// unheard are frequent or large notifications that nothing here reads.
var unheard = []string{"turn/diff/updated", "thread/status/changed", "thread/readState/changed", "item/fileChange/patchUpdated"}

// Done is closed when the session has ended and its last event is delivered.
func (s *Session) Done() <-chan struct{} { return s.conn.DisconnectNotify() }

// Ended reports whether Done is closed.
func (s *Session) Ended() bool {
	select {
	case <-s.Done():
		return true
	default:
		return false
	}
}

// Kill ends a Codex that no longer obeys. The host treats that as a crash.
func (s *Session) Kill() { s.kill() }

// Listen sends the thread's messages to l until Leave. It returns the turn that
// is already running there, as a sub-agent's may be before it is announced.
func (s *Session) Listen(thread string, l Listener) (turn string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners[thread] = l
	delete(s.strays, thread)
	return s.active[thread]
}

// noteTurn follows which turns are running. A sub-agent's can start as its
// parent is stopped, and never be announced; nothing may run unwatched.
func (s *Session) noteTurn(e *Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e.Method == TurnCompleted {
		delete(s.active, e.ThreadID)
	} else if s.active[e.ThreadID] = e.TurnID; s.listeners[e.ThreadID] == nil {
		s.strays[e.ThreadID] = true
		time.AfterFunc(strayLimit, func() { s.endStray(e.ThreadID) })
	}
}

func (s *Session) endStray(thread string) {
	s.mu.Lock()
	stray := s.strays[thread]
	delete(s.strays, thread)
	s.mu.Unlock()
	if stray && s.Unload(context.Background(), thread) != nil && !s.Ended() {
		s.Kill()
	}
}

// Leave ends all that l listens to.
func (s *Session) Leave(l Listener) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.listeners, func(_ string, other Listener) bool { return other == l })
}

func (s *Session) listener(thread string) Listener {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.listeners[thread]
}

// A Refusal is Codex's own answer to a call that it would not carry out.
type Refusal struct{ Method, Message string }

func (r *Refusal) Error() string { return fmt.Sprintf("Codex refused %s: %s", r.Method, r.Message) }

// Is takes Codex's words for a full disk, which are Rust's, as ENOSPC.
func (r *Refusal) Is(target error) bool {
	return target == syscall.ENOSPC && strings.Contains(r.Message, "(os error 28)")
}

// refused reports whether Codex refused with these words: its error codes tell little apart.
func refused(err error, words string) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && strings.Contains(refusal.Message, words)
}

func (s *Session) call(ctx context.Context, method string, params, result any) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	select {
	case s.calls <- struct{}{}:
		defer func() { <-s.calls }()
	case <-ctx.Done():
		return fmt.Errorf("%s: %w", method, context.Cause(ctx))
	}
	err := s.conn.Call(ctx, method, params, result)
	if refusal, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return s.heed(&Refusal{method, refusal.Message}, params)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, jsonrpc2.ErrClosed):
		return ErrGone
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	}
	return fmt.Errorf("%s: %w", method, err)
}
