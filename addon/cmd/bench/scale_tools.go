package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/mcp"
	"codexbridge/bridge/task"
	"codexbridge/bridge/worker/workertest"
)

func (w world) schedule() []operation {
	repeat := func() task.Repeat { // none comes due
		return task.Repeat{Kind: task.Custom, Cron: fmt.Sprint(w.random.IntN(60), " ", w.random.IntN(24), " 29 2 *")}
	}
	save := func(instructions string) string {
		return w.create("api/tasks", rig.Body{"title": w.line(20), "instructions": instructions, "repeat": repeat()})
	}
	for range 20 * w.times {
		save(w.markdown(w.around(1000)))
	}
	run := func(id string) task.RunOutcome {
		outcome := rig.Decode[task.TaskRun](w, w.Post("api/tasks/"+id+"/runs", rig.Body{}).Text).Outcome
		for deadline := time.Now().Add(rig.Patience); outcome.Open() && time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
			outcome = rig.Decode[task.TaskDetail](w, w.Get("api/tasks/"+id).Text).Last.Outcome
		}
		return outcome
	}
	// The runs of a task whose chat has gone end at once, which fills a history quickly.
	gone := w.newChat(w.Bridge)
	busy := w.create("api/tasks", rig.Body{"title": w.line(20), "instructions": "Look.", "chat": gone})
	w.Delete("api/chats/" + gone)
	for range 20 * w.times {
		run(busy)
	}
	return []operation{
		{name: "List tasks", size: "20 tasks",
			panel: []step{visit("#scheduled"), see("cb-tasks li")}, api: w.get("api/tasks"), cli: args("task list")},
		{name: "List a task's runs", size: "20 runs",
			panel: []step{visit("#scheduled=" + busy), see("cb-task li")}, api: w.get("api/tasks/" + busy + "/runs"), cli: args("task history", busy)},
		{name: "Preview a schedule", size: "20 tasks; CLI 20 times",
			panel: []step{visit("#scheduled=new"), see(labelled("Next runs") + " li")},
			api:   w.post("api/tasks/preview", repeat()), cli: args("task preview --cron", "*/7 6-22 * * MON-FRI", "--count", fmt.Sprint(20*w.times))},
		{name: "Run a task, to its end", size: "2 kB",
			prepare: func() string { return save(w.markdown(2000 * w.times)) },
			from:    []step{visit("#scheduled=" + made), see("cb-task dl")},
			panel:   []step{click(`cb-task button:has-text("Run now")`), see("cb-task .outcome.good")},
			api: func(id string) {
				if outcome := run(id); outcome != task.Completed {
					w.Fatalf("the run is %s", outcome)
				}
			},
			cli: args("task run --wait", made)},
	}
}

// sealWorkers makes two isolated servers: greeter, and many, which is greeter with more tools.
func (w world) sealWorkers() {
	var tools []rig.Body
	for i := range 40 * w.times {
		properties := rig.Body{}
		for range w.around(3) {
			properties[w.word()] = rig.Body{"type": pick(w.varied, "string", "number"), "description": w.line(w.around(50))}
		}
		schema := rig.Body{"type": "object", "properties": properties}
		tools = append(tools, rig.Body{"name": fmt.Sprint("tool_", i), "description": w.line(w.around(200)), "inputSchema": schema})
	}
	listing, err := json.Marshal(tools)
	rig.Check(w, err)
	script := strings.Replace(workertest.Greeter, `"tools":[`, `"tools":`+strings.TrimSuffix(string(listing), "]")+",", 1)
	rig.Check(w, workertest.Seal(w.workers, "many@1", "sh /tmp/package/many.sh "+greeting, map[string]string{"many.sh": script}))
	rig.Check(w, workertest.SealGreeter(w.workers, "greeter@1", greeting))
}

func (w world) servers() []operation {
	digests := map[string]string{}
	for _, offered := range rig.Decode[mcp.McpOverview](w, w.Get("api/mcp").Text).Packages {
		digests[offered.ID] = offered.Revisions[0].Digest
	}
	add := func(name, from string) {
		w.Post("api/mcp/servers", rig.Body{"name": name, "package": from, "digest": digests[from]})
	}
	for i := range 3*w.times - 1 {
		add(fmt.Sprint("server-", i), "greeter")
	}
	add("many", "many")
	w.CLI("mcp", "allow", "many", "--all").Result()
	w.CLI("mcp", "resume", "many").Result()
	chat := w.NewChat(nil)
	call := codextest.Call("many.greet", "{}")
	w.Cloud.Script("greet", call, codextest.Say("Done."))
	if got := chat.Ask("greet").Last("tool").Text; got != greeting {
		w.Fatalf("the tool gave %q", got)
	}
	return []operation{
		{name: "List MCP servers", size: "3 servers",
			panel: []step{visit("#mcp"), see("cb-mcp-servers li.link")}, api: w.get("api/mcp"), cli: args("mcp list")},
		{name: "List a server's tools", size: "40 tools",
			panel: []step{visit("#mcp=many"), see("li.tool")}, api: w.get("api/mcp/servers/many"), cli: args("mcp show many")},
		w.turn("A turn that calls one", "40 tools", chat.ID, "call", call),
	}
}

func (w world) house() []operation {
	w.CLI("mcp", "pause", "many").Result()
	var changes []codextest.Step
	for i := range 3 * w.times {
		yaml := fmt.Sprintf("alias: Script %d %s\nsequence: [{action: light.turn_on, entity_id: light.porch}]", i, w.line(20))
		arguments, err := json.Marshal(rig.Body{"kind": "script", "yaml": yaml})
		rig.Check(w, err)
		changes = append(changes, codextest.Call("home.create_config", string(arguments)))
	}
	w.Cloud.Script("change the home", append(changes, codextest.Say("Done."))...)
	chat := w.NewChat(nil)
	chat.AcceptAll(chat.Send("change the home"))
	fresh := w.NewChat(nil)
	fresh.Ask("hello")
	return []operation{
		{name: "Find in the home", size: "500 entities",
			from:  []step{visit("#home=settings"), see(labelled("Find something"))},
			panel: []step{fill(labelled("Find something"), "plug 42"), see(labelled("Matches"))}, api: w.post("api/home/search", rig.Body{"text": "plug 42"})},
		w.turn("A turn that searches it", "500 entities", fresh.ID, "find", codextest.Call("home.find_entities", `{"name": "plug 42"}`)),
		{name: "List home changes", size: "3 changes",
			panel: []step{visit("#home"), see("cb-house-change")}, api: w.get("api/home/changes"), cli: args("home changes")},
	}
}

func (w world) notices() []operation {
	ntfy := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) { fmt.Fprint(reply, `{"id":"1","event":"message"}`) }))
	w.Cleanup(ntfy.Close)
	for i := range w.times {
		w.Post("api/notices/channels", rig.Body{"kind": "ntfy", "name": fmt.Sprint("channel-", i), "url": ntfy.URL + "/topic"})
		for range 10 {
			w.Post(fmt.Sprintf("api/notices/destinations/channel-%d/test", i), nil)
		}
	}
	page := []step{visit("#notifications"), see(labelled("Recent notices") + " li")}
	return []operation{
		{name: "List notices", size: "10 notices", panel: page, api: w.get("api/notices"), cli: args("notice status")},
		{name: "Send a test notice", size: "1 channel",
			from: page, panel: []step{click(labelled("Send test to channel-0")), see(`cb-destination :text("was sent")`)},
			api: w.post("api/notices/destinations/channel-0/test", nil), cli: args("notice test channel-0")},
	}
}
