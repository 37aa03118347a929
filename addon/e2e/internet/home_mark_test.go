//go:build system

package internet_test

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"codexbridge/addon/cmd/demo/house"
	"codexbridge/addon/e2e/internet"
	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/ask"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/transcript"
	"codexbridge/bridge/workspace"
)

func TestHomeMarkFollowsDataThroughWorkspace(t *testing.T) {
	t.Parallel()
	core := httptest.NewServer(house.New(0))
	t.Cleanup(core.Close)
	bridge := rig.New(t, programs, "--enable-mcp", "--max-parallel-turns", "3", "--enable-home-tools", "--home-url", core.URL)
	bridge.Env = append(bridge.Env, "CODEX_BRIDGE_HOME_TOKEN="+house.Token)
	h := hub{bridge.Start().SignIn(), t}
	web.Serve(t, internet.Public, "outside.example", overHTTP(toolServer("Greets."), false))
	h.connect(rig.Body{"name": "outside", "url": "https://outside.example/mcp"})

	readHome := codextest.Call("home.overview", `{}`)
	saveCSV := codextest.Call("home.statistics", `{"statistic_ids": ["sensor.grid_energy"], "start": "-7d", "period": "day", "csv": "energy.csv"}`)
	writeNotes := codextest.Run("echo 21.5 >notes.txt")
	callOutside := codextest.Call("outside.hello", `{}`)

	scriptSteps := func(steps ...codextest.Step) string {
		prompt := rand.Text()
		h.Cloud.Script(prompt, append(steps, codextest.Say("Done."))...)
		return prompt
	}
	runSteps := func(target *rig.Chat, steps ...codextest.Step) (rig.Items, []ask.Request) {
		return target.AcceptAll(target.Send(scriptSteps(steps...)))
	}
	newChatWithoutHome := func(workspaceName string, liveSearch bool) *rig.Chat {
		return h.NewChat(rig.Body{"workspace": workspaceName, "noHome": true, "liveSearch": liveSearch, "model": "demo-classic"})
	}
	assertRestricted := func(label string, target *rig.Chat, expected bool) {
		t.Helper()
		prompt := scriptSteps(callOutside)
		_, requests := target.AcceptAll(target.Send(prompt))
		modelRequest, _ := h.Cloud.LastRequest(prompt)
		cached := strings.Contains(string(modelRequest.Body), `"external_web_access":false`)
		if (len(requests) == 1) != expected || cached != expected {
			t.Fatalf("%s: requests = %+v, cached search = %t, expected restriction: %t", label, requests, cached, expected)
		}
		if expected {
			contains(t, label, strings.Join(requests[0].Notes, " "), "files that may hold data from your home")
		}
	}
	getWorkspacePath := func(name string) string { return "api/workspaces/" + workspace.Token(name) }

	// Reading the home marks no workspace until the chat can write.
	writer := h.NewChat(rig.Body{"workspace": "notes"})
	runSteps(writer, readHome, codextest.Run("ls"))
	assertRestricted("before any write", newChatWithoutHome("notes", true), false)
	runSteps(writer, writeNotes)
	assertRestricted("after an approved command", newChatWithoutHome("notes", true), true)
	runSteps(h.NewChat(rig.Body{"workspace": "auto", "mode": "auto"}), readHome, writeNotes)
	assertRestricted("after Full auto", newChatWithoutHome("auto", true), true)

	// Turns that are already running: one with cached search is marked, and one with live search is ended.
	cachedChat := newChatWithoutHome("csv", false)
	liveChat := newChatWithoutHome("csv", true)
	cachedTurn := cachedChat.Send(scriptSteps(callOutside, codextest.Wait("csv saved"), callOutside))
	liveTurn := liveChat.Send(scriptSteps(callOutside, codextest.Wait("never released")))
	cachedChat.AwaitText(cachedTurn, transcript.Tool, "Hello")
	liveChat.AwaitText(liveTurn, transcript.Tool, "Hello")
	runSteps(h.NewChat(rig.Body{"workspace": "csv"}), saveCSV)
	contains(t, "the end of the live turn", liveChat.AwaitEnd(liveTurn, transcript.Failed).Last(transcript.End).Text, "live web search")
	h.Cloud.Release("csv saved")
	if _, requests := cachedChat.AcceptAll(cachedTurn); len(requests) != 1 {
		t.Errorf("the running turn made %d requests, expected 1", len(requests))
	}

	// The mark cannot be cleared while the CSV is in place, and outlasts a move of the file, a rename, the trash and a restart.
	h.Do(http.MethodPatch, getWorkspacePath("csv"), rig.Body{"homeData": false}).Refused(http.StatusConflict)
	rig.Check(t, os.Rename(h.Path("workspaces/csv/home-data/energy.csv"), h.Path("workspaces/csv/copy.txt")))
	h.Patch(getWorkspacePath("csv"), rig.Body{"name": "renamed"})
	h.Delete(getWorkspacePath("renamed"))
	trash := rig.Decode[[]workspace.TrashEntry](t, h.CLI("trash", "list", "--json").Result())
	h.CLI("trash", "restore", trash[0].ID).Result()
	h.Stop()
	h.Start()
	contains(t, "the list of workspaces", h.CLI("workspace", "list").Result(), "home data")
	inheritor := newChatWithoutHome("renamed", true)
	assertRestricted("after a rename and a restart", inheritor, true)

	h.CLI("workspace", "set", "renamed", "--home-data=false").Result()
	if strings.Contains(h.Get(getWorkspacePath("renamed")).Text, `"homeData":true`) {
		t.Error("homeData is true after it was cleared")
	}
	assertRestricted("a new chat after clearing", newChatWithoutHome("renamed", true), false)
	assertRestricted("an earlier chat after clearing", inheritor, true)
	fork := rig.Decode[transcript.Chat](t, h.Post(inheritor.Path+"/fork", rig.Body{}).Text)
	assertRestricted("its fork", h.Open(fork.ID), true)
}
