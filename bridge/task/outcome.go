package task

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"codexbridge/bridge/chat"
	"codexbridge/bridge/notify"
	"codexbridge/bridge/store"
	"codexbridge/bridge/transcript"
)

const (
	maxFailures   = 5
	homeList      = "list" // the destination that is Home Assistant's own
	usageLimit    = "usage_limit"
	stoppedReason = "A person stopped the run."
)

// TaskPolicy says which of a task's runs bring a notice. Each includes the one before.
type TaskPolicy string

const (
	Never    TaskPolicy = "never"
	Problems TaskPolicy = "problems"
	Findings TaskPolicy = "findings"
	Always   TaskPolicy = "always"
)

// Values lists the policies.
func (TaskPolicy) Values() []TaskPolicy { return []TaskPolicy{Never, Problems, Findings, Always} }

func (p TaskPolicy) covers(least TaskPolicy) bool {
	return slices.Index(p.Values(), p) >= slices.Index(p.Values(), least)
}

// An ending is a run that is over, with what is told of it but not stored.
type ending struct {
	TaskRun
	answer string
	form   TaskAnswer // in which the event carries it
	notice *notify.Notice

	leftover *leftover // which is stored with it
}

func (e ending) as(outcome RunOutcome, code, reason string) ending {
	e.Outcome, e.Code, e.Reason = outcome, code, fmt.Sprintf("%.500s", reason)
	return e
}

// ending is an end for the task's claim.
func (d *draft) ending(outcome RunOutcome, code, reason string) ending {
	return ending{TaskRun: d.Claim.TaskRun}.as(outcome, code, reason)
}

// conclude reads a turn's end, and puts away the chat of a run that has nothing to report.
func (s *Service) conclude(j job, turn transcript.Ending) ending {
	end := ending{TaskRun: j.TaskRun}
	end.Started, end.Ended = turn.Began, turn.End.At
	switch status, code := turn.End.Status, turn.End.Code; {
	case code == usageLimit:
		return end.as(Skipped, code, turn.End.Text)
	case status == transcript.Failed:
		return end.as(Failed, code, turn.End.Text)
	case status == transcript.Interrupted:
		return end.as(Interrupted, code, turn.End.Text)
	case status != transcript.Completed: // or its chat has been deleted
		return end.as(Cancelled, "", stoppedReason)
	}
	if j.settings.Answer == JSONAnswer {
		answer, err := newShape(j.texts.Schema)
		if err == nil {
			err = answer.check(turn.Answer)
		}
		if err != nil {
			return end.as(Failed, "bad_answer", fmt.Sprintf("The answer cannot be passed on: %v.", err))
		}
	}
	end.answer, end.form = turn.Answer, j.settings.Answer
	if turn.End.Code == chat.NeedsAttention {
		return end.as(Attention, chat.NeedsAttention, "Codex asked a question or wanted an approval, and nobody was there.")
	} else if !saysNothing(turn.Answer) {
		return end.as(Completed, "", "")
	}
	return s.putAway(j, end)
}

// close ends the task's claim.
func (d *draft) close(e ending, now time.Time) {
	d.Claim = nil
	d.end(e, now)
}

// end records a run, and decides what follows from it.
func (d *draft) end(e ending, now time.Time) TaskRun {
	if e.Ended.IsZero() {
		e.Ended = now
	}
	known := d.Alerted == e.Outcome
	wanted := Always
	switch e.Outcome {
	case Completed:
		d.Failures, d.Alerted, wanted = 0, "", Findings
	case Quiet:
		d.Failures, d.Alerted = 0, ""
	case Attention:
		d.Failures, wanted = 0, Findings
	case Failed:
		d.Failures++
	}
	if e.troubled() && !known { // a problem that goes on is told once
		d.Alerted, wanted = e.Outcome, Problems
	}
	notice := notify.Notice{
		Key: d.of.id, Summary: summaries[e.Outcome], Title: d.Settings.Title, Text: cmp.Or(e.answer, e.Reason),
		Chat: e.Chat, Urgent: e.troubled(), To: d.Settings.Destinations,
	}
	if d.Settings.Notify.covers(wanted) && e.Outcome != Cancelled {
		e.notice = &notice
	}
	if gone := e.Code == errNoChat.Code; !d.Paused && e.Outcome == Failed && (gone || d.Failures >= maxFailures) {
		if d.Paused, d.Problem = true, e.Reason; !gone {
			d.Problem = fmt.Sprintf("It paused after %d failures in a row. The last: %s", d.Failures, e.Reason)
		}
		if d.Settings.Notify == Never {
			notice.To.To = nil // the editor hides the destinations under this policy
		}
		if !slices.Contains(notice.To.To, homeList) {
			notice.To.To = append(slices.Clip(notice.To.To), homeList)
		}
		notice.Summary, notice.Text, notice.Chat = "A scheduled task cannot run, and has been paused.", d.Problem, ""
		e.notice = &notice
	}
	d.Last, d.ended = new(e.TaskRun), append(d.ended, e)
	return e.TaskRun
}

func (e ending) troubled() bool {
	return slices.Contains([]RunOutcome{Attention, Failed, Interrupted, Missed}, e.Outcome) || e.Code == usageLimit
}

var summaries = map[RunOutcome]string{
	Completed:   "A scheduled task has a result.",
	Quiet:       "A scheduled task had nothing to report.",
	Attention:   "A scheduled task needs attention.",
	Failed:      "A scheduled task failed.",
	Interrupted: "A scheduled task was interrupted.",
	Skipped:     "A scheduled task was skipped.",
	Missed:      "A scheduled task missed its time.",
}

// enqueueResult stores the event and the notice of a run in the transaction that records its end, so a crash loses neither.
func (s *Service) enqueueResult(tx store.Tx, d *draft, end ending) error {
	if err := s.keep(tx, end.event(d)); err != nil {
		return fmt.Errorf("store the result event of run %s: %w", end.ID, err)
	}
	if end.notice == nil {
		return nil
	}
	if err := s.Notices.Enqueue(tx, *end.notice); err != nil {
		return fmt.Errorf("enqueue the notice of run %s: %w", end.ID, err)
	}
	return nil
}
