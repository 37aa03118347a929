package e2e

import (
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
)

const partial = "Half of the ans"

// midTurn brings a chat to a finished turn, and a second one with a finished
// patch, a running command and half an answer. It returns that turn and all
// that runs under the server.
func midTurn(t *testing.T, b *rig.Bridge) (*rig.Chat, string, []rig.Process) {
	b.Cloud.Script("first", say("A finished answer."))
	b.Cloud.Script("second",
		addFile("note", "kept"),
		run("setsid sleep 601 & sleep 600").InBackground(),
		say(partial).Hold("never", "wer."),
	)
	chat := b.NewChat(rig.Body{"mode": "auto"})
	chat.Ask("first")
	turn := chat.Send("second")
	chat.AwaitText(turn, "answer", partial)
	b.AwaitProcess("sleep", "600")
	b.AwaitProcess("sleep", "601")
	return chat, turn, b.Processes()
}

// expectInterrupted checks what is left of midTurn's work, and that the chat goes on.
func expectInterrupted(t *testing.T, b *rig.Bridge, chat *rig.Chat, turn string) {
	t.Helper()
	chat.AwaitEnd(turn, "interrupted")
	history := chat.History()
	cut := history.Turn(turn)
	equal(t, "first messages", history.Of("user").Texts()[:2], []string{"first", "second"})
	equal(t, "first answers", history.Of("answer").Texts()[:2], []string{"A finished answer.", partial})
	equal(t, "the patch", cut.Last("patch").Status, "completed")
	equal(t, "the command", cut.Last("command").Status, "interrupted")
	equal(t, "the answer", cut.Last("answer").Status, "interrupted")
	equal(t, "ends of the turn", len(cut.Of("end")), 1)
	equal(t, "the end says why", cut.Last("end").Text != "", true)

	before := len(b.Cloud.Requests())
	chat.Ask("next")
	contains(t, "what the model remembers", string(lastRequest(t, b, "next").Body), "A finished answer.")
	lacks(t, "the prompts since", strings.Join(prompts(b)[before:], "\n"), "second")
}

func TestKillingTheBridgeLosesNothingAcknowledged(t *testing.T) {
	b := signedIn(t)
	chat, turn, processes := midTurn(t, b)
	rig.Eventually(t, "the partial text to be saved", func() bool {
		return strings.Contains(readFile(t, b.Path("bridge/bridge.db")), partial)
	})
	// This write comes after that one, so that one is committed once this is acknowledged.
	queued := chat.Send("queued")

	b.Kill()
	rig.AwaitExit(t, processes...)
	chat = b.Start().Open(chat.ID)
	chat.AwaitEnd(queued, "completed")
	expectInterrupted(t, b, chat, turn)
}

func TestStoppingTheBridgeInterruptsTheTurn(t *testing.T) {
	b := signedIn(t)
	chat, turn, processes := midTurn(t, b)
	b.Stop()
	rig.AwaitExit(t, processes...)
	expectInterrupted(t, b, b.Start().Open(chat.ID), turn)
}

func TestKillingCodexInterruptsOnlyItsTurns(t *testing.T) {
	b := signedIn(t, "--max-parallel-turns", "1")
	chat, turn, _ := midTurn(t, b)
	other := b.NewChat(nil)
	waiting := other.Send("waiting for a slot")

	killCodex(t, b)
	other.AwaitEnd(waiting, "completed")
	expectInterrupted(t, b, chat, turn)
}

func TestKillingCodexWithdrawsItsRequests(t *testing.T) {
	b := signedIn(t)
	b.Cloud.Script("ask", run("touch made").InCodeMode())
	chat := b.NewChat(nil)
	turn := chat.Send("ask")
	chat.AwaitRequest()

	killCodex(t, b)
	chat.AwaitEnd(turn, "interrupted")
	chat.Await("the request to go", noRequests)
	equal(t, "the command ran", exists(b.Path("workspaces/default/made")), false)
}

func TestSecondServerSaysSoAndExits(t *testing.T) {
	b := borrowed(t)
	chat := b.NewChat(nil)
	second := b.Serve()
	equal(t, "exit code", second.Wait(), 1)
	contains(t, "its message", second.Stderr.String(), "already", b.Data)

	b.CLI("status").Result()
	b.Cloud.Script("still there?", run("echo yes"))
	equal(t, "the first server's command", chat.Ask("still there?").Last("command").Text, "yes\n")
}
