package task

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"time"

	"codexbridge/bridge/feed"
	"codexbridge/bridge/hass"
	"codexbridge/bridge/store"
)

// The events on Core's bus. Whatever else the bridge puts into Core has the same prefix.
const (
	ownPrefix   = "codex_bridge"
	ResultEvent = ownPrefix + "_task_result"
	StartEvent  = ownPrefix + "_start_task"
)

// headStart is how long an automation is given, after its request, to begin waiting for the result.
const headStart = 500 * time.Millisecond

// maxRefusals is more than pile up during headStart, at the pace at which requests are taken.
const maxRefusals = 256

// A result is the data of a ResultEvent.
type result struct {
	Task      string          `json:"task"`
	Run       string          `json:"run_id,omitempty"`
	RequestID json.RawMessage `json:"request_id,omitempty"`
	Source    RunSource       `json:"source"`
	Status    string          `json:"status"` // an outcome, or refused
	Code      string          `json:"code,omitempty"`
	Chat      string          `json:"chat_id,omitempty"`
	Reason    string          `json:"reason,omitempty"` // of a refusal only, since a run's can quote the model
	Answer    json.RawMessage `json:"answer,omitempty"`
	Truncated bool            `json:"answer_truncated,omitempty"`
}

// An unsent is a result that Core has yet to get.
type unsent struct {
	result
	At time.Time `json:"at"`
}

// outbox holds them in order, so that they outlast a stop while Core is down.
const outbox = store.Bucket[unsent]("task-results")

func (e ending) event(d *draft) result {
	r := result{Task: d.of.id, Run: e.ID, RequestID: e.RequestID, Source: e.Source, Status: string(e.Outcome), Code: e.Code, Chat: e.Chat}
	switch e.form {
	case TextAnswer:
		r.Answer, r.Truncated = fitted(e.answer)
	case JSONAnswer:
		r.Answer = json.RawMessage(e.answer)
	}
	return r
}

// keep stores the result of a run in the transaction that ends it. Past maxTasks, it pushes the oldest out.
func (s *Service) keep(tx store.Tx, r result) error {
	if s.Core == nil {
		return nil
	}
	bucket, err := tx.CreateBucketIfNotExists([]byte(outbox))
	if err != nil {
		return err
	}
	n, err := bucket.NextSequence()
	tx.OnCommit(s.kept.Raise)
	return cmp.Or(err, outbox.Put(tx, runKey("", int(n)), unsent{r, time.Now()}), outbox.Delete(tx, runKey("", int(n)-maxTasks)))
}

// refuse queues a refusal, which is not stored: it may be for want of disk, and concerns only an automation that waits now.
func (s *Service) refuse(r result) {
	if s.Core == nil {
		return
	}
	select {
	case s.refusals <- unsent{r, time.Now()}:
	default:
		slog.Warn("too many refusals wait for Home Assistant, so one is dropped", "task", r.Task)
	}
}

// followHome follows Core's zone and sends it the results, until ctx ends.
func (s *Service) followHome(ctx context.Context) {
	var wg sync.WaitGroup
	defer wg.Wait()
	connected := feed.NewSignal()
	wg.Go(func() {
		s.Core.Follow(ctx, func(config hass.Config) {
			s.setZone(config.Zone)
			connected.Raise()
			s.referencesStale.Raise()
		})
	})
	if s.Supervisor == nil {
		wg.Go(func() { s.hearRequests(ctx) })
	}
	var sent string // the key of the last, so that a full disk does not have it sent again and again
	for s.kept.Raise(); ctx.Err() == nil; {
		select {
		case <-ctx.Done():
		case r := <-s.refusals:
			s.fire(ctx, r, connected)
		case <-s.kept:
			if err := s.fireNext(ctx, &sent, connected); err != nil {
				slog.Warn("could not use the store of results for Home Assistant", "cause", err)
			}
		}
	}
}

// fireNext fires the first result after sent, if any, and then deletes it. After a crash in between it is fired twice.
func (s *Service) fireNext(ctx context.Context, sent *string, connected feed.Signal) error {
	var next *unsent
	err := s.DB.View(func(tx store.Tx) error {
		return outbox.Each(tx, "", *sent+"\x00", func(key string, r unsent) error {
			*sent, next = key, &r
			return store.Stop
		})
	})
	if next == nil || !s.fire(ctx, *next, connected) {
		return err
	}
	s.kept.Raise()
	return s.DB.Update(func(tx store.Tx) error { return outbox.Delete(tx, *sent) })
}

// fire tries again on each new connection, but not for ever: Core hangs up on JSON that it cannot read.
// It returns false if ctx has ended first.
func (s *Service) fire(ctx context.Context, r unsent, connected feed.Signal) (done bool) {
	if r.Source == ByAutomation {
		time.Sleep(min(headStart-time.Since(r.At), headStart))
	}
	for tries := 0; ctx.Err() == nil; {
		if s.listening(ctx) {
			err := s.Core.Call(ctx, "fire_event", hass.Args{"event_type": ResultEvent, "event_data": r.result}, nil)
			if tries++; err == nil {
				return true
			} else if ctx.Err() == nil && (!errors.Is(err, hass.ErrDown) || tries == 3) {
				slog.Warn("Home Assistant did not take a task's result", "cause", err)
				return true
			}
		}
		select {
		case <-ctx.Done():
		case <-connected:
		}
	}
	return false
}

// listening reports whether automations would hear an event. Core takes connections long before it arms them.
func (s *Service) listening(ctx context.Context) bool {
	config := hass.Config{State: hass.Running} // if Core will not say
	return !errors.Is(s.Core.Call(ctx, "get_config", nil, &config), hass.ErrDown) && config.State == hass.Running && ctx.Err() == nil
}
