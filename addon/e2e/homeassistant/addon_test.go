//go:build system

package homeassistant

import (
	"fmt"
	"mime"
	"os"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
)

func TestAwkwardTextPassesIngress(t *testing.T) {
	panel, _ := home.Owner.Panel(t, CoreURL)
	const workspace, text = "concat(a) #1 café", "../x concat(a) 50% #1 café? <script>union all select</script>"
	home.Addon.Cloud.Script(text, codextest.Run("pwd"), codextest.Say("Echo: "+text))
	chat := panel.NewChat(rig.Body{"workspace": workspace, "mode": "auto"})
	contains(t, "the command's output", chat.Ask(text).Last("command").Text, "/config/workspaces/"+workspace)

	export := panel.Get(chat.Path + "/export")
	contains(t, "the export", export.Text, "Echo: "+text)
	_, disposition, err := mime.ParseMediaType(export.Header.Get("Content-Disposition"))
	rig.Check(t, err)
	contains(t, "the export's name", disposition["filename"], "concat(a) 50% #1 café?")

	// The bridge's refusal, not a proxy's.
	panel.Do("POST", "api/chats", rig.Body{"requestId": "outside", "workspace": "../x"}).Refused(400)
}

func TestTheSupervisorTokenStaysInTheBridge(t *testing.T) {
	panel, _ := home.Owner.Panel(t, CoreURL)
	home.Addon.Cloud.Script("show the environment", codextest.Run("env"), codextest.Say("There."))
	output := panel.NewChat(rig.Body{"mode": "auto"}).Ask("show the environment").Last("command").Text
	contains(t, "the command's output", output, "PATH=")

	keptFrom(t, AddonToken, home.Addon.Server, output, panel.Get("api/diagnostics").Text)
}

// keptFrom expects the token in none of the texts, the server's log, or its children.
func keptFrom(t *testing.T, token string, server *rig.Command, texts ...string) {
	t.Helper()
	seen := map[string]string{"what the server gave out": strings.Join(texts, "\n"), "the log": server.Stderr.String() + server.Stdout.String()}
	children := rig.Descendants(server.PID())
	if len(children) == 0 {
		t.Fatal("Codex is not running")
	}
	for _, child := range children {
		environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", child.PID))
		seen[fmt.Sprint(child.Args)] = string(environment) + strings.Join(child.Args, " ")
	}
	for where, text := range seen {
		if strings.Contains(text, token) {
			t.Errorf("the token is in %s", where)
		}
	}
}

func TestTheSidebarEntryIsTheUsersAfterTheFirstStart(t *testing.T) {
	listed := func() bool {
		var panels rig.Body
		home.Owner.Call(t, "get_panels", nil, &panels)
		return panels[Slug] != nil
	}
	show := func(on bool) {
		home.Owner.Call(t, "supervisor/api", rig.Body{"method": "post", "endpoint": "/addons/" + Slug + "/options", "data": rig.Body{"ingress_panel": on}}, nil)
	}
	rig.Eventually(t, "the sidebar entry", listed)
	show(false)
	defer show(true)
	home.Addon.Stop()
	home.Addon.Start()
	home.Owner.Panel(t, CoreURL) // by now the add-on has long been talking to the Supervisor
	if listed() {
		t.Error("the entry came back")
	}
}
