package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/transcript"
)

// undo compares turns in a workspace of 20,000 files with the same turns in an empty one.
func (b bench) undo() {
	bridge := rig.New(b, b.programs).Start().SignIn()
	pid, serial := bridge.Server.PID(), 0
	bridge.Cloud.Script("nothing", codextest.Run("sleep 0"), codextest.Say("Done."))
	bridge.Cloud.Script("one", codextest.Run("date +%N >note"), codextest.Say("Done."))
	bridge.Cloud.Script("all", codextest.Run("rm -r d*"), codextest.Say("Done."))
	open := func(workspace string) (string, func(prompt string) func()) {
		id := rig.Decode[transcript.Chat](b, bridge.Post("api/chats", rig.Body{"mode": "auto", "workspace": workspace}).Text).ID
		talk := b.throughBridge(bridge, id)
		return id, func(prompt string) func() { return func() { talk(prompt, func() {}) } }
	}
	_, small := open("small")
	id, large := open("large")
	for dir := range 400 {
		folder := bridge.Path("workspaces/large", fmt.Sprint("d", dir/20), fmt.Sprint(dir))
		rig.Check(b, os.MkdirAll(folder, 0o755))
		for file := range 50 {
			serial++
			rig.Check(b, os.WriteFile(filepath.Join(folder, fmt.Sprint(file, ".txt")), fmt.Appendf(nil, "%2000d", serial), 0o644))
		}
	}
	small("talk")()
	atMost("First checkpoint of 20,000 files (40 MB)", "%.0f ms", timed(1, large("talk")), 3000)
	time.Sleep(2 * time.Second) // until the new folders' owner is trusted
	for _, turn := range [][2]string{{"talk", "only talks"}, {"nothing", "runs a command"}} {
		added := timed(9, large(turn[0])) - timed(9, small(turn[0]))
		atMost("Unchanged checkpoint of 20,000 files, added to a turn that "+turn[1], "%.0f ms", added, 150)
	}
	atMost("Bridge CPU for such a turn", "%.0f ms", b.costOf(pid, large("nothing")).cpuSeconds*1000, 150)
	atMost("Disk per turn that changes one of 20,000 files", "%.2f MB", b.costOf(pid, large("one")).writtenMB, 1)
	undo := func() { bridge.CLI("chat", "undo", id).Result() }
	atMost("Undo of one file among 20,000", "%.0f ms", timed(1, undo), 250)
	large("all")()
	atMost("Undo of the deletion of 20,000 files", "%.1f s", timed(1, undo)/1000, 10)
	time.Sleep(3 * time.Second)
	atMost("Bridge RSS after that", "%.1f MiB", b.rss(pid), 30)

	shell := bridge.Open(id).OpenTerminal()
	shell.Run("true")
	atMost("A terminal printing 7 MB", "%.0f ms", timed(1, func() { shell.Run("seq 1000000") }), 3000)
}
