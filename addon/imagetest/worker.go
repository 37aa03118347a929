package imagetest

import (
	"fmt"
	"net/http"
	"os"
	"strings"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/mcp"
)

const clock = "mcp/servers/clock"

var askTime = codextest.Call("clock.get_current_time", `{"timezone":"Asia/Tokyo"}`)

// CheckWorker adds Bridge Time, has the model ask it, looks at it from outside and pauses it.
// The bridge starts it only once the canaries have held in its cell.
func (c *Container) CheckWorker() {
	t := c.t
	t.Helper()
	catalogue := rig.Decode[mcp.McpOverview](t, c.API(http.MethodGet, "mcp", nil)).Packages
	if len(catalogue) == 0 {
		t.Fatalf("the image has no workers")
	}
	c.API(http.MethodPost, "mcp/servers", mcp.NewMcpServer{Name: "clock", Package: "time", Digest: catalogue[0].Revisions[0].Digest})
	var server mcp.McpServer
	Await(t, "the worker's tools", func() bool {
		server = rig.Decode[mcp.McpServer](t, c.API(http.MethodGet, clock, nil))
		return server.ToolCount > 0 || server.Error != ""
	})
	if server.Error != "" {
		t.Fatalf("the worker did not start: %s", server.Error)
	}
	c.API(http.MethodPatch, clock+"/tools", mcp.McpPolicies{All: "allow"})
	c.API(http.MethodPatch, clock, mcp.McpChange{Paused: new(false)})
	Contains(t, c.NewChat("time", "auto").Ask("tell the time", askTime), "+09:00")

	for _, p := range rig.Descendants(c.main.PID()) {
		if p.Is("python3") && strings.Contains(strings.Join(p.Args, " "), "mcp_server_time") {
			c.checkConfined(p, 1000, "sandbox", "/tmp/package")
			c.API(http.MethodPatch, clock, mcp.McpChange{Paused: new(true)})
			rig.AwaitExit(t, p)
			return
		}
	}
	t.Fatalf("the worker is not running")
}

// CheckWithoutWorker follows CheckWorker, once the worker's sandbox has been spoilt.
func (c *Container) CheckWithoutWorker() {
	c.t.Helper()
	c.API(http.MethodPatch, clock, mcp.McpChange{Paused: new(false)})
	outputs := c.NewChat("time", "auto").Ask("do without the worker", askTime, codextest.Run("echo $((6 * 7)) commands"))
	if Contains(c.t, outputs, "42 commands"); strings.Contains(outputs, "+09:00") {
		c.t.Fatalf("the worker answered, though its check has failed")
	}
	Contains(c.t, c.API(http.MethodGet, clock, nil), "sandbox failed its check")
}

// checkConfined looks at a process from outside. It must see its own folder, and none of the add-on's.
func (c *Container) checkConfined(p rig.Process, uid int, profile, own string) {
	t := c.t
	t.Helper()
	proc := fmt.Sprint("/proc/", p.PID)
	Contains(t, Run(t, "cat", proc+"/status"), fmt.Sprintf("Uid:\t%d\t", uid), "NoNewPrivs:\t1")
	if c.profile != "" {
		Contains(t, Run(t, "cat", proc+"/attr/apparmor/current"), c.profile+"//"+profile+" (enforce)")
	}
	for path, want := range map[string]bool{own: true, "/data": false, "/config": false} {
		if _, err := os.Stat(proc + "/root" + path); (err == nil) != want {
			t.Fatalf("for %s, %s gives: %v", p.Args[0], path, err)
		}
	}
	c.checkTokenStaysWithTheBridge()
}
