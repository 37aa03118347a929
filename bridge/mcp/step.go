package mcp

import (
	"context"
	"sync"
	"time"

	"codexbridge/bridge/tools"
)

const (
	// longestCall is the time after which reports of progress no longer earn patience.
	longestCall = 30 * time.Minute
	maxAsks     = 10
)

// A step is what a session is doing, and the clock by which its server counts as hung.
type step struct {
	ctx      context.Context
	call     *tools.Call // nil where there is no chat to ask
	patience time.Duration
	began    time.Time
	clock    *time.Timer

	mu            sync.Mutex
	asking, asked int
}

func begin(ctx context.Context, call *tools.Call, patience time.Duration, fail context.CancelCauseFunc) *step {
	return &step{ctx: ctx, call: call, patience: patience, began: time.Now(), clock: time.AfterFunc(patience, func() {
		fail(failure("hung", "The server did not answer within %.0f seconds.", patience.Seconds()))
	})}
}

func (s *step) progress() {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.asking == 0 && time.Since(s.began) < longestCall {
		s.clock.Reset(s.patience)
	}
}

// pause stops the clock while a person is asked. It returns nil if nobody may be.
func (s *step) pause() (resume func()) {
	if s == nil || s.call == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.asked++; s.asked > maxAsks {
		return nil
	}
	s.asking++
	s.clock.Stop()
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.asking--; s.asking == 0 && s.ctx.Err() == nil {
			s.clock.Reset(s.patience)
		}
	}
}
