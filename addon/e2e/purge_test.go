package e2e

import (
	"fmt"
	"os"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/transcript"
)

// secretWord is in every message, answer, goal and command output that these tests delete.
const secretWord = "xyzzyplugh"

// askSecretTurn runs a turn whose message, sub-agent, long output and answer hold secretWord.
func askSecretTurn(b *rig.Bridge, chat *rig.Chat) {
	b.Cloud.Script("say "+secretWord, spawn("scout", "scout for "+secretWord), run("yes "+secretWord+" | head -3000"), say("Said "+secretWord+"."))
	chat.Ask("say " + secretWord)
}

// waitForPurge waits until no file in the data directory holds secretWord.
func waitForPurge(t *testing.T, b *rig.Bridge) {
	t.Helper()
	var paths []string
	defer func() {
		if len(paths) > 0 {
			t.Logf("the deleted text is in %q", paths)
		}
	}()
	rig.Eventually(t, "the deleted text to leave the data directory", func() bool {
		paths = holders(b.Data, secretWord)
		return len(paths) == 0
	})
}

func TestDeletedChatIsPurgedWhenCodexSleepsAndOtherChatsKeepWorking(t *testing.T) {
	b := signedIn(t, "--sleep-after", "2s")
	options := rig.Body{"mode": "auto"}
	kept, deleted := b.NewChat(options), b.NewChat(options)
	b.Cloud.Script("keep going", wait("never"))
	kept.Ask("one")
	secondSeq := kept.Ask("two")[0].Seq
	askSecretTurn(b, deleted)
	for chat, objective := range map[*rig.Chat]string{kept: "keep going", deleted: "keep going for " + secretWord} {
		turn := chat.Submit(rig.Body{"intent": "goal", "text": objective})
		chat.Await("the goal", func(v rig.View) bool { return v.Chat.Goal != nil })
		chat.Stop()
		chat.AwaitEnd(turn, "stopped")
	}
	if len(holders(b.Path("codex"), secretWord)) < 3 {
		t.Fatal("expected the text in a rollout and in Codex's databases before the deletion")
	}

	b.Delete(deleted.Path)
	waitForPurge(t, b)
	lacks(t, "the log", b.Server.Stderr.String(), "could not purge")
	equal(t, "the other chat's goal is in Codex's database", len(holders(b.Path("codex/goals_1.sqlite"), "keep going")), 1)
	copied := fork(b, kept.ID, "--through", fmt.Sprint(secondSeq-1))
	expectSaidOnce(t, b, copied, "one")
	kept.AwaitEnd(kept.Submit(rig.Body{"text": "2", "replaces": secondSeq}), "completed")
	expectSaidOnce(t, b, kept, "one", "2")
}

func TestDeletedTurnsArePurgedFromAThreadThatAForkRefersToAfterACrash(t *testing.T) {
	b := signedIn(t)
	source := b.NewChat(rig.Body{"mode": "auto"})
	source.Ask("one")
	secondSeq := source.Ask("two")[0].Seq
	copied := fork(b, source.ID)
	copied.Ask("three")
	askSecretTurn(b, source)

	b.Delete(source.Path)
	copied = killBridge(t, b, copied)
	rig.Eventually(t, "the purge at start", func() bool { return holders(b.Path("codex"), secretWord) == nil })
	expectSaidOnce(t, b, copied, "one", "two", "three")
	copied.AwaitEnd(copied.Submit(rig.Body{"text": "2", "replaces": secondSeq}), "completed")
	expectSaidOnce(t, b, fork(b, copied.ID), "one", "2")
	waitForPurge(t, b)

	for _, chat := range listAllChats(t, b) {
		b.Delete("api/chats/" + chat.ID)
	}
	rig.Eventually(t, "the truncated thread to go with its last fork", func() bool { return len(rollouts(t, b.Path("codex"))) == 0 })
}

// The dropped first message is in the reverted thread's old rollout, and in its row of the state database.
func TestTurnsThatARerunDroppedArePurgedWithTheChatThatKeptThem(t *testing.T) {
	b := signedIn(t)
	b.Cloud.Script("say "+secretWord, run("echo "+secretWord), addFile(secretWord, "x"), codextest.Draw(secretWord))
	chat := b.NewChat(rig.Body{"mode": "auto", "title": "Renamed"})
	firstSeq := chat.Ask("say " + secretWord)[0].Seq
	fork(b, chat.ID)
	chat.AwaitEnd(chat.Submit(rig.Body{"text": "say nothing", "replaces": firstSeq}), "completed")
	for _, other := range listAllChats(t, b) {
		if other.ID != chat.ID {
			b.Delete("api/chats/" + other.ID)
		}
	}

	b.Stop()
	equal(t, "the files of Codex's that hold the text", holders(b.Path("codex"), secretWord), nil)
	_, err := os.Stat(b.Path("codex/generated_images"))
	equal(t, "the generated images are gone", os.IsNotExist(err), true)
	expectSaidOnce(t, b.Start(), b.Open(chat.ID), "say nothing")
}

// The rerun fails before it forks, so the chat still has the branch's thread when the branch is deleted.
func TestBranchIsPurgedWhenItsSourceHasNotForked(t *testing.T) {
	b := signedIn(t)
	chat := b.NewChat(rig.Body{"mode": "auto"})
	secondSeq := chat.Ask("one").Last("end").Seq + 1
	askSecretTurn(b, chat)
	b.Stop()
	useBwrap(t, b, "/bin/sleep 60") // so that Codex does not start before the kill
	chat = b.Start().Open(chat.ID)
	messageID := chat.Submit(rig.Body{"text": "interrupted", "replaces": secondSeq})
	b.Kill()
	b.Env = nil

	b.Flags = append(b.Flags, "--sleep-after", "2s")
	b.Start().Delete("api/chats/" + transcript.GetBranchID(chat.ID, messageID))
	waitForPurge(t, b)
	b.Open(chat.ID).Ask("go on")
	equal(t, "the model's messages", remembered(t, b, "go on"), []string{"one", "go on"})
}

// listAllChats returns the chats of the main list and of the archive.
func listAllChats(t *testing.T, b *rig.Bridge) []transcript.Chat {
	archived := rig.Decode[transcript.ChatPage](t, b.Get("api/chats?archived=true").Text).Chats
	return append(archived, listChats(t, b)...)
}
