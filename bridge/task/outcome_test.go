package task

import (
	"testing"
	"time"

	"go.yaml.in/yaml/v4"

	"codexbridge/bridge/hass"
)

func TestWhatComesFromTheHomeCountsAsHavingReadIt(t *testing.T) {
	inWorld(t, chicago, monday, func(w *world) {
		id := w.add("{" + atSeven + `, "trigger": {"event": "button"}, "automations": true}`)
		w.home.Fire("", "button", hass.Args{"room": "hall"})
		w.pass(time.Minute)
		w.ask(`{"task": "` + id + `", "variables": {"room": "hall"}}`)
		w.ask(id)
		_, err := w.Start(id, TaskStart{Variables: []byte(`{"room": "hall"}`)})
		check(w.t, err)
		w.pass(day)
		type mark struct {
			Source   RunSource
			HomeRead bool
		}
		var got []mark
		for _, run := range w.runs(id) {
			record, err := w.Transcripts.Get(run.Chat)
			check(w.t, err)
			got = append(got, mark{run.Source, record.HomeRead})
		}
		equal(w.t, "the runs", got, []mark{{ByTrigger, true}, {ByAutomation, true}, {ByAutomation, false}, {ByHand, false}, {BySchedule, false}})
	})
}

func TestAResultWaitsUntilCoreHasFinishedStarting(t *testing.T) {
	inWorld(t, chicago, monday, func(w *world) {
		w.add("{" + atSeven + "}")
		w.home.Stop()
		w.setClock(w.time().Add(time.Hour))
		w.pass(time.Minute)
		w.locked(func() { w.state = "NOT_RUNNING" })
		w.home.Start()
		w.pass(time.Minute)
		equal(w.t, "events that no automation would hear", len(read(w, &w.events)), 0)
		w.locked(func() { w.state = hass.Running })
		w.home.Fire("", "homeassistant_started", hass.Args{})
		w.pass(time.Minute)
		equal(w.t, "events", len(read(w, &w.events)), 1)
	})
}

func TestResultsThatWaitForCoreOutlastAStopAndAreFiredOnce(t *testing.T) {
	inWorld(t, chicago, monday, func(w *world) {
		id := w.add("{" + atSeven + `, "instructions": "Dry.", "answer": "text"}`)
		w.home.Stop()
		for _, toSeven := range []time.Duration{time.Hour, day} { // in jumps, since Core is dialled every few seconds
			w.setClock(w.time().Add(toSeven))
			w.pass(time.Second)
		}
		w.restartAt(w.time().Format(time.RFC3339))
		w.home.Start()
		w.pass(time.Minute)
		w.restartAt(w.time().Format(time.RFC3339))
		w.pass(time.Minute)
		var got []any
		for _, event := range read(w, &w.events) {
			got = append(got, event["run_id"], event["answer"], event["at"])
		}
		equal(w.t, "the events", got, []any{w.runs(id)[0].ID, "Dry.", nil, w.runs(id)[1].ID, "Dry.", nil})
	})
}

func TestTheOfferedAutomationWaitsForItsOwnTask(t *testing.T) {
	inWorld(t, chicago, monday, func(w *world) {
		id := w.add(`{"automations": true}`)
		offered, err := w.Automation(w.t.Context(), id)
		check(w.t, err)
		type step struct {
			Data map[string]any `yaml:"event_data"`
			Wait []step         `yaml:"wait_for_trigger"`
		}
		var config struct{ Actions []step }
		check(w.t, yaml.Unmarshal([]byte(offered.YAML), &config))
		equal(w.t, "what it waits for", config.Actions[2].Wait[0].Data, map[string]any{"task": id, "request_id": config.Actions[1].Data["request_id"]})
	})
}

func TestAChannelChosenLateHearsOfAProblemAndWithoutAHomeOfThePause(t *testing.T) {
	inWorld(t, chicago, monday, func(w *world) {
		w.alone = true
		w.restartAt(monday)
		id := w.add(`{"repeat": {"kind": "every", "minutes": 1}, "instructions": "fail"}`)
		w.pass(2 * time.Minute)
		w.edit(id, func(t *TaskSpec) { t.Notify, t.Destinations.To = Problems, []string{"ntfy"} })
		w.pass(time.Hour)
		var got []string
		for _, notice := range read(w, &w.notices) {
			got = append(got, notice.To.To[0]+": "+notice.Summary)
		}
		equal(w.t, "the notices", got, []string{"ntfy: A scheduled task failed.", "ntfy: A scheduled task cannot run, and has been paused."})
	})
}
