package e2e

import (
	"net/http"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/transcript"
)

var completeGoal = codextest.CompleteGoal()

// pursue starts a goal, and returns its turn once the model is at work on it.
func pursue(b *rig.Bridge, chat *rig.Chat, objective string) string {
	b.Cloud.Script("Goal: "+objective, say("At work").Hold(objective, "."))
	turn := chat.Submit(rig.Body{"intent": "goal", "text": objective})
	chat.AwaitText(turn, "answer", "At work")
	return turn
}

// expectAtRest has the chat run a turn, which loads its thread, and checks that the goal took no other.
func expectAtRest(t *testing.T, b *rig.Bridge, chat *rig.Chat, objective string) {
	t.Helper()
	b.Cloud.Release(objective)
	equal(t, "an ordinary turn's answers", chat.Ask("hello").Of("answer").Texts(), []string{codextest.DefaultAnswer})
	equal(t, "requests for the goal", count(prompts(b), "Goal: "+objective), 1)
}

func TestGoalRunsUntilItsBudgetOrItsCompletion(t *testing.T) {
	b := borrowed(t)
	b.Cloud.Script("Goal: tidy up", say("A little tidier."))
	chat := b.NewChat(rig.Body{"mode": "observe", "model": "demo-small", "tier": "fast"})
	set := b.CLI("chat", "goal", "set", "--budget", "3000", chat.ID, "tidy up")
	contains(t, "stdout", set.Result(), "A little tidier.\n\nA little tidier.\n\nA little tidier.")
	contains(t, "stderr", set.Stderr.String(), "budget of 3000 tokens")
	equal(t, "ends", len(chat.History().Of("end")), 1)
	goal := chat.Summary().Goal
	equal(t, "the goal", []any{goal.Objective, goal.Status, goal.TokenBudget, goal.TokensUsed >= 3000}, []any{"tidy up", "budgetLimited", 3000, true})
	contains(t, "the command line's view", b.CLI("chat", "show", chat.ID).Result(), "tidy up (budgetLimited")
	request := lastRequest(t, b, "Goal: tidy up")
	equal(t, "the goal's model and tier", []any{request.Model, field(t, request, "service_tier")}, []any{"demo-small", "priority"})

	spent := len(b.Cloud.Requests())
	equal(t, "resumed with nothing left", chat.AwaitEnd(chat.Submit(rig.Body{"intent": "resumeGoal"}), "failed").Last("end").Code, "budget_used")
	equal(t, "requests", len(b.Cloud.Requests()), spent)

	b.Cloud.Script("Goal: tidy up", run("touch tidy"), completeGoal, say("Spotless."))
	equal(t, "stdout", b.CLI("chat", "goal", "resume", "--budget", "50000", chat.ID).Result(), "Spotless.\n")
	equal(t, "a goal wrote in Observe", exists(b.Path("workspaces/default/tidy")), false)
	equal(t, "the completed goal", chat.Summary().Goal, nil)
	equal(t, "resuming it", b.Do(http.MethodPost, chat.Path+"/messages", rig.Body{"intent": "resumeGoal"}).Refused(http.StatusConflict).Code, "no_goal")
	contains(t, "the export", chat.Export(), "**Goal:** tidy up")
}

func TestGoalNeverOutrunsAChangeOfMode(t *testing.T) {
	b := borrowed(t)
	chat := b.NewChat(rig.Body{"mode": "auto", "plan": true})
	refusal := b.Do(http.MethodPost, chat.Path+"/messages", rig.Body{"intent": "goal", "text": "sort"}).Refused(http.StatusConflict)
	equal(t, "a goal in Plan mode", refusal.Code, "planning")
	b.Patch(chat.Path, rig.Body{"plan": false})
	turn := pursue(b, chat, "sort")
	b.Patch(chat.Path, rig.Body{"mode": "observe"})
	chat.Await("the pause", func(v rig.View) bool { return v.Chat.Goal != nil && v.Chat.Goal.Status == "paused" })
	b.Cloud.Release("sort")
	contains(t, "the notice", chat.AwaitEnd(turn, "completed").Last("notice").Text, "settings have changed")
	expectAtRest(t, b, chat, "sort")
}

func TestGoalHoldsItsSlotAndObeysStopAndClear(t *testing.T) {
	b := signedIn(t, "--max-parallel-turns", "1")
	chat, other := b.NewChat(nil), b.NewChat(nil)
	turn := pursue(b, chat, "sort")
	chat.Await("the goal", func(v rig.View) bool { return v.Chat.Goal != nil && v.Chat.Goal.Status == "active" })
	b.Cloud.Script("Goal: file", completeGoal)
	waiting := other.Submit(rig.Body{"intent": "goal", "text": "file"})
	equal(t, "a second goal's chat", other.Summary().State, "waiting")
	chat.Stop()
	chat.AwaitEnd(turn, "stopped")
	other.AwaitEnd(waiting, "completed")
	equal(t, "the stopped goal", chat.Summary().Goal, &transcript.Goal{Objective: "sort", Status: "paused", TokenBudget: 500_000})
	expectAtRest(t, b, chat, "sort")

	b.Cloud.Script("Goal: sort", say("Again").Hold("cleared", "."))
	turn = chat.Submit(rig.Body{"intent": "resumeGoal"})
	chat.AwaitText(turn, "answer", "Again")
	b.CLI("chat", "goal", "clear", chat.ID).Result()
	equal(t, "the cleared goal", chat.Summary().Goal, nil)
	b.Cloud.Release("cleared")
	equal(t, "work after clearing", chat.AwaitEnd(turn, "completed").Of("answer").Texts(), []string{"Again."})
	equal(t, "the goal after its turn", chat.Summary().Goal, nil)

	codex := b.AwaitProcess("codex", "app-server")
	b.Cloud.Script("Goal: race", say("A lap."))
	for laps := range 4 { // Stop lands before, in and between Codex's turns
		turn = chat.Submit(rig.Body{"intent": "goal", "text": "race"})
		chat.Await("some laps", func(v rig.View) bool { return len(v.Items.Turn(turn).Of("answer")) >= laps })
		chat.Stop()
		chat.AwaitEnd(turn, "stopped")
		before := count(prompts(b), "race")
		chat.Ask("hello")
		equal(t, "laps after Stop", count(prompts(b), "race"), before)
	}
	equal(t, "the same Codex runs", codex.Alive(), true)
}

func TestGoalThatTheModelSetsIsBoundedAndWatched(t *testing.T) {
	b := signedIn(t)
	b.Cloud.Script("aim high", codextest.CreateGoal("climb"), say("I have a goal."))
	b.Cloud.Script("Goal: climb", say("Climbing").Hold("never", ""))
	b.Cloud.Script("the top", completeGoal, say("There."))
	chat := b.NewChat(nil)
	turn := chat.Send("aim high")
	chat.AwaitText(turn, "answer", "Climbing")
	chat.Await("a budget", func(v rig.View) bool { return v.Chat.Goal != nil && v.Chat.Goal.TokenBudget == 500_000 })
	steer(chat, "that is the top")
	contains(t, "the notice", chat.AwaitEnd(turn, "completed").Last("notice").Text, "The goal is complete")

	b.Cloud.Script("delegate", spawn("scout", "have ambitions"))
	b.Cloud.Script("have ambitions", codextest.CreateGoal("roam"), wait("never"))
	equal(t, "a sub-agent's goal", chat.AwaitEnd(chat.Send("delegate"), "failed").Last("end").Code, "agent_goal")
	chat.Ask("hello")
	equal(t, "turns of a sub-agent's goal", count(prompts(b), "Goal: roam"), 0)

	b.Cloud.Script("Goal: stumble", codextest.Fail(http.StatusBadRequest, "invalid_request_error", "Not today."))
	chat.AwaitEnd(chat.Submit(rig.Body{"intent": "goal", "text": "stumble"}), "failed")
	expectAtRest(t, b, chat, "stumble")
}

func TestGoalNeverRunsUnwatchedAfterACrash(t *testing.T) {
	b := signedIn(t)
	chat := b.NewChat(nil)
	turn := pursue(b, chat, "sweep")
	killCodex(t, b)
	chat.AwaitEnd(turn, "interrupted")
	equal(t, "the goal", chat.Summary().Goal.Status, "paused")
	copied := fork(b, chat.ID)
	expectAtRest(t, b, copied, "sweep")
	equal(t, "the fork's goal", copied.Summary().Goal, nil)
	expectAtRest(t, b, chat, "sweep")

	pursue(b, chat, "polish")
	rig.Eventually(t, "the goal to be saved", func() bool { return chat.Summary().Goal.Objective == "polish" })
	chat = killBridge(t, b, chat)
	equal(t, "the goal", chat.Summary().Goal.Status, "paused")
	expectAtRest(t, b, chat, "polish")

	b.Stop()
	useBwrap(t, b, "exit 1")
	chat = b.Start().Open(chat.ID)
	chat.Await("the verdict", func(v rig.View) bool { return v.Health.Reason == "sandbox_unavailable" })
	b.Do(http.MethodPost, chat.Path+"/messages", rig.Body{"intent": "resumeGoal"}).Refused(http.StatusServiceUnavailable)
	equal(t, "exit code of an unconfirmed clear", b.CLI("chat", "goal", "clear", chat.ID).Wait(), 1)
	equal(t, "the goal", chat.Summary().Goal.Objective, "polish")

	b.Stop()
	b.Env = nil
	chat = b.Start().Open(chat.ID)
	b.Delete(chat.Path + "/goal") // of a thread that is not loaded
	chat.Ask("hello")
	equal(t, "the cleared goal", chat.Summary().Goal, nil)
}

func TestGoalDoesNotCrossToAnotherAccount(t *testing.T) {
	b := signedIn(t)
	chat := b.NewChat(nil)
	turn := pursue(b, chat, "a private aim")
	switchAccount(b)
	equal(t, "why it ended", chat.AwaitEnd(turn, "failed").Last("end").Code, "signed_out")
	equal(t, "why it does not resume", chat.AwaitEnd(chat.Submit(rig.Body{"intent": "resumeGoal"}), "failed").Last("end").Code, "no_goal")
	expectAtRest(t, b, chat, "a private aim")
	lacks(t, "the other account's request", string(lastRequest(t, b, "hello").Body), "a private aim")
}
