package e2e

import (
	"net/http"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/ask"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/transcript"
)

func reply(b *rig.Bridge, request ask.Request, answers rig.Body) rig.Reply {
	return b.Do(http.MethodPost, "api/requests/"+request.ID+"/answer", rig.Body{"decision": "accept", "answers": answers})
}

func TestPlanOnlyReadsAndImplementingReturnsToTheMode(t *testing.T) {
	b := borrowed(t)
	b.Cloud.Script("think it over", run("touch early"), addFile("patched", "x"), codextest.Propose("# The plan").Paced(3, 0))
	b.Cloud.Script("Implement this plan.", run("touch built"))
	for mode, want := range map[string]struct {
		asked int
		built bool
	}{"observe": {0, false}, "edit": {1, true}, "auto": {0, true}} {
		chat := b.Open(newChat(b, "--plan", "--mode", mode, "--workspace", mode))
		equal(t, mode+": the plan", b.CLI("chat", "send", chat.ID, "think it over").Result(), "# The plan\n")
		equal(t, mode+": its item", chat.History().Last("plan").Status, "completed")
		equal(t, mode+": written while planning", exists(b.Path("workspaces", mode, "early")) || exists(b.Path("workspaces", mode, "patched")), false)

		_, asked := chat.AcceptAll(chat.Submit(rig.Body{"intent": "implement"}))
		equal(t, mode+": plan, requests, built", []any{chat.Summary().Plan, len(asked), exists(b.Path("workspaces", mode, "built"))}, []any{false, want.asked, want.built})
		body := string(lastRequest(t, b, "Implement").Body)
		_, later, _ := strings.Cut(body, "# Plan Mode")
		contains(t, mode+": the instructions after those for planning", later, "Collaboration Mode: Default")
	}

	b.Cloud.Script("Implement this plan.", codextest.Checklist("[>] Build", "[ ] Check"), wait("seen"), codextest.Checklist("[x] Build", "[>] Check"))
	chat := b.NewChat(nil)
	implement := b.CLI("chat", "implement", chat.ID)
	live := chat.Await("the checklist", func(v rig.View) bool { return len(v.Items.Of("checklist")) > 0 }).Items.Last("checklist")
	equal(t, "the first steps", live.Steps, []transcript.Step{{Text: "Build", Status: "inProgress"}, {Text: "Check", Status: "pending"}})
	b.Cloud.Release("seen")
	implement.Result()
	equal(t, "the turn", outline(chat.History()), []string{"user completed", "checklist completed", "end completed"})
	contains(t, "stderr", implement.Stderr.String(), "[x] Build\n[ ] Check")
	contains(t, "the export", chat.Export(), "- [x] Build\n- [ ] Check")
}

func TestBlockingQuestionPausesTheTurn(t *testing.T) {
	b := borrowed(t)
	b.Cloud.Script("choose", codextest.Ask("Which colour?", "Red: Warm.", "Blue: Cool."), say("Noted."))
	chat := b.NewChat(rig.Body{"plan": true})
	turn := chat.Send("choose")
	request := chat.AwaitRequest()
	equal(t, "the questions", request.Questions, []ask.Question{{ID: "choice", Header: "Choice", Text: "Which colour?",
		Options: []ask.Choice{{Label: "Red", Description: "Warm."}, {Label: "Blue", Description: "Cool."}}}})
	equal(t, "listed", rig.Decode[[]ask.Request](t, b.CLI("request", "list", "--json").Result()), []ask.Request{request})
	contains(t, "the inbox", b.CLI("chat", "inbox").Result(), chat.ID)
	for _, bad := range []rig.Body{nil, {"choice": " "}, {"choice": "Red", "size": "L"}, {"choice": strings.Repeat("x", 16<<10+1)}} {
		reply(b, request, bad).Refused(http.StatusBadRequest)
	}
	equal(t, "requests of the model so far", len(b.Cloud.Requests()), 1)

	b.CLI("request", "answer", request.ID, `{"answers": {"choice": "Teal, really"}}`).Result()
	equal(t, "the record", chat.AwaitEnd(turn, "completed").Last("question").Text, "> Which colour?\n\nTeal, really")
	equal(t, "what the model is told", lastRequest(t, b, "choose").Outputs, []string{`{"answers":{"choice":{"answers":["Teal, really"]}}}`})

	turn = chat.Send("choose")
	b.Answer(chat.AwaitRequest(request), ask.Decline)
	equal(t, "a dismissed question", chat.AwaitEnd(turn, "completed").Last("question").Status, "declined")
	equal(t, "what the model is told", lastRequest(t, b, "choose").Outputs, []string{`{"answers":{}}`})

	chat.Await("the request to go", noRequests)
	turn = chat.Send("choose")
	chat.AwaitRequest()
	chat.Stop()
	equal(t, "a stopped question", chat.AwaitEnd(turn, "stopped").Last("question").Status, "stopped")
	chat.Await("the request to go", noRequests)
}

func TestOptionalQuestionHoldsNothingUp(t *testing.T) {
	b := signedIn(t)
	b.Cloud.Script("wonder", codextest.AskAsync("Which room?", "Hall", "Attic"), say("Meanwhile").Hold("never", ""))
	b.Cloud.Script("muse", codextest.AskAsync("Which day?"), say("Done."))
	chat := b.NewChat(nil)
	turn := chat.Send("wonder")
	chat.AwaitText(turn, "answer", "Meanwhile")
	room := chat.AwaitRequest()
	equal(t, "the card", []any{room.Optional, room.Questions}, []any{true, []ask.Question{{ID: "1", Text: "Which room?", Options: []ask.Choice{{Label: "Hall"}, {Label: "Attic"}}}}})
	reply(b, room, rig.Body{"1": "Attic"}).OK()
	equal(t, "the steered turn", chat.AwaitEnd(turn, "completed").Last("user").Text, "> Which room?\n\nAttic")

	muse := b.CLI("chat", "send", chat.ID, "muse")
	equal(t, "stdout", muse.Result(), "Done.\n")
	dismissed := chat.AwaitRequest(room)
	contains(t, "stderr", muse.Stderr.String(), "Which day?", dismissed.ID)
	b.CLI("request", "answer", dismissed.ID, "decline").Result()

	chat.Ask("muse")
	day := chat.AwaitRequest(room, dismissed)
	b.Cloud.Script("dawdle", say("Slowly").Hold("hurry", "."))
	turn = chat.Send("dawdle")
	var queued []string
	for range 8 {
		queued = append(queued, chat.Send("filler"))
	}
	equal(t, "a refused answer", reply(b, day, rig.Body{"1": "Monday"}).Refused(http.StatusConflict).Code, "queue_full")
	for _, id := range queued {
		b.Delete(chat.Path + "/queue/" + id)
	}
	b.Cloud.Release("hurry")
	chat.AwaitEnd(turn, "completed")
	reply(b, day, rig.Body{"1": "Friday"}).OK()
	reply(b, day, rig.Body{"1": "Sunday"}).Refused(http.StatusConflict)
	expectSaidOnce(t, b, chat, "wonder", "> Which room?\n\nAttic", "muse", "muse", "dawdle", "> Which day?\n\nFriday")

	chat.Ask("muse")
	chat.AwaitRequest(room, dismissed, day)
	b.Post("api/account/logout", nil)
	chat.Await("the old account's question to go", func(v rig.View) bool { return len(v.Requests) == 0 })
}
