//go:build system

package desktop

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/tidwall/gjson"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
)

func TestStockCodexACPSharesARunningServer(t *testing.T) {
	t.Parallel()
	cloud, project := rig.New(t, programs).Cloud, rig.TempDir(t)
	shared := rig.StartShared(t, programs.Codex, cloud)
	cloud.Script("leave a note", codextest.Run("echo hello >note.txt").Escalated("to write"), codextest.Say("The note is there."))

	agent := exec.CommandContext(t.Context(), "node", fetched(t, "@agentclientprotocol/codex-acp/dist/index.js"))
	agent.Env = []string{"CODEX_PATH=" + programs.Bridge, "CODEX_APP_SERVER_URL=" + shared.URL, "NO_BROWSER=1", "HOME=" + project}
	stdin, _ := agent.StdinPipe()
	stdout, _ := agent.StdoutPipe()
	agent.Stderr = os.Stderr
	rig.Check(t, agent.Start())
	var said, asked rig.Output
	editor := jsonrpc2.NewConn(t.Context(), jsonrpc2.NewPlainObjectStream(struct {
		io.Reader
		io.WriteCloser
	}{stdout, stdin}), jsonrpc2.HandlerWithError(func(_ context.Context, _ *jsonrpc2.Conn, r *jsonrpc2.Request) (any, error) {
		if r.Method == "session/request_permission" {
			asked.Write(*r.Params)
		} else if update := gjson.GetBytes(*r.Params, "update"); update.Get("sessionUpdate").Str == "agent_message_chunk" {
			io.WriteString(&said, update.Get("content.text").Str)
		}
		return rig.Body{"outcome": rig.Body{"outcome": "selected", "optionId": "allow_once"}}, nil
	}))
	call := func(method string, params rig.Body) (reply rig.Body) {
		ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
		defer cancel()
		rig.Check(t, editor.Call(ctx, method, params, &reply))
		return reply
	}
	call("initialize", rig.Body{"protocolVersion": 1, "clientCapabilities": rig.Body{}})
	session := call("session/new", rig.Body{"cwd": project, "mcpServers": []any{}})["sessionId"]
	call("session/set_mode", rig.Body{"sessionId": session, "modeId": "read-only"})
	end := call("session/prompt", rig.Body{"sessionId": session, "prompt": []rig.Body{{"type": "text", "text": "leave a note"}}})

	note, _ := os.ReadFile(filepath.Join(project, "note.txt"))
	if end["stopReason"] != "end_turn" || string(note) != "hello\n" || !strings.Contains(asked.String(), "note.txt") || !strings.Contains(said.String(), "The note is there.") {
		t.Errorf("it ended with %v and the note %q, after asking %s and saying %s", end, note, &asked, &said)
	}
	editor.Close()
	agent.Wait()
	if !shared.Process.Running() {
		t.Error("the shared server ended with its client")
	}
}

func TestAdapterEndsCleanlyOnlyWhenAskedTo(t *testing.T) {
	t.Parallel()
	shared := rig.StartShared(t, programs.Codex, rig.New(t, programs).Cloud)
	env := []string{"CODEX_APP_SERVER_URL=" + shared.URL}
	joined := func() (*rig.Command, io.Closer) {
		stdin, keyboard, err := os.Pipe()
		rig.Check(t, err)
		t.Cleanup(func() { stdin.Close(); keyboard.Close() })
		adapter := rig.Spawn(t, env, stdin, programs.Bridge, "app-server")
		io.WriteString(keyboard, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}`+"\n")
		adapter.AwaitOutput(`"id":1`)
		return adapter, keyboard
	}
	for name, end := range map[string]func(*rig.Command, io.Closer){
		"the end of input": func(_ *rig.Command, keyboard io.Closer) { keyboard.Close() },
		"INT":              func(c *rig.Command, _ io.Closer) { c.Signal(syscall.SIGINT) },
		"TERM":             func(c *rig.Command, _ io.Closer) { c.Signal(syscall.SIGTERM) },
	} {
		adapter, keyboard := joined()
		if end(adapter, keyboard); adapter.Wait() != 0 || adapter.Stderr.String() != "" {
			t.Errorf("%s gave status %d and %q", name, adapter.Wait(), &adapter.Stderr)
		}
	}
	fails := func(adapter *rig.Command, words string) {
		t.Helper()
		if adapter.Wait() == 0 || !strings.Contains(adapter.Stderr.String(), words) || strings.Contains(adapter.Stderr.String(), "private") {
			t.Errorf("want a failure with %q, got status %d and %q", words, adapter.Wait(), &adapter.Stderr)
		}
	}
	fails(rig.Spawn(t, env, nil, programs.Bridge, "app-server", "-c", `model_provider="private"`), "model_provider")
	adapter, _ := joined()
	shared.Process.Signal(syscall.SIGKILL)
	fails(adapter, "lost")
	shared.Process.Wait()
	fails(rig.Spawn(t, env, nil, programs.Bridge, "app-server"), "no app-server answers")
}
