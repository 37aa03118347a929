package home

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/hass"
	"codexbridge/bridge/hass/hasstest"
	"codexbridge/bridge/tools"
	"codexbridge/bridge/workspace"
)

// A toolFixture is a Service that is connected to a mock Core, in fake time that starts on 2000-01-01 at 00:00 UTC.
type toolFixture struct {
	*testing.T
	core    *hasstest.Home
	service *Service
}

const fixtureStates = `[
	{"entity_id": "light.bed_light", "state": "off", "attributes": {"friendly_name": "Bed Light"}},
	{"entity_id": "light.attic", "state": "unavailable", "attributes": {"friendly_name": "Attic"}},
	{"entity_id": "sensor.temperature", "state": "21.5312", "attributes": {"unit_of_measurement": "°C"}},
	{"entity_id": "event.remote", "state": "1999-12-31T20:00:00+00:00", "attributes": {}},
	{"entity_id": "automation.arrive", "state": "on", "attributes": {}},
	{"entity_id": "zone.home", "state": "1", "attributes": {"latitude": 52.373125, "longitude": -4.892254}},
	{"entity_id": "sensor.car_latitude", "state": "48.137154", "attributes": {}},
	{"entity_id": "sensor.car_position", "state": "48.137154,11.576124", "attributes": {"Location": [48.137154, 11.576124]}}]`

const fixtureRegistry = `[
	{"entity_id": "light.bed_light", "platform": "demo", "area_id": "bedroom"},
	{"entity_id": "automation.arrive", "platform": "automation", "unique_id": "arrive"},
	{"entity_id": "automation.night", "platform": "automation", "unique_id": "night", "disabled_by": "user", "original_name": "Night mode"}]`

func runWithTools(t *testing.T, test func(toolFixture)) {
	synctest.Test(t, func(t *testing.T) {
		f := toolFixture{t, hasstest.New(t), newService(t)}
		f.setTimeZone("Europe/Berlin")
		for command, reply := range map[string]string{
			"get_states":                              fixtureStates,
			"config/entity_registry/list":             fixtureRegistry,
			"config/entity_registry/list_for_display": `{"entities": [{"ei": "light.bed_light", "pl": "demo", "ai": "bedroom"}]}`,
			"config/entity_registry/get_entries":      `{"light.bed_light": {"aliases": [null, "Reading lamp"]}}`,
			"config/area_registry/list":               `[{"area_id": "bedroom", "name": "Bedroom", "aliases": ["Upstairs den"]}]`,
			"config/label_registry/list":              `[{"label_id": "label_1", "name": "Night Lights"}]`,
			"config/device_registry/list":             `[]`,
			"config/floor_registry/list":              `[]`,
			"entity/source":                           `{}`,
			"call_service":                            `{}`,
		} {
			f.setReply(command, reply)
		}
		f.service.Core = f.core.Supervisor().Core()
		go f.service.Core.Run(t.Context())
		synctest.Wait()
		defer f.service.release.Stop()
		test(f)
	})
}

func (f toolFixture) setTimeZone(name string) {
	f.setReply("get_config", fmt.Sprintf(`{"state": "RUNNING", "time_zone": %q}`, name))
}

func (f toolFixture) setReply(command, reply string) {
	f.setHandler(command, func(gjson.Result) any { return json.RawMessage(reply) })
}

func (f toolFixture) setHandler(command string, handle func(message gjson.Result) any) {
	f.core.Handle(command, func(message json.RawMessage) (any, *hass.Error) { return handle(gjson.ParseBytes(message)), nil })
}

func (f toolFixture) setAutomation(id, config string) {
	f.core.Route("GET /config/automation/config/"+id, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, config) })
}

// callTool runs a tool in an unattended turn. An error is returned as the result's text.
func (f toolFixture) callTool(name, arguments string) tools.Result {
	turn := &tools.Turn{Home: true, Unattended: true, Workspace: workspace.Default}
	offered := f.service.Servers(turn)[0].Tools
	index := slices.IndexFunc(offered, func(t tools.Tool) bool { return t.Name == name })
	result, err := offered[index].Run(f.Context(), &tools.Call{Turn: turn, Arguments: []byte(arguments)})
	if err != nil {
		return tools.Result{Text: "error: " + err.Error()}
	}
	return result
}

func (f toolFixture) assertContains(text string, expectedParts ...string) {
	f.Helper()
	for _, part := range expectedParts {
		if !strings.Contains(text, part) {
			f.Errorf("expected %q in:\n%s", part, text)
		}
	}
}

func (f toolFixture) assertOmits(text string, unexpectedParts ...string) {
	f.Helper()
	for _, part := range unexpectedParts {
		if strings.Contains(text, part) {
			f.Errorf("unexpected %q in:\n%s", part, text)
		}
	}
}

func TestSearchMatchesAliasesAndCompoundWords(t *testing.T) {
	runWithTools(t, func(f toolFixture) {
		for _, arguments := range []string{`{"name": "reading lamp"}`, `{"name": "bedroom reading"}`, `{"name": "bedlight"}`, `{"area": "upstairs den"}`} {
			f.assertContains(f.callTool("find_entities", arguments).Text, "1 entity.", "light.bed_light")
		}
		f.assertContains(f.callTool("find_entities", `{"name": "dlight"}`).Text, "No entity matches")
		f.assertContains(f.callTool("get_entities", `{"entity_ids": ["light.bed_light"]}`).Text, "aliases: Reading lamp")
	})
}

func TestLabelIsAcceptedByName(t *testing.T) {
	runWithTools(t, func(f toolFixture) {
		requireNoError(f.T, f.service.SetUnasked("light", true))
		f.setHandler("extract_from_target", func(message gjson.Result) any {
			if id := message.Get("target.label_id.0").Str; id != "label_1" {
				return hass.Args{"missing_labels": []string{id}}
			}
			return hass.Args{"referenced_entities": []string{"light.bed_light"}}
		})
		for _, label := range []string{"label_1", "night lights"} {
			f.assertContains(f.callTool("call_action", `{"action": "light.turn_on", "label_ids": ["`+label+`"]}`).Text, "Called on 1 entity")
		}
		f.assertContains(f.callTool("call_action", `{"action": "light.turn_on", "label_ids": ["day"]}`).Text, "the labels are: Night Lights")
	})
}

func TestDisabledAutomationIsReportedAsDisabled(t *testing.T) {
	runWithTools(t, func(f toolFixture) {
		f.setAutomation("night", `{"id": "night", "alias": "Night mode"}`)
		f.assertContains(f.callTool("traces", `{"entity_id": "automation.night"}`).Text, "is disabled")
		f.assertContains(f.callTool("get_entities", `{"entity_ids": ["automation.night"]}`).Text, "is disabled")
		f.assertContains(f.callTool("get_config", `{"entity_id": "automation.night"}`).Text, "alias: Night mode", "is disabled")
		f.assertContains(f.callTool("find_entities", `{"name": "night mode"}`).Text, "Disabled", "automation.night")
		f.assertContains(f.callTool("find_entities", `{"domain": "automation"}`).Text, "automation.arrive", "Disabled", "automation.night")

		requireNoError(f.T, f.service.Hide(f.Context(), HomeHiding{Kind: Entity, ID: "automation.night", Hidden: true}))
		f.assertContains(f.callTool("get_config", `{"entity_id": "automation.night"}`).Text, "there is no entity")
		f.assertOmits(f.callTool("find_entities", `{"domain": "automation"}`).Text, "Disabled")
	})
}

func TestCallOnUnavailableEntityPromisesNoState(t *testing.T) {
	runWithTools(t, func(f toolFixture) {
		requireNoError(f.T, f.service.SetUnasked("light", true))
		f.assertContains(f.callTool("call_action", `{"action": "light.turn_on", "entity_ids": ["light.attic"]}`).Text, "error: nothing was done", "light.attic")
		f.assertContains(f.callTool("call_action", `{"action": "light.turn_on", "entity_ids": ["all"]}`).Text, "Called on 1 entity", "will not change: Attic (light.attic)")
	})
}

func TestTracesStateRetentionLimit(t *testing.T) {
	runWithTools(t, func(f toolFixture) {
		f.setAutomation("arrive", `{"id": "arrive"}`)
		f.setReply("trace/list", `[{"run_id": "a", "timestamp": {"start": "1999-12-31T10:00:00+00:00"}}, {"run_id": "b", "timestamp": {"start": "1999-12-31T12:00:00+00:00"}}]`)
		f.setReply("trace/get", `{"run_id": "b", "config": {"trace": {"stored_traces": 2}}}`)
		f.assertContains(f.callTool("traces", `{"entity_id": "automation.arrive"}`).Text, "only the last 2 runs", "before 1999-12-31 11:00:00 is gone")
		f.setReply("trace/list", `[]`)
		f.assertContains(f.callTool("traces", `{"entity_id": "automation.arrive"}`).Text, "does not prove that it never ran")
	})
}

func TestLogbookExplainsNumericSensorsAndKeepsEventType(t *testing.T) {
	runWithTools(t, func(f toolFixture) {
		f.setReply("logbook/get_events", `[{"when": 946670400, "entity_id": "event.remote", "state": "1999-12-31T20:00:00+00:00", "attributes": {"event_type": "double_press"}}]`)
		sensorOnly := f.callTool("logbook", `{"entity_ids": ["sensor.temperature"]}`).Text
		f.assertContains(sensorOnly, "never holds numeric sensors", "use history")
		f.assertOmits(sensorOnly, "entr")
		f.assertContains(f.callTool("logbook", `{"entity_ids": ["sensor.temperature", "event.remote"]}`).Text, "1 entry", "(sensor.temperature)", "event.remote fired event_type double_press")
	})
}

// setConstantMeter gives Core a meter that counts 12 kWh an hour. Like Core, it widens a query to whole days, weeks and months.
func (f toolFixture) setConstantMeter(zone *time.Location) {
	const kWhPerHour = 12
	f.setReply("recorder/list_statistic_ids", `[{"statistic_id": "sensor.grid", "display_unit_of_measurement": "kWh", "has_sum": true}]`)
	f.setHandler("recorder/statistic_during_period", func(message gjson.Result) any {
		span := message.Get("fixed_period")
		return hass.Args{"change": span.Get("end_time").Time().Sub(span.Get("start_time").Time()).Hours() * kWhPerHour}
	})
	f.setHandler("recorder/statistics_during_period", func(message gjson.Result) any {
		start, end := message.Get("start_time").Time(), message.Get("end_time").Time()
		var rows []hass.Args
		for hour := time.Date(1999, 9, 1, 0, 0, 0, 0, time.UTC); hour.Before(time.Now()); hour = hour.Add(time.Hour) {
			local := hour.In(zone)
			midnight := time.Date(local.Year(), local.Month(), local.Day(), 0, 0, 0, 0, zone)
			monday := midnight.AddDate(0, 0, -(int(local.Weekday())+6)%7)
			firstDay := midnight.AddDate(0, 0, 1-local.Day())
			bounds := map[string][2]time.Time{
				"hour": {hour, hour.Add(1)}, "day": {midnight, midnight.AddDate(0, 0, 1)},
				"week": {monday, monday.AddDate(0, 0, 7)}, "month": {firstDay, firstDay.AddDate(0, 1, 0)},
			}[message.Get("period").Str]
			if !bounds[1].After(start) || bounds[0].After(end) {
				continue
			}
			if len(rows) == 0 || rows[len(rows)-1]["start"] != bounds[0].UnixMilli() {
				rows = append(rows, hass.Args{"start": bounds[0].UnixMilli(), "change": 0})
			}
			rows[len(rows)-1]["change"] = rows[len(rows)-1]["change"].(int) + kWhPerHour
		}
		return hass.Args{"sensor.grid": rows}
	})
}

func TestStatisticsTotalAndRowsCoverStatedSpan(t *testing.T) {
	runWithTools(t, func(f toolFixture) {
		random := seeded()
		for range 60 {
			zone, err := time.LoadLocation(oneOf(random, "Europe/Berlin", "Asia/Kolkata", "America/Chicago"))
			requireNoError(f.T, err)
			f.setTimeZone(zone.String())
			f.setConstantMeter(zone)
			start := time.Date(1999, 10, 10+random.IntN(30), oneOf(random, 0, 0, 9, 23), oneOf(random, 0, 0, 20), 0, 0, zone)
			end := start.AddDate(0, 0, oneOf(random, 0, 1, 7, 20)).Add(oneOf(random, 10*time.Minute, 24*time.Hour, 100*time.Minute))
			period := oneOf(random, "hour", "day", "week", "month")
			arguments := fmt.Sprintf(`{"statistic_ids": ["sensor.grid"], "start": %q, "end": %q, "period": %q}`, start.Format(time.RFC3339), end.Format(time.RFC3339), period)
			result := f.callTool("statistics", arguments)
			expectedTotal := figure(end.Sub(start).Hours() * 12)
			if !strings.Contains(result.Text, ": "+expectedTotal+" kWh in all") {
				f.Fatalf("%s in %s: expected a total of %s in:\n%s", arguments, zone, expectedTotal, result.Text)
			}
			barSum := 0.0
			for _, value := range result.Chart.Series[0].Values {
				barSum += *value
			}
			if figure(barSum) != expectedTotal {
				f.Fatalf("%s in %s: the bars add up to %v, expected %s:\n%s", arguments, zone, barSum, expectedTotal, result.Text)
			}
		}
	})
}

func TestDayStartsAtOneWhenClockChangeSkipsMidnight(t *testing.T) {
	zone, err := time.LoadLocation("America/Santiago")
	requireNoError(t, err)
	bounds := getPeriodBounds("day", time.Date(2025, 9, 7, 12, 0, 0, 0, zone))
	if actual := bounds.start.Format(time.RFC3339); actual != "2025-09-07T01:00:00-03:00" || bounds.getDuration() != 23*time.Hour {
		t.Errorf("the day starts at %s and lasts %s", actual, bounds.getDuration())
	}
}

func TestPartialPeriodIsMarkedInTextCSVAndChart(t *testing.T) {
	runWithTools(t, func(f toolFixture) {
		f.setTimeZone("UTC")
		f.setConstantMeter(time.UTC)
		result := f.callTool("statistics", `{"statistic_ids": ["sensor.grid"], "start": "1999-12-16", "end": "1999-12-30", "period": "week", "csv": "energy"}`)
		f.assertContains(result.Text, "1999-12-16 00:00:00 | sensor.grid | 1152 (partial week, until 1999-12-20 00:00:00)\n",
			"1999-12-20 00:00:00 | sensor.grid | 2016\n", "1999-12-27 00:00:00 | sensor.grid | 864 (partial week, until 1999-12-30 00:00:00)\n")
		f.assertContains(readWorkspaceFile(f.T, f.service, result.Chart.File), "max,unit,end,partial\n",
			"1152,,,,kWh,1999-12-20T00:00:00Z,true\n", "2016,,,,kWh,1999-12-27T00:00:00Z,false\n")
		getMidnight := func(day int) int64 { return time.Date(1999, 12, day, 0, 0, 0, 0, time.UTC).Unix() }
		f.assertContains(parsed(result.Chart).Get("partial").Raw, fmt.Sprintf(`[{"time":%d,"start":%d,"end":%d},{"time":%d,"start":%[4]d,"end":%d}]`,
			getMidnight(13), getMidnight(16), getMidnight(20), getMidnight(27), getMidnight(30)))
	})
}

const arrivalConfig = `{"id": "arrive", "alias": "Arrive", "triggers": [], "variables": {"spot": 52.381234},
	"actions": [{"action": "device_tracker.see", "data": {"gps": [52.373125, -4.892254]}}]}`

// readAllLocationPaths returns the result of each tool that can show a coordinate, and a CSV.
func (f toolFixture) readAllLocationPaths() map[string]string {
	results := map[string]string{}
	for name, arguments := range map[string]string{
		"find_entities":   `{"name": "car"}`,
		"get_entities":    `{"entity_ids": ["zone.home", "sensor.car_position"]}`,
		"history":         `{"entity_ids": ["sensor.car_latitude"], "start": "-1h", "csv": "car"}`,
		"statistics":      `{"statistic_ids": ["sensor.car_latitude"]}`,
		"logbook":         `{}`,
		"get_config":      `{"entity_id": "automation.arrive"}`,
		"traces":          `{"entity_id": "automation.arrive"}`,
		"problems":        `{}`,
		"render_template": `{"template": "{{ states.zone.home.attributes.values() | first }}"}`,
	} {
		result := f.callTool(name, arguments)
		results[name] = result.Text
		if name == "history" {
			results["CSV"] = readWorkspaceFile(f.T, f.service, result.Chart.File)
		}
	}
	return results
}

func (f toolFixture) setLocationReplies() {
	f.setAutomation("arrive", arrivalConfig)
	f.core.Route("POST /template", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "52.373125") })
	f.setReply("history/history_during_period", `{"sensor.car_latitude": [{"s": "48.125678", "lu": 946684000}]}`)
	f.setReply("recorder/list_statistic_ids", `[{"statistic_id": "sensor.car_latitude"}]`)
	f.setReply("recorder/statistics_during_period", `{"sensor.car_latitude": [{"start": 946681200000, "mean": 48.125678}]}`)
	f.setReply("recorder/statistic_during_period", `{"mean": 48.125678}`)
	f.setReply("logbook/get_events", `[{"when": 946684000, "entity_id": "sensor.car_latitude", "state": "48.125678"}]`)
	f.setReply("system_log/list", `[{"message": ["GET https://weather.example/?lat=52.371111&lon=-4.891111 failed"]}]`)
	f.setReply("trace/list", `[{"run_id": "a"}]`)
	f.setReply("trace/get", `{"config": `+arrivalConfig+`, "trace": {"action/0": [{"path": "action/0", "changed_variables": {"where": 48.125678}}]}}`)
}

func TestCoordinatesAreRoundedOnEveryPath(t *testing.T) {
	runWithTools(t, func(f toolFixture) {
		f.setLocationReplies()
		for name, text := range f.readAllLocationPaths() {
			if pattern(`(52\.3|48\.1|4\.8|11\.5)\d`)().MatchString(text) || !pattern(`52\.4|48\.1`)().MatchString(text) {
				f.Errorf("%s: expected only rounded coordinates in:\n%s", name, text)
			}
		}
		f.assertContains(f.callTool("find_entities", `{"name": "latitude", "above": 48.13}`).Text, "No entity matches")
		f.assertContains(f.callTool("find_entities", `{"name": "temperature"}`).Text, "21.5312 °C")
	})
}

func TestEditKeepsExactCoordinates(t *testing.T) {
	runWithTools(t, func(f toolFixture) {
		f.setAutomation("arrive", arrivalConfig)
		f.setReply("validate_config", `{}`)
		shown := f.callTool("get_config", `{"entity_id": "automation.arrive"}`).Text
		f.assertOmits(shown, "52.3", "4.8")
		version := pattern(`version is (\w+)`)().FindStringSubmatch(shown)[1]
		edited := strings.NewReplacer("alias: Arrive", "alias: Come home", "    data:\n", "    data:\n      dev_id: car\n").Replace(shown)
		f.assertContains(f.callTool("update_config", parsed(update{"automation.arrive", version, edited}).Raw).Text, "waits as a proposal")
		proposals, err := f.service.inState(Proposed)
		requireNoError(f.T, err)
		expected := strings.NewReplacer(`"Arrive"`, `"Come home"`, `"gps"`, `"dev_id": "car", "gps"`).Replace(arrivalConfig)
		if !same(proposals[0].After, expected) {
			f.Errorf("stored %s, expected %s", proposals[0].After, expected)
		}
	})
}
