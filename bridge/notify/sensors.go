package notify

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"sync"
	"time"

	"codexbridge/bridge/account"
	"codexbridge/bridge/feed"
	"codexbridge/bridge/hass"
)

const (
	// sensorPause gathers a burst of changes into one, for the sake of Core's database.
	sensorPause = time.Second
	sensorRetry = time.Minute
	unknown     = "unknown"
)

// Vitals are what the sensors report, besides the last outcome.
type Vitals struct {
	Unready string // why turns cannot start, such as signed_out; empty if they can
	Running int
	Waiting int
	Usage   account.Usage
}

// An entity is a state as Core's REST API takes it.
type entity struct {
	id         string
	State      string            `json:"state"`
	Attributes map[string]string `json:"attributes"`
}

// entities holds nothing private, since every user of the home can read them.
// A server's differ in name from the add-on's, as one home may have both.
func (s *Service) entities(v Vitals, last Outcome) (all []entity) {
	prefix, label := "codex_bridge_", "Codex "
	if s.Supervisor == nil {
		prefix, label = "codex_bridge_server_", "Codex server "
	}
	add := func(domain, id, name, state string, attributes map[string]string) {
		attributes["friendly_name"] = label + name
		maps.DeleteFunc(attributes, func(_, value string) bool { return value == "" })
		all = append(all, entity{domain + "." + prefix + id, cmp.Or(state, unknown), attributes})
	}
	type with = map[string]string
	ready := "on"
	if v.Unready != "" {
		ready = "off"
	}
	add("binary_sensor", "ready", "ready", ready, with{"icon": "mdi:bridge", "reason": v.Unready})
	add("sensor", "running", "running turns", fmt.Sprint(v.Running), with{"icon": "mdi:progress-clock", "state_class": "measurement"})
	add("sensor", "waiting", "waiting requests", fmt.Sprint(v.Waiting), with{"icon": "mdi:hand-back-right", "state_class": "measurement"})
	add("sensor", "last_outcome", "last task outcome", last.Status, with{"icon": "mdi:calendar-check", "task": last.Task, "run": last.Run, "ended_at": stamp(last.At)})
	for _, period := range []struct {
		id, name string
		minutes  int
	}{{"usage_5h", "5-hour usage", 5 * 60}, {"usage_weekly", "weekly usage", 7 * 24 * 60}} {
		var used, resets string
		for _, w := range v.Usage.Windows {
			// Once the window has reset, what was read before says nothing about it.
			if w.Minutes == period.minutes && (w.ResetsAt.IsZero() || time.Now().Before(w.ResetsAt)) {
				used, resets = fmt.Sprint(w.UsedPercent), stamp(w.ResetsAt)
			}
		}
		read := stamp(v.Usage.ReadAt.Truncate(time.Minute))
		add("sensor", period.id, period.name, used, with{"icon": "mdi:gauge", "unit_of_measurement": "%", "state_class": "measurement", "read_at": read})
		add("sensor", period.id+"_reset", period.name+" reset", resets, with{"device_class": "timestamp"})
	}
	return all
}

func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02T15:04:05-07:00")
}

// keepSensors sends Core each state that has changed, and all of them when it has restarted and so forgotten them.
func (s *Service) keepSensors(ctx context.Context) {
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() { follow(ctx, s.resense, s.Sources...) })
	reconnected := feed.NewSignal()
	s.Core.Announce(reconnected)
	shown := map[string]entity{} // what Core has been sent; the state is empty if it may have something else
	var due <-chan time.Time
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
			continue
		case <-reconnected:
			for id, e := range shown {
				shown[id] = entity{id, "", e.Attributes}
			}
			s.Changes.Note(overviewChanged)
			s.Changes.Note(destinationsChanged)
		case <-s.resense:
		case <-due:
		}
		if due = nil; s.Core.Connection().State == hass.Connected {
			due = s.refresh(shown)
			pause(ctx, sensorPause)
		}
	}
	if s.Core.Connection().State == hass.Connected {
		for id, e := range shown {
			wg.Go(func() {
				s.Core.Fetch(s.afterlife, http.MethodPost, "/states/"+id, entity{id, "unavailable", e.Attributes})
			})
		}
	}
}

// refresh returns when to look again though nothing has changed, which is usually never or hours away.
func (s *Service) refresh(shown map[string]entity) (due <-chan time.Time) {
	s.mu.Lock()
	wanted, last := s.settings.Sensors, s.history.Outcome
	s.mu.Unlock()
	vitals := s.Vitals()
	var soonest time.Duration
	for _, w := range vitals.Usage.Windows {
		if left := time.Until(w.ResetsAt); left > 0 && (soonest == 0 || left < soonest) {
			soonest, due = left, time.After(left)
		}
	}
	for _, e := range s.entities(vitals, last) {
		var err error
		switch old, sent := shown[e.id]; {
		case wanted && (old.State != e.State || !maps.Equal(old.Attributes, e.Attributes)):
			// A stop does not abandon the call, which might then land after "unavailable".
			if _, err = s.Core.Fetch(s.afterlife, http.MethodPost, "/states/"+e.id, e); err != nil {
				e.State = ""
			}
			shown[e.id] = e
		case !wanted && sent:
			if _, err = s.Core.Fetch(s.afterlife, http.MethodDelete, "/states/"+e.id, nil); err != hass.ErrDown {
				err = nil // it is gone, if only because Core has restarted
				delete(shown, e.id)
			}
		}
		if err != nil {
			slog.Warn("could not update the sensors in Home Assistant", "cause", err)
			return time.After(sensorRetry)
		}
	}
	return due
}
