package task

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
)

const retry = store.Retry

// Run starts what is due until ctx ends, and returns once every run has let go.
// Those that it cuts off stay claimed, and are closed at the next start.
func (s *Service) Run(ctx context.Context) {
	var wg sync.WaitGroup
	defer wg.Wait()
	defer s.clock.close()
	s.recover()
	if s.Core == nil {
		s.setZone(systemZone())
	} else {
		wg.Go(func() { s.followHome(ctx) })
		wg.Go(func() { s.watchTriggers(ctx) })
		wg.Go(func() { s.watchReferences(ctx) })
	}
	for ctx.Err() == nil {
		s.mu.Lock()
		now := s.now()
		s.rewind(now)
		if err := s.claimDue(now); err != nil {
			slog.Error("could not claim the tasks that are due", "cause", err)
			s.clock.ringAt(now.Add(retry))
		} else {
			s.clock.ringAt(s.soonest(now))
		}
		s.launch(ctx, &wg)
		s.mu.Unlock()
		select {
		case <-ctx.Done():
		case <-s.replan:
		}
	}
}

// rewind plans again each task that was planned at a later time than the clock now shows.
func (s *Service) rewind(now time.Time) {
	rewound := false
	for _, e := range s.tasks {
		if now.Before(e.planned) {
			s.plan(e)
			rewound = true
		}
	}
	if rewound {
		s.Changes.Note("tasks")
	}
}

func (s *Service) soonest(now time.Time) time.Time {
	soonest := now.AddDate(1, 0, 0) // even with nothing to wait for, a correction of the clock must be heard
	for _, e := range s.tasks {
		if e.due(soonest) {
			soonest = e.next
		}
	}
	return soonest
}

// claimDue deals with every occurrence up to now, in one transaction.
func (s *Service) claimDue(now time.Time) error {
	var drafts []*draft
	for _, e := range s.tasks {
		if e.due(now) && e.next.Before(e.Seen) && now.Sub(e.next) > grace {
			s.plan(e) // it was planned by a clock that was behind, and has been corrected
		}
		if !e.due(now) {
			continue
		}
		d := e.draft()
		due, missed := d.advance(e.schedule, e.next, now, e.Settings.CatchUp)
		if missed > 0 {
			d.end(ending{TaskRun: newRun(BySchedule, e.next)}.as(Missed, "missed", missedReason(missed)), now)
		}
		if !due.IsZero() {
			s.claim(d, newRun(BySchedule, due), nil)
		}
		drafts = append(drafts, d)
	}
	return s.commit(drafts...)
}

func (e *entry) due(now time.Time) bool { return !e.next.IsZero() && !e.next.After(now) }

func missedReason(count int) string {
	const cause = "Codex Bridge was not running at that time, or its clock was changed."
	switch {
	case count == 1:
		return cause
	case count >= maxCounted:
		return fmt.Sprintf("%s %d or more runs were missed from then on.", cause, maxCounted)
	}
	return fmt.Sprintf("%s %d runs were missed from then on.", cause, count)
}

func newRun(source RunSource, due time.Time) TaskRun {
	return TaskRun{ID: uuid.NewString(), Source: source, Due: due, Outcome: Waiting}
}

// claim gives the task this run, or records why it is skipped. It returns the run as it then stands.
func (s *Service) claim(d *draft, run TaskRun, data json.RawMessage) TaskRun {
	now := s.now()
	if d.Claim != nil {
		return d.end(ending{TaskRun: run}.as(Skipped, "still_running", "The task's previous run had not ended."), now)
	}
	for _, window := range s.Account.Get().Usage.Windows {
		if window.UsedPercent >= 100 && window.ResetsAt.After(now) {
			reason := "The account's allowance is used up until " + window.ResetsAt.In(s.zone).Format("15:04 on 2 Jan.")
			return d.end(ending{TaskRun: run}.as(Skipped, usageLimit, reason), now)
		}
	}
	d.Claim = &claim{TaskRun: run, Data: data}
	if d.Claim.Chat = d.Settings.Chat; d.Claim.Chat != "" {
		target, _ := s.target(d.Claim.Chat) // if it is gone, the run will say so
		d.Claim.Borrowed = &standing{target.Archived, target.Unread}
	}
	return d.Claim.TaskRun
}

// TaskStart asks for a run now.
type TaskStart struct {
	RequestID string          `json:"requestId,omitempty" jsonschema:"chosen by the client; a repeat returns the same run"`
	Variables json.RawMessage `json:"variables,omitempty" jsonschema:"an object that Codex is given as data"`
}

// Start runs a task now, paused or not, and leaves its next time alone.
func (s *Service) Start(id string, in TaskStart) (run TaskRun, err error) {
	request, err := requestID(in.RequestID)
	if err != nil {
		return run, err
	}
	data, err := variables(in.Variables)
	if err != nil {
		return run, err
	}
	err = s.with(id, func(d *draft) error {
		first, err := s.requested(d.of, request)
		switch {
		case err != nil:
		case first != nil:
			run = *first
		case d.Claim != nil:
			err = problem.New(problem.Conflict, "still_running", "The task is running already. Wait for it, or stop it first.")
		default:
			run = newRun(ByHand, s.now())
			run.RequestID = request
			run = s.claim(d, run, data)
			err = s.commit(d)
		}
		run = run.in(s.zone)
		return err
	})
	return run, err
}

// Stop cancels the task's run, if it has one.
func (s *Service) Stop(id string) error {
	return s.with(id, func(d *draft) error {
		if d.Claim == nil || d.of.stop != nil {
			d.of.cancel()
			return nil
		}
		d.close(d.ending(Cancelled, "", stoppedReason), s.now())
		return s.commit(d)
	})
}
