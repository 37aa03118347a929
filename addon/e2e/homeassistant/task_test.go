//go:build system

package homeassistant

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/task"
)

// saveTask returns the path of a task that lasts as long as the test.
func saveTask(t *testing.T, panel *rig.Client, spec rig.Body) string {
	t.Helper()
	spec["title"] = `Ferns: "{{ now() }}" #1 é`
	path := "api/tasks/" + rig.Decode[task.TaskDetail](t, panel.Post("api/tasks", spec).Text).ID
	t.Cleanup(func() { panel.Delete(path) })
	return path
}

func setState(t *testing.T, entity string, states ...string) {
	t.Helper()
	for _, state := range states {
		home.Owner.Web(t).Post("api/states/"+entity, rig.Body{"state": state, "attributes": rig.Body{"friendly_name": "Porch", "access_token": "kept-at-home"}})
	}
}

func TestAStateChangeStartsATask(t *testing.T) {
	panel, _ := home.Owner.Panel(t, CoreURL)
	results := home.Owner.Listen(t, task.ResultEvent)
	for entity, c := range map[string]struct {
		trigger rig.Body
		states  []string // only the last change matches
	}{
		"binary_sensor.task_bell": {rig.Body{"to": "On"}, []string{"off", "unavailable", "off", "on"}},
		"sensor.task_frost":       {rig.Body{"below": -0.5, "forSeconds": 1}, []string{"3", "0", "-2"}},
		"sensor.task_any":         {rig.Body{}, []string{"a", "a", "unavailable", "a", "b"}},
	} {
		setState(t, entity, c.states[0])
		c.trigger["entity"] = entity
		path := saveTask(t, panel, rig.Body{"instructions": "who is there?", "trigger": c.trigger, "camera": "camera.demo_camera"})
		contains(t, "the suggestions", panel.Get("api/tasks/entities").Text, entity) // by this answer from Core, it is subscribed
		setState(t, entity, c.states[1:]...)
		contains(t, "the event", fmt.Sprint(results.Next()), "status:completed", "source:trigger", "task:"+strings.TrimPrefix(path, "api/tasks/"))
		request, _ := home.Addon.Cloud.LastRequest(entity)
		change := c.states[len(c.states)-2:]
		contains(t, "the prompt", request.Prompt, fmt.Sprintf(`"from":%q,"name":"Porch","to":%q`, change[0], change[1]))
		contains(t, "the request", string(request.Body), `"image_url":"data:image/`)
		if strings.Contains(string(request.Body), "kept-at-home") {
			t.Error("an attribute reached the model")
		}
	}
	mistyped := rig.Body{"title": "x", "instructions": "x", "trigger": rig.Body{"entity": "sensor.task_forst"}}
	contains(t, "the refusal", panel.Do(http.MethodPost, "api/tasks", mistyped).Refused(400).Message, "no entity sensor.task_forst")
}

func TestTaskFollowsRenamedEntities(t *testing.T) {
	panel, _ := home.Owner.Panel(t, CoreURL)
	results := home.Owner.Listen(t, task.ResultEvent)
	renameEntity := func(entityID, newEntityID string) {
		home.Owner.Call(t, "config/entity_registry/update", rig.Body{"entity_id": entityID, "new_entity_id": newEntityID}, nil)
	}
	var helper struct{ ID string }
	home.Owner.Call(t, "input_boolean/create", rig.Body{"name": "Rename first"}, &helper)
	spec := rig.Body{"title": "Rename", "instructions": "who is there?", "trigger": rig.Body{"entity": "input_boolean.rename_first", "cooldownSeconds": 0}}
	path := "api/tasks/" + rig.Decode[task.TaskDetail](t, panel.Post("api/tasks", spec).Text).ID
	waitForTask := func(description string, condition func(task.TaskDetail) bool) {
		t.Helper()
		rig.Eventually(t, description, func() bool { return condition(rig.Decode[task.TaskDetail](t, panel.Get(path).Text)) })
	}
	expectTriggeredRun := func(entityID string) {
		t.Helper()
		waitForTask("the trigger on "+entityID, func(detail task.TaskDetail) bool { return detail.Trigger.Entity == entityID && detail.Problem == "" })
		panel.Get("api/tasks/entities") // a round trip to Core, after which the subscription is active
		home.Owner.Do(t, "input_boolean.toggle", rig.Body{"entity_id": entityID})
		contains(t, "the event", fmt.Sprint(results.Next()), "status:completed", "source:trigger")
	}
	expectTriggeredRun("input_boolean.rename_first")

	renameEntity("input_boolean.rename_first", "input_boolean.rename_second")
	expectTriggeredRun("input_boolean.rename_second")

	home.Addon.Stop()
	renameEntity("input_boolean.rename_second", "input_boolean.rename_third")
	home.Addon.Start()
	panel, _ = home.Owner.Panel(t, CoreURL) // the restart has ended the session
	defer panel.Delete(path)
	rig.Eventually(t, "the connection", func() bool { return panel.Do(http.MethodGet, "api/tasks/entities", nil).StatusCode == http.StatusOK })
	expectTriggeredRun("input_boolean.rename_third")

	home.Owner.Call(t, "input_boolean/delete", rig.Body{"input_boolean_id": helper.ID}, nil)
	waitForTask("the deleted entity", func(detail task.TaskDetail) bool {
		return strings.Contains(detail.Problem, "input_boolean.rename_third is missing")
	})
	contains(t, "the list", home.Addon.CLI(t, "task", "list").Result(), "input_boolean.rename_third is missing")

	// A state that is set through the REST API has no registry entry.
	setState(t, "input_boolean.rename_third", "on")
	waitForTask("the problem to clear", func(detail task.TaskDetail) bool { return detail.Problem == "" })
	home.Owner.Web(t).Delete("api/states/input_boolean.rename_third")
	waitForTask("the removed state", func(detail task.TaskDetail) bool { return detail.Problem != "" })

	destinations := rig.Body{"to": []string{home.Owner.AddPhone(t).ID, "mobile_app_sold"}}
	path = saveTask(t, panel, rig.Body{"instructions": "x", "notify": "always", "destinations": destinations})
	waitForTask("the missing phone", func(detail task.TaskDetail) bool {
		return strings.HasPrefix(detail.Problem, "The phone mobile_app_sold is missing")
	})
}

// runOfferedAutomation installs the YAML that the panel offers for a task, runs it, and returns the message that it ends with.
func runOfferedAutomation(t *testing.T, panel *rig.Client, path string) string {
	t.Helper()
	var config rig.Body
	offered := rig.Decode[task.TaskAutomation](t, panel.Get(path+"/automation").Text).YAML
	rig.Check(t, yaml.Unmarshal([]byte(strings.Replace(offered, "variables: {}", `variables: {room: "{{ 'Kü' ~ 'che' }}"}`, 1)), &config))
	const address = "api/config/automation/config/task_test"
	web := home.Owner.Web(t)
	web.Post(address, config)
	defer web.Delete(address)
	var entity string
	rig.Eventually(t, "the automation", func() bool {
		for _, state := range rig.Decode[[]rig.Body](t, web.Get("api/states").Text) {
			if state["attributes"].(rig.Body)["id"] == "task_test" && state["state"] == "on" {
				entity = state["entity_id"].(string)
			}
		}
		return entity != ""
	})
	calls := home.Owner.Listen(t, "call_service")
	home.Owner.Do(t, "automation.trigger", rig.Body{"entity_id": entity})
	for {
		data, _ := calls.Next()["service_data"].(rig.Body)
		if message, _ := data["message"].(string); strings.HasPrefix(message, "Codex: ") {
			return message
		}
	}
}

func TestAnAutomationStartsATaskAndReceivesItsAnswer(t *testing.T) {
	panel, _ := home.Owner.Panel(t, CoreURL)
	home.Addon.Cloud.Script("count the ferns", codextest.Say(`{"ferns": 3}`))
	schema := rig.Body{"type": "object", "properties": rig.Body{"ferns": rig.Body{"type": "integer"}}}
	open := saveTask(t, panel, rig.Body{"instructions": "count the ferns", "automations": true, "answer": "json", "schema": schema})
	contains(t, "the automation's message", runOfferedAutomation(t, panel, open), "{'ferns': 3}")
	request, _ := home.Addon.Cloud.LastRequest("count the ferns")
	contains(t, "the prompt", request.Prompt, `{"room":"Küche"}`)

	stdin := func(pid int) string {
		target, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/0", pid))
		return target
	}
	for _, child := range rig.Descendants(home.Addon.Server.PID()) {
		if stdin(child.PID) == stdin(home.Addon.Server.PID()) {
			t.Errorf("%q has the add-on's stdin", child.Args)
		}
	}
	contains(t, "the message for a closed task", runOfferedAutomation(t, panel, saveTask(t, panel, rig.Body{"instructions": "x"})), "refused")
}

func TestUnderServeAnAutomationStartsATaskByAnEvent(t *testing.T) {
	b := home.Serve(t, home.Owner).Start().SignIn()
	rig.Eventually(t, "the connection", func() bool { return b.Do(http.MethodGet, "api/tasks/entities", nil).StatusCode == http.StatusOK })
	path := saveTask(t, b.Client, rig.Body{"instructions": "say something", "automations": true, "answer": "text"})
	contains(t, "the automation's message", runOfferedAutomation(t, b.Client, path), codextest.DefaultAnswer)
}

func TestTasksFollowCoresZone(t *testing.T) {
	panel, _ := home.Owner.Panel(t, CoreURL)
	var before rig.Body
	home.Owner.Call(t, "get_config", nil, &before)
	defer home.Owner.Call(t, "config/core/update", rig.Body{"time_zone": before["time_zone"]}, nil)
	path := saveTask(t, panel, rig.Body{"instructions": "x", "repeat": rig.Body{"kind": "monthly", "day": 1, "time": "7:00"}})
	for zone, want := range map[string]string{"Asia/Kathmandu": "T07:00:00+05:45", "Pacific/Honolulu": "T07:00:00-10:00"} {
		home.Owner.Call(t, "config/core/update", rig.Body{"time_zone": zone}, nil)
		rig.Eventually(t, "the next run in "+zone, func() bool { return strings.Contains(panel.Get(path).Text, want) })
	}
}

func TestATasksFindingReachesAPhoneAndTheList(t *testing.T) {
	phone := home.Owner.AddPhone(t)
	panel, _ := home.Owner.Panel(t, CoreURL)
	home.Addon.Cloud.Script("feel the soil", codextest.Say("The soil is dry."))
	to := rig.Body{"to": []string{"list", phone.ID}, "text": true}
	path := saveTask(t, panel, rig.Body{"instructions": "feel the soil", "notify": "findings", "destinations": to})
	panel.Post(path+"/runs", rig.Body{})
	push := fmt.Sprint(phone.Pushes.Next())
	link := "/app/" + Slug + "/chat/" + rig.Decode[task.TaskDetail](t, panel.Get(path).Text).Last.Chat
	contains(t, "the push", push, `title:Ferns: "{{ now() }}"`, "The soil is dry.", "url:"+link)
	rig.Eventually(t, "the entry on the list", func() bool { return strings.Contains(noticeList(t), link) })
	if list := noticeList(t); strings.Contains(list, "soil") || strings.Contains(list, "Ferns") {
		t.Errorf("the list says too much: %s", list)
	}
}
