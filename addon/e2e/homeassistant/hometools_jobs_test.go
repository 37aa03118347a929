//go:build system

package homeassistant

import (
	"encoding/csv"
	"fmt"
	"os"
	"strings"
	"time"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
)

func (r resident) failedCondition() {
	r.store("automation", "hallway", `{"alias": "Hallway",
		"triggers": [{"trigger": "state", "entity_id": "input_boolean.hall_motion", "to": "on"}],
		"conditions": [{"condition": "state", "entity_id": "input_boolean.hall_guests", "state": "off"}],
		"actions": [{"action": "light.turn_on", "target": {"entity_id": "light.bed_light"}, "data": {"brightness": "{{ states('input_number.remote_charge') }}"}}]}`)
	r.do("input_boolean.turn_on", "input_boolean.hall_guests")
	r.do("input_boolean.turn_on", "input_boolean.hall_motion")

	items, _ := r.use(
		homeTool("find_entities", rig.Body{"domain": "automation", "name": "HALLWAY"}),
		homeTool("traces", rig.Body{"entity_id": "automation.hallway"}),
		homeTool("find_references", rig.Body{"entity_id": "input_number.remote_charge"}),
	)
	r.has(items[0].Text, "1 entity.", "automation.hallway | Hallway | on")
	r.has(items[1].Text, "stopped by a condition", "trigger to: on", "condition/0 FAILED", "input_boolean.hall_guests", "  state: on\n", "wanted_state: off")
	var runs []struct{ Timestamp struct{ Start time.Time } }
	home.Owner.Call(r, "trace/list", rig.Body{"domain": "automation", "item_id": "hallway"}, &runs)
	r.has(items[1].Text, runs[0].Timestamp.Start.In(r.zone()).Format(time.DateTime))
	r.has(items[2].Text, "automation.hallway")
	r.has(r.sent(), "wanted_state: off")
}

func (r resident) zone() *time.Location {
	zone, err := time.LoadLocation("America/Chicago")
	rig.Check(r, err)
	return zone
}

func (r resident) porchAtSunset() {
	const entity = "automation.porch_light_at_sunset"
	r.do("light.turn_off", "light.bed_light")
	creation := rig.Body{"kind": "automation", "yaml": `alias: Porch light at sunset
triggers:
  - {trigger: sun, event: sunset}
  - {trigger: state, entity_id: [input_boolean.porch_dusk, sensor.no_such_thing], to: on}
actions:
  - {action: light.turn_on, target: {entity_id: light.bed_light}}`}

	turn := r.begin(homeTool("create_config", creation))
	r.panel.Answer(r.chat.AwaitRequest(), "decline")
	r.is(r.chat.AwaitEnd(turn, "completed").Last("tool").Status, "declined")
	r.hasNone(r.file("automations.yaml"), "Porch")

	item, card := r.one("create_config", creation, "completed", 1)
	r.is(card.Title, "Create the automation “Porch light at sunset”")
	r.is(card.Offers, "[accept decline]")
	r.has(card.Diff, "--- /dev/null", "+alias: Porch light at sunset", "+    event: sunset")
	r.has(strings.Join(card.Notes, "\n"), "no entity sensor.no_such_thing", "Bed Light (light.bed_light)", "drops the comments")
	r.has(item.Text, "loaded as "+entity+", which is on", "no entity sensor.no_such_thing")
	r.do("input_boolean.turn_on", "input_boolean.porch_dusk")
	home.Owner.AwaitState(r, "light.bed_light", "on")

	change := r.changes().Changes[0]
	r.is([]any{change.State, change.By, change.Chat, change.Diff}, []any{"applied", "owner", r.chat.ID, card.Diff})
	home.Addon.Stop()
	home.Addon.Start()
	r = moveIn(r.T)
	r.has(r.cli("undo", change.ID), "undone")
	r.is(r.state(entity), "")
	r.hasNone(r.file("automations.yaml"), "Porch")
}

func (r resident) energy() {
	year, month, day := time.Now().In(r.zone()).Date()
	var hours []rig.Body
	for at, sum := time.Date(year, month, day-8, 0, 0, 0, 0, r.zone()), 0.0; at.Before(time.Now()); at, sum = at.Add(time.Hour), sum+map[bool]float64{true: 2.5}[at.Hour() == 11] {
		hours = append(hours, rig.Body{"start": at, "sum": sum}) // 2.5 kWh at each noon
	}
	home.Owner.Call(r, "recorder/import_statistics", rig.Body{"stats": hours, "metadata": rig.Body{
		"statistic_id": "test:grid", "source": "test", "name": "=Grid", "has_sum": true, "mean_type": 0, "unit_class": "energy", "unit_of_measurement": "kWh",
	}}, nil)
	rig.Eventually(r, "the statistics", func() bool {
		var rows map[string][]any
		home.Owner.Call(r, "recorder/statistics_during_period", rig.Body{"statistic_ids": []string{"test:grid"}, "period": "hour", "start_time": hours[0]["start"]}, &rows)
		return len(rows["test:grid"]) == len(hours)
	})

	week := rig.Body{"statistic_ids": []string{"test:grid"}, "start": time.Date(year, month, day-7, 0, 0, 0, 0, r.zone()).Format(time.DateOnly), "end": "today", "csv": "energy"}
	items, _ := r.use(homeTool("statistics", rig.Body{"name": "grid"}), homeTool("statistics", week))
	r.has(items[0].Text, "test:grid | =Grid | kWh | meter")
	r.has(items[1].Text, "17.5 kWh in all", "Saved 7 rows to home-data/energy.csv", week["start"].(string)+" 00:00:00 | test:grid | 2.5")
	chart := items[1].Chart
	r.is([]any{chart.Zone, chart.Period, chart.File, chart.Series[0].Bars, len(chart.Series[0].Times), *chart.Series[0].Values[6]}, "[America/Chicago day home-data/energy.csv true 7 2.5]")

	file, err := os.Open(home.Addon.Path("/config/workspaces/default/home-data/energy.csv"))
	rig.Check(r, err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	rig.Check(r, err)
	r.is(rows[7][:4], []any{time.Date(year, month, day-1, 0, 0, 0, 0, r.zone()).Format(time.RFC3339), "test:grid", "'=Grid", "2.5"})
	r.has(r.chat.Ask(r.script(codextest.Run(`awk -F, '{s += $4} END {print s}' home-data/energy.csv`), codextest.Say("Done."))).Last("command").Text, "17.5")

	week["csv"] = "../energy.csv"
	r.refusal("statistics", week, "no folder")
	week["csv"], r.chat = "observed", r.panel.NewChat(rig.Body{"mode": "observe"})
	r.has(r.read("statistics", week), "No CSV was saved")
}

func (r resident) nightlyCheck() {
	// The demo's flat batteries, and whatever other tests have left, are not news.
	var states []struct {
		ID         string `json:"entity_id"`
		State      string
		Attributes rig.Body
	}
	home.Owner.Call(r, "get_states", nil, &states)
	for _, s := range states {
		if s.State == "unavailable" || s.Attributes["last_triggered"] != nil || s.Attributes["device_class"] == "battery" && s.ID != "sensor.remote_battery" {
			r.until("hide", "unhide", "entity", s.ID)
		}
	}
	notices := func() int {
		var all []any
		home.Owner.Call(r, "persistent_notification/get", nil, &all)
		return len(all)
	}
	home.Owner.Do(r, "persistent_notification.dismiss_all", nil)
	run := r.task(rig.Body{"notify": "findings", "destinations": rig.Body{"to": []string{"list"}}})

	outcome, results := run(homeTool("problems", nil), codextest.Say("Nothing to report."))
	r.is(outcome, "nothing_to_report")
	r.has(results[0], "Broken automations and scripts: 0", "Low batteries: 0", "Unavailable entities: 0")
	r.is(notices(), 0)

	r.store("automation", "divides", `{"alias": "Divides", "triggers": [], "actions": [{"delay": "{{ 1 / 0 }}"}]}`)
	home.Owner.Try(r, "call_service", rig.Body{"domain": "automation", "service": "trigger", "target": rig.Body{"entity_id": "automation.divides"}}, nil)
	home.Owner.Do(r, "input_number.set_value", rig.Body{"entity_id": "input_number.remote_charge", "value": 7})
	r.do("input_boolean.turn_on", "input_boolean.remote_gone")
	defer r.do("input_boolean.turn_off", "input_boolean.remote_gone")
	home.Owner.AwaitState(r, "sensor.remote_signal", "unavailable")
	outcome, results = run(homeTool("problems", nil), codextest.Say("The remote needs a battery."))
	r.is(outcome, "completed")
	r.has(results[0], "Low batteries: 1", "sensor.remote_battery | Remote battery | 7.0 %", "Unavailable entities: 1", "Broken automations and scripts: 1", "(automation.divides) failed at", ". ZeroDivisionError")
	rig.Eventually(r, "the notice", func() bool { return notices() > 0 })
	r.is(notices(), 1)
}

func (r resident) readers() {
	for _, charge := range []int{61, 44} {
		home.Owner.Do(r, "input_number.set_value", rig.Body{"entity_id": "input_number.remote_charge", "value": charge})
		r.do("input_boolean.toggle", "input_boolean.hall_motion")
	}
	rig.Eventually(r, "the recorder", func() bool { // which writes in order
		recorded := home.Owner.Web(r).Get("api/history/period?filter_entity_id=input_number.remote_charge")
		return strings.Contains(recorded.Text, `"state":"44.0"`)
	})
	both := rig.Body{"entity_ids": []string{"input_number.remote_charge", "Input_Boolean.Hall_Motion "}, "start": "-2d"}
	r.area("Küche", rig.Body{}, "light.kitchen_lights")
	items, _ := r.use(
		homeTool("overview", nil),
		homeTool("find_entities", rig.Body{"area": "kuche"}),
		homeTool("history", both),
		homeTool("logbook", both),
		homeTool("list_actions", rig.Body{"domain": "light"}),
		homeTool("query", rig.Body{"action": "weather.get_forecasts", "entity_id": "weather.demo_weather_south", "data": rig.Body{"type": "daily"}}),
		homeTool("get_config", rig.Body{"entity_id": "automation.from_a_package"}),
		homeTool("history", rig.Body{"entity_ids": []string{"light.bed_light"}, "start": "last night"}),
	)
	r.has(items[0].Text, "Test home", "America/Chicago", "Küche (1)")
	r.has(items[1].Text, "1 entity.", "light.kitchen_lights")
	r.has(items[2].Text, "the last 44.0", "input_number.remote_charge | 61.0", "input_boolean.hall_motion | on")
	r.is(items[2].Chart.Series[1].States, "[off on]")
	r.has(items[3].Text, "input_boolean.hall_motion became on (by the action input_boolean.toggle, a user)")
	r.has(items[4].Text, "light.turn_on*", "brightness_pct")
	r.has(items[5].Text, "forecast: ", `"temperature"`)
	r.has(items[6].Text, "event_type: never_fired", "Codex cannot change it")
	r.has(items[7].Text, "is not a time")

	item, card := r.one("render_template", rig.Body{"template": "{{ states('input_number.remote_charge') }}"}, "completed", 1)
	r.is([]any{item.Text, card.Offers}, "[44.0 [accept acceptForChat acceptAlways decline]]")
	item, _ = r.one("camera_snapshot", rig.Body{"entity_id": "camera.demo_camera"}, "completed", 1)
	r.is(len(item.Images), 1)
	r.has(r.sent(), "data:image/jpeg")
}

func (r resident) proposal() {
	run := r.task(rig.Body{"mode": "auto"})
	r.forget("script", "good_night")
	creation := homeTool("create_config", rig.Body{"kind": "script", "yaml": "alias: Good night\nsequence: [{action: lock.lock, target: {entity_id: lock.front_door}}]"})
	_, results := run(creation, creation, homeTool("call_action", rig.Body{"action": "lock.unlock", "entity_ids": []string{"lock.front_door"}}), codextest.Say("Done."))
	r.has(results[0], "waits as a proposal")
	r.has(results[2], "not allowed in an unattended run")
	r.is([]string{r.state("script.good_night"), r.state("lock.front_door")}, []string{"", "locked"})

	waiting := r.changes().Proposals
	r.is(len(waiting), 1)
	r.has(r.cli("show", waiting[0].ID), "proposed", "Front Door (lock.front_door), which is a lock", "+alias: Good night")
	for range 2 {
		r.has(r.panel.Post("api/home/changes/"+waiting[0].ID+"/approve", nil).Text, `"state":"applied"`, `"by":"owner"`)
	}
	r.is(r.state("script.good_night"), "off")
}

func (r resident) outage() {
	// The panel's session ends with Core, so this goes by the command line.
	chat := strings.TrimSpace(home.Addon.CLI(r, "chat", "new").Result())
	overview := func() string {
		home.Addon.CLI(r, "chat", "send", chat, r.script(homeTool("overview", nil), codextest.Say("Done."))).Result()
		request, _ := home.Addon.Cloud.LastRequest("Do ")
		return request.Outputs[0]
	}
	start := home.StopCore(r)
	r.has(overview(), "Home Assistant is not answering. Try again when it has started.")
	start()
	home.Owner.Panel(r, CoreURL) // waits for the add-on to reach Core
	r.has(overview(), "Test home")
}

func (r resident) crowd() {
	helpers := "input_button:\n"
	for i := range 3500 {
		helpers += fmt.Sprintf("  crowd_%d:\n", i)
	}
	write(r, home.Path("packages/crowd.yaml"), helpers)
	home.Owner.Do(r, "input_button.reload", nil)
	defer home.Owner.Do(r, "input_button.reload", nil)
	defer os.Remove(home.Path("packages/crowd.yaml"))

	items, _ := r.use(homeTool("overview", nil), homeTool("find_entities", nil), homeTool("find_entities", rig.Body{"domain": "input_button", "name": "crowd 3499"}))
	r.is(len(items[0].Text) < 4000, true)
	r.has(items[1].Text, " entities: input_button (350", "Narrow them by name", "pass offset 50")
	r.is(strings.Count(items[1].Text, "\n"), 53)
	r.has(items[2].Text, "1 entity.", "input_button.crowd_3499")
}
