package chat

import (
	"testing"

	"codexbridge/bridge/ask"
)

func TestExtractUserTextOmitsDataAndModelText(t *testing.T) {
	recap := ask.Recap([]ask.Question{{ID: "q", Text: "Is a.com right?"}}, map[string]string{"q": "b.com"})
	for message, expected := range map[string]string{
		"Open a.com": "Open a.com",
		"Open a.com" + JobDataHeading + "b.com" + JobDataHeading + "c.com": "Open a.com",
		"You said:\n> b.com\nWhy?": "You said:\nWhy?",
		recap:                      "",
	} {
		if actual := extractUserText(message); actual != expected {
			t.Errorf("extractUserText(%q) = %q, expected %q", message, actual, expected)
		}
	}
}
