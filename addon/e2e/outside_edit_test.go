package e2e

import (
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/ask"
	"codexbridge/bridge/codex/codextest"
)

func TestUndoKeepsAnOutsideEditMadeJustBeforeAWrite(t *testing.T) {
	b := signedIn(t)
	steps := map[string]codextest.Step{
		"command": run("echo codex >>edited"),
		"script":  run("echo codex >>edited").InCodeMode(),
		"patch":   patch("*** Update File: edited", "@@", " mine", "+codex"),
	}
	for _, mode := range []string{"auto", "edit"} {
		for kind, step := range steps {
			name := mode + "-" + kind
			chat := b.NewChat(rig.Body{"mode": mode, "workspace": name})
			edited := b.Path("workspaces", name, "edited")
			untouched := b.Path("workspaces", name, "untouched")
			writeFile(t, edited, "old\n")
			writeFile(t, untouched, "old\n")
			b.Cloud.Script(name, run("touch first"), codextest.Think("Thinking").Hold(name, "."), step, say("Done."))

			turn := chat.Send(name)
			if mode == "edit" {
				b.Answer(chat.AwaitRequest(), ask.AcceptForTurn)
			}
			chat.AwaitText(turn, "reasoning", "Thinking")
			writeFile(t, edited, "mine\n")
			writeFile(t, untouched, "mine\n")
			b.Cloud.Release(name)
			equal(t, name+": the changes", chat.AwaitEnd(turn, "completed").Last("changes").Text, "edited, first")
			equal(t, name+": the file after the turn", strings.Fields(readFile(t, edited)), []string{"mine", "codex"})

			b.CLI("chat", "undo", chat.ID).Result()
			equal(t, name+": the files after Undo", []string{readFile(t, edited), readFile(t, untouched)}, []string{"mine\n", "mine\n"})
		}
	}
}
