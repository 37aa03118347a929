package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/transcript"
)

func fork(b *rig.Bridge, id string, flags ...string) *rig.Chat {
	return b.Open(strings.TrimSpace(b.CLI(append([]string{"chat", "fork", id}, flags...)...).Result()))
}

// holders lists the files under dir that hold text.
func holders(dir, text string) (paths []string) {
	filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(text)) {
				paths = append(paths, path)
			}
		}
		return nil
	})
	return paths
}

func TestRerunDropsWhatFollowedForThePersonAndTheModel(t *testing.T) {
	b := signedIn(t)
	b.Cloud.Script("two", addFile("kept", "x"), say("The dropped answer."))
	chat := b.NewChat(rig.Body{"mode": "auto"})
	first, second := chat.Ask("one")[0].Seq, chat.Ask("two")[0].Seq
	chat.Ask("three")

	equal(t, "stdout", b.CLI("chat", "send", "--replace", fmt.Sprint(second), chat.ID, "2").Result(), codextest.DefaultAnswer+"\n")
	lacks(t, "the request", string(lastRequest(t, b, "2").Body), "The dropped answer.")
	equal(t, "the file stays", exists(b.Path("workspaces/default/kept")), true)
	expectSaidOnce(t, b, chat, "one", "2")
	equal(t, "an open tab", chat.View().Items, chat.History())

	b.Stop()
	chat = b.Start().Open(chat.ID)
	chat.AwaitEnd(chat.Submit(rig.Body{"text": "II", "replaces": second}), "completed")
	expectSaidOnce(t, b, chat, "one", "II")

	// The transcript is cut, and then the bridge dies before Codex has even started.
	b.Stop()
	useBwrap(t, b, "/bin/sleep 60")
	chat = b.Start().Open(chat.ID)
	chat.Submit(rig.Body{"text": "cut off", "replaces": second})
	b.Kill()
	b.Env = nil
	chat = b.Start().Open(chat.ID)
	copied := fork(b, chat.ID)
	for _, chat := range []*rig.Chat{copied, chat} {
		chat.Ask("go on")
		equal(t, "the model's messages", remembered(t, b, "go on"), []string{"one", "go on"})
	}

	chat.AwaitEnd(chat.Submit(rig.Body{"text": "from the top", "replaces": first}), "completed")
	expectSaidOnce(t, b, chat, "from the top")
	killCodex(t, b)
	copied.Ask("and the fork?")
	equal(t, "the fork's messages", remembered(t, b, "and the fork?"), []string{"one", "go on", "and the fork?"})
}

func TestForkGoesItsOwnWay(t *testing.T) {
	b := signedIn(t)
	b.Cloud.Script("one", run("seq 9000"), codextest.Draw("a sunset"))
	b.Cloud.Script("dawdle", say("So far").Hold("never", ""))
	source := b.NewChat(rig.Body{"mode": "auto", "model": "demo-small", "workspace": "garden"})
	one := source.Ask("one")
	two := source.Ask("two")

	whole, part := fork(b, source.ID), fork(b, source.ID, "--through", fmt.Sprint(one.Last("end").Seq))
	equal(t, "the copy", whole.History(), source.History())
	made := part.Summary()
	equal(t, "its settings", []string{made.Title, made.Workspace, string(made.Mode), made.Model}, []string{"Fork of one", "garden", "auto", "demo-small"})
	expectSaidOnce(t, b, part, "one")
	expectSaidOnce(t, b, source, "one", "two")
	whole.AwaitEnd(whole.Submit(rig.Body{"text": "2", "replaces": two[0].Seq}), "completed")
	expectSaidOnce(t, b, whole, "one", "2")
	again := func() string {
		return rig.Decode[transcript.Chat](t, b.Post(source.Path+"/fork", rig.Body{"requestId": "twice"}).Text).ID
	}
	equal(t, "a repeated request's fork", again(), again())

	turn := source.Send("dawdle")
	equal(t, "forking a busy chat", b.Do(http.MethodPost, source.Path+"/fork", rig.Body{}).Refused(http.StatusConflict).Code, "busy")
	b.Do(http.MethodPost, source.Path+"/messages", rig.Body{"text": "no", "replaces": 1}).Refused(http.StatusConflict)
	source.AwaitText(turn, "answer", "So far")
	b.Delete(source.Path)
	killCodex(t, b)
	expectSaidOnce(t, b, part, "one", "What was said?")
	contains(t, "the fork's long output", b.Get(fmt.Sprint(part.Path, "/items/", one.Last("command").Seq, "/text")).Text, "1\n2\n3\n", "9000\n")
	b.Get(part.Path + "/images/" + one.Last("image").Images[0])

	switchAccount(b)
	foreign := fork(b, part.ID)
	contains(t, "the notice", foreign.Ask("who are you?").Last("notice").Text, "Another ChatGPT account")
	equal(t, "what the other account is sent", remembered(t, b, "who are you?"), []string{"who are you?"})
	equal(t, "going back across the change", b.Do(http.MethodPost, foreign.Path+"/messages", rig.Body{"text": "no", "replaces": 1}).Refused(http.StatusConflict).Code, "started_afresh")
}

func TestDeletingLeavesNoCopyOfTheText(t *testing.T) {
	b := signedIn(t)
	const secret = "The key is under the gnome"
	b.Cloud.Script(secret, spawn("scout", "guard it"), codextest.Draw("a gnome"), codextest.AskAsync("Which gnome?"))
	b.Cloud.Script("guard it", codextest.Draw("a guard"))
	kept, source := b.NewChat(nil), b.NewChat(nil)
	kept.Ask("Keep this one")
	source.Ask(secret)
	source.AwaitRequest()
	first, last := fork(b, source.ID), fork(b, source.ID)
	last.Ask("more")
	b.Do(http.MethodPut, "api/drafts/"+source.ID, rig.Body{"text": secret}).OK()
	equal(t, "it is on disk", []bool{len(holders(b.Path("bridge"), secret)) > 0, len(holders(b.Path("codex"), secret)) > 0}, []bool{true, true})

	equal(t, "exit code without confirmation", b.CLI("chat", "delete", first.ID).Wait(), 1)
	b.CLI("chat", "delete", "--yes", first.ID).Result()
	source.Ask("still here")
	b.Delete(source.Path)
	last.Ask("still there")
	equal(t, "the last fork's messages", remembered(t, b, "still there"), []string{secret, "more", "still there"})
	b.Delete(last.Path)

	kept.Await("the chats and their request to go", func(v rig.View) bool { return len(v.Chats) == 1 && len(v.Requests) == 0 })
	b.Do(http.MethodGet, source.Path+"/export", nil).Refused(http.StatusNotFound)
	rig.Eventually(t, "the store to be compacted", func() bool { return holders(b.Path("bridge"), secret) == nil })
	rig.Eventually(t, "Codex's records to go", func() bool {
		return holders(b.Path("codex/sessions"), secret) == nil && holders(b.Path("codex/archived_sessions"), secret) == nil
	})
	rig.Eventually(t, "the generated images to go", func() bool { return holders(b.Data, string(codextest.Picture())) == nil })
	expectSaidOnce(t, b, kept, "Keep this one")
}

func TestCompactingShortensWhatTheModelIsSent(t *testing.T) {
	b := borrowed(t)
	b.Cloud.Script("ramble", say("A long ramble."))
	chat := b.NewChat(nil)
	equal(t, "compacting nothing", b.Do(http.MethodPost, chat.Path+"/messages", rig.Body{"intent": "compact"}).Refused(http.StatusConflict).Code, "nothing_to_compact")
	chat.Ask("ramble")
	contains(t, "the meter", b.CLI("chat", "show", chat.ID).Result(), "1100 of 258400 tokens")

	compact := b.CLI("chat", "compact", chat.ID)
	compact.Result()
	contains(t, "stderr", compact.Stderr.String(), "Compacting")
	if used := chat.Summary().ContextUsed; used == 1100 || used == 0 {
		t.Errorf("after compacting, the meter reads %d", used)
	}
	chat.Ask("and now?")
	contains(t, "the request", string(lastRequest(t, b, "and now?").Body), `"type":"compaction"`)
	lacks(t, "the request", string(lastRequest(t, b, "and now?").Body), "A long ramble.")
	contains(t, "the export", chat.Export(), "A long ramble.")

	compaction := chat.History().Of("user")[1].Seq
	chat.AwaitEnd(chat.Submit(rig.Body{"text": "undo that", "replaces": compaction}), "completed")
	contains(t, "the request after going back", string(lastRequest(t, b, "undo that").Body), "A long ramble.")
}

func TestFirstMessageThatNeverReachedCodexCanBeRerun(t *testing.T) {
	b := signedIn(t)
	chat, codex := b.NewChat(nil), b.AwaitProcess("codex", "app-server").PID
	image := rig.Decode[transcript.Upload](t, b.Post("api/images", webP).Text).ID
	// Its thread is opened, and then its image cannot be read.
	rig.Check(t, syscall.Kill(codex, syscall.SIGSTOP))
	turn := chat.Submit(rig.Body{"images": []string{image}})
	rig.Check(t, os.Remove(b.Path("bridge/files/"+chat.ID+"/"+image)))
	rig.Check(t, syscall.Kill(codex, syscall.SIGCONT))
	first := chat.AwaitEnd(turn, "failed")[0].Seq
	chat.AwaitEnd(chat.Submit(rig.Body{"text": "in words", "replaces": first}), "completed")
	expectSaidOnce(t, b, chat, "in words")
}
