//go:build system

package homeassistant

import (
	"fmt"
	"net/http"
	"strings"

	"codexbridge/addon/e2e/rig"
)

func waiting(alias string, seconds int) string {
	return fmt.Sprintf(`{"alias": %q, "triggers": [], "actions": [{"delay": %d}]}`, alias, seconds)
}

func (r resident) ids() {
	r.store("automation", "first", waiting("First", 1))
	r.store("automation", "second", waiting("Second", 2))
	before := r.file("automations.yaml")
	r.refusal("update_config", r.edit("automation.first", "id: first", "id: second"), `has the id "second"`)
	r.refusal("create_config", rig.Body{"kind": "automation", "yaml": "id: second\nalias: Third\ntriggers: []\nactions: []"}, "is taken")
	r.refusal("create_config", rig.Body{"kind": "automation", "id": "from_a_package", "yaml": waiting("Third", 3)}, "is taken")
	r.refusal("create_config", rig.Body{"kind": "automation", "id": "../x", "yaml": waiting("Third", 3)}, "cannot be an id")
	r.refusal("create_config", rig.Body{"kind": "automation", "yaml": "alias: Third\ntriggers: [{trigger: nonsense}]\nactions: []"}, "the triggers are not valid")
	r.is(r.file("automations.yaml"), before)
}

func (r resident) conflicts() {
	r.store("automation", "contested", waiting("Contested", 1))
	edit := r.edit("automation.contested", "delay: 1", "delay: 2")
	turn := r.begin(homeTool("update_config", edit))
	card := r.chat.AwaitRequest()
	r.store("automation", "contested", waiting("Contested", 3))
	r.panel.Answer(card, "accept")
	r.has(r.chat.AwaitEnd(turn, "completed").Last("tool").Text, "was changed after this was proposed, so nothing was written")
	r.has(r.file("automations.yaml"), "delay: 3")
	r.refusal("update_config", edit, "has changed since you read it")

	r.one("update_config", r.edit("automation.contested", "delay: 3", "delay: 4"), "completed", 1)
	undo := "api/home/changes/" + r.changes().Changes[0].ID + "/undo"
	r.store("automation", "contested", waiting("Contested", 5))
	r.is(r.panel.Do(http.MethodPost, undo, nil).Refused(http.StatusConflict).Code, "conflict")
	r.has(r.file("automations.yaml"), "delay: 5")
	r.store("automation", "contested", waiting("Contested", 4))
	r.has(r.panel.Post(undo, nil).Text, `"undoneBy":"owner"`)
	r.has(r.file("automations.yaml"), "delay: 3")
}

func (r resident) rollback() {
	configuration := r.file("configuration.yaml")
	write(r, home.Path("configuration.yaml"), strings.Replace(configuration, "automation: !include automations.yaml\n", "", 1))
	defer write(r, home.Path("configuration.yaml"), configuration)
	item, _ := r.one("create_config", rig.Body{"kind": "automation", "yaml": waiting("Never loads", 1)}, "failed", 1)
	r.has(item.Text, "rolled back", "automation: !include automations.yaml")
	r.hasNone(r.file("automations.yaml"), "Never loads")
	r.is(r.changes().Changes[0].State, "failed")

	item, _ = r.one("create_config", rig.Body{"kind": "automation", "yaml": "alias: Bad mode\nmode: sideways\ntriggers: []\nactions: []"}, "failed", 1)
	r.has(item.Text, "did not take it", "mode")
	r.is(r.changes().Changes[0].State, "failed")
}

func (r resident) roundTrip() {
	const path = "api/config/automation/config/accents"
	r.store("automation", "accents", `{"alias": "Accents", "description": "Éclairage de l’entrée, 温度 🌅",
		"triggers": [{"trigger": "time", "at": "07:30:00"}, {"trigger": "state", "entity_id": "light.bed_light", "to": "on", "id": "0123"}],
		"conditions": [{"condition": "template", "value_template": "{% if true %}\n  {{ 'Küche' != \"é\" }}\n{% endif %}\n"}],
		"actions": [{"action": "alarm_control_panel.alarm_disarm", "entity_id": "alarm_control_panel.security", "data": {"code": "80417"}}, {"delay": 11}]}`)
	before := home.Owner.Web(r).Get(path).Text

	r.refusal("update_config", r.edit("automation.accents", "alias: Accents", "alias: '[redacted 1]'"), "can only stay where it is")
	r.refusal("update_config", r.edit("automation.accents", "alarm_control_panel.alarm_disarm", "logbook.log"), "can only stay where it is")
	_, card := r.one("update_config", r.edit("automation.accents", "delay: 11", "delay: 12"), "completed", 1)
	r.is([]int{strings.Count(card.Diff, "\n-  "), strings.Count(card.Diff, "\n+  ")}, "[1 1]")
	r.has(strings.Join(card.Notes, "\n"), "which is an alarm panel")
	r.is(home.Owner.Web(r).Get(path).Text, strings.Replace(before, `"delay":11`, `"delay":12`, 1))

	r.one("delete_config", rig.Body{"entity_id": "automation.accents"}, "completed", 1)
	r.is(r.state("automation.accents"), "")
	changes := r.changes().Changes
	r.cli("undo", changes[0].ID)
	r.cli("undo", changes[1].ID)
	r.is([]string{home.Owner.Web(r).Get(path).Text, r.state("automation.accents")}, []string{before, "on"})
	r.hasNone(r.sent()+r.chat.Export()+r.panel.Get("api/home/changes").Text+card.Diff, `"80417`, " 80417")
}

func (r resident) otherKinds() {
	r.forget("script", "cafe_time")
	r.forget("scene", "evening")
	r.forget("automation", "older")
	r.forget("automation", "planned")
	write(r, home.Path("blueprints/automation/unlocks.yaml"), `blueprint: {name: Unlocks, domain: automation, input: {door: {}}}
triggers: []
actions: [{action: lock.unlock, target: {entity_id: !input door}}]`)
	items, cards := r.use(
		homeTool("create_config", rig.Body{"kind": "scene", "id": "evening", "yaml": "name: Evening\nentities: {light.bed_light: {state: on, brightness: 40}, lock.front_door: locked}"}),
		homeTool("create_config", rig.Body{"kind": "script", "yaml": "alias: Café time\nsequence: [{scene: scene.evening}, {action: homeassistant.restart, enabled: false}, {action: \"{{ 'logbook.log' }}\", enabled: false}]"}),
		homeTool("create_config", rig.Body{"kind": "automation", "id": "older", "yaml": "- alias: Older\n  trigger: [{platform: event, event_type: x}]\n  action: [{service: script.cafe_time}]"}),
		homeTool("create_config", rig.Body{"kind": "automation", "id": "planned", "yaml": "alias: Planned\nuse_blueprint: {path: unlocks.yaml, input: {door: lock.kitchen_door}}"}),
	)
	for i, entity := range []string{"scene.evening", "script.cafe_time", "automation.older", "automation.planned"} {
		r.has(items[i].Text, "loaded as "+entity)
	}
	r.has(strings.Join(cards[0].Notes, "\n"), "Sets Front Door (lock.front_door), which is a lock")
	r.has(strings.Join(cards[1].Notes, "\n"), "which is a lock", "homeassistant.restart, which Codex itself may not", "a template chooses")
	r.has(strings.Join(cards[2].Notes, "\n"), "In Café time: Calls homeassistant.restart")
	r.has(strings.Join(cards[3].Notes, "\n"), "(lock.kitchen_door), which is a lock")

	r.one("update_config", r.edit("scene.evening", "brightness: 40", "brightness: 90"), "completed", 1)
	r.one("call_action", rig.Body{"action": "scene.turn_on", "entity_ids": []string{"scene.evening"}}, "completed", 1)
	r.is(home.Owner.State(r, "light.bed_light").Attributes["brightness"], 90)
	_, card := r.one("delete_config", rig.Body{"entity_id": "script.cafe_time"}, "completed", 1)
	r.has(card.Notes[0], "still used by Older")
	for _, change := range r.changes().Changes[:6] {
		r.is(r.cli("undo", change.ID), change.Title+": undone.\n")
	}
	r.hasNone(r.file("automations.yaml")+r.file("scripts.yaml")+r.file("scenes.yaml"), "Evening", "cafe_time", "Planned")
}
