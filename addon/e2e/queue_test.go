package e2e

import (
	"net/http"
	"testing"
	"time"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
)

func paused(v rig.View) bool { return v.Chat.Paused != "" }

// hold starts a turn that stays unfinished until the gate named as its prompt is released.
func hold(b *rig.Bridge, chat *rig.Chat, prompt string) (turn string) {
	b.Cloud.Script(prompt, say("Working on "+prompt).Hold(prompt, "."))
	turn = chat.Send(prompt)
	chat.AwaitText(turn, "answer", "Working on "+prompt)
	return turn
}

// queued returns the texts that wait in a chat, as a new tab sees them.
func queued(b *rig.Bridge, chat *rig.Chat) (texts []string) {
	for _, message := range b.Open(chat.ID).View().Queue {
		texts = append(texts, message.Text)
	}
	return texts
}

func sendAll(chat *rig.Chat, texts []string) (turns []string) {
	for _, text := range texts {
		turns = append(turns, chat.Send(text))
	}
	return turns
}

func TestTurnsShareTheSlotsInOrder(t *testing.T) {
	b := signedIn(t, "--max-parallel-turns", "2")
	a, c, d, e := b.NewChat(nil), b.NewChat(nil), b.NewChat(nil), b.NewChat(nil)
	first, second := hold(b, a, "first"), hold(b, c, "second")
	third, fourth := e.Send("third"), d.Send("fourth")
	for _, chat := range []*rig.Chat{d, e} {
		chat.Await("the chat to wait for a slot", func(v rig.View) bool { return v.Chat.State == "waiting" })
	}
	equal(t, "prompts while both slots are held", prompts(b), []string{"first", "second"})

	b.Cloud.Release("second")
	equal(t, "the second chat", c.AwaitEnd(second, "completed").Of("answer").Texts(), []string{"Working on second."})
	e.AwaitEnd(third, "completed")
	d.AwaitEnd(fourth, "completed")
	equal(t, "prompts", prompts(b), []string{"first", "second", "third", "fourth"})
	equal(t, "the first chat meanwhile", a.View().Chat.State, "running")
	b.Cloud.Release("first")
	equal(t, "the first chat", a.AwaitEnd(first, "completed").Of("answer").Texts(), []string{"Working on first."})
}

func TestStopLeavesOtherChatsRunning(t *testing.T) {
	b := borrowed(t)
	b.Cloud.Script("patient", run("touch begun; until [ -e go ]; do sleep 0.1; done; echo undisturbed"))
	patient, hasty := b.NewChat(rig.Body{"mode": "auto"}), b.NewChat(nil)
	waiting := patient.Send("patient")
	rig.Eventually(t, "the command", func() bool { return exists(b.Path("workspaces/default/begun")) })
	stopped := hold(b, hasty, "hasty")
	hasty.Stop()
	hasty.AwaitEnd(stopped, "stopped")

	writeFile(t, b.Path("workspaces/default/go"), "")
	equal(t, "output", patient.AwaitEnd(waiting, "completed").Last("command").Text, "undisturbed\n")
}

func TestQueueHoldsEightAndRunsThemInOrder(t *testing.T) {
	b := borrowed(t)
	chat := b.NewChat(nil)
	hold(b, chat, "busy")
	texts := numbered("message %d", 8)
	turns := sendAll(chat, texts)
	full := b.Do(http.MethodPost, chat.Path+"/messages", rig.Body{"requestId": "ninth", "text": "message 9"}).Refused(http.StatusConflict)
	equal(t, "code", full.Code, "queue_full")
	contains(t, "the message", full.Message, "8")
	equal(t, "the queue", queued(b, chat), texts)

	b.Delete(chat.Path + "/queue/" + turns[0])
	chat.Await("the queue to shorten", func(v rig.View) bool { return len(v.Queue) == 7 && v.Queue[0].ID == turns[1] })
	b.Cloud.Release("busy")
	chat.AwaitEnd(turns[7], "completed")
	equal(t, "prompts", prompts(b), append([]string{"busy"}, texts[1:]...))
}

func TestQueueSurvivesARestartAndThenRuns(t *testing.T) {
	b := signedIn(t)
	chat := b.NewChat(nil)
	hold(b, chat, "busy")
	turns := sendAll(chat, []string{"one", "two"})
	b.Stop()
	b.Start().Open(chat.ID).AwaitEnd(turns[1], "completed")
	equal(t, "prompts", prompts(b), []string{"busy", "one", "two"})
}

func TestStopPausesTheQueueUntilItIsResumed(t *testing.T) {
	b := signedIn(t)
	chat := b.NewChat(nil)
	turn := hold(b, chat, "busy")
	next := chat.Send("next")
	chat.Stop()
	chat.AwaitEnd(turn, "stopped")
	chat.Await("the pause", paused)

	b.Stop()
	b.Start().NewChat(nil).Ask("elsewhere")
	chat = b.Open(chat.ID)
	equal(t, "paused after a restart", paused(chat.View()), true)
	equal(t, "the queue", queued(b, chat), []string{"next"})

	b.Post(chat.Path+"/resume", nil)
	chat.AwaitEnd(next, "completed")
	equal(t, "prompts", prompts(b), []string{"busy", "elsewhere", "next"})
}

func TestUsedUpAllowancePausesTheQueueAndShowsTheReset(t *testing.T) {
	b := signedIn(t)
	reset := time.Now().Add(90 * time.Minute).Truncate(time.Second)
	b.Cloud.Script("last straw", codextest.Wait("queued"), codextest.UsageLimit(reset))
	chat := b.NewChat(nil)
	turn := chat.Send("last straw")
	texts := numbered("message %d", 5)
	turns := sendAll(chat, texts)
	b.Cloud.SetUsage(codextest.Window{Minutes: 300, UsedPercent: 100, ResetsAt: reset})
	b.Cloud.Release("queued")

	end := chat.AwaitEnd(turn, "failed").Last("end")
	equal(t, "code", end.Code, "usage_limit")
	equal(t, "the end's reset time", end.ResetsAt.Unix(), reset.Unix())
	contains(t, "the end's text", end.Text, "again later.")
	chat.Await("the pause and the reset time", func(v rig.View) bool {
		return paused(v) && usage(v)[300].UsedPercent == 100 && usage(v)[300].ResetsAt.Equal(reset)
	})
	equal(t, "the queue", queued(b, chat), texts)
	equal(t, "prompts", prompts(b), []string{"last straw"})

	b.Cloud.SetUsage(codextest.Window{Minutes: 300, ResetsAt: reset.Add(5 * time.Hour)})
	b.Post(chat.Path+"/resume", nil)
	chat.AwaitEnd(turns[4], "completed")
}

func TestNothingOvertakesAWaitingRerun(t *testing.T) {
	b := signedIn(t, "--max-parallel-turns", "1")
	b.Cloud.Script("hog", say("Busy").Hold("free", "."))
	chat, hog := b.NewChat(nil), b.NewChat(nil)
	chat.Ask("first")
	hog.AwaitText(hog.Send("hog"), "answer", "Busy")
	rerun := chat.Submit(rig.Body{"text": "again", "replaces": 1})
	chat.Stop()
	b.Cloud.Release("free")
	contains(t, "the refusal", b.Do("POST", chat.Path+"/messages", rig.Body{"text": "later"}).Refused(409).Message, "rerun is waiting")
	b.Post(chat.Path+"/resume", nil)
	chat.AwaitEnd(rerun, "completed")
	equal(t, "the messages", chat.History().Of("user").Texts(), []string{"again"})
}
