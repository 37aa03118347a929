package browser

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/tools"
)

// A visit is one turn's use of the browser. A turn's calls may come side by side, and take turns here.
type visit struct {
	busy    chan struct{}
	session *session // the latest, which may have ended
}

// visit calls do while no other call of the turn uses the browser.
func (s *Service) visit(ctx context.Context, turn *tools.Turn, do func(*visit) (tools.Result, error)) (tools.Result, error) {
	s.mu.Lock()
	v := s.visits[turn]
	if v == nil {
		v = &visit{busy: make(chan struct{}, 1)}
		s.visits[turn] = v
		context.AfterFunc(turn.Life, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.visits, turn)
		})
	}
	s.mu.Unlock()
	select {
	case v.busy <- struct{}{}:
		defer func() { <-v.busy }()
		return do(v)
	case <-ctx.Done():
		return tools.Result{}, ctx.Err()
	}
}

func (v *visit) close() {
	if v.session != nil {
		v.session.close(errClosed)
		v.session = nil
	}
}

// begin gives the turn a new session, waiting so long for another turn's to end.
func (s *Service) begin(ctx context.Context, turn *tools.Turn, v *visit, wait time.Duration) error {
	v.close()
	s.preempt.Raise()
	select {
	case s.slot <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return fmt.Errorf("another chat is using the browser, for %.0f minutes at most; try again later", s.limits.life.Minutes())
	}
	var checks []sandbox.Check
	v.session, checks = s.launch(ctx, turn)
	switch failed := sandbox.Failed(checks); {
	case failed == nil:
		return nil
	case ctx.Err() != nil || turn.Life.Err() != nil:
		return context.Canceled
	case failed.Name == "start" || failed.Name == "canaries": // a machine that is short of memory or disk may recover
		return fmt.Errorf("the browser could not start: %s", failed.Detail)
	}
	return errors.New(s.judge(checks).Message)
}

// perform counts an action against the session, runs it, and adds what has happened meanwhile.
func (s *Service) perform(ctx context.Context, v *visit, timeout time.Duration, action func(context.Context, *session) (tools.Result, error)) (result tools.Result, err error) {
	session := v.session
	if session == nil {
		return result, errClosed
	}
	if session.actions++; session.actions > s.limits.actions {
		session.end(ended("it reached its limit of %d actions", s.limits.actions))
	}
	err = session.act(ctx, timeout, func(ctx context.Context) (err error) {
		if err = session.life.Err(); err == nil {
			result, err = action(ctx, session)
		}
		return err
	})
	var notes strings.Builder
	for _, note := range session.page.takeNotes() {
		notes.WriteString("\nNote: " + note)
	}
	if err != nil {
		return tools.Result{}, fmt.Errorf("%w%s", err, &notes)
	}
	result.Text += notes.String()
	return result, nil
}
