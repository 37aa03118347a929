//go:build system

package internet_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/mcp"
	"codexbridge/bridge/transcript"
	"codexbridge/bridge/worker/workertest"
)

// running lists the processes of a worker's own program.
func (h hub) running(program string) []rig.Process {
	return slices.DeleteFunc(h.Processes(), func(p rig.Process) bool { return !p.Is(program) })
}

// digests returns those of the one package's revisions, the newest first.
func (h hub) digests() (all []string) {
	packages := rig.Decode[mcp.McpOverview](h.t, h.Get("api/mcp").Text).Packages
	if len(packages) == 0 {
		h.t.Fatalf("the catalogue is empty: run `make workers`")
	}
	for _, revision := range packages[0].Revisions {
		all = append(all, revision.Digest)
	}
	return all
}

func (h hub) release(name string) {
	h.CLI("mcp", "allow", name, "--all").Result()
	h.CLI("mcp", "resume", name).Result()
}

func TestBridgeTimeServesManyChatsAndThenRests(t *testing.T) {
	h := startHub(t, "--enable-stdio-mcp", "--sleep-after", "3s", "--workers", filepath.Join(rig.Checkout(t), "lib/codex-bridge/workers"))
	digest := h.digests()[0]
	contains(t, "mcp packages", h.CLI("mcp", "packages").Result(), "Bridge Time", "mcp-server-time", "-m launcher mcp_server_time", digest, "No network")
	h.CLI("mcp", "add", "time", "time", "--digest", digest).Result()
	rig.Eventually(t, "its tools", func() bool { return !strings.Contains(h.Get(serverPath("time")).Text, `"connecting"`) })
	if added := h.expect(h.Get(serverPath("time")), mcp.Paused); added.ToolCount != 2 || added.Permitted != 0 {
		t.Fatalf("added %+v", added)
	}
	h.release("time")
	const convert = `time.convert_time {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"}`
	var chat *rig.Chat
	workers := map[int]bool{}
	// The first chat starts the worker. The others run four abreast, since much of a turn is waiting.
	for _, abreast := range []int{1, 4, 4, 4, 4, 4, 4} {
		var finishes []func()
		for range abreast {
			next, prompt := h.NewChat(nil), h.script(convert)
			turn := next.Send(prompt)
			chat, finishes = next, append(finishes, func() {
				h.ended(next.AwaitEnd(turn, transcript.Completed).Last(transcript.Tool), convert, prompt, transcript.Completed, "T21:00:00+09:00")
				h.Patch(next.Path, rig.Body{"archived": true})
			})
		}
		for _, finish := range finishes {
			finish()
		}
		for _, worker := range h.running("python3") {
			workers[worker.PID] = true
		}
	}
	if len(workers) == 0 || len(workers) > 12 { // more than one only where a slow machine let it fall idle
		t.Errorf("25 chats had %d workers", len(workers))
	}
	chat.Await("Codex to sleep", func(v rig.View) bool { return v.Health.Codex == codex.Asleep })
	rig.Eventually(t, "every process to end", func() bool { return len(h.Processes()) == 0 })
	h.expect(h.Get(serverPath("time")), mcp.Ready)
}

func TestAWorkerIsUpdatedTakenBackAndRefusedWhenDamaged(t *testing.T) {
	catalogue := rig.TempDir(t)
	rig.Check(t, workertest.SealGreeter(catalogue, "greeter@1", "hello"))
	h := startHub(t, "--enable-stdio-mcp", "--workers", catalogue)
	path, first := serverPath("greeter"), h.digests()[0]
	h.expect(h.Post("api/mcp/servers", rig.Body{"name": "greeter", "package": "greeter", "digest": first}), mcp.Paused)
	h.release("greeter")
	chat := h.NewChat(nil)
	h.call(chat, "greeter.greet", transcript.Completed, "hello")
	move := func(digest, greeting string) {
		t.Helper()
		old := h.running("sh")
		if moved := h.expect(h.Patch(path, rig.Body{"digest": digest, "paused": false}), mcp.Paused); moved.Permitted != 0 || moved.ToolCount != 1 {
			t.Errorf("moved to %+v", moved)
		}
		rig.AwaitExit(t, old...)
		h.withheld(chat, "greeter.greet")
		h.release("greeter")
		h.call(chat, "greeter.greet", transcript.Completed, greeting)
	}

	rig.Check(t, workertest.SealGreeter(catalogue, "greeter@2", "bonjour"))
	second := h.digests()[0]
	h.call(chat, "greeter.greet", transcript.Completed, "hello")
	move(second, "bonjour")
	move(first, "hello")

	// An update of the image drops the revision that is in use.
	h.Stop()
	rig.Check(t, os.RemoveAll(filepath.Join(catalogue, "greeter@1")))
	chat = h.Start().Open(chat.ID)
	h.expect(h.Get(path), mcp.Review)
	h.withheld(chat, "greeter.greet")
	move(second, "bonjour")

	script := filepath.Join(catalogue, "greeter@2", "greeter.sh")
	whole, err := os.ReadFile(script)
	rig.Check(t, err)
	rig.Check(t, os.WriteFile(script, []byte(strings.Replace(string(whole), "Greets.", "Greets!", 1)), 0o644))
	h.CLI("mcp", "pause", "greeter").Result()
	h.CLI("mcp", "resume", "greeter").Result()
	h.call(chat, "greeter.greet", transcript.Failed, "greeter.sh has been changed")
	contains(t, "the recovery state", h.expect(h.Get(path), mcp.Failed).Error, "damaged")
	rig.Check(t, os.WriteFile(script, whole, 0o644))
	h.expect(h.Post(path+"/check", nil), mcp.Ready)

	h.call(chat, "greeter.greet", transcript.Completed, "bonjour")
	workers := h.running("sh")
	if h.CLI("mcp", "remove", "greeter").Result(); len(workers) == 0 {
		t.Error("no worker was running")
	}
	rig.AwaitExit(t, workers...)
	h.withheld(chat, "greeter.greet")
}
