package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
)

var (
	programs rig.Programs
	relayed  rig.Programs // Codex behind the relay
	pool     *rig.Pool
)

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "codex" {
		os.Exit(relay())
	}
	// Much of each test is waiting, so more of them than cores can run at once.
	flag.Set("test.parallel", fmt.Sprint(min(2*runtime.NumCPU(), 8)))
	rig.Main(func(t rig.T) int {
		build := rig.Build
		if os.Getenv("EXHAUSTIVE") != "" {
			build = rig.BuildRacing
		}
		programs = build(t)
		relayed = programs
		relayed.Codex = installRelay(t, programs.Codex)
		pool = rig.NewPool(t, func(t rig.T) *rig.Bridge {
			b := rig.New(t, programs)
			b.Env = []string{environmentSecret}
			return b
		})
		return m.Run()
	})
}

// prepared marks the test as parallel and gives it a bridge that is not yet started.
func prepared(t *testing.T, flags ...string) *rig.Bridge {
	t.Helper()
	t.Parallel()
	return rig.New(t, programs, flags...)
}

// signedIn is prepared, then started and signed in.
func signedIn(t *testing.T, flags ...string) *rig.Bridge {
	t.Helper()
	return prepared(t, flags...).Start().SignIn()
}

// borrowed is a far cheaper signedIn, for a test that keeps to the terms of rig.Pool.
func borrowed(t *testing.T) *rig.Bridge {
	t.Helper()
	t.Parallel()
	return pool.Lend(t)
}

var contains, lacks = rig.Contains, rig.Lacks

// The steps that most scripts are made of.
var (
	say     = codextest.Say
	think   = codextest.Think
	run     = codextest.Run
	patch   = codextest.Patch
	addFile = codextest.AddFile
	wait    = codextest.Wait
)

// lastRequest returns what the model was last sent for a prompt.
func lastRequest(t *testing.T, b *rig.Bridge, prompt string) codextest.Request {
	t.Helper()
	request, found := b.Cloud.LastRequest(prompt)
	if !found {
		t.Fatalf("the model was never sent %q", prompt)
	}
	return request
}

// remembered lists the person's messages in the history that the model was last sent for a prompt.
func remembered(t *testing.T, b *rig.Bridge, prompt string) (texts []string) {
	t.Helper()
	type part struct{ Text string }
	body := rig.Decode[struct {
		Input []struct {
			Role    string
			Content []part
		}
	}](t, string(lastRequest(t, b, prompt).Body))
	for _, item := range body.Input {
		for _, part := range item.Content {
			if item.Role == "user" && part.Text != "" && !strings.HasPrefix(part.Text, "<") { // Codex's own are in tags
				texts = append(texts, part.Text)
			}
		}
	}
	return texts
}

// killCodex returns once the server has noticed, and all that ran under it has ended.
func killCodex(t *testing.T, b *rig.Bridge) {
	t.Helper()
	crashes := func() int { return strings.Count(b.Server.Stderr.String(), "Codex stopped unexpectedly") }
	processes, before := b.Processes(), crashes()
	rig.Check(t, syscall.Kill(b.AwaitProcess("codex", "app-server").PID, syscall.SIGKILL))
	rig.Eventually(t, "the server to notice", func() bool { return crashes() > before })
	rig.AwaitExit(t, processes...)
}

// killBridge kills the server, starts it again once its Codex has gone too, and opens the chat.
func killBridge(t *testing.T, b *rig.Bridge, chat *rig.Chat) *rig.Chat {
	t.Helper()
	processes := b.Processes()
	b.Kill()
	rig.AwaitExit(t, processes...)
	return b.Start().Open(chat.ID)
}

func switchAccount(b *rig.Bridge) {
	b.Post("api/account/logout", nil)
	b.Cloud.SetAccount(otherAccount)
	b.SignIn()
}

// prompts lists the user message behind each model request so far.
func prompts(b *rig.Bridge) (all []string) {
	for _, request := range b.Cloud.Requests() {
		all = append(all, request.Prompt)
	}
	return all
}

func equal[V any](t *testing.T, what string, got, want V) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%.2000s", what, diff)
	}
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	rig.Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	rig.Check(t, os.WriteFile(path, []byte(content), 0o755))
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	rig.Check(t, err)
	return string(content)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
