package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/transcript"
)

func idle(v rig.View) bool { return v.Chat.State == "idle" }

// outline gives each item's kind and status.
func outline(items rig.Items) (lines []string) {
	for _, item := range items {
		lines = append(lines, fmt.Sprint(item.Kind, " ", item.Status))
	}
	return lines
}

func TestTurnStreamsEachKindOfItemAndKeepsIt(t *testing.T) {
	b := signedIn(t)
	b.Cloud.Script("Tidy up",
		think("Looking around.").Hold("thought", "Found it."),
		run("until [ -e go ]; do echo waiting; sleep 0.1; done; echo failing >&2; exit 3"),
		addFile("list", "milk\n"),
		patch("*** Update File: list", "@@", "-milk", "+tea").InCodeMode(),
		say("All ").Hold("said", "tidy ✓"),
	)
	chat := b.NewChat(rig.Body{"mode": "auto"})
	turn := chat.Send("Tidy up")
	chat.AwaitText(turn, "reasoning", "Looking around.")
	b.Cloud.Release("thought")
	chat.AwaitText(turn, "command", "waiting\n")
	writeFile(t, b.Path("workspaces/default/go"), "")
	chat.AwaitText(turn, "answer", "All ")
	equal(t, "state", chat.View().Chat.State, "running")
	b.Cloud.Release("said")

	items := chat.AwaitEnd(turn, "completed")
	equal(t, "items", outline(items), []string{
		"user completed", "reasoning completed", "command failed", "patch completed", "patch completed", "answer completed", "changes completed", "end completed",
	})
	equal(t, "reasoning", items.Last("reasoning").Text, "Looking around.\n\nFound it.")
	contains(t, "the output", items.Last("command").Text, "waiting\n", "failing\n")
	equal(t, "exit code", items.Last("command").ExitCode, new(3))
	contains(t, "the diff", items.Last("patch").Text, "diff --git a/list b/list\n", "--- a/list\n+++ b/list\n", "-milk\n+tea\n")
	equal(t, "answer", items.Last("answer").Text, "All tidy ✓")
	header := chat.Await("the chat to be idle", idle).Chat
	equal(t, "title", header.Title, "Tidy up")
	equal(t, "outcome", header.Outcome, "completed")

	b.Stop()
	equal(t, "items after a restart", b.Start().Open(chat.ID).History(), items)
}

func TestChosenModelAndEffortReachTheModel(t *testing.T) {
	b := borrowed(t)
	chat := b.NewChat(nil)
	for i, choice := range []struct{ model, effort, want string }{
		{"", "", "demo-large low"},
		{"", "high", "demo-large high"},
		{"demo-classic", "high", "demo-classic high"},
		{"demo-classic", "", "demo-classic medium"},
		{"", "", "demo-large low"},
	} {
		b.Patch(chat.Path, rig.Body{"model": choice.model, "effort": choice.effort})
		prompt := fmt.Sprint("turn ", i)
		chat.Ask(prompt)
		request := lastRequest(t, b, prompt)
		equal(t, prompt, request.Model+" "+request.Effort, choice.want)
	}
}

func TestStopEndsCommandsAndKeepsTheText(t *testing.T) {
	b := borrowed(t)
	chat, turn, processes := midTurn(t, b)
	chat.Stop()
	items := chat.AwaitEnd(turn, "stopped")
	rig.AwaitExit(t, slices.DeleteFunc(processes, func(p rig.Process) bool { return !p.Is("sleep") })...)
	equal(t, "items", outline(items), []string{"user completed", "patch completed", "command stopped", "answer stopped", "changes completed", "end stopped"})
	equal(t, "answer", items.Last("answer").Text, partial)

	chat.Ask("next")
	equal(t, "the stopped turn, reloaded", chat.History().Turn(turn), items)
}

func TestStopRightAfterSendStopsTheTurn(t *testing.T) {
	b := borrowed(t)
	b.Cloud.Script("endless", codextest.Wait("never"))
	chat := b.NewChat(nil)
	for range 5 {
		turn := chat.Send("endless")
		chat.AwaitText(turn, "user", "endless")
		chat.Stop()
		chat.AwaitEnd(turn, "stopped")
	}
	equal(t, "the next answer", chat.Ask("next").Last("answer").Text, codextest.DefaultAnswer)
}

func TestCloudFailuresAreRetriedOrExplained(t *testing.T) {
	b := borrowed(t)
	b.Cloud.Script("flaky", say("One."), codextest.Drop(), say("Two."))
	b.Cloud.Script("refused", codextest.Fail(http.StatusBadRequest, "invalid_request_error", "The model cannot read that."))
	chat := b.NewChat(nil)

	turn := chat.Ask("flaky")
	equal(t, "answers", turn.Of("answer").Texts(), []string{"One.", "Two."})
	equal(t, "notices of the retry", len(turn.Of("notice")), 1)
	contains(t, "the reason", chat.AwaitEnd(chat.Send("refused"), "failed").Last("end").Text, "The model cannot read that.")
	chat.Ask("next")
}

func TestEveryTabSeesTheSameAnswerOnce(t *testing.T) {
	b := borrowed(t)
	var counting strings.Builder
	for i := range 400 {
		fmt.Fprintf(&counting, "%d ", i)
	}
	b.Cloud.Script("count", say(counting.String()).Paced(3, 2*time.Millisecond).Hold("joined", "done"))
	first := b.NewChat(nil)
	leaver := b.Open(first.ID)
	bystander := b.NewChat(nil)
	turn := first.Send("count")

	tabs := []*rig.Chat{first}
	for _, reached := range []string{"0 ", " 100 ", " 200 ", " 300 "} {
		first.AwaitText(turn, "answer", reached)
		tabs = append(tabs, b.Open(first.ID))
	}
	leaver.Close()
	// The finished item replaces the text, so a lost or doubled delta shows only before it.
	for _, tab := range tabs {
		tab.AwaitText(turn, "answer", " 399 ")
		equal(t, "the live text", tab.View().Items.Of("answer").Texts(), []string{counting.String()})
	}
	b.Cloud.Release("joined")
	items := first.AwaitEnd(turn, "completed")
	equal(t, "answers", items.Of("answer").Texts(), []string{counting.String() + "done"})
	first.Await("the chat to be idle", idle)

	returned := b.Open(first.ID)
	equal(t, "the state on return", returned.View().Chat.State, "idle")
	for _, tab := range append(tabs, returned) {
		equal(t, "the turn", tab.AwaitEnd(turn, "completed"), items)
	}
	view := bystander.Await("the list to follow", func(v rig.View) bool { return v.Chats[first.ID].Outcome == "completed" })
	equal(t, "items in another chat's tab", view.Items, nil)
}

func TestRepeatedRequestIDStartsNothingNew(t *testing.T) {
	b := signedIn(t)
	b.Cloud.Script("once", say("Only ").Hold("repeated", "once."))
	for _, reply := range atOnce(t, 4, func(int) (rig.Reply, error) {
		return b.Try(http.MethodPost, "api/chats", rig.Body{"requestId": "one-chat"})
	}) {
		reply.OK()
	}
	chats := rig.Decode[transcript.ChatPage](t, b.Get("api/chats").Text).Chats
	if len(chats) != 1 {
		t.Fatalf("%d chats, want 1", len(chats))
	}
	chat := b.Open(chats[0].ID)
	repeat := func() {
		for _, id := range []string{"once", "queued"} {
			for _, reply := range atOnce(t, 4, func(int) (rig.Reply, error) {
				return b.Try(http.MethodPost, chat.Path+"/messages", rig.Body{"requestId": id, "text": id})
			}) {
				equal(t, "receipt", rig.Decode[map[string]string](t, reply.OK().Text), map[string]string{"id": id})
			}
		}
	}
	repeat()
	b.Cloud.Release("repeated")
	chat.AwaitEnd("queued", "completed")
	repeat()
	b.Stop()
	chat = b.Start().Open(chat.ID)
	repeat()
	equal(t, "the chat after a restart", b.NewChat(rig.Body{"requestId": "one-chat"}).ID, chat.ID)

	chat.Ask("last")
	equal(t, "prompts sent to the model", prompts(b), []string{"once", "queued", "last"})
}
