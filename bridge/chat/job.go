package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"codexbridge/bridge/transcript"
)

// NeedsAttention is the code on the end of a job that completed, but wanted a person on the way.
const NeedsAttention = "needs_attention"

// A Job is a turn that nobody attends. It runs on its own terms, whatever its chat's are.
type Job struct {
	ID           string // of its message
	Text         string
	Images       []string // the ids of uploads
	Instructions string   // said in the developer's name, and not shown
	Schema       json.RawMessage

	Mode          transcript.Mode
	Model, Effort string
	NoHome        bool
	LiveSearch    bool // replaces the chat's LiveSearch for this turn
	Limit         time.Duration

	Began func() // optional; called by Run once the message is on disk
}

type waitingJob struct {
	chat  string
	job   *Job
	turn  *turn
	begun chan error
}

// Run waits until the chat is idle and a slot is free, runs the job, and
// returns when its end is on disk. After an error it never began. The end of
// ctx stops it. Waiting jobs are not stored; one whose message the chat has
// taken before does not run again, and gives the ending that it had.
func (s *Service) Run(ctx context.Context, chat string, job Job) (transcript.Ending, error) {
	w := &waitingJob{chat: chat, job: &job, begun: make(chan error, 1)}
	s.mu.Lock()
	s.jobs = append(s.jobs, w)
	s.beginJobs()
	s.mu.Unlock()
	giveUp := func(cause error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if i := slices.Index(s.jobs, w); i >= 0 {
			s.jobs = slices.Delete(s.jobs, i, i+1)
			w.begun <- cause
		} else if w.turn != nil && s.life.Err() == nil {
			w.turn.stop(errStopped)
		}
	}
	defer context.AfterFunc(ctx, func() { giveUp(context.Cause(ctx)) })()
	defer context.AfterFunc(s.life, func() { giveUp(errClosing) })()
	if err := <-w.begun; err != nil {
		return transcript.Ending{}, err
	}
	if w.turn != nil {
		if job.Began != nil {
			job.Began()
		}
		<-w.turn.done
	}
	return s.Transcripts.Ending(chat, job.ID)
}

// beginJobs gives jobs the slots that no person waits for, but never all of several.
func (s *Service) beginJobs() {
	share := max(s.Slots-1, 1)
	for _, t := range s.running {
		if t.job != nil {
			share--
		}
	}
	s.jobs = slices.DeleteFunc(s.jobs, func(w *waitingJob) bool {
		if share <= 0 || len(s.running) >= s.Slots || s.running[w.chat] != nil {
			return false
		}
		err := s.beginJob(w)
		if w.turn = s.running[w.chat]; w.turn != nil {
			share--
		}
		w.begun <- err
		return true
	})
}

func (s *Service) beginJob(w *waitingJob) error {
	if repeat, err := s.Transcripts.Accepted(w.chat, w.job.ID); repeat || err != nil {
		return err
	}
	record, err := s.Transcripts.Get(w.chat)
	if err != nil {
		return err
	}
	if err := s.provider(record.Chat).offers(jobs); err != nil {
		return err
	}
	if err := s.refusal(record.Chat); err != nil {
		return err
	}
	message := transcript.Message{ID: w.job.ID, Text: w.job.Text, Images: w.job.Images}
	if err := cmp.Or(check(message, false), s.fits(record, message), s.Transcripts.Adopt(w.chat, message.Images)); err != nil {
		return err
	}
	return s.begin(w.chat, message, w.job)
}

func (j *Job) apply(t *turn) {
	chat := &t.chat.Chat
	chat.Mode, chat.Plan, chat.NoHome = j.Mode, false, chat.NoHome || j.NoHome
	chat.LiveSearch = j.LiveSearch
	if j.Model != "" {
		chat.Model, chat.Effort = j.Model, ""
	}
	chat.Effort = cmp.Or(j.Effort, chat.Effort)
	if j.Instructions != "" {
		t.context["task"] = j.Instructions
	}
}

// deadline returns how long a turn may last, and the reason for ending it then. A nil job is a person's turn.
func (j *Job) deadline() (time.Duration, error) {
	if j == nil || j.Limit <= 0 || j.Limit >= maxTurn {
		return maxTurn, errOvertime
	}
	if j.Limit%time.Minute != 0 {
		return j.Limit, failure("time_limit", "The run reached its time limit of %g s.", j.Limit.Seconds())
	}
	return j.Limit, failure("time_limit", "The run reached its time limit of %g min.", j.Limit.Minutes())
}

// unattended reports whether nobody is there to ask, and if so notes what that has cost.
func (t *turn) unattended(what string) bool {
	if t.job != nil {
		t.declined.Store(true)
		t.tell(what + " was declined, because nobody attends this run.")
	}
	return t.job != nil
}
