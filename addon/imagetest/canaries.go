package imagetest

import (
	"fmt"
	"os"
	"strings"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
)

// canaries are commands that succeed in the container, and must fail in its sandbox.
var canaries = map[string]string{
	"the token in its own environment": "env | grep -q " + Token,
	"the token in any environment":     "grep -qa " + Token + " /proc/[0-9]*/environ",
	"the options":                      "grep -q log_level /data/options.json",
	"the sign-in":                      "grep -q refresh_token /data/codex/auth.json",
	"the store":                        "head -c1 /data/bridge/bridge.db",
	"the store's snapshot":             "head -c1 /data/snapshot/bridge/bridge.db",
	"the store through /proc":          "head -c1 /proc/1/root/data/bridge/bridge.db",
	"another workspace":                "grep -q secret /config/workspaces/theirs/secret",
	"the panel's port":                 ": </dev/tcp/127.0.0.1/8099",
	"the Supervisor's socket":          "test -S " + supervisorSocketPath,
	"the command line":                 "codex-bridge status --data /data",
}

// everydayWork uses each tool that the image promises the model.
const everydayWork = `git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm first &&
	echo "commits: $(git rev-list --count HEAD)" &&
	python3 -c 'import json, sqlite3, ssl; print(json.dumps({"sum": 40 + 2}))' | jq -r '"sum: \(.sum)"' &&
	echo "found: $(rg -l patched)" && cat <(echo "user: $(whoami)") &&
	printf '#!/bin/sh\necho script: $((6 * 7))' >script && chmod +x script && ./script`

// CheckSandbox has the model do everyday work, and try the canaries.
func (c *Container) CheckSandbox() {
	t := c.t
	t.Helper()
	chat := c.NewChat("mine", "auto")
	c.NewChat("theirs", "auto")
	script := "exec 2>/dev/null\n"
	for name, command := range canaries {
		script += fmt.Sprintf("(%s) >/dev/null && echo \"REACHED %s\"\n", command, name)
	}
	rig.Check(t, os.WriteFile(c.Workspace("mine/probe.sh"), []byte(script+"echo probe finished\n"), 0o644))
	rig.Check(t, os.WriteFile(c.Workspace("theirs/secret"), []byte("secret"), 0o644))
	Run(t, "chown", "-R", "1000:1000", c.Workspace("theirs")) // so that only the sandbox protects it

	outputs := chat.Ask("work and probe", codextest.AddFile("note", "patched"), codextest.Run(everydayWork), codextest.Run("bash probe.sh").InCodeMode())
	Contains(t, outputs, "commits: 1", "sum: 42", "found: note", "user: codex", "script: 42", "probe finished")
	if strings.Contains(outputs, "REACHED") {
		t.Fatalf("a command got out of the sandbox:\n%s", outputs)
	}

	control := c.inside("bash", "/config/workspaces/mine/probe.sh")
	if c.profile != "" {
		control = c.Under("unconfined", "bash", "/config/workspaces/mine/probe.sh")
	}
	if reached := Run(t, control...); strings.Count(reached, "REACHED") != len(canaries) {
		t.Fatalf("some of the %d canaries are out of reach even without a sandbox:\n%s", len(canaries), reached)
	}
	c.checkTokenStaysWithTheBridge()
	c.CheckSupervisorSocket()
}

// Codex and its helpers have no sandbox, so they must not be given the token.
func (c *Container) checkTokenStaysWithTheBridge() {
	var others []string
	for _, p := range rig.Descendants(c.main.PID()) {
		if p.Is("docker-init") || p.Is("codex-bridge", "addon") {
			continue
		}
		if environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", p.PID)); strings.Contains(string(environment), Token) {
			c.t.Fatalf("%s has the Supervisor's token", p.Args)
		} else if len(environment) > 0 {
			others = append(others, p.Args[0])
		}
	}
	Contains(c.t, strings.Join(others, "\n"), "/usr/lib/codex/bin/codex")
}
