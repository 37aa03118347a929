package notify

import (
	"testing"

	"codexbridge/bridge/ask"
)

func TestAReminderNamesTheProgramThatWaits(t *testing.T) {
	if got := summarize(ask.Request{Kind: ask.Command, Asker: "Claude"}); got != "Claude is waiting for your approval." {
		t.Error(got)
	}
}
