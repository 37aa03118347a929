package e2e

import (
	"testing"

	"github.com/tidwall/gjson"

	"codexbridge/addon/e2e/rig"
)

func TestCodexKeepsOnlyTheLastFewThreads(t *testing.T) {
	t.Parallel()
	b := rig.New(t, relayed).Start().SignIn()
	first := b.NewChat(nil)
	first.Ask("remember the porch")
	before, _ := b.Cloud.LastRequest("remember the porch")
	released := func() (threads []string) {
		for _, m := range recorded(t, b, sentFile) {
			if m.Method == "thread/unsubscribe" {
				threads = append(threads, gjson.Get(m.line, "params.threadId").Str)
			}
		}
		return threads
	}
	for range 8 {
		equal(t, "threads let go too soon", len(released()), 0)
		b.NewChat(nil).Ask("hello")
	}
	equal(t, "threads let go", released(), []string{before.Thread})

	first.Ask("and now?")
	after, _ := b.Cloud.LastRequest("and now?")
	equal(t, "its thread", after.Thread, before.Thread)
	contains(t, "its history", string(after.Body), "remember the porch")
}
