package main

import (
	"net/http/httptest"
	"time"

	"codexbridge/addon/cmd/demo/house"
	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
)

// home measures the home tools on 5,000 entities. The stand-in's time says nothing
// about Core's, so a search is judged by all the CPU time that the bridge spends on it.
func (b bench) home() {
	core := httptest.NewServer(house.New(5000))
	b.Cleanup(core.Close)
	bridge := rig.New(b, b.programs, "--enable-home-tools", "--home-url", core.URL)
	bridge.Env = []string{"CODEX_BRIDGE_HOME_TOKEN=" + house.Token}
	chat := bridge.Start().SignIn().NewChat(nil)
	pid := bridge.Server.PID()

	const calls = 10
	// perCall gives the CPU time of one call in milliseconds, and its result.
	perCall := func(tool, arguments string) (float64, string) {
		var steps []codextest.Step
		for range calls {
			steps = append(steps, codextest.Call("home."+tool, arguments))
		}
		bridge.Cloud.Script("measure", append(steps, codextest.Say("Done."))...)
		var turn rig.Items
		used := b.costOf(pid, func() { turn = chat.Ask("measure") })
		if last := turn.Last("tool"); last.Status != "completed" {
			b.Fatalf("%s failed: %s", tool, last.Text)
		}
		return used.cpuSeconds * 1000 / calls, turn.Last("tool").Text
	}
	chat.Ask("hello")
	idle := b.rss(pid)

	_, overview := perCall("overview", `{}`)
	atMost("Home of 5,000 entities: the overview", "%.1f kB", float64(len(overview))/1000, 4)
	search, _ := perCall("find_entities", `{"name": "plug 42 power"}`)
	atMost("Home of 5,000 entities: a search, the bridge's CPU time", "%.0f ms", search, 50)
	bridge.CLI("home", "hide", "area", "Room 7").Result()
	search, _ = perCall("find_entities", `{"name": "plug 42 power"}`)
	atMost("The same with an area hidden", "%.0f ms", search, 50)
	history, _ := perCall("history", `{"entity_ids": ["sensor.plug_800_power", "sensor.plug_801_power"], "start": "-10d", "csv": "power.csv"}`)
	atMost("Ten days of two busy sensors, as a chart and a CSV, CPU time", "%.0f ms", history, 250)
	time.Sleep(5 * time.Second)
	atMost("Bridge RSS 5 s after those, over what it was before", "%.1f MiB", b.rss(pid)-idle, 5)
}
