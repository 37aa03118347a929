package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/transcript"
	"codexbridge/bridge/undo"
)

// rerunFrom replaces the message at seq with text, and opens the branch that this saves.
func rerunFrom(b *rig.Bridge, chat *rig.Chat, seq int, text string) *rig.Chat {
	items := chat.AwaitEnd(chat.Submit(rig.Body{"text": text, "replaces": seq}), "completed")
	return b.Open(items.Last("user").Branch)
}

func TestRerunKeepsTheDroppedBranchWithItsUndoAndContext(t *testing.T) {
	b := signedIn(t)
	b.Cloud.Script("two", run("seq 9000; echo codex >dropped"), say("The dropped answer."))
	chat := b.NewChat(rig.Body{"mode": "auto"})
	chat.Ask("one")
	second := chat.Ask("two")
	expectedItems := chat.History()

	branch := rerunFrom(b, chat, second[0].Seq, "2")
	summary := branch.Summary()
	equal(t, "the branch's summary", []any{summary.Title, summary.Archived, summary.BranchOf}, []any{"Before rerun: one", true, chat.ID})
	equal(t, "the branch's items", branch.History(), expectedItems)
	contains(t, "its long output", b.Get(fmt.Sprint(branch.Path, "/items/", second.Last("command").Seq, "/text")).Text, "1\n2\n3\n")
	expectSaidOnce(t, b, chat, "one", "2")

	b.Delete(chat.Path)
	rig.Eventually(t, "the deletion of the chat's own thread", func() bool { return len(holders(b.Path("codex", "sessions"), "What was said?")) == 0 })
	b.Stop()
	branch = b.Start().Open(branch.ID)
	equal(t, "Undo in the branch", b.CLI("chat", "undo", branch.ID).Result(), "remove    dropped\n")
	equal(t, "whether the file exists", exists(b.Path("workspaces/default/dropped")), false)
	expectSaidOnce(t, b, branch, "one", "two")

	b.Delete(branch.Path)
	rig.Eventually(t, "the deletion of all threads", func() bool { return len(holders(b.Path("codex", "sessions"), "The dropped answer.")) == 0 })
}

func TestCrashDuringRerunLeavesEachChatItsOwnContext(t *testing.T) {
	b := signedIn(t)
	chat := b.NewChat(nil)
	chat.Ask("one")
	secondSeq := chat.Ask("two")[0].Seq
	b.Stop()
	useBwrap(t, b, "/bin/sleep 60") // so that Codex does not start before the kill
	chat = b.Start().Open(chat.ID)
	messageID := chat.Submit(rig.Body{"text": "interrupted", "replaces": secondSeq})
	b.Kill()
	b.Env = nil

	branch := b.Start().Open(transcript.GetBranchID(chat.ID, messageID))
	expectSaidOnce(t, b, branch, "one", "two")
	b.Delete(branch.Path)
	rig.Eventually(t, "the deletion of the branch's own thread", func() bool { return len(holders(b.Path("codex", "sessions"), "What was said?")) == 0 })
	b.Stop()
	b.Start().Open(chat.ID).Ask("go on")
	equal(t, "the model's messages", remembered(t, b, "go on"), []string{"one", "go on"})
}

func TestRerunUndoesTheFilesOfAllDroppedTurns(t *testing.T) {
	b := signedIn(t)
	toPath := func(name string) string { return b.Path("workspaces/default", name) }
	b.Cloud.Script("one", run("echo 1 >log"), say("Done."))
	b.Cloud.Script("two", run("echo 2 >>log; echo 2 >notes"), say("Done."))
	b.Cloud.Script("three", run("echo 3 >>log"), say("Done."))
	chat := b.NewChat(rig.Body{"mode": "auto"})
	chat.Ask("one")
	secondSeq := chat.Ask("two")[0].Seq
	chat.Ask("three")
	expectedItems := chat.History()

	writeFile(t, toPath("notes"), "mine\n")
	request := rig.Body{"text": "2", "replaces": secondSeq, "undoFiles": true}
	equal(t, "the refusal", b.Do(http.MethodPost, chat.Path+"/messages", request).Refused(http.StatusConflict).Code, "undo_conflict")
	request = rig.Body{"text": "2", "replaces": secondSeq + 1, "undoFiles": true, "conflicts": undo.Keep}
	equal(t, "the refusal of a bad seq", b.Do(http.MethodPost, chat.Path+"/messages", request).Refused(http.StatusBadRequest).Code, "bad_seq")
	equal(t, "the items after the refusals", chat.History(), expectedItems)
	equal(t, "the log after the refusals", readFile(t, toPath("log")), "1\n2\n3\n")

	b.CLI("chat", "send", "--replace", fmt.Sprint(secondSeq), "--undo-files", "--keep", chat.ID, "2").Result()
	equal(t, "the files", []string{readFile(t, toPath("log")), readFile(t, toPath("notes"))}, []string{"1\n", "mine\n"})

	branch := b.Open(chat.History().Last("user").Branch)
	branch.Ask("and now?")
	contains(t, "what the branch's model is told", string(lastRequest(t, b, "and now?").Body), "the user undid")
	equal(t, "Redo in the branch", b.CLI("chat", "redo", branch.ID, "--turn", fmt.Sprint(secondSeq), "--later").Result(), "restore   log\n")
	equal(t, "the log after Redo", readFile(t, toPath("log")), "1\n2\n3\n")
}

func TestDeletingAChatKeepsTheUndoOfItsFork(t *testing.T) {
	b := signedIn(t)
	b.Cloud.Script("one", run("echo inherited >first"), say("Done."))
	b.Cloud.Script("two", run("echo only-in-the-source >second"), say("Done."))
	b.Cloud.Script("three", run("rm second"), say("Done."))
	source := b.NewChat(rig.Body{"mode": "auto"})
	source.Ask("one")
	copied := fork(b, source.ID)
	source.Ask("two")
	source.Ask("three")

	b.Delete(source.Path)
	rig.Eventually(t, "the pruning", func() bool { return len(holders(b.Path("bridge", "undo"), "only-in-the-source")) == 0 })
	equal(t, "Undo in the fork", b.CLI("chat", "undo", copied.ID).Result(), "remove    first\n")
	b.Delete(copied.Path)
	rig.Eventually(t, "the ledger's removal", func() bool { return !exists(b.Path("bridge/undo/default")) })
}

func TestGoalContinuesInBothChatsAfterARerun(t *testing.T) {
	b := signedIn(t)
	chat := b.NewChat(nil)
	turn := pursue(b, chat, "tidy")
	chat.Stop()
	chat.AwaitEnd(turn, "stopped")
	branch := rerunFrom(b, chat, chat.Ask("typo")[0].Seq, "corrected")

	b.Cloud.Script("Goal: tidy", completeGoal, say("Finished."))
	for _, id := range []string{chat.ID, branch.ID} {
		equal(t, "the resumed goal's answer", strings.TrimSpace(b.CLI("chat", "goal", "resume", id).Result()), "Finished.")
	}
}
