//go:build system

package homeassistant

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/mcp"
	"codexbridge/bridge/transcript"
)

// HA-MCP is fetched before TestMain leaves the network. Inside the namespace, this only finds it.
var haMCPFolder, haMCPFailure = func() ([]byte, error) {
	install := exec.Command("counterpart/ha-mcp/install.sh")
	install.Stderr = os.Stderr
	return install.Output()
}()

func TestHAMCPSwitchesALight(t *testing.T) {
	rig.Check(t, haMCPFailure)
	const address, path = "192.168.1.10:8086", "/__a_Secret_path__"
	const runInHomeDirectory = "import os; os.chdir(os.environ['HOME']); " // it writes a log below its working directory
	rig.Spawn(t, []string{
		"PYTHONPATH=" + strings.TrimSpace(string(haMCPFolder)), "HOME=" + rig.TempDir(t), "MCP_SECRET_PATH=" + path,
		"HOMEASSISTANT_URL=" + CoreURL, "HOMEASSISTANT_TOKEN=" + home.Owner.Token, "FASTMCP_CHECK_FOR_UPDATES=off",
	}, nil, "/usr/bin/python3", "-S", "-c", runInHomeDirectory+"from ha_mcp.__main__ import main_web; main_web()")
	b := rig.New(t, home.Addon.programs, "--enable-mcp", "--enable-local-mcp").Start().SignIn()
	home.Owner.Do(t, "light.turn_off", rig.Body{"entity_id": "light.bed_light"})
	rig.AwaitListener(t, address)

	added := b.Post("api/mcp/servers", rig.Body{"name": "ha-mcp", "url": "http://" + address + path, "local": true}).Text
	if server := rig.Decode[mcp.McpServer](t, added); server.State != mcp.Ready || strings.Contains(added, path) {
		t.Fatalf("added %.600s", added)
	}
	b.CLI("mcp", "allow", "ha-mcp", "--all").Result()
	b.CLI("mcp", "ask", "ha-mcp", "ha_call_service").Result()
	b.Cloud.Script("light",
		codextest.Call("ha-mcp.ha_call_service", `{"domain": "light", "service": "turn_on", "entity_id": "light.bed_light"}`),
		codextest.Call("ha-mcp.ha_get_state", `{"entity_id": "light.bed_light"}`), codextest.Say("It is on."))
	chat := b.NewChat(nil)
	turn, asked := chat.AcceptAll(chat.Send("light"))
	if len(asked) != 1 || asked[0].Tool != "ha_call_service" {
		t.Errorf("asked %+v", asked)
	}
	home.Owner.AwaitState(t, "light.bed_light", "on")
	contains(t, "the state", turn.Last(transcript.Tool).Text, `"state":"on"`, "Bed Light")
}
