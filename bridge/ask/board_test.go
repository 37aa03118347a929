package ask

import (
	"errors"
	"testing"

	"codexbridge/bridge/problem"
)

func TestLateAnswerIsToldWhichAnswerApplied(t *testing.T) {
	for _, test := range []struct {
		kind          Kind
		first, second Decision
		expected      string
	}{
		{Command, Accept, Decline, "Your answer was not used: the request had already been allowed elsewhere."},
		{Patch, AcceptForTurn, Decline, "Your answer was not used: the request had already been allowed elsewhere."},
		{Tool, Decline, Accept, "Your answer was not used: the request had already been declined elsewhere."},
		{Form, Accept, Accept, "Your answer was not used: the request had already been answered elsewhere."},
	} {
		var board Board
		board.Post(Request{Kind: test.kind}, func(Answer) error { return nil })
		id := board.List()[0].ID
		if err := board.Answer(id, Answer{RequestID: "first", Decision: test.first}); err != nil {
			t.Fatal(err)
		}
		err := board.Answer(id, Answer{RequestID: "second", Decision: test.second})
		if refusal, ok := errors.AsType[*problem.Problem](err); !ok || refusal.Code != "already_answered" || refusal.Message != test.expected {
			t.Errorf("%s after %s on a %s = %v, expected %q", test.second, test.first, test.kind, err, test.expected)
		}
	}
}
