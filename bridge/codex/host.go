// Package codex runs Codex's app-server and speaks its protocol.
//
// The Host starts Codex when it is needed, hands it out only once the sandbox
// has been proved through that very process, and stops it when idle.
package codex

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"codexbridge/bridge/feed"
	"codexbridge/bridge/sandbox"
)

// Options say which Codex to run, and where.
type Options struct {
	Binary     string
	Sandbox    *sandbox.Sandbox
	Places     sandbox.Places
	SleepAfter time.Duration
	Version    string // the bridge's own
	CloudURL   string // a stand-in for OpenAI, if any
	CloudCA    []byte
}

// An Observer hears of each proved session, and of the events that belong to
// no thread. It must not block.
type Observer interface {
	Started(*Session)
	Notified(*Session, *Event)
}

const (
	firstRetry = 250 * time.Millisecond
	lastRetry  = 10 * time.Minute
	// crashPause caps the wait after a crash, since turns may be waiting.
	crashPause = 30 * time.Second
	// A session that lasted this long clears the record of failures.
	steady       = time.Minute
	startTimeout = 2 * time.Minute
)

// Host owns the app-server process.
type Host struct {
	// These are optional, and set before Run.
	ListDeletedThreads func() ([]string, error) // supplies PurgeRequest.DeletedThreads
	Purged             func() error             // called after a purge, which removes databases

	options Options
	wanted  feed.Signal

	purgeSignal    feed.Signal // raised when the idle timeout has become shorter
	purgeMarker    sync.Mutex  // held while the marker file and purgeRequested change together
	purgeRequested atomic.Bool // since the last purge began

	configuring sync.Mutex
	untrusted   []string
	profiles    table // those with grants, by name

	launching sync.Mutex
	process   *process // the latest, proved or not

	mu      sync.Mutex
	hub     feed.Hub
	health  Health
	version string        // of the app-server that last answered
	session *Session      // nil unless proved and running
	changed chan struct{} // closed, and replaced, when health or session changes
	holders int
	used    time.Time
}

// NewHost returns a host that does nothing until Run.
func NewHost(options Options) *Host {
	h := &Host{options: options, wanted: feed.NewSignal(), purgeSignal: feed.NewSignal(), changed: make(chan struct{})}
	h.health = Health{Reason: Starting, Message: "Checking the sandbox.", Codex: Waking, AppArmor: Absent, Checks: []sandbox.Check{}}
	return h
}

// Run proves the sandbox, then starts and stops Codex as needed until ctx
// ends. No process of Codex's outlives it.
func (h *Host) Run(ctx context.Context, observer Observer) {
	pause := firstRetry
	h.purgeIfDue()
	for ctx.Err() == nil {
		began := time.Now()
		h.options.Sandbox.EndOrphans() // of a bridge that was killed, or a start that failed
		session := h.start(ctx, observer)
		if session == nil {
			if h.purgeRequested.Load() {
				h.purgeIfDue()
			}
			// Try again in time, or sooner if someone asks.
			wait(ctx, firstRetry, nil)
			wait(ctx, pause, h.wanted)
			pause = min(4*pause, lastRetry)
			continue
		}
		observer.Started(session)
		crashed := h.attend(ctx, session)
		session.stop()
		h.purgeIfDue()
		if !crashed || time.Since(began) > steady {
			pause = firstRetry
		}
		if crashed {
			slog.Warn("Codex stopped unexpectedly", "cause", session.exit())
			wait(ctx, min(pause, crashPause), nil)
			pause = min(2*pause, lastRetry)
		}
		h.options.Sandbox.EndOrphans()
		select {
		case <-ctx.Done():
		case <-h.wanted:
		}
	}
}

func wait(ctx context.Context, limit time.Duration, sooner <-chan struct{}) {
	select {
	case <-ctx.Done():
	case <-sooner:
	case <-time.After(limit):
	}
}

// start returns a proved session, or nil after recording why there is none.
func (h *Host) start(ctx context.Context, observer Observer) *Session {
	h.update(func() { h.health.Codex = Waking })
	limited, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()

	var health Health
	session, err := h.spawn(limited, observer)
	if err != nil {
		health = unstartable(err)
	} else if health = judge(h.options.Sandbox, h.options.Sandbox.Prove(limited, h.options.Places, session.exec)); !health.Ready {
		if session.Ended() { // the checks failed for want of Codex, not of a sandbox
			health = unstartable(session.exit())
		}
		session.stop()
		session = nil
	}
	if !health.Ready && ctx.Err() == nil {
		slog.Error("not ready", "reason", health.Reason, "cause", health.Message)
	}
	h.update(func() { h.health, h.session, h.used = health, session, time.Now() })
	return session
}

func (h *Host) spawn(ctx context.Context, observer Observer) (*Session, error) {
	if err := errors.Join(h.options.prepare(), h.distrust()); err != nil {
		return nil, err
	}
	h.launching.Lock()
	p, err := startProcess(&h.options)
	h.process = p
	h.launching.Unlock()
	if err != nil {
		return nil, err
	}
	session, err := startSession(ctx, h, p, observer)
	if err != nil {
		return nil, err
	}
	h.update(func() { h.version = session.version })
	return session, nil
}

// Version returns the version that the app-server last reported, or an empty string if none has answered.
func (h *Host) Version() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.version
}

// Paused runs do while Codex neither runs nor starts, so that its files stand still.
func (h *Host) Paused(do func() error) error {
	h.launching.Lock()
	defer h.launching.Unlock()
	if h.process != nil {
		defer h.process.pause()()
	}
	return do()
}

// attend returns when the session should end, and says whether it crashed.
func (h *Host) attend(ctx context.Context, session *Session) (crashed bool) {
	idle := time.NewTimer(h.getIdleTimeout())
	defer idle.Stop()
	for {
		select {
		case <-ctx.Done():
		case <-session.Done():
			crashed = true
		case <-idle.C:
		case <-h.purgeSignal:
		}
		h.mu.Lock()
		left := h.getIdleTimeout()
		if h.holders == 0 {
			left -= time.Since(h.used)
		}
		if left > 0 && !crashed && ctx.Err() == nil {
			h.mu.Unlock()
			idle.Reset(left)
			continue
		}
		select {
		case <-h.wanted: // asked of the session that is ending
		default:
		}
		h.session, h.health.Codex = nil, Asleep
		h.announce()
		h.mu.Unlock()
		return crashed
	}
}

// Acquire wakes Codex if need be and keeps it awake until release is called.
func (h *Host) Acquire(ctx context.Context) (session *Session, release func(), err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for h.session == nil || h.session.Ended() {
		h.wanted.Raise()
		if err := h.health.refusal(); err != nil {
			return nil, nil, err
		}
		changed := h.changed
		h.mu.Unlock()
		select {
		case <-ctx.Done():
		case <-changed:
		}
		h.mu.Lock()
		if ctx.Err() != nil {
			return nil, nil, context.Cause(ctx)
		}
	}
	h.holders++
	return h.session, sync.OnceFunc(func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.holders--
		h.used = time.Now()
	}), nil
}

// Wake starts Codex, or puts off its sleep, without waiting for it.
func (h *Host) Wake() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.used = time.Now()
	h.wanted.Raise()
}

// Refusal returns why no turn can start, or nil while one may be tried.
func (h *Host) Refusal() error { return h.Health().refusal() }

// Health returns the present state. It never wakes Codex.
func (h *Host) Health() Health {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.health
}

// Watch sends r the state as "health", now and after each change.
func (h *Host) Watch(r *feed.Reader) (leave func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.hub.Join("", r, "health", h.health)
}

func (h *Host) update(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change()
	h.announce()
}

func (h *Host) announce() {
	close(h.changed)
	h.changed = make(chan struct{})
	h.hub.Publish("", "health", h.health)
}

// distrust makes sure that config.toml is ours and marks these workspaces
// untrusted. Codex trusts a folder that is not listed, and would then start
// whatever the model had put in its .codex folder, outside the sandbox.
func (h *Host) distrust(workspaces ...string) error {
	h.configuring.Lock()
	defer h.configuring.Unlock()
	for _, path := range workspaces {
		if !slices.Contains(h.untrusted, path) {
			h.untrusted = append(h.untrusted, path)
		}
	}
	config, err := h.options.config(h.untrusted, h.profiles)
	if err == nil {
		err = h.options.install(h.options.Places.CodexHome, "config.toml", config)
	}
	if err != nil {
		return fmt.Errorf("write Codex's configuration: %w", err)
	}
	return nil
}
