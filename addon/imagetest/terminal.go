package imagetest

import (
	"net/http"
	"strings"

	"github.com/coder/websocket"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/terminal"
)

// CheckTerminal works in a terminal, and tries from there the canaries that CheckSandbox has left in its workspace.
func (c *Container) CheckTerminal() {
	t := c.t
	t.Helper()
	chat := c.NewChat("mine", "auto")
	id := rig.Decode[terminal.Terminal](t, c.API(http.MethodPost, "chats/"+chat.ID+"/terminal", rig.Body{"cols": 200, "rows": 30})).ID
	shell := rig.DialTerminal(t, "http://addon", id, &websocket.DialOptions{HTTPClient: c.Socket()})
	shell.Wait = Await

	shown := shell.Run(`echo "user: $(whoami), size: $(stty size)" >/dev/stderr; touch typed && echo written; touch .agents/planted; bash probe.sh`)
	Contains(t, shown, "user: codex, size: 30 200", "written", "Read-only file system", "probe finished")
	if strings.Contains(shown, "REACHED") {
		t.Fatalf("the terminal got out of the sandbox:\n%s", shown)
	}
	if c.profile != "" {
		Contains(t, shell.Run("cat /proc/self/attr/current"), "//sandbox (enforce)")
	}

	shell.Type(`sh -c 'echo "job $((6 * 7))"; exec sleep 600'` + "\r")
	shell.Await("job 42")
	shell.Type("\x1a")
	shell.Await("Stopped")
	Contains(t, shell.Run("bg; jobs"), "Running")

	c.API(http.MethodDelete, "terminals/"+id, nil)
	if end := shell.AwaitEnd(); end.Code != "closed" {
		t.Fatalf("the terminal ended with %+v", end)
	}
}
