package mcp

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"codexbridge/bridge/egress"
	"codexbridge/bridge/problem"
)

const (
	// overlap is how long a call waits for the kept session before it opens one of its own.
	overlap   = time.Second
	maxSpares = 3
	// checkWait is how long a person is kept waiting for a check, which then goes on by itself.
	checkWait = 20 * time.Second
)

var (
	errCut  = failure("cut", "The server was paused, changed or removed during the call.")
	errBusy = failure("busy", "The server is busy with other calls. Try again later.")
)

func failure(code, format string, args ...any) *problem.Problem {
	return problem.New(problem.Unavailable, code, format, args...)
}

// A link is the way to a server as it was saved at one moment. A change cuts
// it, with every call, session and sign-in, and makes another.
type link struct {
	service *Service
	server  *server
	to      record
	client  *http.Client
	life    context.Context
	cut     context.CancelCauseFunc

	kept   atomic.Pointer[session] // shared by the chats, in turn
	seat   chan struct{}           // held while kept is in use
	spares chan struct{}           // one for each further session, which ends with its call

	checked chan struct{} // closes when the check under way ends; guarded by Service.mu
}

// relink is called with the lock held.
func (s *Service) relink(saved *server) {
	if saved.link != nil {
		saved.link.cut(errCut)
	}
	l := &link{service: s, server: saved, to: saved.record, seat: make(chan struct{}, 1), spares: make(chan struct{}, maxSpares)}
	l.life, l.cut = context.WithCancelCause(s.life)
	if l.client = egress.Public().Client(); len(saved.Pins) > 0 {
		l.client = egress.Pinned(saved.Pins).Client()
	}
	saved.link = l
}

// locked calls use with the lock held, unless the link has been cut.
func (l *link) locked(use func(*server) error) error {
	l.service.mu.Lock()
	defer l.service.mu.Unlock()
	if l.life.Err() != nil {
		return errCut
	}
	return use(l.server)
}

// use gives work a session to itself, whose listing has been stored.
func (l *link) use(ctx context.Context, work func(*session) error) error {
	var spares chan struct{}
	for wait := overlap; ; wait, spares = callPatience, l.spares {
		select {
		case l.seat <- struct{}{}:
			defer func() { <-l.seat }()
			return l.report(l.useKept(ctx, work))
		case spares <- struct{}{}:
			defer func() { <-spares }()
			return l.report(l.useOnce(ctx, work))
		case <-ctx.Done():
			return ctx.Err()
		case <-l.life.Done():
			return errCut
		case <-time.After(wait):
			if spares != nil {
				return errBusy
			}
		}
	}
}

func (l *link) useKept(ctx context.Context, work func(*session) error) error {
	kept := l.kept.Load()
	if kept.usable() && kept.idle.Stop() {
		// A server that has forgotten the session has not run the call.
		if err := l.runKept(ctx, kept, work); !errors.Is(err, errForgotten) {
			return err
		}
	}
	kept, err := l.connect(ctx)
	if err != nil {
		return err
	}
	l.kept.Store(kept)
	l.service.changed()
	return l.runKept(ctx, kept, work)
}

func (l *link) runKept(ctx context.Context, kept *session, work func(*session) error) error {
	defer func() { kept.idle = time.AfterFunc(l.service.options.IdleAfter, func() { kept.end(nil) }) }()
	if err := l.relist(ctx, kept); err != nil {
		return err
	}
	return work(kept)
}

func (l *link) useOnce(ctx context.Context, work func(*session) error) error {
	once, err := l.connect(ctx)
	if err != nil {
		return err
	}
	defer once.retire()
	if err := l.relist(ctx, once); err != nil {
		return err
	}
	return work(once)
}

// report keeps what an outcome says of the server, and returns it without secrets.
// Only a problem is the server's fault: any other error is the one call's.
func (l *link) report(err error) error {
	fault, _ := errors.AsType[*problem.Problem](err)
	if fault != nil {
		fault = failure(fault.Code, "%.600s", l.service.Secrets().Redact(fault.Message))
		err = fault
	} else if err != nil {
		return err
	}
	l.locked(func(saved *server) error {
		if fault != nil && (saved.fault == nil || *saved.fault != *fault) {
			slog.Warn("an MCP server failed", "server", saved.Name, "cause", fault.Code)
		}
		if fault != saved.fault {
			saved.fault = fault
			l.service.publish()
		}
		return nil
	})
	return err
}

// Check connects afresh, even to a paused server, and stores its tools. A failure shows in the result.
func (s *Service) Check(ctx context.Context, name string) (McpServer, error) {
	if err := s.on(); err != nil {
		return McpServer{}, err
	}
	return s.settle(ctx, name)
}

func (s *Service) settle(ctx context.Context, name string) (McpServer, error) {
	var checked chan struct{}
	s.with(name, func(saved *server) error {
		if state, _ := s.obstacle(saved); state == "" || state == Paused || state == Review {
			checked = saved.link.check()
		}
		return nil
	})
	if checked != nil {
		select {
		case <-checked:
		case <-ctx.Done():
		case <-time.After(checkWait):
		}
	}
	return s.Get(name)
}

// check begins a check, or joins the one under way. The caller holds the lock.
func (l *link) check() chan struct{} {
	if l.checked == nil {
		l.checked = make(chan struct{})
		l.service.changed()
		l.service.spawn(func() {
			l.report(l.useOnce(l.life, func(*session) error { return nil }))
			l.service.mu.Lock()
			defer l.service.mu.Unlock()
			close(l.checked)
			l.checked = nil
			l.service.changed()
		})
	}
	return l.checked
}
