//go:build system

package homeassistant

import (
	"fmt"
	"math"
	"strings"
	"time"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
)

// setState creates or updates an entity without an integration, until the end of the test.
func (r resident) setState(entityID, state string, attributes rig.Body) {
	home.Owner.Web(r).Post("api/states/"+entityID, rig.Body{"state": state, "attributes": attributes})
	r.Cleanup(func() { home.Owner.Web(r).Do("DELETE", "api/states/"+entityID, nil) })
}

func (r resident) waitUntilRecorded(entityID, state string) {
	rig.Eventually(r, "the recorder to store "+entityID, func() bool {
		return strings.Contains(home.Owner.Web(r).Get("api/history/period?filter_entity_id="+entityID).Text, `"state":"`+state+`"`)
	})
}

func (r resident) testCoordinateRounding() {
	home.Owner.Do(r, "homeassistant.set_location", rig.Body{"latitude": 41.878113, "longitude": -87.629799})
	r.setState("sensor.car_latitude", "48.125678", rig.Body{})
	r.setState("sensor.car_latitude", "48.137154", rig.Body{})
	r.waitUntilRecorded("sensor.car_latitude", "48.137154")
	r.store("automation", "arrival", `{"alias": "Arrival", "triggers": [], "variables": {"north": "{{ state_attr('zone.home', 'latitude') }}"},
		"actions": [{"variables": {"spots": [{"gps": [41.881234, -87.631234]}, {"gps": [41.892345, -87.642345]}]}}, {"delay": 0, "alias": "Rest 🌙"}]}`)
	r.do("automation.trigger", "automation.arrival")
	r.until("allow", "ask", "templates")

	car := rig.Body{"entity_ids": []string{"sensor.car_latitude"}}
	items, _ := r.use(
		homeTool("get_entities", rig.Body{"entity_ids": []string{"zone.home"}}),
		homeTool("history", car),
		homeTool("logbook", car),
		homeTool("traces", rig.Body{"entity_id": "automation.arrival"}),
		homeTool("render_template", rig.Body{"template": "{{ states.zone.home.attributes.longitude }} {{ (state_attr('zone.home', 'latitude') * 1000) | round }} " +
			"{{ (states.zone.home.attributes.latitude * 100) | round }} {{ state_attr('sun.none', 'latitude') }}"}),
	)
	r.has(items[0].Text, "latitude: 41.9\n", "longitude: -87.6\n")
	r.has(items[1].Text, "the last 48.1 ")
	r.has(items[2].Text, "became 48.1")
	r.has(items[3].Text, "variable north: 41.9\n", "keeps only the last 5 runs")
	r.is(items[4].Text, "-87.6 41900 4190 None")

	_, card := r.one("update_config", r.edit("automation.arrival", "delay: 0", "delay: 1"), "completed", 1)
	r.has(card.Diff, "alias: Rest 🌙")
	r.has(r.file("automations.yaml"), "delay: 1", "41.881234", "-87.631234", "41.892345", "-87.642345")
	r.hasNone(r.sent(), "41.87", "41.88", "41.89", "87.62", "87.63", "87.64", "48.12", "48.13")

	r.cli("location", "exact")
	defer r.cli("location", "rounded")
	r.has(r.read("get_entities", rig.Body{"entity_ids": []string{"zone.home"}}), "latitude: 41.878113")
}

func (r resident) testStatisticsSpan() {
	const id, dayCount = "test:constant", 45
	year, month, day := time.Now().In(r.zone()).Date()
	getMidnight := func(daysAgo int) time.Time { return time.Date(year, month, day-daysAgo, 0, 0, 0, 0, r.zone()) }
	var hours []rig.Body
	for at := getMidnight(dayCount); at.Before(time.Now().Add(-time.Hour)); at = at.Add(time.Hour) {
		hours = append(hours, rig.Body{"start": at, "sum": len(hours) + 1}) // 1 kWh an hour
	}
	home.Owner.Call(r, "recorder/import_statistics", rig.Body{"stats": hours, "metadata": rig.Body{
		"statistic_id": id, "source": "test", "name": "Constant", "has_sum": true, "mean_type": 0, "unit_class": "energy", "unit_of_measurement": "kWh",
	}}, nil)
	rig.Eventually(r, "the statistics", func() bool {
		var rows map[string][]any
		home.Owner.Call(r, "recorder/statistics_during_period", rig.Body{"statistic_ids": []string{id}, "period": "hour", "start_time": hours[0]["start"]}, &rows)
		return len(rows[id]) == len(hours)
	})

	for _, span := range [][2]time.Time{
		{getMidnight(17), getMidnight(9)},
		{getMidnight(40).Add(15 * time.Hour), getMidnight(3).Add(7 * time.Hour)},
		{getMidnight(5).Add(2 * time.Hour), getMidnight(5).Add(9 * time.Hour)},
	} {
		var steps []codextest.Step
		for _, period := range []string{"hour", "day", "week", "month"} {
			steps = append(steps, homeTool("statistics", rig.Body{"statistic_ids": []string{id}, "start": span[0], "end": span[1], "period": period}))
		}
		expectedTotal := span[1].Sub(span[0]).Hours()
		items, _ := r.use(steps...)
		for _, item := range items {
			r.has(item.Text, fmt.Sprintf(": %v kWh in all", expectedTotal))
		}
		for _, item := range items[1:] { // a chart of hours is thinned
			barSum := 0.0
			for _, value := range item.Chart.Series[0].Values {
				barSum += *value
			}
			r.is(math.Round(barSum), expectedTotal)
		}
		r.has(items[2].Text, "(partial week, until ")
		r.is(len(items[2].Chart.Partial) > 0, true)
	}
	// Unless the span starts on the hour, the two incomplete hours at its ends have no row of their own.
	weekTotal := r.read("statistics", rig.Body{"statistic_ids": []string{id}, "start": "-168h"})
	if !strings.Contains(weekTotal, ": 167 kWh in all") {
		r.has(weekTotal, ": 168 kWh in all")
	}
	r.has(r.read("statistics", rig.Body{"statistic_ids": []string{id}, "start": getMidnight(dayCount + 3), "end": getMidnight(dayCount), "period": "month"}), "nothing was recorded")
}

func (r resident) testNamesAndUnusableEntities() {
	var label struct {
		ID string `json:"label_id"`
	}
	home.Owner.Call(r, "config/label_registry/create", rig.Body{"name": "Night Lights"}, &label)
	defer home.Owner.Call(r, "config/label_registry/delete", rig.Body{"label_id": label.ID}, nil)
	home.Owner.Call(r, "config/entity_registry/update", rig.Body{"entity_id": "light.bed_light", "aliases": []any{nil, "Reading lamp"}, "labels": []string{label.ID}}, nil)
	r.store("automation", "dormant", `{"alias": "Dormant", "triggers": [], "actions": [{"delay": 0}]}`)
	home.Owner.Call(r, "config/entity_registry/update", rig.Body{"entity_id": "automation.dormant", "disabled_by": "user"}, nil)
	home.Owner.AwaitState(r, "automation.dormant", "")
	r.setState("light.unplugged", "unavailable", rig.Body{})
	r.setState("event.remote", "2026-01-01T10:00:00+00:00", rig.Body{"event_type": "press"})
	r.setState("event.remote", "2026-01-01T11:00:00+00:00", rig.Body{"event_type": "double_press"})
	r.waitUntilRecorded("event.remote", "2026-01-01T11:00:00+00:00")

	items, _ := r.use(
		homeTool("find_entities", rig.Body{"name": "reading lamp"}),
		homeTool("find_entities", rig.Body{"name": "bedlight", "domain": "light"}),
		homeTool("call_action", rig.Body{"action": "light.turn_off", "label_ids": []string{"night lights"}}),
		homeTool("find_entities", rig.Body{"name": "dormant"}),
		homeTool("get_config", rig.Body{"entity_id": "automation.dormant"}),
		homeTool("traces", rig.Body{"entity_id": "automation.dormant"}),
		homeTool("logbook", rig.Body{"entity_ids": []string{"sensor.remote_battery", "event.remote"}}),
	)
	r.has(items[0].Text, "1 entity.", "light.bed_light", "aliases: Reading lamp")
	r.has(items[1].Text, "1 entity.", "light.bed_light")
	r.has(items[2].Text, "Called on 1 entity", "light.bed_light | Bed Light | off")
	r.has(items[3].Text, "Disabled", "Dormant (automation.dormant)")
	r.has(items[4].Text, "alias: Dormant", "automation.dormant is disabled")
	r.has(items[5].Text, "exists but is disabled")
	r.has(items[6].Text, "says nothing about Remote battery", "event.remote fired event_type double_press")
	r.refusal("call_action", rig.Body{"action": "light.turn_on", "entity_ids": []string{"light.unplugged"}}, "skips unavailable entities")
}
