package imagetest

import (
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/transcript"
)

// A Runaway is a command that asks for more than a Device has of something.
type Runaway struct{ Name, Command, Code string }

// Runaways must each end their turn with their code. Even so, each has a bound of its own.
var Runaways = []Runaway{
	{"memory", `python3 -c 'import time; held = [b"x" * 2**22 for _ in range(512)]; time.sleep(60)'`, "out_of_memory"},
	{"processes", `for _ in {1..3000}; do sleep 60 & done; wait`, "too_many_processes"},
	{"disk", `for n in {1..150}; do head -c 16M /dev/zero >filler$n; done`, "disk_full"},
	// This one leaves nothing free before the watch can look.
	{"disk-at-once", `for size in 512M 64M 4M 256K 4K; do for n in {1..70}; do fallocate -l $size filler$size$n || break; done; done`, "disk_full"},
}

// CheckRunaway has the model run the command, and then tidy up in the same chat.
func (c *Container) CheckRunaway(r Runaway) {
	t := c.t
	t.Helper()
	chat := c.NewChat(r.Name, "auto")
	completed := chat.Finish(chat.Send("use up the "+r.Name, codextest.Run(r.Command)))
	if end := chat.End(); completed || end.Status != transcript.Failed || end.Code != r.Code {
		t.Fatalf("the turn ended as %s with the code %q, not as failed with %q: %s", end.Status, end.Code, r.Code, end.Text)
	}
	if !c.Healthy() {
		t.Fatalf("the add-on has stopped serving")
	}
	const tidy = `find . -name 'filler*' -delete; echo "left: $(ls | wc -l) files, $(grep -lx -e sleep -e python3 -e head /proc/[0-9]*/comm | wc -l) processes"`
	Contains(t, chat.Ask("tidy up the "+r.Name, codextest.Run(tidy)), "left: 0 files, 0 processes")
}
