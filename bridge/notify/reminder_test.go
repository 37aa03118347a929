package notify

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/feed"
	"codexbridge/bridge/hass"
	"codexbridge/bridge/hass/hasstest"
)

func command(text string) ask.Request {
	return ask.Request{ChatID: "c1", Kind: ask.Command, Title: "Run a command", Command: text}
}

// ask posts a request, whose answers arrive on the channel.
func (r *rig) ask(request ask.Request) (answers chan ask.Answer, withdraw func()) {
	answers = make(chan ask.Answer, 2)
	return answers, r.Requests.Post(request, func(a ask.Answer) error {
		answers <- a
		return nil
	})
}

func (r *rig) remindPhone(text bool) {
	r.configure(func(s *NoticeSettings) { s.Waiting = Destinations{To: []string{pixel}, Text: text} })
}

func (r *rig) press(user string, b button) {
	r.home.FireFromPhone(user, actionEvent, hass.Args{"action": b.Action})
	synctest.Wait()
}

func TestAReminderNeedsConsentADelayAndNoPanel(t *testing.T) {
	inHome(t, func(t *testing.T, r *rig) {
		_, withdraw := r.ask(command("make"))
		pass(time.Hour)
		equal(t, "calls by default", r.taken(), nil)
		withdraw()

		r.remindPhone(false)
		r.ask(ask.Request{Kind: ask.Questions, Optional: true})
		_, withdraw = r.ask(command("make"))
		pass(29 * time.Second)
		withdraw()
		pass(time.Hour)
		equal(t, "calls for an optional question and a brief wait", r.taken(), nil)

		ctx, drop := context.WithCancelCause(t.Context())
		closePanel := r.Changes.Watch(feed.NewReader(ctx, drop))
		r.ask(command("make"))
		pass(time.Hour)
		equal(t, "calls while a panel is open", r.taken(), nil)
		closePanel()
		pass(time.Hour)
		push := r.only()
		equal(t, "the push without text", []string{push.Title, push.Message}, []string{"Codex", "Codex is waiting for your approval."})
		if b := push.Data.Actions; len(b) != 1 || b[0].Title != "Decline" {
			t.Errorf("what cannot be seen has the buttons %+v", b)
		}

		r.Changes.Watch(feed.NewReader(ctx, drop))
		r.configure(func(s *NoticeSettings) { s.Always = true })
		r.ask(command("make"))
		pass(30 * time.Second)
		r.only()
	})
}

func TestAPressCountsOnceFromAnAdministratorForItsOwnRequest(t *testing.T) {
	inHome(t, func(t *testing.T, r *rig) {
		r.remindPhone(true)
		first, _ := r.ask(command("make one"))
		second, _ := r.ask(command("make two"))
		pass(time.Minute)
		pushes := r.taken()
		equal(t, "the message", pushes[0].Message, "Codex is waiting for your approval.\n\nRun a command\nmake one")
		allow, decline := pushes[0].Data.Actions[0], pushes[0].Data.Actions[1]

		for _, user := range []string{hasstest.Guest, hasstest.System, "", "unknown"} {
			r.press(user, allow)
		}
		r.press(hasstest.Admin, button{Action: actionPrefix + r.Requests.List()[0].ID})
		r.home.Fire(hasstest.Admin, actionEvent, hass.Args{"action": allow.Action}) // not from a phone
		equal(t, "calls", r.taken(), nil)
		equal(t, "answers", len(first), 0)

		r.press(hasstest.Admin, allow)
		equal(t, "the answer", <-first, ask.Answer{Decision: ask.Accept, User: hasstest.Admin})
		cleared := r.only()
		equal(t, "the withdrawal", []string{cleared.Message, cleared.Data.Tag}, []string{"clear_notification", pushes[0].Data.Tag})
		r.press(hasstest.Admin, allow)
		r.press(hasstest.Owner, decline)
		equal(t, "further answers", len(first)+len(second), 0)

		r.press(hasstest.Owner, pushes[1].Data.Actions[1])
		equal(t, "the second answer", <-second, ask.Answer{Decision: ask.Decline, User: hasstest.Owner})
	})
}

func TestLatePressIsReportedUnlessOutcomeMatches(t *testing.T) {
	for _, test := range []struct {
		outcome         ask.Decision // empty if the request is withdrawn
		buttonIndex     int          // 0 is Allow and 1 is Decline
		expectedMessage string
	}{
		{ask.Accept, 1, "Your answer was not used: the request had already been allowed elsewhere."},
		{ask.Decline, 0, "Your answer was not used: the request had already been declined elsewhere."},
		{"", 0, "Your answer was not used: the request is no longer waiting."},
		{ask.Accept, 0, ""},
		{ask.Decline, 1, ""},
	} {
		checkLatePress := func(t *testing.T, r *rig) {
			r.remindPhone(true)
			_, withdraw := r.ask(command("make"))
			pass(time.Minute)
			lateButton := r.only().Data.Actions[test.buttonIndex]
			if test.outcome != "" {
				check(t, r.Requests.Answer(r.Requests.List()[0].ID, ask.Answer{Decision: test.outcome}))
			}
			withdraw()
			equal(t, "the withdrawal", r.only().Message, "clear_notification")

			r.press(hasstest.Guest, lateButton)
			equal(t, "calls after a guest's press", r.taken(), nil)
			r.press(hasstest.Admin, lateButton)
			if test.expectedMessage == "" {
				equal(t, "calls after a press that matches the outcome", r.taken(), nil)
				return
			}
			equal(t, "the message", r.only().Message, test.expectedMessage)
		}
		t.Run(fmt.Sprintf("button %d after %q", test.buttonIndex, test.outcome), func(t *testing.T) { inHome(t, checkLatePress) })
	}
}

func TestOnlyOfferedDecisionsGetAButton(t *testing.T) {
	inHome(t, func(t *testing.T, r *rig) {
		r.remindPhone(true)
		request := command("make")
		request.Offers = []ask.Decision{ask.AcceptAlways, ask.Decline}
		r.ask(request)
		pass(time.Minute)
		if b := r.only().Data.Actions; len(b) != 1 || b[0].Title != "Decline" || !b[0].Unlock {
			t.Errorf("the buttons are %+v", b)
		}
	})
}

func TestRemindersDoNotOutliveTheirRequests(t *testing.T) {
	inHome(t, func(t *testing.T, r *rig) {
		r.configure(func(s *NoticeSettings) { s.Waiting = to(listID) })
		r.home.Stop()
		_, withdraw := r.ask(command("make"))
		pass(time.Minute)
		withdraw()
		r.last(Dropped, "no longer waits")
		r.home.Start()
		pass(time.Hour)
		equal(t, "the call after an outage", r.only().Action, "dismiss")

		r.ask(command("make"))
		pass(time.Minute)
		entry := r.only()
		r.stop()
		equal(t, "the call at a stop", r.only(), call{Action: "dismiss", ID: entry.ID})
	})
}

func TestWhatCanBeAllowedFromAPhone(t *testing.T) {
	tool := func(arguments string, edit func(*ask.Request)) ask.Request {
		r := ask.Request{Kind: ask.Tool, Title: "Use “act”", Server: "home", Tool: "act", Arguments: arguments, Notes: []string{"It cannot be undone."}}
		edit(&r)
		return r
	}
	same := func(*ask.Request) {}
	for _, request := range []ask.Request{command("go test ./... 2>&1 && echo café > log"), tool("{\n  \"on\": true\n}", same)} {
		if text, whole := describe(request); !whole || !strings.Contains(text, request.Command) {
			t.Errorf("%q cannot be allowed", text)
		}
	}
	text, _ := describe(tool("{\n  \"on\": true\n}", same))
	equal(t, "a tool's text", text, "Use “act”\nhome act {\"on\":true}\nIt cannot be undone.")
	text, whole := describe(tool("action: light.turn_on\ntarget:\n  entity_id: light.hall\n", func(r *ask.Request) { r.Notes = nil }))
	equal(t, "an action", []any{text, whole}, []any{"Use “act”\nhome act action: light.turn_on · target: · entity_id: light.hall", true})

	refused := []ask.Request{
		{Kind: ask.Patch, Title: "Change a", Diff: "+x"}, {Kind: ask.Form, Title: "Fill in"}, {Kind: ask.Link, URL: "https://example.com"},
		{Kind: ask.Questions, Questions: []ask.Question{{Text: "Which?"}}}, command(""),
		tool("{}", func(r *ask.Request) { r.Diff = "+x" }), tool("{}", func(r *ask.Request) { r.Notes = []string{strings.Repeat("a", maxGlance)} }),
	}
	for _, text := range []string{
		"ls;" + strings.Repeat("a", maxGlance), "ls\nrm x", "cat <a ;rm x; b>", "ls &#59; rm", `printf 'a\n'`, "ls :smile:",
		"rm a  b", "rm\ta", "ls \u202ex", "rm a\u200b", "rm a\u3164", "mv א ב", "rm \xff",
	} {
		refused = append(refused, command(text))
	}
	for _, request := range refused {
		if text, whole := describe(request); whole {
			t.Errorf("%q can be allowed", text)
		}
	}
}
