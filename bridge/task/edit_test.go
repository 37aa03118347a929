package task

import (
	"testing"
	"time"

	"codexbridge/bridge/hass"
)

func TestOutdatedUpdateIsAConflict(t *testing.T) {
	inWorld(t, chicago, monday, func(w *world) {
		id := w.add("{" + atSeven + `, "answer": "json", "schema": {"type": "object", "description": "a < b", "properties": {"a": {"type": "null"}}}}`)
		opened := w.task(id)
		update := func(version, instructions string) error {
			spec := TaskSpec{opened.TaskSettings, TaskTexts{Instructions: instructions, Schema: opened.Schema}}
			_, err := w.Replace(w.t.Context(), id, TaskUpdate{Version: version, TaskSpec: spec})
			return err
		}
		w.pass(day) // neither a run nor a pause is an edit
		check(w.t, w.Pause(id))
		check(w.t, update(opened.Version, "First edit."))
		check(w.t, update(opened.Version, "First edit.")) // a repeated request

		refused(w.t, "an outdated update", update(opened.Version, "Second edit."), "changed after you read it")
		equal(w.t, "the instructions after the conflict", w.task(id).Instructions, "First edit.")

		currentVersion := w.task(id).Version
		w.restartAt(w.time().Format(time.RFC3339))
		check(w.t, update(currentVersion, "Second edit."))
		check(w.t, update("", "Unversioned edit."))
		equal(w.t, "the instructions after an update without a version", w.task(id).Instructions, "Unversioned edit.")
	})
}

func TestZeroCooldownIsStoredAndApplied(t *testing.T) {
	inWorld(t, chicago, monday, func(w *world) {
		id := w.add(`{"trigger": {"event": "button", "cooldownSeconds": 0}}`)
		defaults := w.task(w.add(`{"trigger": {"event": "other"}}`))
		equal(w.t, "the defaults", []int{*defaults.Trigger.CooldownSeconds, *defaults.DailyCap, *defaults.LimitSeconds}, []int{300, 50, 1800})
		w.restartAt(monday)
		equal(w.t, "the cool-down", *w.task(id).Trigger.CooldownSeconds, 0)
		for range 3 {
			w.home.Fire("", "button", hass.Args{})
			w.pass(time.Second)
		}
		equal(w.t, "the run count", len(w.runs(id)), 3)
	})
}
