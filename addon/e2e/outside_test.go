package e2e

import (
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/ask"
)

func TestUndoKeepsAnOutsideEditThatAnApprovalWaitedThrough(t *testing.T) {
	b := signedIn(t)
	at := func(name string) string { return b.Path("workspaces/default", name) }
	writeFile(t, b.Path("workspaces/.codex-bridge-draft-x"), "")
	writeFile(t, at("A"), "old\n")
	writeFile(t, at("B"), "old\n")
	b.Cloud.Script("edit", patch("*** Update File: A", "@@", "-old", "+codex"), run("ls -A .. >seen; echo codex >>B"), say("Done."))
	chat := b.NewChat(nil)
	turn := chat.Send("edit")
	var asked []ask.Request
	for _, name := range []string{"A", "B"} {
		request := chat.AwaitRequest(asked...)
		asked = append(asked, request)
		awaitSwept(t, b)
		writeFile(t, at(name), "old\nmine\n")
		b.Answer(request, ask.Accept)
	}
	chat.AwaitEnd(turn, "completed")
	equal(t, "whether a command sees a draft", strings.Contains(readFile(t, at("seen")), "draft"), false)
	equal(t, "the files", readFile(t, at("A"))+readFile(t, at("B")), "codex\nmine\nold\nmine\ncodex\n")
	b.CLI("chat", "undo", chat.ID).Result()
	equal(t, "the files after Undo", readFile(t, at("A"))+readFile(t, at("B")), "old\nmine\nold\nmine\n")
}

// awaitSwept waits until Undo knows of no work of the running turn.
func awaitSwept(t *testing.T, b *rig.Bridge) {
	rig.Eventually(t, "the waiting work to be set aside", func() bool {
		return strings.Contains(readFile(t, b.Path("bridge/undo/default/pending.json")), `"work":{}`)
	})
}
