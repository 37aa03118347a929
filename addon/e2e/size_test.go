package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
)

func numbered(format string, n int) (lines []string) {
	for i := 1; i <= n; i++ {
		lines = append(lines, fmt.Sprintf(format, i))
	}
	return lines
}

func TestAnswerOf700KiBStaysWhole(t *testing.T) {
	b := signedIn(t)
	answer := strings.Join(numbered("Line %05d of the answer, with é and ✓ in it.", 15000), "\n")
	if len(answer) < 700<<10 {
		t.Fatalf("the answer has only %d bytes", len(answer))
	}
	b.Cloud.Script("at length", say(answer).Paced(4000, 0).Hold("seen", ""))
	chat := b.NewChat(nil)
	turn := chat.Send("at length")
	whole := func(when, got string) {
		t.Helper()
		if got != answer {
			t.Errorf("%s, the answer differs: %d bytes, want %d", when, len(got), len(answer))
		}
	}

	live := chat.Await("all of the deltas", func(v rig.View) bool { return len(v.Items.Last("answer").Text) >= len(answer) })
	whole("live", live.Items.Last("answer").Text)
	whole("reloaded while it runs", chat.History().Last("answer").Text)
	b.Cloud.Release("seen")
	whole("finished", chat.AwaitEnd(turn, "completed").Last("answer").Text)
	b.Stop()
	chat = b.Start().Open(chat.ID)
	whole("after a restart", chat.History().Last("answer").Text)
	equal(t, "copies in the export", strings.Count(chat.Export(), answer), 1)
}

func TestBurstOf300ItemsStaysWhole(t *testing.T) {
	b := borrowed(t)
	answers := numbered("Item %03d.", 300)
	var steps []codextest.Step
	for _, answer := range answers {
		steps = append(steps, say(answer))
	}
	b.Cloud.Script("burst", steps...)
	chat := b.NewChat(nil)

	equal(t, "live", chat.Ask("burst").Of("answer").Texts(), answers)
	equal(t, "reloaded", chat.History().Of("answer").Texts(), answers)
	equal(t, "exported", regexp.MustCompile(`Item \d+\.`).FindAllString(chat.Export(), -1), answers)
}

func TestLargeOutputShowsItsTailAndKeepsTheRest(t *testing.T) {
	b := borrowed(t)
	b.Cloud.Script("print", run("seq 50000"), run("yes | head -c 20M; echo the end"))
	chat := b.NewChat(rig.Body{"mode": "auto"})
	commands := chat.Ask("print").Of("command")
	if len(commands) != 2 {
		t.Fatalf("commands:\n%s", commands)
	}

	var full []string
	for _, command := range commands {
		reply := b.Get(fmt.Sprintf("%s/items/%d/text", chat.Path, command.Seq))
		contains(t, "the type", reply.Header.Get("Content-Type"), "text/plain")
		equal(t, "the announced size", command.FullSize, len(reply.Text))
		if n := len(command.Text); n == 0 || n >= len(reply.Text) || !strings.HasSuffix(reply.Text, command.Text) {
			t.Errorf("the item's %d bytes are not a tail of the %d", n, len(reply.Text))
		}
		full = append(full, reply.Text)
	}
	equal(t, "all of the first output is kept", full[0] == strings.Join(numbered("%d\n", 50000), ""), true)
	// Codex keeps about 1 MiB of an output, and marks the cut.
	contains(t, "the second output", full[1], "omitted", "the end\n")
	equal(t, "reloaded", chat.History().Of("command"), commands)
}

func TestPromptHolds512KiB(t *testing.T) {
	b := borrowed(t)
	prompt := strings.Repeat("<\"x\">\n\té", 512<<10/9) // JSON's escapes make the body far larger
	prompt += strings.Repeat(".", 512<<10-len(prompt))
	turn := b.NewChat(nil).Ask(prompt)
	equal(t, "the transcript has it all", turn.Last("user").Text == prompt, true)
	equal(t, "the model has it all", lastRequest(t, b, "é").Prompt == prompt, true)
}
