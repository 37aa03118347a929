package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/undo"
	"codexbridge/bridge/workspace"
)

// saveAsPerson puts a file in the default workspace as the file browser does.
func saveAsPerson(b *rig.Bridge, path, content string) {
	b.Post("api/workspaces/"+workspace.Token("default")+"/files?existing=replace&path="+workspace.Token(path), content)
}

func TestUndoAfterARestartReturnsOnlyCodexsEdit(t *testing.T) {
	b := signedIn(t)
	at := func(name string) string { return b.Path("workspaces/default", name) }
	for _, name := range []string{"A", "B", "gone"} {
		writeFile(t, at(name), "old\n")
	}
	b.Cloud.Script("edit",
		patch("*** Update File: A", "@@", "-old", "+codex"),
		run("rm gone; mkdir made; printf '\\0' >made/binary; until [ -e upload ]; do sleep 0.05; done").InCodeMode(), say("Done."))
	chat := b.NewChat(rig.Body{"mode": "auto"})
	turn := chat.Send("edit")
	rig.Eventually(t, "the command", func() bool { return exists(at("made/binary")) })
	equal(t, "Undo during the turn", b.Do(http.MethodPost, chat.Path+"/changes/0/undo", rig.Body{}).Refused(http.StatusConflict).Code, "busy")
	saveAsPerson(b, "B", "mine\n")
	saveAsPerson(b, "upload", "mine\n")
	item := chat.AwaitEnd(turn, "completed").Last("changes")
	equal(t, "the item", item.Title+": "+item.Text, "Changed 3 files: A, gone, made/binary")

	b.Stop()
	chat = b.Start().Open(chat.ID)
	equal(t, "the list", b.CLI("chat", "changes", chat.ID).Result(), "modified  A\ndeleted   gone\nadded     made/binary\n")
	contains(t, "the diff", b.CLI("chat", "changes", chat.ID, "--diff").Result(), "--- a/A\n+++ b/A\n@@ -1 +1 @@\n-old\n+codex\n", "Not text")
	equal(t, "what Undo prints", b.CLI("chat", "undo", chat.ID).Result(), "restore   A\nrestore   gone\nremove    made/binary\n")
	equal(t, "the files", []string{readFile(t, at("A")), readFile(t, at("B")), readFile(t, at("gone")), readFile(t, at("upload"))}, []string{"old\n", "mine\n", "old\n", "mine\n"})
	equal(t, "whether the new folder is there", exists(at("made")), false)

	b.Cloud.Script("look", run("echo more >>gone && cat gone").InCodeMode(), say("Seen."))
	equal(t, "what a command can do to a restored file", chat.Ask("look").Last("command").Text, "old\nmore\n")
	chat.Ask("talk")
	told := string(lastRequest(t, b, "talk").Body)
	_, news, _ := strings.Cut(told, "the user undid")
	contains(t, "what the model is told", news, `\"A\", \"gone\", \"made/binary\"`)
	equal(t, "how often", strings.Count(told, "the user undid"), 1)
	equal(t, "Undo of a turn that only talked", b.CLI("chat", "undo", chat.ID).Result(), "")

	seq := fmt.Sprint(item.Seq)
	conflict := b.CLI("chat", "redo", chat.ID, "--turn", seq)
	equal(t, "the status of a conflict", conflict.Wait(), 1)
	contains(t, "what it prints", conflict.Stdout.String(), "conflict  gone  (It has changed since.)")
	equal(t, "the file that has no conflict", readFile(t, at("A")), "old\n")
	b.CLI("chat", "redo", chat.ID, "--turn", seq, "--keep").Result()
	equal(t, "the files, redone", []string{readFile(t, at("A")), readFile(t, at("gone"))}, []string{"codex\n", "old\nmore\n"})
	for path, status := range map[string]int{"/changes/x": 400, "/changes/999": 404, "/changes/" + seq + "?limit=-1": 400} {
		b.Do(http.MethodGet, chat.Path+path, nil).Refused(status)
	}
}

func TestTurnThatACrashCutOffCanBeUndone(t *testing.T) {
	b := signedIn(t)
	at := func(name string) string { return b.Path("workspaces/default", name) }
	writeFile(t, at("A"), "the first version")
	b.Cloud.Script("edit", run("echo codex >A; sleep 600"))
	chat := b.NewChat(rig.Body{"mode": "auto"})
	turn := chat.Send("edit")
	chat.Await("the command", func(v rig.View) bool { return len(v.Items.Of("command")) > 0 })
	b.AwaitProcess("sleep", "600")
	chat = killBridge(t, b, chat)
	equal(t, "the list", chat.AwaitEnd(turn, "interrupted").Last("changes").Text, "A")

	b.Patch("api/workspaces/"+workspace.Token("default"), rig.Body{"name": "renamed"})
	writeFile(t, b.Path("workspaces/renamed/A"), "mine")
	equal(t, "the status of a conflict", b.CLI("chat", "undo", chat.ID).Wait(), 1)
	b.CLI("chat", "undo", chat.ID, "--overwrite").Result()
	equal(t, "the file", readFile(t, b.Path("workspaces/renamed/A")), "the first version")

	saved := func() bool {
		entries, _ := os.ReadDir(b.Path("bridge/undo"))
		return len(entries) > 0
	}
	equal(t, "whether anything is saved", saved(), true)
	b.Delete(chat.Path)
	rig.Eventually(t, "the chat's contents to be dropped", func() bool { return !saved() })
	b.NewChat(rig.Body{"mode": "observe", "workspace": "renamed"}).Ask("look")
	equal(t, "whether a turn that only reads saves anything", saved(), false)
	b.NewChat(rig.Body{"mode": "auto", "workspace": "renamed"}).Ask("talk")
	equal(t, "whether one that may write does", saved(), true)
	b.Delete("api/workspaces/" + workspace.Token("renamed") + "?permanent=true")
	equal(t, "whether that outlives its workspace", saved(), false)
}

func TestUndoDoesNotTakeBackAnotherChatOrATerminal(t *testing.T) {
	b := borrowed(t)
	at := func(name string) string { return b.Path("workspaces/default", name) }
	changes := func(chat *rig.Chat) (list []string) {
		for _, f := range rig.Decode[undo.ChangeReport](t, b.Get(chat.Path+"/changes/0").Text).Files {
			list = append(list, fmt.Sprint(f.Path, " ", f.Shared))
		}
		return list
	}
	one, two := b.NewChat(rig.Body{"mode": "auto"}), b.NewChat(rig.Body{"mode": "auto"})
	shell := two.OpenTerminal()
	shell.Run("touch early")
	rig.Eventually(t, "the prompt", func() bool { return strings.HasSuffix(shell.Output.String(), "$ ") })
	b.Cloud.Script("first", addFile("one", "1"), wait("second"), say("Done."))
	b.Cloud.Script("second", addFile("two", "2"), say("Done."))
	b.Cloud.Script("third", run("touch started; until [ -e typed ]; do sleep 0.05; done"), say("Done."))
	first := one.Send("first")
	one.Await("the patch", func(v rig.View) bool { return v.Items.Last("patch").Status == "completed" })
	two.Ask("second")
	b.Cloud.Release("second")
	one.AwaitEnd(first, "completed")
	equal(t, "the changes, beside a terminal at rest", append(changes(one), changes(two)...), []string{"one false", "two false"})
	b.CLI("chat", "undo", one.ID).Result()
	equal(t, "what is left", []bool{exists(at("one")), exists(at("two"))}, []bool{false, true})

	third := one.Send("third")
	rig.Eventually(t, "the command", func() bool { return exists(at("started")) })
	shell.Run("touch typed")
	one.AwaitEnd(third, "completed")
	equal(t, "the changes, beside a busy one", changes(one), []string{"started true", "typed true"})
	equal(t, "the status of Undo", b.CLI("chat", "undo", one.ID).Wait(), 1)
	equal(t, "whether the terminal's file is there", exists(at("typed")), true)
}
