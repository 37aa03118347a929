package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/ask"
)

// Codex's record of a turn is ahead of the bridge's, and a kill can come between the two.
func TestWhatOnlyCodexSavedBeforeAKillIsNeitherRepeatedNorLeftBehind(t *testing.T) {
	b := signedIn(t)
	b.Cloud.Script("write", run("touch written"))
	b.Cloud.Script("original", wait("never"))
	steered, rerun := b.NewChat(nil), b.NewChat(nil)
	through := rerun.Ask("one").Last("end").Seq
	turn := steered.Send("write")
	request := steered.AwaitRequest()
	message := steer(steered, "in ink")
	awaitHandover(t, b, steered, message)
	rerun.Send("original")
	rig.Eventually(t, "the model to be asked", func() bool {
		_, asked := b.Cloud.LastRequest("original")
		return asked
	})

	// The store as a kill would leave it now. Codex goes on, and reads the steering message.
	b.Server.Signal(syscall.SIGSTOP)
	store := readFile(t, b.Path("bridge/bridge.db"))
	b.Server.Signal(syscall.SIGCONT)
	b.Answer(request, ask.Decline)
	steered.AwaitEnd(turn, "completed")
	processes := b.Processes()
	b.Kill()
	rig.AwaitExit(t, processes...)
	writeFile(t, b.Path("bridge/bridge.db"), store)

	steered = b.Start().Open(steered.ID)
	equal(t, "why the steering message did not run", steered.AwaitEnd(message, "interrupted").Last("end").Code, "already_read")
	expectSaidOnce(t, b, steered, "write", "in ink")

	rerun = b.Open(rerun.ID)
	expectSaidOnce(t, b, fork(b, rerun.ID, "--through", fmt.Sprint(through)), "one")
	rerun.AwaitEnd(rerun.Submit(rig.Body{"text": "better", "replaces": through + 1}), "completed")
	expectSaidOnce(t, b, rerun, "one", "better")
}

func TestChatGoesOnAfterAFullDiskHasSpoiltCodexsRecord(t *testing.T) {
	b := signedIn(t)
	chats := map[int64]*rig.Chat{0: b.NewChat(nil), 50: b.NewChat(nil)} // by what is left of the record
	for size, chat := range chats {
		chat.Ask(fmt.Sprint("before ", size))
	}
	killCodex(t, b)
	for size, chat := range chats {
		record, _ := filepath.Glob(b.Path("codex/sessions/*/*/*/*" + lastRequest(t, b, fmt.Sprint("before ", size)).Thread + ".jsonl"))
		rig.Check(t, os.Truncate(record[0], size))
		contains(t, "the notice", chat.Ask("after").Last("notice").Text, "starts afresh")
		b.Delete(chat.Path)
	}
}
