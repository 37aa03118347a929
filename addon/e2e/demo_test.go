package e2e

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"codexbridge/addon/e2e/rig"
)

func TestDemoGivesAWorkingChatAndCleansUp(t *testing.T) {
	t.Parallel()
	tmp := rig.TempDir(t)
	program := rig.Compile(t, "demo", filepath.Dir(programs.Bridge))
	demo := rig.Spawn(t, []string{"TMPDIR=" + tmp, "CODEX_BRIDGE_CODEX=" + programs.Codex}, nil, program, "--listen", "127.0.0.1:0")
	demo.AwaitOutput("#pair=")
	browser := rig.Pair(t, demo.Stdout.String())
	equal(t, "labelled as a demo", browser.Status().Demo, true)

	chat := browser.NewChat(nil)
	contains(t, "the default answer", chat.Ask("Hello").Last("answer").Text, "scripted demo", "Tell me what you can do", "Run a command", "Write a file")
	contains(t, "the tour", chat.Ask("Tell me what you can do").Last("answer").Text, "| Mode |", "```yaml")
	turn, asked := chat.AcceptAll(chat.Send("Run a command"))
	equal(t, "requests", len(asked), 1)
	contains(t, "the output", turn.Last("command").Text, "Step 5 of 5")
	for range 2 {
		turn, _ = chat.AcceptAll(chat.Send("Write a file"))
		equal(t, "patches", outline(turn.Of("patch")), []string{"patch completed", "patch completed"})
	}

	browser.Patch(chat.Path, rig.Body{"plan": true, "mode": "auto"})
	planning := chat.Send("Plan the porch light")
	browser.Post("api/requests/"+chat.AwaitRequest().ID+"/answer", rig.Body{"decision": "accept", "answers": rig.Body{"choice": "At sunset"}})
	contains(t, "the plan", chat.AwaitEnd(planning, "completed").Last("plan").Text, "# Porch light")
	equal(t, "the last step", chat.AwaitEnd(chat.Submit(rig.Body{"intent": "implement"}), "completed").Last("checklist").Steps[1].Status, "completed")
	equal(t, "images", len(chat.Ask("Draw a sunset").Last("image").Images), 1)
	chat.AwaitEnd(chat.Submit(rig.Body{"intent": "goal", "text": "anything"}), "completed")

	processes := rig.Descendants(demo.PID())
	demo.Signal(syscall.SIGINT)
	demo.Result()
	rig.AwaitExit(t, processes...)
	left, err := os.ReadDir(tmp)
	rig.Check(t, err)
	equal(t, "files left behind", len(left), 0)
}
