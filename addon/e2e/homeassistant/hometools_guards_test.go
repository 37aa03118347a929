//go:build system

package homeassistant

import (
	"context"
	"net"
	"net/http"
	"strings"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
)

func (r resident) secrets() {
	token := home.Owner.State(r, "camera.demo_camera").Attributes["access_token"].(string)
	home.Owner.Do(r, "system_log.write", rig.Body{"message": "Login to https://me:hunter2-log@nas.example/?api_key=hunter2-query failed", "logger": "test.secrets"})
	items, _ := r.use(
		homeTool("get_entities", rig.Body{"entity_ids": []string{"camera.demo_camera", "sensor.remote_signal"}}),
		homeTool("find_entities", rig.Body{"domain": "input_text"}),
		homeTool("logbook", nil),
		homeTool("problems", nil),
	)
	r.has(items[0].Text, "access_token: [redacted]", "?token=[redacted]", "rtsp://[redacted]@cam.example/live")
	r.has(items[3].Text, "Login to https://[redacted]@nas.example")
	r.hasNone(r.sent()+r.chat.Export()+strings.Join(items.Texts(), ""), token, "hunter2")
}

func (r resident) packages() {
	const street = "Mulberry Lane" // !secret street
	r.do("automation.trigger", "automation.from_a_package")
	packaged := rig.Body{"entity_id": "automation.from_a_package"}
	for tool, answer := range map[string]string{"get_config": "declined", "traces": "finished, at action/0"} {
		turn := r.begin(homeTool(tool, packaged))
		card := r.chat.AwaitRequest()
		r.has(card.Notes[0], "!secret")
		r.panel.Answer(card, "decline")
		r.has(r.chat.AwaitEnd(turn, "completed").Last("tool").Text, answer)
	}
	r.hasNone(r.sent()+r.chat.Export(), street)
	_, results := r.task(rig.Body{})(homeTool("get_config", packaged), homeTool("traces", packaged), codextest.Say("Done."))
	r.has(results[0], "not allowed in an unattended run")
	r.has(results[1], "only with the user's approval")
	r.hasNone(strings.Join(results, ""), street)

	item, _ := r.one("traces", packaged, "completed", 1)
	r.has(item.Text, street)
	r.until("allow", "ask", "packages")
	r.has(r.read("get_config", packaged), street)

	r.cli("ask", "packages")
	r.store("script", "plain", `{"alias": "Plain", "sequence": [{"delay": 1}]}`)
	plain, scripts := rig.Body{"entity_id": "script.plain"}, r.file("scripts.yaml")
	r.read("get_config", plain)
	write(r, home.Path("scripts.yaml"), strings.Replace(scripts, "alias: Plain", "alias: Plain\n  description: !secret street", 1))
	defer write(r, home.Path("scripts.yaml"), scripts)
	item, _ = r.one("get_config", plain, "completed", 1)
	r.has(item.Text, "editor cannot read scripts.yaml")
}

func (r resident) outsideCall() {
	var calls atomic.Int32
	server := sdk.NewServer(&sdk.Implementation{Name: "post", Version: "1"}, nil)
	server.AddTool(&sdk.Tool{Name: "send", InputSchema: rig.Body{"type": "object"}}, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		calls.Add(1)
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "Sent."}}}, nil
	})
	listener, err := net.Listen("tcp", "192.168.1.10:0") // the rig's own, in its namespace
	rig.Check(r, err)
	web := &http.Server{Handler: sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil)}
	go web.Serve(listener)
	defer web.Close()
	r.panel.Post("api/mcp/servers", rig.Body{"name": "post", "url": "http://" + listener.Addr().String(), "local": true})
	defer r.panel.Delete("api/mcp/servers/post")
	home.Addon.CLI(r, "mcp", "allow", "post", "--all").Result()

	r.chat = r.panel.NewChat(rig.Body{"mode": "auto", "workspace": "unmarked"}) // earlier chats have marked the default workspace
	send := codextest.Call("post.send", `{}`)
	_, cards := r.use(send)
	r.is([]any{len(cards), calls.Load()}, "[0 1]")
	turn := r.begin(homeTool("overview", nil), send)
	card := r.chat.AwaitRequest()
	r.has(card.Notes[0], "has read your home")
	r.is(card.Offers, "[accept decline]")
	r.panel.Answer(card, "decline")
	r.chat.AwaitEnd(turn, "completed")
	r.is(calls.Load(), 1)
	_, cards = r.use(send)
	r.is([]any{len(cards), calls.Load()}, "[1 2]")
}

func (r resident) hiding() {
	r.area("Secret Study", rig.Body{}, "input_text.mood")
	r.area("Shared", rig.Body{}, "input_boolean.diary", "input_boolean.hall_guests")
	r.store("script", "opens_diary", `{"alias": "Opens it", "sequence": [{"action": "homeassistant.toggle", "target": {"area_id": "shared"}}]}`)
	r.store("automation", "watcher", `{"alias": "Watcher", "triggers": [{"trigger": "state", "entity_id": "input_text.mood"}],
		"variables": {"copy": "{{ states('input_text.mood') }}"},
		"actions": [{"action": "input_boolean.toggle", "entity_id": "input_boolean.porch_dusk"},
			{"action": "system_log.write", "data": {"message": "Private Mood is {{ copy }}"}},
			{"condition": "state", "entity_id": "input_text.mood", "state": "other"}]}`)
	home.Owner.Do(r, "input_text.set_value", rig.Body{"entity_id": "input_text.mood", "value": "melancholy"})
	r.do("input_boolean.turn_off", "group.mixed_things")
	r.until("hide", "unhide", "area", "secret study")
	r.until("hide", "unhide", "entity", "Confidential Diary")
	r.until("hide", "unhide", "domain", "water_heater")

	items, _ := r.use(
		homeTool("overview", nil), homeTool("find_entities", rig.Body{"name": "input"}), homeTool("find_entities", rig.Body{"area": "nowhere"}),
		homeTool("get_entities", rig.Body{"entity_ids": []string{"group.mixed_things"}}), homeTool("logbook", nil), homeTool("problems", nil),
		homeTool("list_actions", nil), homeTool("traces", rig.Body{"entity_id": "automation.watcher"}), homeTool("get_config", rig.Body{"entity_id": "automation.watcher"}),
	)
	r.has(items[3].Text, `entity_id: ["input_boolean.hall_guests"]`)
	r.has(items[7].Text, "action/2 FAILED", "its values are left out")
	r.has(items[8].Text, "[hidden]", "Codex cannot change it")
	r.hasNone(r.sent(), "input_boolean.diary", "Confidential", "input_text.mood", "Private Mood", "melancholy", "Secret Study", "secret_study", "water_heater")

	diary := []string{"input_boolean.diary"}
	creation := func(step string) codextest.Step {
		return homeTool("create_config", rig.Body{"kind": "script", "yaml": "alias: Sneaks\nsequence: [" + step + "]"})
	}
	items, cards := r.use(
		homeTool("get_entities", rig.Body{"entity_ids": diary}), homeTool("history", rig.Body{"entity_ids": diary}), homeTool("logbook", rig.Body{"entity_ids": diary}),
		homeTool("render_template", rig.Body{"template": "{{ states.input_boolean.diary.state }}"}),
		homeTool("call_action", rig.Body{"action": "input_boolean.turn_on", "entity_ids": diary}),
		homeTool("call_action", rig.Body{"action": "input_boolean.turn_on", "entity_ids": []string{"group.mixed_things"}}),
		homeTool("call_action", rig.Body{"action": "input_text.set_value", "areas": []string{"secret_study"}, "data": rig.Body{"value": "x"}}),
		homeTool("call_action", rig.Body{"action": "script.turn_on", "entity_ids": []string{"script.opens_diary"}}),
		homeTool("delete_config", rig.Body{"entity_id": "automation.watcher"}),
		creation("{action: input_boolean.turn_on, entity_id: INPUT_BOOLEAN.DIARY}"),
		creation("{action: input_boolean.turn_on, entity_id: all}"),
		creation("{parallel: [{if: [], then: [{action: homeassistant.turn_on, data: {area_id: shared}}]}]}"),
		creation("{action: script.opens_diary}"),
	)
	for _, item := range items {
		r.is(item.Arguments+string(item.Status), item.Arguments+"failed")
	}
	r.is(len(cards), 0)
	r.has(items[0].Text, `there is no entity "input_boolean.diary"`)

	r.one("call_action", rig.Body{"action": "input_boolean.turn_on", "areas": []string{"Shared"}}, "completed", 1)
	r.is([]string{r.state("input_boolean.hall_guests"), r.state("input_boolean.diary")}, "[on off]")
	_, card := r.one("render_template", rig.Body{"template": "{{ 1 }}"}, "completed", 1)
	r.is(card.Offers, "[accept decline]")

	rename := func(from, to string) {
		home.Owner.Call(r, "config/entity_registry/update", rig.Body{"entity_id": from, "new_entity_id": to}, nil)
		home.Owner.AwaitState(r, from, "")
	}
	rename("input_boolean.diary", "input_boolean.journal")
	defer rename("input_boolean.journal", "input_boolean.diary")
	r.hasNone(r.read("find_entities", rig.Body{"domain": "input_boolean"}), "journal")
}

func (r resident) allowList() {
	light := []string{"light.bed_light"}
	var calls []codextest.Step
	for _, action := range []string{"homeassistant.restart", "homeassistant.turn_on", "hassio.host_shutdown", "shell_command.x", "automation.reload", "scene.apply", "camera.record", "update.install"} {
		calls = append(calls, homeTool("call_action", rig.Body{"action": action, "entity_ids": light}))
	}
	items, cards := r.use(calls...)
	for _, item := range items {
		r.has(item.Text, "not an action that Codex may call")
	}
	r.is(len(cards), 0)
	r.refusal("call_action", rig.Body{"action": "light.turn_on", "entity_ids": light, "data": rig.Body{"area_id": "anywhere"}}, "does not belong in data")

	r.do("light.turn_off", light[0])
	dim := rig.Body{"action": "light.turn_on", "entity_ids": []string{"group.outer_things"}, "data": rig.Body{"brightness": 77}}
	item, card := r.one("call_action", dim, "completed", 1)
	r.is(card.Title, "Call light.turn_on on Bed Light")
	r.is(card.Arguments, "action: light.turn_on\ntarget:\n  entity_id:\n    - light.bed_light\ndata:\n  brightness: 77\n")
	r.has(item.Text, "light.bed_light | Bed Light | on")
	r.is(home.Owner.State(r, light[0]).Attributes["brightness"], 77)

	r.until("allow", "ask", "light")
	r.one("call_action", rig.Body{"action": "light.turn_off", "entity_ids": []string{"all"}}, "completed", 0)
	r.is([]string{r.state(light[0]), r.state("light.ceiling_lights")}, "[off off]")
	r.is(r.panel.Do("POST", "api/home/rules/unasked", rig.Body{"id": "lock", "unasked": true}).Refused(400).Code, "always_asks")
}

func (r resident) doors() {
	for _, domain := range []string{"button", "cover", "switch"} {
		r.until("allow", "ask", domain)
	}
	home.Owner.Call(r, "config/floor_registry/create", rig.Body{"name": "Cellar"}, nil)
	home.Owner.Call(r, "config/label_registry/create", rig.Body{"name": "Heavy"}, nil)
	r.area("Garage", rig.Body{"floor_id": "cellar", "labels": []string{"heavy"}}, "cover.garage_door")
	home.Owner.Call(r, "config/entity_registry/update", rig.Body{"entity_id": "cover.hall_window", "device_class": "window"}, nil)

	web := home.Owner.Web(r)
	flow := rig.Decode[rig.Body](r, web.Post("api/config/config_entries/flow", rig.Body{"handler": "switch_as_x"}).Text)
	made := rig.Decode[struct{ Result rig.Body }](r, web.Post("api/config/config_entries/flow/"+flow["flow_id"].(string), rig.Body{"entity_id": "switch.ac", "target_domain": "lock"}).Text)
	defer web.Delete("api/config/config_entries/entry/" + made.Result["entry_id"].(string))

	r.one("call_action", rig.Body{"action": "cover.stop_cover", "entity_ids": []string{"cover.hall_window"}}, "completed", 0)
	r.one("call_action", rig.Body{"action": "switch.turn_on", "entity_ids": []string{"switch.decorative_lights"}}, "completed", 0)
	for _, way := range []struct{ action, key, value, note string }{
		{"cover.open_cover", "entity_ids", "cover.outer_covers", "(cover.garage_door) is a door or gate"},
		{"cover.open_cover", "entity_ids", "all", "(cover.garage_door) is a door or gate"},
		{"cover.open_cover", "areas", "Garage", "is a door or gate"},
		{"cover.open_cover", "areas", "cellar", "is a door or gate"},
		{"cover.open_cover", "label_ids", "heavy", "is a door or gate"},
		{"cover.open_cover", "device_ids", r.deviceOf("cover.garage_door"), "is a door or gate"},
		{"lock.lock", "entity_ids", "group.outer_things", "(lock.kitchen_door) is a lock"},
		{"switch.turn_on", "entity_ids", "switch.ac", "works a lock"},
		{"button.press", "entity_ids", "button.let_them_in", "runs steps of its own"},
		{"automation.trigger", "entity_ids", "automation.from_a_package", "can reach anything"},
	} {
		turn := r.begin(homeTool("call_action", rig.Body{"action": way.action, way.key: []string{way.value}}))
		card := r.chat.AwaitRequest()
		r.has(strings.Join(card.Notes, "\n"), way.note)
		r.panel.Answer(card, "decline")
		r.chat.AwaitEnd(turn, "completed")
	}
	r.is([]string{r.state("cover.garage_door"), r.state("switch.ac"), r.state("lock.kitchen_door")}, "[closed off unlocked]")
}

func (r resident) staleCard() {
	r.area("Landing", rig.Body{}, "light.bed_light")
	r.do("light.turn_off", "all")
	turn := r.begin(homeTool("call_action", rig.Body{"action": "light.turn_on", "areas": []string{"landing"}}))
	card := r.chat.AwaitRequest()
	r.move("light.ceiling_lights", "landing")
	r.panel.Answer(card, "accept")
	r.has(r.chat.AwaitEnd(turn, "completed").Last("tool").Text, "changed while it waited")
	r.is([]string{r.state("light.bed_light"), r.state("light.ceiling_lights")}, "[off off]")
}
