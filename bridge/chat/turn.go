package chat

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"codexbridge/bridge/feed"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/transcript"
)

const maxTurn = 4 * time.Hour

// A turn is what every provider shares of the work that one message sets off.
type turn struct {
	*Service
	live    *transcript.Turn
	chat    transcript.Record // as it was when the turn began
	message transcript.Message
	job     *Job              // nil if a person attends
	context map[string]string // what the model is told beside the message, by subject
	ctx     context.Context   // ends when the turn must stop, with the reason
	stop    context.CancelCauseFunc
	nudged  feed.Signal
	done    chan struct{} // closed when the slot is free again

	steering handover
	exposure turnExposure
	outdated atomic.Bool // its mode, or the like, has been changed since
	declined atomic.Bool // something needed a person, and none attends
	approved atomic.Bool // a person has accepted the rest of the turn

	// Guarded by the service's lock.
	joined bool // another client began it
	queued bool // a message may be waiting behind it

	state    sync.Mutex // held while an event is heard
	over     bool       // nothing more is
	retrying bool       // a notice of that is open
}

func newTurn(s *Service, live *transcript.Turn, chat transcript.Record, message transcript.Message, job *Job) *turn {
	t := &turn{
		Service: s, live: live, chat: chat, message: message, job: job, nudged: feed.NewSignal(), done: make(chan struct{}),
		context: map[string]string{}, queued: chat.Queued > 0,
	}
	t.ctx, t.stop = context.WithCancelCause(s.life)
	if job != nil {
		job.apply(t)
	}
	return t
}

// nudge has the provider look at the state again.
func (t *turn) nudge() { t.nudged.Raise() }

// run returns when the turn has ended.
func (t *turn) run() {
	limit, overtime := t.job.deadline()
	defer time.AfterFunc(limit, func() { t.stop(overtime) }).Stop()
	t.DB.SpendReserve() // on a full disk, this may be the turn that deletes files
	err := t.provider(t.chat.Chat).converse(t)
	t.stop(nil)                                // withdraws its requests
	outcome, pause := transcript.Restarted, "" // whose queue runs at the next start
	if err == nil || t.life.Err() == nil {
		outcome = describe(err)
		pause = describePauseAfterTurn(outcome)
	}
	if limit, ok := errors.AsType[*usageLimitError](err); ok {
		outcome.ResetsAt = limit.findResetTime(t.Account.Get().Usage, time.Now())
	}
	t.state.Lock()
	t.retried()
	t.state.Unlock()
	if err == nil && t.declined.Load() {
		outcome.Code = NeedsAttention
	}
	t.saveEnd(outcome, pause)
}

// saveEnd writes the turn's end. If that fails, as on a full disk, the turn
// ends in memory, which frees its slot, and the write is retried in the background.
func (t *turn) saveEnd(outcome transcript.Item, pause string) {
	if outcome.Code == problem.DiskFull.Code {
		t.DB.SpendReserve()
	}
	err := t.live.End(outcome, pause)
	if errors.Is(err, syscall.ENOSPC) && t.DB.SpendReserve() {
		err = t.live.End(outcome, pause)
	}
	if err == nil {
		return
	}
	slog.Error("could not save the end of a turn; it stays in memory until a retry succeeds", "cause", err)
	t.live.EndInMemory(outcome, pause)
	t.runs.Go(func() {
		for retry := true; retry; {
			retry = t.awaitRoom() // false at shutdown, which gets a last attempt
			if t.Transcripts.SaveUnsavedEnd(t.chat.ID) == nil {
				return
			}
		}
	})
}
