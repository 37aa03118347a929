package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/workspace"
)

// newProject makes a folder that commands can write, with a repository's hooks folder in it.
func newProject(t *testing.T) string {
	dir := filepath.Join(rig.TempDir(t), "my app")
	writeFile(t, dir+"/.git/hooks/README", "none\n")
	writeFile(t, dir+"/theirs", "untouched\n")
	if os.Geteuid() == 0 {
		for _, name := range []string{".", ".git", ".git/hooks"} {
			rig.Check(t, os.Chown(filepath.Join(dir, name), 60999, 60999))
		}
	}
	return dir
}

func TestAProjectIsWorkedOnInPlaceAndNeverRemoved(t *testing.T) {
	b := signedIn(t, "--default-mode", "auto", "--default-effort", "high", "--default-search=false")
	dir := newProject(t)
	writeFile(t, dir+"/.codex/config.toml", "developer_instructions = \"planted-by-the-project\"\n")
	contains(t, "the new workspace", b.CLI("workspace", "add", dir+"/").Result(), "my app", "auto", "high reasoning", dir, "no web search")
	equal(t, "a new chat's reasoning level", b.NewChat(rig.Body{"workspace": "my app"}).Summary().Effort, "high")
	b.Cloud.Script("work",
		addFile(".git/hooks/post-merge", "planted"),
		run("exec 2>&1; pwd; echo made >made; echo x >.git/hooks/pre-commit; echo x >.git/config; mv .git moved; cat "+b.Path("codex/auth.json")+"; true"), say("Done."))
	chat := b.NewChat(rig.Body{"workspace": "my app", "model": "demo-classic"})
	items := chat.Ask("work")
	contains(t, "the command's output", items.Last("command").Text, dir+"\n", "Read-only", "auth.json: No such file")
	equal(t, "the changes", items.Last("changes").Text, "made")
	for _, name := range []string{".git/hooks/pre-commit", ".git/hooks/post-merge", ".git/config", "moved"} {
		equal(t, "whether there is a "+name, exists(filepath.Join(dir, name)), false)
	}
	sent := lastRequest(t, b, "work")
	lacks(t, "the request", string(sent.Body), `"type":"web_search"`, "planted-by-the-project")
	contains(t, "Codex's configuration", readFile(t, b.Path("codex/config.toml")), dir+"']\ntrust_level = 'untrusted'")

	b.CLI("workspace", "rename", "my app", "other").Result()
	b.CLI("chat", "undo", chat.ID).Result()
	equal(t, "whether the turn's file outlasts Undo", exists(dir+"/made"), false)

	b.CLI("workspace", "set", "other", "--git", "--search").Result()
	b.Cloud.Script("commit", run("echo x >.git/HEAD"), say("Done."))
	chat.Ask("commit")
	equal(t, "what is written after the opt-in", readFile(t, dir+"/.git/HEAD"), "x\n")
	contains(t, "the request", string(lastRequest(t, b, "commit").Body), `"type":"web_search"`)

	rig.Check(t, os.Rename(dir, dir+".real"))
	rig.Check(t, os.Symlink(b.Path("codex"), dir))
	path := "api/workspaces/" + workspace.Token("other")
	equal(t, "a folder swapped for a link", b.Do(http.MethodGet, path+"/files", nil).Refused(http.StatusConflict).Code, "workspace_not_folder")
	contains(t, "its turn", chat.AwaitEnd(chat.Send("again"), "failed").String(), "leads through a link")
	rig.Check(t, os.Remove(dir))
	rig.Check(t, os.Rename(dir+".real", dir))

	b.CLI("workspace", "delete", "other", "--yes").Result()
	lacks(t, "the list", b.CLI("workspace", "list").Result(), "other")
	equal(t, "the project's file", readFile(t, dir+"/theirs"), "untouched\n")
	info, err := os.Stat(dir + "/theirs")
	rig.Check(t, err)
	equal(t, "its owner", int(info.Sys().(*syscall.Stat_t).Uid), os.Geteuid())
}

func TestNetworkAndToolchainsAreOptInsOfOneWorkspace(t *testing.T) {
	b := signedIn(t)
	var visits atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits.Add(1) }))
	defer server.Close()
	tools := rig.TempDir(t)
	writeFile(t, tools+"/bin/compile", "#!/bin/sh\necho compiled\n")
	rig.Check(t, os.Chmod(tools, 0o777))
	address := strings.Replace(server.Listener.Addr().String(), ":", "/", 1)
	try := fmt.Sprintf(`compile; touch %s/written; ls %s; bash -c 'exec 3<>/dev/tcp/%s && printf "GET / HTTP/1.0\r\n\r\n" >&3 && cat <&3'; true`,
		tools, b.Path("codex/auth.json"), address)

	tries := 0
	check := func(what, output string, network, toolchain bool) {
		t.Helper()
		equal(t, what+": the network and the toolchain, in "+output, []bool{visits.Swap(0) == 1, strings.Contains(output, "compiled")}, []bool{network, toolchain})
		contains(t, what, output, "auth.json': No such file")
		equal(t, what+": whether the toolchain was written", exists(tools+"/written"), false)
	}
	command := func(chat *rig.Chat) string {
		tries++
		prompt := fmt.Sprint("try ", tries)
		b.Cloud.Script(prompt, run("exec 2>&1; "+try).InCodeMode(), say("Done."))
		return chat.Ask(prompt).Last("command").Text
	}
	b.CLI("workspace", "add", newProject(t), "--name", "app", "--mode", "auto").Result()
	chat := b.NewChat(rig.Body{"workspace": "app"})
	check("a command at first", command(chat), false, false)
	shell := chat.OpenTerminal()
	check("a terminal at first", shell.Run(try), false, false)
	contains(t, "a terminal's write to .git", shell.Run("touch .git/hooks/x"), "Read-only")
	path := "api/workspaces/" + workspace.Token("app")
	equal(t, "a change under an open terminal", b.Do(http.MethodPatch, path, rig.Body{"network": true}).Refused(http.StatusConflict).Code, "busy")
	closeShell := func() {
		shell.Type("exit\r")
		shell.AwaitEnd()
	}
	closeShell()

	b.CLI("workspace", "set", "app", "--network", "--read", tools).Result()
	check("a command after the opt-in", command(chat), true, true)
	shell = chat.OpenTerminal()
	check("a terminal after the opt-in", shell.Run(try), true, true)
	closeShell()
	check("Observe mode", command(b.NewChat(rig.Body{"workspace": "app", "mode": "observe"})), false, true)
	check("another workspace", command(b.NewChat(rig.Body{"mode": "auto"})), false, false)

	b.CLI("workspace", "set", "app", "--network=false", "--read", "").Result()
	check("a command after it is taken back", command(chat), false, false)
}
