package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/mcp"
	"codexbridge/bridge/transcript"
	"codexbridge/bridge/worker/workertest"
)

const (
	greeting  = "hello"
	greetCall = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"greet","arguments":{}}}` + "\n"
)

// greeterFlags returns the flags that offer a worker which answers at once, and that worker's script.
func (b bench) greeterFlags() (flags []string, script string) {
	catalogue := rig.TempDir(b)
	rig.Check(b, workertest.SealGreeter(catalogue, "greeter@1", greeting))
	return []string{"--enable-mcp", "--enable-local-mcp", "--enable-stdio-mcp", "--workers", catalogue}, filepath.Join(catalogue, "greeter@1/greeter.sh")
}

// afterToolChats returns a bridge on which 25 chats have each called a worker, and been archived.
func (b bench) afterToolChats() *rig.Bridge {
	flags, _ := b.greeterFlags()
	bridge := b.withGreeter(b.signedIn(append(flags, "--sleep-after", "3s")...))
	bridge.Cloud.Script("greet", codextest.Call("greeter.greet", "{}"), codextest.Say("Done."))
	for range 25 {
		chat := bridge.NewChat(nil)
		if got := chat.Ask("greet").Last(transcript.Tool).Text; got != greeting {
			b.Fatalf("the tool gave %q", got)
		}
		bridge.Patch(chat.Path, rig.Body{"archived": true})
		chat.Close()
	}
	return bridge
}

func (b bench) withGreeter(bridge *rig.Bridge) *rig.Bridge {
	digest := rig.Decode[mcp.McpOverview](b, bridge.Get("api/mcp").Text).Packages[0].Revisions[0].Digest
	bridge.CLI("mcp", "add", "greeter", "greeter", "--digest", digest).Result()
	bridge.CLI("mcp", "allow", "greeter", "--all").Result()
	bridge.CLI("mcp", "resume", "greeter").Result()
	return bridge
}

// tools calls a tool in Codex's place during a held turn, and then the same server over a bare pipe.
func (b bench) tools() {
	flags, script := b.greeterFlags()
	dir := rig.TempDir(b)
	rig.Spawn(b, nil, nil, "cp", "-r", filepath.Join(b.programs.Codex, "../..")+"/.", dir).Result()
	rig.Check(b, os.WriteFile(dir+"/bin/overheard", fmt.Appendf(nil, "#!/bin/sh\n/usr/bin/tee -a '%[1]s/sent' | '%[1]s/bin/codex' \"$@\"\n", dir), 0o755))
	rig.Spawn(b, nil, nil, "install", "-m", "666", "/dev/null", dir+"/sent").Result()
	bridge := b.withGreeter(rig.New(b, rig.Programs{Bridge: b.programs.Bridge, Codex: dir + "/bin/overheard"}, flags...).Start().SignIn())
	bridge.Cloud.Script("hold", codextest.Say("Wait").Hold("done", "."))
	chat := bridge.NewChat(nil)
	chat.AwaitText(chat.Send("hold"), transcript.Answer, "Wait")
	sent, err := os.ReadFile(dir + "/sent")
	rig.Check(b, err)
	entry := regexp.MustCompile(`"(Bearer \w+)".*?"(http://[\d.:]+)/greeter"`).FindStringSubmatch(string(sent))
	if entry == nil {
		b.Fatalf("Codex was not told of the door")
	}
	codex := rig.NewClient(b, entry[2])
	codex.Header.Del("Origin")
	codex = codex.With("Authorization", entry[1]).With("Accept", "application/json, text/event-stream")
	greeted := func(reply string) {
		if !strings.Contains(reply, greeting) {
			b.Fatalf("the tool gave %q", reply)
		}
	}
	const calls = 200
	through := make([]float64, calls)
	used := b.costOf(bridge.Server.PID(), func() {
		for i := range through {
			through[i] = timed(1, func() { greeted(codex.Post("greeter", greetCall).Text) })
			time.Sleep(10 * time.Millisecond) // a call is saved after its reply, while a model would think
		}
	})
	bridge.Stop()

	server := exec.Command("sh", script, greeting)
	in, err := server.StdinPipe()
	rig.Check(b, err)
	out, err := server.StdoutPipe()
	rig.Check(b, err)
	rig.Check(b, server.Start())
	defer server.Wait()
	defer in.Close()
	replies := bufio.NewReader(out)
	bare := timed(calls, func() {
		io.WriteString(in, greetCall)
		reply, _ := replies.ReadString('\n')
		greeted(reply)
	})
	atMost("Added by the door to a tool call", "%.2f ms", median(through)-bare, 2)
	atMost("Bridge CPU for a tool call, saving it included", "%.2f ms", used.cpuSeconds*1000/calls, 2)
}
