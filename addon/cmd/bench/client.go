package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/coder/websocket/wsjson"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/api"
	"codexbridge/bridge/transcript"
)

// A talker runs one turn to its end, and calls onDelta as each delta of the answer arrives.
type talker func(prompt string, onDelta func())

// watcher returns a reader of one turn of the chat, on a socket of its own.
func (b bench) watcher(bridge *rig.Bridge, chat string) func(onDelta func()) error {
	conn, _, err := bridge.Dial()
	rig.Check(b, err)
	b.Cleanup(func() { conn.CloseNow() })
	rig.Check(b, wsjson.Write(context.Background(), conn, api.Watch{Watch: chat, Paced: b.paced}))
	until := func(done func(api.Event) bool) error {
		for found := false; !found; {
			var events []api.Event
			if err := wsjson.Read(context.Background(), conn, &events); err != nil {
				return err
			}
			for _, e := range events {
				found = done(e) || found
			}
		}
		return nil
	}
	rig.Check(b, until(func(e api.Event) bool { return e.Transcript != nil }))
	return func(onDelta func()) error {
		var end transcript.Item
		err := until(func(e api.Event) bool {
			if e.Delta != nil {
				onDelta()
			} else if e.Item != nil && e.Item.Kind == transcript.End {
				end = *e.Item
			}
			return end.Kind != ""
		})
		if err == nil && end.Status != transcript.Completed {
			err = errors.New(end.Ending())
		}
		return err
	}
}

func (b bench) newChat(bridge *rig.Bridge) string {
	return rig.Decode[transcript.Chat](b, bridge.Post("api/chats", rig.Body{"mode": "auto"}).Text).ID
}

// throughBridge talks over HTTP and one WebSocket.
func (b bench) throughBridge(bridge *rig.Bridge, chat string) talker {
	read := b.watcher(bridge, chat)
	return func(prompt string, onDelta func()) {
		bridge.Post("api/chats/"+chat+"/messages", rig.Body{"text": prompt})
		rig.Check(b, read(onDelta))
	}
}

// alone is Codex with no bridge, on a copy of a bridge's configuration and sign-in.
type alone struct {
	bench
	cmd       func() *exec.Cmd
	workspace string
	in        *json.Encoder
	out       *bufio.Reader
}

func (b bench) codexAlone(bridge *rig.Bridge) *alone {
	dir := rig.TempDir(b)
	run, err := os.MkdirTemp("/dev/shm", "bench-")
	rig.Check(b, err)
	b.Cleanup(func() { os.RemoveAll(run) })
	a := &alone{bench: b, workspace: filepath.Join(dir, "workspaces/default")}
	rig.Check(b, errors.Join(os.MkdirAll(a.workspace, 0o755), os.Mkdir(dir+"/codex", 0o700)))
	for _, name := range []string{"config.toml", "auth.json"} {
		content, err := os.ReadFile(bridge.Path("codex", name))
		rig.Check(b, err)
		moved := strings.ReplaceAll(string(content), bridge.Data, dir) // with no shim there, Codex uses its own bubblewrap
		moved = regexp.MustCompile(`log_dir = .*`).ReplaceAllString(moved, "log_dir = '"+run+"'")
		rig.Check(b, os.WriteFile(filepath.Join(dir, "codex", name), []byte(moved), 0o600))
	}
	a.cmd = func() *exec.Cmd {
		cmd := exec.Command(bridge.Codex, "app-server")
		cmd.Env = []string{"PATH=" + dir, "CODEX_HOME=" + dir + "/codex", "TMPDIR=" + run, "CODEX_CA_CERTIFICATE=" + bridge.Cloud.CAFile}
		return cmd
	}
	return a
}

// start returns once Codex has answered the handshake.
func (a *alone) start() (stop func()) {
	cmd := a.cmd()
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	rig.Check(a, cmd.Start())
	a.in, a.out = json.NewEncoder(in), bufio.NewReaderSize(out, 64<<10)
	a.call("initialize", rig.Body{"clientInfo": rig.Body{"name": "bench", "version": "1"}, "capabilities": rig.Body{"experimentalApi": true}})
	return func() {
		in.Close()
		io.Copy(io.Discard, out)
		cmd.Wait()
	}
}

type line struct {
	Method string
	Error  any
	Result struct{ Thread struct{ ID string } }
}

func (a *alone) next() (l line) {
	text, err := a.out.ReadBytes('\n')
	rig.Check(a, errors.Join(err, json.Unmarshal(text, &l)))
	if l.Error != nil {
		a.Fatalf("Codex answered %s", text)
	}
	return l
}

func (a *alone) call(method string, params rig.Body) line {
	rig.Check(a, a.in.Encode(rig.Body{"id": 1, "method": method, "params": params}))
	for {
		if l := a.next(); l.Method == "" {
			return l
		}
	}
}

func (a *alone) talker() talker {
	a.Cleanup(a.start())
	thread := a.call("thread/start", rig.Body{"cwd": a.workspace, "permissions": "edit", "approvalPolicy": "never"}).Result.Thread.ID
	return func(prompt string, onDelta func()) {
		a.call("turn/start", rig.Body{"threadId": thread, "input": []rig.Body{{"type": "text", "text": prompt}}})
		for l := a.next(); l.Method != "turn/completed"; l = a.next() {
			if l.Method == "item/agentMessage/delta" {
				onDelta()
			}
		}
	}
}
