//go:build system

package internet_test

import (
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"codexbridge/addon/e2e/internet"
	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/ask"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/task"
	"codexbridge/bridge/transcript"
)

const approvalTestPage = `<title>Named</title>
<form method=post action=/submit><input name=who><select name=size onchange="form.submit()"><option>S<option>L</select><button>Send</button></form>
<form method=post action="https://other.approval.example/submit"><input type=hidden name=who value=Bea><button id=cross>Pay</button></form>
<div id=scripted onclick="document.forms[0].submit()">Order</div>
<a id=hash href="#" onmousedown="document.forms[0].submit()">Hash</a>
<a id=inner href=/inner onmousedown="document.forms[0].submit()">Inner</a>
<a id=outer href="https://other.approval.example/">Outer</a>`

// An expectedApproval is a request's title, and the decision that the test gives.
type expectedApproval struct {
	title    string
	decision ask.Decision
}

func TestBrowserApprovals(t *testing.T) {
	t.Parallel()
	b := startBrowsing(t, trustingPath(t), "--enable-browser")
	const namedHost, otherHost = "named.approval.example", "other.approval.example"
	var submissionCount atomic.Int32
	mux := http.NewServeMux()
	mux.Handle(namedHost+"/{$}", markup(approvalTestPage))
	mux.Handle(otherHost+"/{$}", markup("<title>Other</title>"))
	mux.Handle("/inner", markup("<title>Inner</title>"))
	mux.Handle("/redirect", http.RedirectHandler("https://"+otherHost+"/", http.StatusFound))
	mux.Handle("/script", markup(`<script>location = "https://`+otherHost+`/"</script>`))
	mux.Handle("/autosubmit", markup(`<form method=post action=/submit></form><script>document.forms[0].submit()</script>`))
	mux.Handle("/late", markup(`<meta http-equiv=refresh content="2; url=https://`+otherHost+`/"><title>Late</title>`))
	mux.HandleFunc("/submit", func(w http.ResponseWriter, r *http.Request) {
		submissionCount.Add(1)
		markup("<title>Submitted WHO</title>")(w, r)
	})
	web.Serve(t, internet.Public, namedHost, mux)
	other := web.Serve(t, internet.Public, otherHost, mux)

	// runTurn sends a message that names namedHost, answers exactly the expected requests, and checks each call's result.
	turnCount := 0
	runTurn := func(t *testing.T, chat *rig.Chat, approvals []expectedApproval, moves ...move) {
		t.Helper()
		turnCount++
		prompt := fmt.Sprintf("Turn %d: use %s.", turnCount, namedHost)
		b.Cloud.Script(prompt, append(movesOf(moves...), codextest.Say("Try "+otherHost+" next."))...)
		turn := chat.Send(prompt)
		var answered []ask.Request
		for _, approval := range approvals {
			request := chat.AwaitRequest(answered...)
			if request.Title != approval.title {
				t.Errorf("request title = %q, expected %q", request.Title, approval.title)
			}
			b.Answer(request, approval.decision)
			answered = append(answered, request)
		}
		calls := chat.AwaitEnd(turn, transcript.Completed).Of(transcript.Tool)
		for i, expected := range moves {
			contains(t, expected.tool+" "+expected.arguments, calls[i].Text, expected.want)
		}
	}
	const declined = "The user declined"
	openNamed := openAt(namedHost, "Title: Named")

	t.Run("each kind of submission asks", func(t *testing.T) {
		runTurn(t, b.NewChat(rig.Body{"mode": "observe"}), []expectedApproval{
			{"Type into “who” on " + namedHost, ask.Decline},
			{"Type into “who” and submit it on " + namedHost, ask.Decline},
			{"Choose from “size” on " + namedHost, ask.Decline},
			{"Click “Send” on " + namedHost, ask.Decline},
			{"Click “Order” on " + namedHost, ask.Decline},
			{"Click “Hash” on " + namedHost, ask.Decline},
			{"Submit a form to " + namedHost, ask.Decline},
		},
			openNamed,
			move{"type", `{"element":"input","text":"Ada"}`, declined},
			move{"type", `{"element":"input","text":"","submit":true}`, declined},
			move{"select", `{"element":"select","options":["L"]}`, declined},
			move{"click", `{"element":"button"}`, declined},
			move{"click", `{"element":"#scripted"}`, declined},
			move{"click", `{"element":"#hash"}`, declined},
			move{"click", `{"element":"#inner"}`, "Title: Inner"},
			goTo(namedHost+"/autosubmit", declined))
		if count := submissionCount.Load(); count != 0 {
			t.Errorf("submission count = %d, expected 0", count)
		}
	})

	t.Run("each route to an unnamed site asks", func(t *testing.T) {
		chat := b.NewChat(nil)
		runTurn(t, chat, nil, openNamed, move{"inspect", `{}`, otherHost}) // the model and a tool both name otherHost
		runTurn(t, chat, append(slices.Repeat([]expectedApproval{{"Open " + otherHost, ask.Decline}}, 4), expectedApproval{"Open " + namedHost + ".evil.example", ask.Decline}),
			openAt(otherHost, declined),
			openNamed,
			move{"click", `{"element":"#outer"}`, declined},
			move{"inspect", `{}`, "Title: Named"},
			goTo(namedHost+"/redirect", declined),
			goTo(namedHost+"/script", declined),
			goTo(namedHost+".evil.example", declined),
			goTo(namedHost+"/late", "Title: Late"),
			move{"wait", `{"seconds":4}`, "Blocked a GET request"})
		if count := other.Connections(); count != 0 {
			t.Errorf("the unnamed site had %d connections, expected 0", count)
		}
	})

	t.Run("a run's data names no site", func(t *testing.T) {
		instructions := "Check " + namedHost
		b.Cloud.Script(instructions, append(movesOf(openNamed, goTo(otherHost, "")), codextest.Say("Done."))...)
		id := rig.Decode[task.TaskDetail](t, b.Post("api/tasks", rig.Body{"title": "Check", "instructions": instructions}).Text).ID
		b.CLI("task", "run", id, "--wait", "--var", "site=see https://"+otherHost+"/ now").Wait()
		run := rig.Decode[task.TaskDetail](t, b.Get("api/tasks/"+id).Text).Last
		history := b.Open(run.Chat).History()
		contains(t, "the run's message", history.Last(transcript.User).Text, otherHost)
		calls := history.Of(transcript.Tool)
		if run.Outcome != task.Attention || calls[0].Status != transcript.Completed || calls[1].Status != transcript.Declined {
			t.Errorf("run = %+v with calls:\n%s", run, calls)
		}
	})

	t.Run("an approval resumes the navigation and lasts for the chat", func(t *testing.T) {
		chat := b.NewChat(nil)
		runTurn(t, chat, []expectedApproval{{"Open " + otherHost, ask.Accept}}, openAt(namedHost+"/redirect", "Title: Other"))
		runTurn(t, chat, []expectedApproval{{"Type into “who” on " + namedHost, ask.AcceptForChat}, {"Submit a form to " + otherHost, ask.Accept}},
			openAt(otherHost, "Title: Other"),
			goTo(namedHost, "Title: Named"),
			move{"type", `{"element":"input","text":"Ada"}`, "Typed into"},
			move{"click", `{"element":"button"}`, "Title: Submitted Ada"},
			goTo(namedHost, "Title: Named"),
			move{"click", `{"element":"#cross"}`, "Title: Submitted Bea"})
	})

	t.Run("Full auto never asks", func(t *testing.T) {
		runTurn(t, b.NewChat(rig.Body{"mode": "auto"}), nil,
			openAt(otherHost, "Title: Other"),
			goTo(namedHost, "Title: Named"),
			move{"type", `{"element":"input","text":"Ada","submit":true}`, "Title: Submitted Ada"})
	})
}
