//go:build system

package desktop

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/sandbox"
)

// A claudeBridge has real Claude Code behind it, and nobody signed in to ChatGPT.
type claudeBridge struct {
	*rig.Bridge
	model        *anthropic
	binary, home string
	user         sandbox.User
}

func startClaude(t *testing.T) *claudeBridge {
	t.Parallel()
	found, _ := filepath.Glob(filepath.Join(rig.Checkout(t), "addon/e2e/desktop/counterpart/claude/node_modules/@anthropic-ai/claude-code-*/claude"))
	if len(found) == 0 {
		t.Fatal("Claude Code is missing: run `make test-desktop`")
	}
	b := &claudeBridge{model: startAnthropic(t), binary: found[0], home: rig.TempDir(t)}
	b.Bridge = rig.New(t, programs, "--enable-claude", "--claude", b.binary)
	b.Env = []string{
		"HOME=" + b.home, "CLAUDE_CONFIG_DIR=" + b.home + "/.claude", "ANTHROPIC_BASE_URL=" + b.model.URL, "ANTHROPIC_API_KEY=key", "ANTHROPIC_AUTH_TOKEN=",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_MAX_RETRIES=0",
		"CODEX_BRIDGE_HOME_TOKEN=hush", "OPENAI_API_KEY=hush", "SUPERVISOR_TOKEN=hush",
	}
	if os.Geteuid() == 0 {
		b.home, b.user = b.Path("claude"), 60999
	}
	b.Start()
	return b
}

// chat makes a Claude Code chat, and returns it with its workspace's folder.
func (b *claudeBridge) chat(workspace string) (*rig.Chat, string) {
	return b.NewChat(rig.Body{"provider": "claude", "workspace": workspace}), b.Path("workspaces", workspace)
}

// inTerminal runs Claude Code by itself, as its user would.
func (b *claudeBridge) inTerminal(t *testing.T, dir, prompt string, args ...string) {
	t.Helper()
	rig.Check(t, b.user.Own(dir))
	cmd := b.user.Command(t.Context(), []string{dir, b.home, filepath.Dir(b.binary)}, b.binary, append(args, "--print")...)
	if cmd.Path != b.binary { // it goes by way of the running program, which has to be the bridge
		cmd.Path = programs.Bridge
	}
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(prompt)
	cmd.Env = append(b.Env[2:7:7], "HOME="+b.home, "PATH=/usr/bin:/bin")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("claude: %v\n%s", err, output)
	}
}

func furnish(t *testing.T, dir, script string) {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("no %q in:\n%.3000s", part, text)
		}
	}
}

func absent(t *testing.T, dir, pattern string) {
	t.Helper()
	if found, _ := filepath.Glob(filepath.Join(dir, pattern)); found != nil {
		t.Fatalf("there should be no %v", found)
	}
}
