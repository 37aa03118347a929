package notify

import (
	"maps"
	"strings"
	"testing"
	"time"

	"codexbridge/bridge/account"
)

// sensors returns each state by the end of its id.
func (r *rig) sensors() map[string]string {
	pass(10 * time.Second)
	states := map[string]string{}
	r.locked(func() {
		for id, e := range r.states {
			_, name, _ := strings.Cut(id, ".codex_bridge_")
			states[name] = e.State
		}
	})
	return states
}

func TestTheSensorsLife(t *testing.T) {
	inHome(t, func(t *testing.T, r *rig) {
		want := map[string]string{
			"ready": "on", "running": "0", "waiting": "0", "last_outcome": unknown,
			"usage_5h": unknown, "usage_5h_reset": unknown, "usage_weekly": unknown, "usage_weekly_reset": unknown,
		}
		equal(t, "at first", r.sensors(), want)

		day := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC) // on which fake time begins
		r.locked(func() {
			r.vitals = Vitals{Running: 2, Usage: account.Usage{ReadAt: day, Windows: []account.Window{
				{Minutes: 300, UsedPercent: 12.5, ResetsAt: day.Add(time.Hour)}, {Minutes: 10080},
			}}}
		})
		before := r.home.Requests()
		r.Report(Outcome{Status: "failed"})
		maps.Copy(want, map[string]string{"running": "2", "last_outcome": "failed", "usage_5h": "12.5", "usage_5h_reset": "2000-01-01T01:00:00+00:00", "usage_weekly": "0"})
		equal(t, "after a change", r.sensors(), want)
		equal(t, "states sent", r.home.Requests()-before, 5)
		r.locked(func() {
			equal(t, "the reading's time", r.states["sensor.codex_bridge_usage_5h"].Attributes["read_at"], "2000-01-01T00:00:00+00:00")
		})

		pass(time.Hour)
		want["usage_5h"], want["usage_5h_reset"] = unknown, unknown
		equal(t, "once the window has reset", r.sensors(), want)
		before = r.home.Requests()
		pass(24 * time.Hour)
		equal(t, "requests in an idle day", r.home.Requests()-before, 0)

		r.home.Stop()
		r.locked(func() { clear(r.states) })
		r.home.Start()
		equal(t, "after Core's restart", r.sensors(), want)

		r.stop()
		gone := maps.Clone(want)
		for name := range gone {
			gone[name] = "unavailable"
		}
		equal(t, "after a stop", r.sensors(), gone)
		r.start(r.DB)
		equal(t, "after a start", r.sensors(), want)

		r.configure(func(s *NoticeSettings) { s.Sensors = false })
		equal(t, "switched off", r.sensors(), nil)
		r.restart()
		equal(t, "switched off, after a start", r.sensors(), nil)
	})
}
