package main

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/skills"
	"codexbridge/bridge/skills/market/markettest"
	"codexbridge/bridge/workspace"
)

func (b bench) skills() {
	b.catalogue()
	bridge, files := b.signedIn(), markettest.Files{"AGENTS.md": strings.Repeat("A habit of the house.\n", 200)}
	for i := range 200 {
		name := fmt.Sprint("skill-", i)
		files[".agents/skills/"+name+"/SKILL.md"] = markettest.Skill(name, "When the house needs "+name, strings.Repeat("A step to take.\n", 200))
	}
	rig.Check(b, files.Write(bridge.Path("workspaces/default")))
	route := "api/workspaces/" + workspace.Token(workspace.Default)
	atMost("List 200 skills", "%.1f ms", timed(21, func() { bridge.Get(route + "/skills") }), 30)
	atMost("`skill list` of 200", "%.0f ms", timed(11, func() { bridge.CLI("skill", "list").Result() }), 60)

	// Codex's own share grows with what it has to send, so the figure is the bridge's CPU time.
	talk := b.throughBridge(bridge, b.newChat(bridge))
	turns := func() float64 {
		const n = 20
		talk("hello", ignore)
		return 1000 * b.costOf(bridge.Server.PID(), func() {
			for range n {
				talk("hello", ignore)
			}
		}).cpuSeconds / n
	}
	taught := turns()
	bridge.Delete(route + "/files?path=" + workspace.Token(".agents"))
	bridge.Delete(route + "/files?path=" + workspace.Token("AGENTS.md"))
	atMost("Bridge CPU that 200 skills and 4 KiB of instructions add to a turn", "%.1f ms", taught-turns(), 5)
}

func (b bench) catalogue() {
	bridge := rig.New(b, b.programs).Start()
	names := make([]string, 5000)
	for i := range names {
		names[i] = fmt.Sprint("plugin-", i)
	}
	rig.Check(b, markettest.Marketplace("shop", names...).Write(bridge.Path("workspaces/default")))
	before := b.rss(bridge.Server.PID())
	atMost("Add a marketplace of 5,000 plugins from a folder", "%.0f ms", timed(3, func() { bridge.Post("api/marketplaces", rig.Body{"workspace": "default"}) }), 1500)
	search := func(q skills.PluginQuery) float64 {
		return timed(21, func() { bridge.Do(http.MethodPost, "api/catalogue/search", q).OK() })
	}
	atMost("Its last page", "%.1f ms", search(skills.PluginQuery{Offset: 4950}), 10)
	atMost("Search it", "%.1f ms", search(skills.PluginQuery{Query: "Garden 42"}), 10)
	choice := skills.PluginChoice{Marketplace: "shop", Name: "plugin-4242"}
	atMost("Review one of its plugins", "%.0f ms", timed(11, func() { bridge.Post("api/catalogue/review", choice) }), 100)
	atMost("`plugin install` of it", "%.0f ms", timed(5, func() { bridge.CLI("plugin", "install", choice.Name).Result() }), 200)
	time.Sleep(2 * time.Second)
	atMost("Bridge RSS that all this leaves behind", "%.1f MiB", b.rss(bridge.Server.PID())-before, 5)
	bridge.Stop()
}
