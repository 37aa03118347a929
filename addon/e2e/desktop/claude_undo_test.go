//go:build system

package desktop

import (
	"os"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/ask"
	"codexbridge/bridge/transcript"
)

func TestUndoKeepsAnOutsideEditMadeJustBeforeClaudeWrites(t *testing.T) {
	b := startClaude(t)
	chat, directory := b.chat("outside")
	furnish(t, directory, "echo old >edited")
	gate := make(chan struct{})
	secondReply := bash("sh -c 'echo claude >>edited'")
	secondReply.say = "About to write"
	secondReply.gate = gate
	turn := chat.Send(b.model.on("Append", bash("touch first"), secondReply))
	b.Answer(chat.AwaitRequest(), ask.AcceptForTurn)
	chat.AwaitText(turn, transcript.Answer, "About to ")
	furnish(t, directory, "echo mine >edited")
	close(gate)
	mentions(t, chat.AwaitEnd(turn, transcript.Completed).Last(transcript.Changed).Text, "edited, first")

	b.CLI("chat", "undo", chat.ID).Result()
	content, err := os.ReadFile(directory + "/edited")
	rig.Check(t, err)
	if string(content) != "mine\n" {
		t.Fatalf("the file holds %q after Undo, expected the outside edit", content)
	}
}
