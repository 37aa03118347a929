//go:build system

package homeassistant

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/ask"
	"codexbridge/bridge/codex/codextest"
	tools "codexbridge/bridge/home"
	"codexbridge/bridge/transcript"
)

func TestHomeTools(t *testing.T) {
	home.Addon.Configure(rig.Body{"enable_home_tools": true, "enable_mcp": true, "enable_local_mcp": true})
	defer home.Addon.Configure(rig.Body{"log_level": "debug"})
	for _, test := range []struct {
		name string
		run  func(resident)
	}{
		{"a trace shows the failed condition", resident.failedCondition},
		{"a new automation works, and Undo removes it", resident.porchAtSunset},
		{"energy gives a chart and a CSV", resident.energy},
		{"the nightly check is silent until something is wrong", resident.nightlyCheck},
		{"history, the logbook and the other readers", resident.readers},
		{"coordinates are rounded, and an edit keeps the exact ones", resident.testCoordinateRounding},
		{"a total covers the stated span", resident.testStatisticsSpan},
		{"aliases, labels, and disabled or unavailable entities", resident.testNamesAndUnusableEntities},
		{"secrets reach neither model nor transcript", resident.secrets},
		{"what may hold !secret is read only with approval", resident.packages},
		{"an outside call asks once the home is read", resident.outsideCall},
		{"what is hidden shows nowhere", resident.hiding},
		{"actions keep to the allow list", resident.allowList},
		{"doors ask however they are reached", resident.doors},
		{"what was shown is what is called", resident.staleCard},
		{"ids are not reused", resident.ids},
		{"a change meanwhile is a conflict", resident.conflicts},
		{"what does not load is rolled back", resident.rollback},
		{"text and secrets survive an edit", resident.roundTrip},
		{"scripts, scenes and blueprints", resident.otherKinds},
		{"an unattended run leaves a proposal", resident.proposal},
		{"thousands of entities are counted and paged", resident.crowd},
		{"tools fail while Core is down, and recover", resident.outage},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(moveIn(t)) })
	}
}

// A resident is the owner, with a chat in Full auto whose model does as it is told.
type resident struct {
	*testing.T
	panel *rig.Client
	chat  *rig.Chat
}

func moveIn(t *testing.T) resident {
	panel, _ := home.Owner.Panel(t, CoreURL)
	return resident{t, panel, panel.NewChat(rig.Body{"mode": "auto"})}
}

func homeTool(tool string, arguments rig.Body) codextest.Step {
	if arguments == nil {
		arguments = rig.Body{}
	}
	text, _ := json.Marshal(arguments)
	return codextest.Call("home."+tool, string(text))
}

func (r resident) script(steps ...codextest.Step) (prompt string) {
	prompt = "Do " + rand.Text()
	home.Addon.Cloud.Script(prompt, steps...)
	return prompt
}

func (r resident) begin(steps ...codextest.Step) (turn string) {
	return r.chat.Send(r.script(append(steps, codextest.Say("Done."))...))
}

// use has the model make the calls, approves each card, and returns what the tools returned.
func (r resident) use(steps ...codextest.Step) (rig.Items, []ask.Request) {
	r.Helper()
	items, cards := r.chat.AcceptAll(r.begin(steps...))
	if len(items.Of("tool")) != len(steps) {
		r.Fatalf("want %d calls:\n%s", len(steps), items)
	}
	return items.Of("tool"), cards
}

// one is use for one call, which must end with that status after that many cards.
func (r resident) one(tool string, arguments rig.Body, status transcript.ItemStatus, asks int) (item transcript.Item, card ask.Request) {
	r.Helper()
	items, cards := r.use(homeTool(tool, arguments))
	if items[0].Status != status || len(cards) != asks {
		r.Fatalf("%s %v is %s after %d cards, want %s after %d:\n%s\n%+v", tool, arguments, items[0].Status, len(cards), status, asks, items[0].Text, cards)
	} else if asks > 0 {
		card = cards[0]
	}
	return items[0], card
}

func (r resident) read(tool string, arguments rig.Body) string {
	r.Helper()
	item, _ := r.one(tool, arguments, "completed", 0)
	return item.Text
}

// refusal expects a call to fail for that reason, before anybody is asked.
func (r resident) refusal(tool string, arguments rig.Body, why string) {
	r.Helper()
	item, _ := r.one(tool, arguments, "failed", 0)
	r.has(item.Text, why)
}

func (r resident) has(text string, parts ...string) {
	r.Helper()
	contains(r.T, "the text", text, parts...)
}

func (r resident) hasNone(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if at := strings.Index(text, part); at >= 0 {
			r.Errorf("%q shows in: %.400s", part, text[max(at-200, 0):])
		}
	}
}

func (r resident) is(got, want any) {
	r.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		r.Errorf("got %v, want %v", got, want)
	}
}

// sent is all that the model was last sent, the chat's history included.
func (r resident) sent() string {
	request, _ := home.Addon.Cloud.LastRequest("Do ")
	return string(request.Body)
}

func (r resident) state(entity string) string { return home.Owner.State(r, entity).State }

func (r resident) do(action, entity string) { home.Owner.Do(r, action, rig.Body{"entity_id": entity}) }

func (r resident) cli(args ...string) string {
	r.Helper()
	return home.Addon.CLI(r, append([]string{"home"}, args...)...).Result()
}

// until runs a command, and at the end of the test, another on the same arguments.
func (r resident) until(command, opposite string, args ...string) {
	r.Helper()
	r.cli(append([]string{command}, args...)...)
	r.Cleanup(func() { r.cli(append([]string{opposite}, args...)...) })
}

// store saves an automation or script as Home Assistant's editor does, until the end of the test. Its alias gives id as its entity's.
func (r resident) store(kind, id, config string) {
	r.Helper()
	before := home.Owner.State(r, kind+"."+id).State
	home.Owner.Web(r).Post("api/config/"+kind+"/config/"+id, rig.Decode[rig.Body](r, config))
	r.forget(kind, id)
	rig.Eventually(r, kind+"."+id+" to load", func() bool { return before != "" || r.state(kind+"."+id) != "" })
}

func (r resident) forget(kind, id string) {
	r.Cleanup(func() { home.Owner.Web(r).Do(http.MethodDelete, "api/config/"+kind+"/config/"+id, nil) })
}

func (r resident) file(name string) string {
	content, err := os.ReadFile(home.Path(name))
	rig.Check(r, err)
	return string(content)
}

// edit reads a configuration as the model would, and returns the arguments that save it with replacements made.
func (r resident) edit(entity string, replacements ...string) rig.Body {
	r.Helper()
	text := r.read("get_config", rig.Body{"entity_id": entity})
	version := regexp.MustCompile(`version is (\w+)`).FindStringSubmatch(text)
	if version == nil {
		r.Fatalf("no version in:\n%s", text)
	}
	return rig.Body{"entity_id": entity, "version": version[1], "yaml": strings.NewReplacer(replacements...).Replace(text)}
}

func (r resident) changes() tools.HomeChangePage {
	return rig.Decode[tools.HomeChangePage](r, r.panel.Get("api/home/changes").Text)
}

// area makes one with the entities in it, until the end of the test.
func (r resident) area(name string, fields rig.Body, entities ...string) {
	var area struct {
		ID string `json:"area_id"`
	}
	fields["name"] = name
	home.Owner.Call(r, "config/area_registry/create", fields, &area)
	r.Cleanup(func() { home.Owner.Call(r, "config/area_registry/delete", rig.Body{"area_id": area.ID}, nil) })
	for _, entity := range entities {
		r.move(entity, area.ID)
	}
}

// move puts an entity's device in an area, or if it has none, the entity itself.
func (r resident) move(entity, area string) {
	if device := r.deviceOf(entity); device != "" {
		home.Owner.Call(r, "config/device_registry/update", rig.Body{"device_id": device, "area_id": area}, nil)
	} else {
		home.Owner.Call(r, "config/entity_registry/update", rig.Body{"entity_id": entity, "area_id": area}, nil)
	}
}

func (r resident) deviceOf(entity string) string {
	var entry struct {
		Device string `json:"device_id"`
	}
	home.Owner.Call(r, "config/entity_registry/get", rig.Body{"entity_id": entity}, &entry)
	return entry.Device
}

// task makes one that does not start by itself, and returns what runs it.
func (r resident) task(settings rig.Body) (run func(...codextest.Step) (outcome string, results []string)) {
	prompt := r.script()
	settings["title"], settings["instructions"] = "Nightly home check", prompt
	settings["repeat"] = rig.Body{"kind": "cron", "cron": "0 3 29 2 *"}
	id := rig.Decode[rig.Body](r, r.panel.Post("api/tasks", settings).Text)["id"].(string)
	r.Cleanup(func() { r.panel.Delete("api/tasks/" + id) })
	return func(steps ...codextest.Step) (outcome string, _ []string) {
		home.Addon.Cloud.Script(prompt, steps...)
		r.panel.Post("api/tasks/"+id+"/runs", rig.Body{})
		rig.Eventually(r, "the run's end", func() bool {
			outcome = rig.Decode[[]struct{ Outcome string }](r, r.panel.Get("api/tasks/"+id+"/runs").Text)[0].Outcome
			return outcome != "waiting" && outcome != "running"
		})
		request, _ := home.Addon.Cloud.LastRequest(prompt)
		return outcome, request.Outputs
	}
}
