// Package browser gives the model a web browser: Chromium's headless shell, in
// a cell with no network, no workspace and an empty profile, and with its own
// sandbox left on. A pipe drives it. Its only way out is a proxy in the bridge.
//
// One session runs at a time. It belongs to a turn and ends with it. The cell
// is proved before each session, and no tool is offered until a proof has passed.
package browser

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"codexbridge/bridge/egress"
	"codexbridge/bridge/feed"
	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/tools"
)

// Options say where and how the browser runs.
type Options struct {
	Sandbox *sandbox.Sandbox // with the browser's own user
	Places  sandbox.Places
	Bwrap   string // the bubblewrap that leads into the browser's AppArmor profile
	Dial    egress.Dial
	Changed func() // called when the status has changed
}

// limits bound one session.
type limits struct {
	life             time.Duration
	actions          int
	memory, transfer int64
}

// Service is the provider of the browser's tools.
type Service struct {
	options  Options
	limits   limits
	offers   func(plan bool) []tools.Tool
	slot     chan struct{} // held by the one session
	preempt  feed.Signal   // raised when another turn waits for slot
	recheck  feed.Signal
	failures atomic.Int64  // of the checks, in a row
	settled  chan struct{} // closed when turns need no longer wait for the first check

	mu     sync.Mutex
	status BrowserStatus
	home   []string // the host names of Home Assistant
	visits map[*tools.Turn]*visit
}

// BrowserStatus says whether the browser is offered, and if not, why.
type BrowserStatus struct {
	State   BrowserState    `json:"state"`
	Message string          `json:"message"`
	Checks  []sandbox.Check `json:"checks"`
}

// BrowserState is the status in a word.
type BrowserState string

const (
	Off      BrowserState = "off"
	Checking BrowserState = "checking"
	On       BrowserState = "on"
	Failed   BrowserState = "failed"
)

// Values lists the states.
func (BrowserState) Values() []BrowserState { return []BrowserState{Off, Checking, On, Failed} }

var checking = BrowserStatus{Checking, "The browser's isolation is being checked.", []sandbox.Check{}}

// New returns a service that offers nothing until Run has checked the browser.
func New(options Options) *Service {
	s := &Service{
		options: options, limits: limits{life: 5 * time.Minute, actions: 100, memory: 1 << 30, transfer: 256 << 20},
		slot: make(chan struct{}, 1), preempt: feed.NewSignal(), recheck: feed.NewSignal(), settled: make(chan struct{}),
		status: checking, visits: map[*tools.Turn]*visit{},
	}
	s.offers = s.tools()
	return s
}

// Run checks the browser, and again when asked. It returns once ctx and the last session have ended.
func (s *Service) Run(ctx context.Context) {
	settle := sync.OnceFunc(func() { close(s.settled) })
	time.AfterFunc(10*time.Second, settle)
	s.check(ctx)
	settle()
	for {
		select {
		case <-ctx.Done():
			s.slot <- struct{}{}
			return
		case <-s.recheck:
			s.check(ctx)
		}
	}
}

// check takes a session as far as an empty page.
func (s *Service) check(ctx context.Context) {
	s.slot <- struct{}{}
	session, checks := s.launch(ctx, &tools.Turn{Life: ctx})
	if session != nil {
		session.close(errClosed)
	}
	if ctx.Err() == nil {
		s.judge(checks)
	}
}

func (s *Service) judge(checks []sandbox.Check) BrowserStatus {
	status := BrowserStatus{On, "The browser is on. Its isolation is checked again before each session.", checks}
	if failed := sandbox.Failed(checks); failed != nil {
		status.State, status.Message = Failed, fmt.Sprintf("The browser failed its %q check, so chats go without it: %s", failed.Name, failed.Detail)
		slog.Warn("the browser stays off", "check", failed.Name, "cause", failed.Detail)
		// The cause may pass, as a full disk does. Each wait is twice the last.
		time.AfterFunc(time.Minute<<min(s.failures.Add(1)-1, 10), s.Recheck)
	} else {
		s.failures.Store(0)
	}
	s.set(status)
	return status
}

func (s *Service) set(status BrowserStatus) {
	s.mu.Lock()
	s.status = status
	s.mu.Unlock()
	s.options.Changed()
}

// Status returns the last verdict. A nil Service is one that is switched off.
func (s *Service) Status() BrowserStatus {
	if s == nil {
		return BrowserStatus{Off, "The browser is switched off.", []sandbox.Check{}}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.status
}

// Recheck has checks that failed repeated, and returns at once.
func (s *Service) Recheck() {
	if s.Status().State == Failed {
		s.set(checking)
		s.recheck.Raise()
	}
}

// Servers implements tools.Provider. A turn that begins just as the bridge
// starts waits a little for the first check, rather than go without the browser.
func (s *Service) Servers(turn *tools.Turn) []tools.Server {
	select {
	case <-s.settled:
	case <-turn.Life.Done():
	}
	if s.Status().State != On {
		return nil
	}
	return []tools.Server{{Name: "browser", Instructions: instructions, Tools: s.offers(turn.Plan)}}
}
