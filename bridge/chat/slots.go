package chat

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"codexbridge/bridge/feed"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/store"
	"codexbridge/bridge/transcript"
)

var errClosing = problem.New(problem.Unavailable, "closing", "Codex Bridge is stopping. Try again in a moment.")

// Start runs the messages that were waiting at the last stop. When ctx ends,
// running turns are interrupted and no more begin.
func (s *Service) Start(ctx context.Context) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.life, s.running, s.untidy = ctx, map[string]*turn{}, feed.NewSignal()
	s.runs.Go(s.tidy)
	if err := s.backfillWorkspaceMarks(); err != nil { // as on a full disk; each turn tries again, and fails without it
		slog.Warn("could not backfill the workspaces' home marks", "cause", err)
	}
	s.line, err = s.Transcripts.Queued()
	if err == nil {
		err = s.restoreHoldsLocked(s.line)
	}
	s.advance()
	return err
}

// Wait returns once Start's context has ended and every turn is on disk.
func (s *Service) Wait() {
	<-s.life.Done()
	s.mu.Lock()
	s.line = nil // an admission that was under way has now finished
	s.mu.Unlock()
	s.runs.Wait()
}

func (s *Service) refusal(chat transcript.Chat) error {
	if s.life.Err() != nil {
		return errClosing
	}
	err := s.provider(chat).refusal()
	if err != nil {
		s.provider(chat).wake() // whatever was wrong may have been mended
	}
	return err
}

// lockChat takes the lock and returns the chat. Watchers see a turn's end a
// moment before its slot is free, and may act on it at once; so it waits that out.
func (s *Service) lockChat(id string) (transcript.Record, error) {
	for {
		s.mu.Lock()
		record, err := s.Transcripts.Get(id)
		t := s.running[id]
		if err != nil || t == nil || record.State == transcript.Busy {
			return record, err
		}
		s.mu.Unlock()
		<-t.done
	}
}

func (s *Service) admit(id string, message transcript.Message, steer bool) error {
	record, err := s.lockChat(id)
	defer s.mu.Unlock()
	if err != nil {
		return err
	}
	if repeat, err := s.Transcripts.Accepted(id, message.ID); repeat || err != nil {
		return err
	}
	if err := s.refusal(record.Chat); err != nil {
		return err
	}
	if err := s.fits(record, message); err != nil {
		return err
	}
	if err := s.Transcripts.Adopt(id, message.Images); err != nil {
		return err
	}
	t := s.running[id]
	// A paused queue does not hold up a new message.
	if record.State == transcript.Idle && t == nil && len(s.running) < s.Slots {
		return s.begin(id, message, nil)
	}
	if steer && t.steerable() {
		message.Steers = t.message.ID
		defer t.nudge()
	}
	if err := s.Transcripts.Enqueue(id, message); err != nil {
		return err
	}
	s.join(id)
	return nil
}

// join puts the chat in line, unless it is there or running, and fills the free slots.
func (s *Service) join(id string) {
	if t := s.running[id]; t != nil {
		t.queued = true
	} else if !slices.Contains(s.line, id) {
		s.line = append(s.line, id)
	}
	s.advance()
}

func (s *Service) advance() {
	for len(s.line) > 0 && len(s.running) < s.Slots && s.life.Err() == nil {
		id := s.line[0]
		s.line = s.line[1:]
		if err := s.beginQueued(id); err != nil {
			reason := describePauseBeforeTurn(err)
			if _, err := s.Transcripts.Update(id, func(r *transcript.Record) { r.Paused, r.Unread = reason, true }); err != nil {
				slog.Error("could not pause a queue", "cause", err)
				s.runs.Go(func() { s.rejoin(id) })
			}
		}
	}
	s.beginJobs()
}

// rejoin gives a chat another try, which could neither begin nor be paused, as on a full disk.
func (s *Service) rejoin(id string) {
	if s.awaitRoom() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if _, err := s.Transcripts.Get(id); err == nil { // or it has been deleted
			s.join(id)
		}
	}
}

// awaitRoom returns when a write that failed should be tried again, or with false when the service stops.
func (s *Service) awaitRoom() bool {
	select {
	case <-s.life.Done():
		return false
	case <-time.After(store.Retry):
		return true
	}
}

func (s *Service) beginQueued(id string) error {
	record, err := s.Transcripts.Get(id)
	if err != nil || record.State != transcript.Waiting {
		return err
	}
	queue, err := s.Transcripts.Queue(id)
	if err = cmp.Or(err, s.refusal(record.Chat)); err != nil {
		return err
	}
	if s.isHeldLocked(id, queue[0].ID) {
		return nil // the release puts the chat in line again
	}
	return s.begin(id, queue[0], nil)
}

func (s *Service) begin(id string, message transcript.Message, job *Job) error {
	live, record, err := s.Transcripts.Begin(id, message)
	if err != nil {
		return err
	}
	if message.Replaces > 0 {
		s.Requests.Withdraw(id)
		s.untidy.Raise()
	}
	t := newTurn(s, live, record, message, job)
	s.running[id] = t
	s.began++
	s.runs.Go(func() {
		t.run()
		s.mu.Lock()
		defer s.mu.Unlock()
		close(t.done)
		delete(s.running, id)
		if t.queued {
			s.join(id)
		} else {
			s.advance()
		}
		if len(s.running) == 0 {
			began := s.began
			s.runs.Go(func() { sandbox.EndScripts(s.life, func() bool { return s.idleSince(began) }) })
		}
	})
	return nil
}

// idleSince reports whether no more than that many turns have ever begun.
func (s *Service) idleSince(began int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.began == began
}

func (s *Service) pause(id, reason string) error {
	_, err := s.Transcripts.Update(id, func(r *transcript.Record) { r.Paused = reason })
	return err
}

// Stop ends the chat's turn and its commands, and pauses its queue.
func (s *Service) Stop(id string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t := s.running[id]; t != nil {
		t.stop(errStopped)
	}
	return s.pause(id, pausedByStop)
}

// Resume lets a paused queue move again.
func (s *Service) Resume(id string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	record, err := s.Transcripts.Get(id)
	if err != nil {
		return err
	}
	if err := s.refusal(record.Chat); err != nil {
		return err
	}
	if err := s.pause(id, ""); err != nil {
		return err
	}
	s.join(id)
	return nil
}

// Busy counts the chats that their watchers see as running. It leaves out
// a turn that has ended and has yet to free its slot.
func (s *Service) Busy() (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id := range s.running {
		if record, err := s.Transcripts.Get(id); err == nil && record.State == transcript.Busy {
			n++
		}
	}
	return n
}
