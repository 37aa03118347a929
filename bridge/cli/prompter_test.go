package cli

import (
	"maps"
	"strings"
	"testing"

	"codexbridge/bridge/ask"
)

func TestTypingAnswersEachBlockingRequestInTurn(t *testing.T) {
	var screen strings.Builder
	p := &prompter{log: &screen, listen: func() {}, shown: map[string]bool{}}
	open := []ask.Request{
		{ID: "elsewhere", ChatID: "other", Kind: ask.Command},
		{ID: "optional", ChatID: "c", Kind: ask.Questions, Optional: true, Questions: []ask.Question{{ID: "1"}}},
		{ID: "blocking", ChatID: "c", Kind: ask.Questions, Questions: []ask.Question{{ID: "colour"}, {ID: "size"}}},
		{ID: "command", ChatID: "c", Kind: ask.Command, Offers: []ask.Decision{ask.Accept, ask.AcceptForTurn, ask.Decline}},
	}
	for _, want := range []struct {
		typed, id string
		answer    ask.Answer
	}{
		{typed: ""},
		{typed: "no"},
		{"large", "blocking", ask.Answer{Decision: ask.Accept, Answers: map[string]string{"colour": "no", "size": "large"}}},
		{typed: "perhaps"},
		{typed: "forever"},
		{"A", "command", ask.Answer{Decision: ask.AcceptForTurn}},
		{typed: "y"},
	} {
		p.show("c", open)
		if id, answer := p.take(want.typed); id != want.id || answer.Decision != want.answer.Decision || !maps.Equal(answer.Answers, want.answer.Answers) {
			t.Fatalf("typing %q answered %q with %+v, after:\n%s", want.typed, id, answer, &screen)
		}
	}
	if !strings.Contains(screen.String(), "request answer optional") {
		t.Errorf("the optional question was not offered:\n%s", &screen)
	}
}

func TestLateAnswerIsSentSoThatServerReportsOutcome(t *testing.T) {
	var screen strings.Builder
	p := &prompter{log: &screen, listen: func() {}, shown: map[string]bool{}}
	p.show("c", []ask.Request{{ID: "command", ChatID: "c", Kind: ask.Command, Offers: []ask.Decision{ask.Accept, ask.Decline}}})
	p.show("c", nil)
	if !strings.Contains(screen.String(), "answered elsewhere") {
		t.Errorf("output = %q, expected it to say that the request was answered elsewhere", &screen)
	}
	if id, answer := p.take("n"); id != "command" || answer.Decision != ask.Decline {
		t.Errorf("take = %q, %+v, expected a decline of the request", id, answer)
	}
}
