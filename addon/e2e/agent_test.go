package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/ask"
	"codexbridge/bridge/codex/codextest"
)

var spawn, followUp = codextest.Spawn, codextest.FollowUp

func TestSubAgentWorksUnderItsParentsTurn(t *testing.T) {
	b := signedIn(t, "--max-parallel-turns", "1")
	outside := b.Path("workspaces/outside")
	b.Cloud.Script("delegate", spawn("scout", "survey"), say("The scout is on it."))
	b.Cloud.Script("survey", wait("parent done"), run("touch surveyed"), addFile(outside, "x"), say("Surveyed."))
	chat, other := b.NewChat(nil), b.NewChat(nil)
	send := b.CLI("chat", "send", chat.ID, "delegate")
	send.AwaitOutput("The scout is on it.\n")
	turn := chat.Await("the message", func(v rig.View) bool { return len(v.Items) > 0 }).Items[0].Turn
	waiting := other.Send("after the scout")
	b.Cloud.Release("parent done")

	request := chat.AwaitRequest()
	equal(t, "the request", []string{request.Agent, request.Command}, []string{"scout", "touch surveyed"})
	equal(t, "the other chat", other.Summary().State, "waiting")
	b.Do("DELETE", chat.Path+"/queue/"+steer(chat, "nobody is there to read this"), nil).OK()
	b.Answer(request, ask.Accept)
	items := chat.AwaitEnd(turn, "completed")
	equal(t, "who did what", []string{items.Last("command").Agent, items.Last("answer").Agent, items.Of("answer")[0].Agent}, []string{"scout", "scout", ""})
	equal(t, "the first activity", items.Of("agent")[0].Title, "Sub-agent scout started")
	equal(t, "written inside and outside", []bool{exists(b.Path("workspaces/default/surveyed")), exists(outside)}, []bool{true, false})
	contains(t, "the notice", items.Last("notice").Text, "outside the workspace")
	equal(t, "stdout", send.Result(), "The scout is on it.\n")
	contains(t, "stderr", send.Stderr.String(), "for the sub-agent scout", "Surveyed.")
	contains(t, "the export", chat.Export(), "## Sub-agent scout")
	other.AwaitEnd(waiting, "completed")

	b.Cloud.Script("linger", spawn("sleeper", "hire help"), say("Hired."))
	b.Cloud.Script("hire help", spawn("helper", "doze off"), wait("never"))
	b.Cloud.Script("doze off", run("sleep 600"), say("Awake."))
	b.Patch(chat.Path, rig.Body{"mode": "auto"})
	turn = chat.Send("linger")
	sleep := b.AwaitProcess("sleep", "600")
	codex := b.AwaitProcess("codex", "app-server")
	chat.AwaitText(turn, "answer", "Hired.")
	chat.Await("the nested sub-agent's command", func(v rig.View) bool { return v.Items.Last("command").Agent == "helper" })
	chat.Stop()
	equal(t, "the command", chat.AwaitEnd(turn, "stopped").Last("command").Status, "stopped")
	rig.AwaitExit(t, sleep)
	chat.Ask("anyone there?")
	equal(t, "requests of the stopped sub-agent", count(prompts(b), "doze off"), 1)

	b.Cloud.Script("wake the sleeper", followUp("sleeper", "stretch")) // which leaves its helper alone
	b.Cloud.Script("wake the helper", followUp("/root/sleeper/helper", "yawn"))
	b.Cloud.Script("yawn", run("sleep 601"))
	chat.Ask("wake the sleeper")
	turn = chat.Send("wake the helper")
	sleep = b.AwaitProcess("sleep", "601")
	chat.Stop()
	chat.AwaitEnd(turn, "stopped")
	rig.AwaitExit(t, sleep)
	equal(t, "the same Codex runs", codex.Alive(), true)

	chat.Send("wake the helper")
	b.AwaitProcess("sleep", "601")
	killBridge(t, b, chat).Ask("anyone there?")
	equal(t, "requests of the sub-agent that was cut off", count(prompts(b), "yawn"), 2)
}

func TestSubAgentKeepsNoRightsThatItsChatHasLost(t *testing.T) {
	b := signedIn(t)
	b.Cloud.Script("hire", spawn("scout", "settle in"), say("Hired."))
	b.Cloud.Script("settle in", run("touch settled"), say("Settled."))
	b.Cloud.Script("nudge", followUp("scout", "meddle"), say("Nudged."))
	b.Cloud.Script("meddle", run("touch commanded"), addFile("patched", "x"), say("Meddled."))
	changes := map[string]rig.Body{"observe": {"mode": "observe"}, "plan": {"plan": true}, "edit": {"mode": "edit"}}
	chats := map[string]*rig.Chat{}
	for name := range changes {
		chats[name] = b.NewChat(rig.Body{"mode": "auto", "workspace": name})
		chats[name].Ask("hire")
		equal(t, name+": written in Full auto", exists(b.Path("workspaces", name, "settled")), true)
	}
	meddle := func(when string) {
		for name, chat := range chats {
			b.Patch(chat.Path, changes[name])
			turn := chat.Send("nudge")
			if name == "edit" {
				command := chat.AwaitRequest()
				b.Answer(command, ask.Decline)
				b.Answer(chat.AwaitRequest(command), ask.Decline)
			}
			items := chat.AwaitEnd(turn, "completed")
			equal(t, name+when+": the sub-agent ran", slices.Contains(items.Texts(), "Meddled."), true)
			equal(t, name+when+": written", []bool{exists(b.Path("workspaces", name, "commanded")), exists(b.Path("workspaces", name, "patched"))}, []bool{false, false})
		}
	}
	meddle("")

	for _, chat := range chats { // so that its saved settings are Full auto's again
		b.Patch(chat.Path, rig.Body{"mode": "auto", "plan": false})
		b.Cloud.Script("rehire", followUp("scout", "look around"))
		chat.Ask("rehire")
	}
	killCodex(t, b)
	meddle(", after a restart")
}

func TestSubAgentLosesWebSearchWithItsChat(t *testing.T) {
	b := signedIn(t)
	b.Cloud.Script("hire", spawn("scout", "settle in"))
	b.Cloud.Script("nudge", followUp("scout", "look it up"))
	chat := b.NewChat(rig.Body{"model": "demo-classic", "liveSearch": true})
	chat.Ask("hire")
	contains(t, "its first tools", string(lastRequest(t, b, "settle in").Body), liveSearch)
	b.CLI("settings", "--web-search=false").Result()
	chat.Ask("nudge")
	lacks(t, "its later tools", string(lastRequest(t, b, "look it up").Body), `"type":"web_search"`)
}

func count(texts []string, part string) int {
	return len(slices.DeleteFunc(texts, func(text string) bool { return !strings.Contains(text, part) }))
}

// Codex announces the sub-agents of such a model, as of gpt-5.5, only in the calls that make and address them.
func TestSubAgentOfAnOlderModelWorksUnderItsParentsTurn(t *testing.T) {
	b := prepared(t)
	b.Cloud.SetModels(codextest.Model{ID: "old", Efforts: []string{"low"}, OldAgents: true})
	call := func(name, arguments string) codextest.Step {
		return codextest.Item(fmt.Sprintf(`{"type":"function_call","namespace":"multi_agent_v1","name":%q,"arguments":%q}`, name, arguments))
	}
	b.Cloud.Script("delegate", call("spawn_agent", `{"message":"survey"}`), say("On it."))
	b.Cloud.Script("survey", wait("parent done"), run("touch surveyed"), say("Surveyed."))
	chat := b.Start().SignIn().NewChat(nil)
	turn := chat.Send("delegate")
	chat.AwaitText(turn, "answer", "On it.")
	b.Cloud.Release("parent done")
	request := chat.AwaitRequest()
	b.Answer(request, ask.Accept)
	items := chat.AwaitEnd(turn, "completed")
	equal(t, "the activity", items.Last("agent").Title, "Sub-agent "+request.Agent+" started")
	equal(t, "the last answer", []string{items.Last("answer").Agent, items.Last("answer").Text}, []string{request.Agent, "Surveyed."})

	agent, _ := b.Cloud.LastRequest("survey")
	b.Cloud.Script("nudge", call("resume_agent", fmt.Sprintf(`{"id":%q}`, agent.Thread)), call("send_input", fmt.Sprintf(`{"target":%q,"message":"meddle"}`, agent.Thread)), say("Nudged."))
	b.Cloud.Script("meddle", wait("nudged"), run("touch meddled"), say("Meddled."))
	b.Patch(chat.Path, rig.Body{"mode": "observe"})
	turn = chat.Send("nudge")
	chat.AwaitText(turn, "answer", "Nudged.")
	b.Cloud.Release("nudged")
	equal(t, "its answer in a later turn", chat.AwaitEnd(turn, "completed").Last("answer").Text, "Meddled.")
	equal(t, "written in Edit and in Observe", []bool{exists(b.Path("workspaces/default/surveyed")), exists(b.Path("workspaces/default/meddled"))}, []bool{true, false})
}
