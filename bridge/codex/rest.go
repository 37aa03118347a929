package codex

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"
)

// Codex keeps a thread, at over 1 MiB and two descriptors, for as long as we are
// subscribed to it. A task that makes a chat every few minutes never lets Codex
// sleep, so only the last few threads stay.
const (
	maxResting = 8
	// unloadDelay is how many seconds Codex keeps one that nobody is subscribed to.
	// With none, OpenThread's resume would meet the thread as it closes.
	unloadDelay = 30
)

// resting are the loaded threads that no turn is using.
type resting struct {
	mu      sync.Mutex // held while one is let go, so that it is not opened meanwhile
	threads []string   // the longest unused first
}

func (r *resting) remove(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.threads = slices.DeleteFunc(r.threads, func(other string) bool { return other == id })
}

// Rest says that an open thread is out of use until its next OpenThread.
func (s *Session) Rest(ctx context.Context, id string) {
	r := &s.resting
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.threads = append(r.threads, id); len(r.threads) <= maxResting {
		return
	}
	if err := s.release(ctx, r.threads[0]); err != nil {
		slog.Debug("a thread stays loaded", "cause", err)
	}
	r.threads = r.threads[1:]
}

func (s *Session) release(ctx context.Context, id string) error {
	err := s.Unsubscribe(ctx, id)
	if err == nil {
		s.forget(id)
	}
	return err
}

// callThread is call for a method that loads a thread, which Codex refuses while it is unloading that one.
func (s *Session) callThread(ctx context.Context, method string, params table, result any) error {
	const pause, tries = 100 * time.Millisecond, 100
	err := s.call(ctx, method, params, result)
	for try := 1; refused(err, "is closing") && try < tries; try++ {
		wait(ctx, pause, nil)
		err = s.call(ctx, method, params, result)
	}
	return err
}

// heed acts on what a refusal shows of Codex's own state. A revert or a resume that
// fails halfway, as on a full disk, can leave the thread unloaded, or it or the database
// locked for as long as the process lives; each would fail every later turn of its chat.
func (s *Session) heed(refusal *Refusal, params any) error {
	if s.Shared() {
		return refusal
	}
	if refused(refusal, "already has a live local writer") || refused(refusal, "at non-zero transaction depth") {
		slog.Warn("Codex can no longer open a thread, and is ended", "cause", refusal)
		s.Kill()
		return ErrGone
	}
	named, _ := params.(table)
	thread, _ := named["threadId"].(string)
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, loaded := s.loaded[thread]; loaded && refused(refusal, "thread not found") {
		delete(s.loaded, thread)
	} else if loaded && refusal.Method == "thread/revert" {
		s.loaded[thread] = rights{} // which no turn has, so the next loads it afresh
	}
	return refusal
}
