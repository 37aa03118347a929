package task

import (
	"strings"
	"testing"
	"time"

	"codexbridge/bridge/hass"
)

func TestTriggerDataAndVariablesHaveRoundedCoordinates(t *testing.T) {
	inWorld(t, chicago, monday, func(w *world) {
		w.add(`{"trigger": {"event": "arrived"}}`)
		w.pass(0)
		w.home.Fire("", "arrived", hass.Args{"latitude": 52.373125})
		w.pass(time.Minute)
		id := w.add(`{"automations": true}`)
		w.ask(`{"task": "` + id + `", "variables": {"latitude": 52.373125}}`)

		jobs := read(w, &w.jobs)
		equal(w.t, "the job count", len(jobs), 2)
		for _, job := range jobs {
			if !strings.Contains(job.Text, `{"latitude":52.4}`) {
				w.t.Errorf("expected a rounded latitude in %q", job.Text)
			}
		}
	})
}
