package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"syscall"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/transcript"
)

// Memory and disk are tried under real caps, by `make test-image`.

func TestTheChatWhoseCommandRunsAwayIsTheOneStopped(t *testing.T) {
	b := signedIn(t)
	b.Cloud.Script("wait", run("touch begun; until [ -e done ]; do sleep 0.1; done"), say("Waited."))
	b.Cloud.Script("multiply", run("for _ in $(seq 270); do sleep 60 & done; wait"), codextest.Wait("never"))
	innocent, guilty := b.NewChat(rig.Body{"mode": "auto"}), b.NewChat(rig.Body{"mode": "auto"})
	waiting := innocent.Send("wait")
	rig.Eventually(t, "the command", func() bool { return exists(b.Path("workspaces/default/begun")) })
	equal(t, "the cause", guilty.AwaitEnd(guilty.Send("multiply"), "failed").Last("end").Code, "too_many_processes")
	writeFile(t, b.Path("workspaces/default/done"), "")
	innocent.AwaitEnd(waiting, "completed")
}

// leftRunning is JavaScript that the model does not wait for.
func leftRunning(script string) codextest.Step {
	source, _ := json.Marshal("// @exec: {\"yield_time_ms\": 200}\n" + script)
	return codextest.Item(fmt.Sprintf(`{"type": "custom_tool_call", "name": "exec", "input": %s}`, source)).InBackground()
}

func TestScriptThatGoesOnComputingIsEnded(t *testing.T) {
	b := signedIn(t)
	b.Cloud.Script("spin", leftRunning("for (const until = Date.now() + 120000; Date.now() < until;) {}"), say("Left ").Hold("end", "it."))
	b.Cloud.Script("share", run("echo shared > /dev/shm/note && cat /dev/shm/note").InCodeMode(), say("Done."))
	chat := b.NewChat(rig.Body{"mode": "auto"})
	turn := chat.Send("spin")
	chat.AwaitText(turn, "answer", "Left ")
	host := b.AwaitProcess("codex-code-mode-host")
	b.Cloud.Release("end")
	chat.AwaitEnd(turn, "completed")
	rig.AwaitExit(t, host)
	contains(t, "another chat's output", b.NewChat(rig.Body{"mode": "auto"}).Ask("share").Last("command").Text, "shared")
}

func TestWaitingScriptIsShownLaterButKeepsNoOldRights(t *testing.T) {
	b := signedIn(t)
	b.Cloud.Script("leave", leftRunning("await new Promise(r => setTimeout(r, 3000)); await tools.exec_command({cmd: 'touch late'})"), say("Left it."))
	b.Cloud.Script("go on", run("for _ in $(seq 80); do [ -e late ] && break; sleep 0.1; done"), say("Done").Hold("seen", "."))
	same, changed := b.NewChat(rig.Body{"mode": "auto", "workspace": "same"}), b.NewChat(rig.Body{"mode": "auto", "workspace": "changed"})
	changed.Ask("leave")
	b.Patch(changed.Path, rig.Body{"mode": "observe"})
	observing := changed.Send("go on")
	same.Ask("leave")
	turn := same.Send("go on")
	same.Await("the script's command", func(v rig.View) bool {
		return slices.ContainsFunc(v.Items, func(item transcript.Item) bool { return item.Title == "touch late" && item.Status == "completed" })
	})
	b.Cloud.Release("seen")
	same.AwaitEnd(turn, "completed")
	changed.AwaitEnd(observing, "completed")
	equal(t, "what was written, in Full auto and in Observe", []bool{exists(b.Path("workspaces/same/late")), exists(b.Path("workspaces/changed/late"))}, []bool{true, false})
}

// It sets the umask, so it does not run beside the others.
func TestAwkwardFoldersAndTextWorkOrAreExplained(t *testing.T) {
	b := rig.New(t, rig.Programs{Bridge: programs.Bridge, Codex: programs.Codex}) // which makes its own folder and shim
	old := syscall.Umask(0o077)
	b.Start()
	syscall.Umask(old)
	chat := b.SignIn().NewChat(nil)
	b.CLI("chat", "send", chat.ID, "- buy milk", "--json").Result()
	equal(t, "the prompt", lastRequest(t, b, "milk").Prompt, "- buy milk")

	b.Data += "[1]"
	refused := b.Serve()
	equal(t, "the exit status", refused.Wait(), 1)
	contains(t, "the complaint", refused.Stderr.String(), `holds '['`)
}
