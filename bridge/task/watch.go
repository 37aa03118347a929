package task

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"reflect"
	"sync"
	"time"

	"codexbridge/bridge/feed"
	"codexbridge/bridge/home"
)

// watchTriggers keeps a subscription for each task that wants one, until ctx ends.
func (s *Service) watchTriggers(ctx context.Context) {
	type watch struct {
		trigger *TaskTrigger
		cancel  func()
	}
	watches := map[string]watch{}
	fired := firings{signal: feed.NewSignal(), pending: map[string]map[string]any{}}
	for s.resubscribe.Raise(); ; {
		select {
		case <-ctx.Done():
			return
		case <-fired.signal:
			for id, data := range fired.take() {
				if err := s.with(id, func(d *draft) error { return s.triggered(d, data) }); err != nil && err != errNoTask {
					slog.Error("a trigger could not start its task", "cause", err)
				}
			}
		case <-s.resubscribe:
			wanted := s.triggers()
			for id, w := range watches {
				if !reflect.DeepEqual(w.trigger, wanted[id]) {
					w.cancel()
					delete(watches, id)
				}
			}
			for id, trigger := range wanted {
				if _, watched := watches[id]; !watched {
					watches[id] = watch{trigger, trigger.subscribe(s.Core, func(data map[string]any) { fired.add(id, data) })}
				}
			}
		}
	}
}

func (s *Service) triggers() map[string]*TaskTrigger {
	s.mu.Lock()
	defer s.mu.Unlock()
	wanted := map[string]*TaskTrigger{}
	for id, e := range s.tasks {
		if e.Settings.Trigger != nil && !e.Paused {
			wanted[id] = e.Settings.Trigger
		}
	}
	return wanted
}

// triggered starts the task, unless it is cooling down or has reached its cap.
func (s *Service) triggered(d *draft, happened map[string]any) error {
	now, trigger := s.now(), d.Settings.Trigger
	since := now.Sub(d.Starts.Triggered)
	if trigger == nil || d.Paused || since >= 0 && since < time.Duration(*trigger.CooldownSeconds)*time.Second {
		return nil
	}
	run := newRun(ByTrigger, now)
	if d.Starts.on(now) >= *d.Settings.DailyCap {
		if d.Starts.Capped {
			return nil
		}
		d.Starts.Capped = true
		d.end(ending{TaskRun: run}.as(Skipped, dailyCap, capReason(*d.Settings.DailyCap)), now)
		return s.commit(d)
	}
	d.Starts.count(now)
	d.Starts.Triggered = now
	encoded, _ := json.Marshal(happened)
	if data, err := variables(home.RoundCoordinates(s.DB, home.WithoutSecrets(encoded))); err != nil {
		d.end(ending{TaskRun: run}.as(Skipped, errTooLarge.Code, fmt.Sprintf("The event's data is larger than %d bytes.", maxRequest)), now)
	} else {
		s.claim(d, run, data)
	}
	return s.commit(d)
}

// firings holds each task's first firing that has not been dealt with. The cool-down would swallow the rest.
type firings struct {
	signal feed.Signal

	mu      sync.Mutex
	pending map[string]map[string]any
}

func (f *firings) add(task string, data map[string]any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.pending[task] == nil {
		f.pending[task] = data
	}
	f.signal.Raise()
}

func (f *firings) take() (all map[string]map[string]any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	all, f.pending = f.pending, map[string]map[string]any{}
	return all
}
