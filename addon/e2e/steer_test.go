package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/ask"
	"codexbridge/bridge/transcript"
)

func steer(chat *rig.Chat, text string) string {
	return chat.Submit(rig.Body{"text": text, "steer": true})
}

// awaitHandover waits until Codex has been given a queued message, which it need not have read.
func awaitHandover(t *testing.T, b *rig.Bridge, chat *rig.Chat, message string) {
	t.Helper()
	rig.Eventually(t, "Codex to be given the message", func() bool {
		return b.Do(http.MethodPatch, chat.Path+"/queue/"+message, rig.Body{}).StatusCode == http.StatusConflict
	})
}

// expectSaidOnce checks that the transcript and the model have the same messages, each once.
func expectSaidOnce(t *testing.T, b *rig.Bridge, chat *rig.Chat, want ...string) {
	t.Helper()
	want = append(want, "What was said?")
	chat.Ask("What was said?")
	equal(t, "the transcript's messages", chat.History().Of("user").Texts(), want)
	equal(t, "the model's messages", remembered(t, b, "What was said?"), want)
	equal(t, "the queue", chat.View().Queue, nil)
}

func TestSteeringJoinsTheRunningTurn(t *testing.T) {
	b := borrowed(t)
	b.Cloud.Script("paint", say("I'll use re").Hold("never", "d."))
	b.Cloud.Script("blue", say("Blue it is."))
	b.Cloud.Script("write", run("touch written"), say("Written."))

	chat := b.NewChat(nil)
	turn := chat.Send("paint")
	chat.AwaitText(turn, "answer", "I'll use re")
	b.Patch(chat.Path, rig.Body{"model": "demo-small"})
	equal(t, "the command's output", b.CLI("chat", "send", "--steer", chat.ID, "in blue").Result(), "Blue it is.\n")
	items := chat.AwaitEnd(turn, "completed")
	equal(t, "the turn", outline(items), []string{"user completed", "answer stopped", "user completed", "answer completed", "end completed"})
	equal(t, "its answers", items.Of("answer").Texts(), []string{"I'll use re", "Blue it is."})
	equal(t, "the steered turn's model", lastRequest(t, b, "in blue").Model, "demo-large")
	b.Do(http.MethodPost, chat.Path+"/messages", rig.Body{"text": "no", "replaces": items.Last("user").Seq}).Refused(http.StatusBadRequest)
	expectSaidOnce(t, b, chat, "paint", "in blue")

	early := b.NewChat(nil) // its thread has yet to be made
	turn = early.Send("paint")
	steer(early, "blue, at once")
	equal(t, "a turn steered before it began", early.AwaitEnd(turn, "completed").Of("user").Texts(), []string{"paint", "blue, at once"})
	expectSaidOnce(t, b, early, "paint", "blue, at once")

	asking := b.NewChat(nil)
	turn = asking.Send("write")
	request := asking.AwaitRequest()
	message := steer(asking, "blue ink")
	awaitHandover(t, b, asking, message)
	b.Do(http.MethodDelete, asking.Path+"/queue/"+message, nil).Refused(http.StatusConflict)
	b.Answer(request, ask.Accept)
	equal(t, "a turn steered during an approval", outline(asking.AwaitEnd(turn, "completed")),
		[]string{"user completed", "command completed", "user completed", "answer completed", "changes completed", "end completed"})
	expectSaidOnce(t, b, asking, "write", "blue ink")
}

func TestSteeringAsTheTurnEndsIsNeitherLostNorDoubled(t *testing.T) {
	b := borrowed(t)
	chat := b.NewChat(nil)
	chat.AwaitEnd(steer(chat, "with no turn to join"), "completed")
	said := []string{"with no turn to join"}
	for round := range 6 {
		first, second := fmt.Sprint("begin ", round), fmt.Sprint("follow ", round)
		b.Cloud.Script(first, say("Nearly").Hold(first, " done."))
		turn := chat.Send(first)
		chat.AwaitText(turn, "answer", "Nearly")
		b.Cloud.Release(first)
		if round%2 == 1 {
			chat.AwaitText(turn, "answer", "done.")
		}
		steer(chat, second)
		chat.Await("both to be answered", func(v rig.View) bool {
			return v.Items.Last("user").Text == second && v.Items[len(v.Items)-1].Kind == "end"
		})
		said = append(said, first, second)
	}
	expectSaidOnce(t, b, chat, said...)
}

func TestUnreadSteeringSurvivesStopAndCrashes(t *testing.T) {
	b := signedIn(t)
	b.Cloud.Script("write", run("touch written"))
	unread := func() (chat *rig.Chat, turn string) {
		chat = b.NewChat(nil)
		turn = chat.Send("write")
		chat.AwaitRequest()
		message := steer(chat, "in ink")
		awaitHandover(t, b, chat, message)
		return chat, turn
	}
	finish := func(chat *rig.Chat) {
		t.Helper()
		b.Post(chat.Path+"/resume", nil)
		chat.Await("the chat to rest", func(v rig.View) bool { return len(v.Queue) == 0 && v.Chat.State == "idle" })
		expectSaidOnce(t, b, chat, "write", "in ink")
	}

	chat, turn := unread()
	chat.Stop()
	chat.AwaitEnd(turn, "stopped")
	finish(chat)

	chat, turn = unread()
	killCodex(t, b)
	chat.AwaitEnd(turn, "interrupted")
	finish(chat)

	chat, _ = unread()
	finish(killBridge(t, b, chat))
}

func TestQueuedMessagesCanBeEditedRemovedAndSteeredWith(t *testing.T) {
	b := borrowed(t)
	b.Cloud.Script("work", say("Working").Hold("never", ""))
	chat := b.NewChat(nil)
	turn := chat.Send("work")
	chat.AwaitText(turn, "answer", "Working")
	queue := func(args ...string) string {
		return b.CLI(append([]string{"chat", "queue", args[0], chat.ID}, args[1:]...)...).Result()
	}

	edited := strings.TrimSpace(b.CLI("chat", "send", "--no-wait", chat.ID, "a typo").Result())
	removed, urgent := chat.Send("never mind"), chat.Send("urgent")
	queue("edit", edited, "no typo")
	queue("remove", removed)
	b.Do(http.MethodPatch, chat.Path+"/queue/"+edited, rig.Body{"text": " "}).Refused(http.StatusBadRequest)
	waiting := rig.Decode[[]transcript.Message](t, queue("list", "--json"))
	equal(t, "the queue", []string{waiting[0].Text, waiting[1].Text}, []string{"no typo", "urgent"})

	queue("steer", urgent)
	equal(t, "the steered turn", chat.AwaitEnd(turn, "completed").Of("user").Texts(), []string{"work", "urgent"})
	chat.AwaitEnd(edited, "completed")
	b.Do(http.MethodPatch, chat.Path+"/queue/"+edited, rig.Body{"text": "too late"}).Refused(http.StatusNotFound)
	expectSaidOnce(t, b, chat, "work", "urgent", "no typo")
}
