package e2e

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/api"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/sandbox"
)

func ready(v rig.View) bool  { return v.Health.Ready }
func asleep(v rig.View) bool { return v.Health.Codex == "asleep" }

// useBwrap puts a script first on the server's PATH as bubblewrap. $real in it is the bundled one.
func useBwrap(t *testing.T, b *rig.Bridge, script string) {
	dir := rig.TempDir(t)
	rig.Spawn(t, nil, nil, "cp", filepath.Join(b.Codex, "../../codex-resources/bwrap"), dir+"/real").Result()
	// Another process writes it, or a concurrent fork here could keep it open and make it "busy".
	rig.Spawn(t, nil, strings.NewReader(fmt.Sprintf("#!/bin/sh\nreal=%s/real\n%s\n", dir, script)), "install", "/dev/stdin", dir+"/bwrap").Result()
	b.Env = []string{"PATH=" + dir + ":" + os.Getenv("PATH")}
}

func TestTurnsAreRefusedUntilTheSandboxIsProved(t *testing.T) {
	b := signedIn(t)
	chat := b.NewChat(nil)
	chat.Ask("while all was well")
	b.Stop()

	const complaint = "bwrap: No permissions to create a new namespace"
	mended := filepath.Join(rig.TempDir(t), "mended")
	useBwrap(t, b, fmt.Sprintf(`[ -e %s ] && exec "$real" "$@"; echo '%s' >&2; exit 1`, mended, complaint))
	chat = b.Start().Open(chat.ID)
	health := chat.Await("the verdict", func(v rig.View) bool { return v.Health.Reason == "sandbox_unavailable" }).Health

	failed := slices.DeleteFunc(slices.Clone(health.Checks), func(c sandbox.Check) bool { return c.OK })
	if len(failed) != 1 || failed[0].Name != "namespaces" {
		t.Fatalf("failed checks: %+v, want namespaces alone", failed)
	}
	contains(t, "the check's detail", failed[0].Detail, complaint)
	contains(t, "the message", health.Message, "namespaces")
	status := b.CLI("status", "--json")
	status.Wait()
	printed := rig.Decode[api.Status](t, status.Stdout.String())
	equal(t, "ready", printed.Ready, false)
	equal(t, "reason", printed.Reason, "sandbox_unavailable")

	refusal := b.Do(http.MethodPost, chat.Path+"/messages", rig.Body{"requestId": "refused", "text": "unconfined"}).Refused(http.StatusServiceUnavailable)
	equal(t, "code", refusal.Code, "sandbox_unavailable")
	equal(t, "history", chat.History().Of("answer").Texts(), []string{codextest.DefaultAnswer})
	contains(t, "the export", chat.Export(), "while all was well")

	writeFile(t, mended, "")
	b.Post("api/wake", nil)
	chat.Await("readiness after checking again", ready)
	chat.Ask("mended")
	equal(t, "prompts sent to the model", prompts(b), []string{"while all was well", "mended"})
}

func TestMessageSentDuringAFailingProofNeverRuns(t *testing.T) {
	b := signedIn(t)
	chat := b.NewChat(nil)
	b.Stop()

	verdict := filepath.Join(rig.TempDir(t), "verdict")
	useBwrap(t, b, fmt.Sprintf(`for i in $(/usr/bin/seq 1200); do [ -e %s ] || /bin/sleep 0.05; done; exit 1`, verdict))
	chat = b.Start().Open(chat.ID)
	equal(t, "reason", b.Status().Reason, "starting")
	chat.Send("too early")
	writeFile(t, verdict, "")

	view := chat.Await("the message to be held or failed", func(v rig.View) bool {
		return v.Health.Reason == "sandbox_unavailable" && (v.Chat.Paused != "" || v.Items.Last("end").Status == "failed")
	})
	equal(t, "copies of the message that are kept", len(view.Queue)+len(view.Items.Of("user")), 1)
	equal(t, "prompts sent to the model", prompts(b), nil)
}

func TestCodexSleepsAndOnlyWorkWakesIt(t *testing.T) {
	b := signedIn(t, "--sleep-after", "1s")
	b.Cloud.Script("first", say("Slow ").Hold("slow", "answer."))
	chat := b.NewChat(nil)
	turn := chat.Send("first")
	chat.AwaitText(turn, "answer", "Slow ")
	processes := b.Processes()
	b.Cloud.Release("slow")
	chat.AwaitEnd(turn, "completed")
	chat.Await("Codex to sleep", asleep)
	rig.AwaitExit(t, processes...)

	tab := b.NewChat(rig.Body{"workspace": "another"})
	b.Patch(tab.Path, rig.Body{"mode": "auto"})
	b.Get("api/chats")
	b.Get("api/workspaces")
	b.CLI("chat", "list").Result()
	b.CLI("status").Result()
	contains(t, "the export", chat.Export(), "Slow answer.")
	equal(t, "history", chat.History().Of("answer").Texts(), []string{"Slow answer."})
	status := b.Status()
	equal(t, "Codex", status.Codex, "asleep")
	equal(t, "ready and signed in", status.Ready && status.SignedIn, true)
	equal(t, "models", len(tab.View().Account.Models), len(codextest.DefaultModels))
	equal(t, "processes", len(b.Processes()), 0)

	b.Post("api/wake", nil)
	codex := b.AwaitProcess("codex", "app-server")
	rig.AwaitExit(t, codex)

	chat.Ask("second")
	contains(t, "what the model remembers", string(lastRequest(t, b, "second").Body), "Slow answer.")
}

func TestCodexStaysAwakeThroughAQuietTurn(t *testing.T) {
	b := signedIn(t, "--sleep-after", "200ms")
	b.Cloud.Script("be quiet", run("sleep 1; echo rested"), say("Done."))
	turn := b.NewChat(rig.Body{"mode": "auto"}).Ask("be quiet")
	equal(t, "output", turn.Last("command").Text, "rested\n")
}

func TestCodexKeepsItsLogsAndCachesOutOfTheDataFolder(t *testing.T) {
	b := signedIn(t)
	b.NewChat(nil).Ask("hello")

	var logs []string
	open, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", b.AwaitProcess("codex", "app-server").PID))
	for _, fd := range open {
		if path, _ := os.Readlink(fd); strings.HasPrefix(filepath.Base(path), "logs_") {
			logs = append(logs, path)
		}
	}
	if len(logs) == 0 {
		t.Fatal("Codex has no logs_*.sqlite open: where does it log now?")
	}
	lacks(t, "the paths of Codex's logs", strings.Join(logs, "\n"), b.Data)
	rig.Check(t, filepath.WalkDir(b.Data, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && (strings.HasSuffix(path, ".log") || entry.Name() == "models_cache.json") {
			t.Errorf("%s is on persistent storage", path)
		}
		return err
	}))
	b.Stop()
	equal(t, "the log outlives the server", exists(logs[0]), false)
}
