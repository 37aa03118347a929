package terminal

import (
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"codexbridge/bridge/codex"
	"codexbridge/bridge/feed"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/store"
	"codexbridge/bridge/transcript"
	"codexbridge/bridge/workspace"
)

func TestMain(m *testing.M) {
	sandbox.Dispatch()
	os.Exit(m.Run())
}

type readiness struct {
	hub    feed.Hub
	health atomic.Pointer[codex.Health]
}

func (r *readiness) Health() codex.Health             { return *r.health.Load() }
func (r *readiness) Watch(reader *feed.Reader) func() { return r.hub.Join("", reader, "health", nil) }

func (r *readiness) set(health codex.Health) {
	r.health.Store(&health)
	r.hub.Publish("", "health", nil)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newService has a real sandbox, and a chat named "chat".
func newService(t *testing.T, idle, detached time.Duration) (*Service, *readiness) {
	t.Parallel()
	binaries, _ := filepath.Glob("../../addon/codex/node_modules/@openai/codex-linux-*/vendor/*/bin/codex")
	if len(binaries) == 0 {
		t.Fatal("the pinned Codex, with its bubblewrap, is missing: run `make build`")
	}
	binary, _ := filepath.Abs(binaries[0])
	box := &sandbox.Sandbox{ShimDir: t.TempDir()}
	if os.Geteuid() == 0 {
		box.User = 60998
	}
	check(t, box.Install(binary))
	db, err := store.Open(t.TempDir() + "/db")
	check(t, err)
	t.Cleanup(func() { db.Close() })
	chats, err := transcript.Open(db, t.TempDir())
	check(t, err)
	_, err = chats.Create(transcript.Chat{ID: "chat", Workspace: workspace.Default, Mode: transcript.Edit})
	check(t, err)
	proof := new(readiness)
	proof.set(codex.Health{Ready: true})
	s := &Service{
		Sandbox: box, Guard: new(sandbox.Guard), Readiness: proof, Workspaces: &workspace.Folders{Dir: t.TempDir(), User: box.User},
		Transcripts: chats, Changed: func() {}, IdleLimit: idle, DetachedLimit: detached,
	}
	t.Cleanup(func() { s.Run(t.Context()) })
	return s, proof
}

func attach(t *testing.T, s *Service) *Client {
	t.Helper()
	opened, err := s.Open("chat", TerminalSize{})
	check(t, err)
	client, err := s.Attach(opened.ID)
	check(t, err)
	return client
}

func expectEnd(t *testing.T, client *Client, code string) {
	t.Helper()
	for {
		if _, event := client.Next(); event.Ended != nil && event.Ended.Code != code {
			t.Fatalf("it ended with %+v, not as %s", event.Ended, code)
		} else if event.Ended != nil {
			return
		}
	}
}

func TestOnlyAProvedSandboxHasTerminals(t *testing.T) {
	s, proof := newService(t, time.Hour, time.Hour)
	for _, reason := range []codex.Reason{codex.Starting, codex.SandboxUnavailable, codex.CodexUnavailable} {
		proof.set(codex.Health{Reason: reason})
		_, err := s.Open("chat", TerminalSize{})
		if p, _ := errors.AsType[*problem.Problem](err); p == nil || p.Code != string(reason) {
			t.Errorf("while %s, opening gave %v", reason, err)
		}
	}
	proof.set(codex.Health{Ready: true})
	client := attach(t, s)
	proof.set(codex.Health{Reason: codex.SandboxUnavailable})
	expectEnd(t, client, string(codex.SandboxUnavailable))
}

func TestIdleTerminalEnds(t *testing.T) {
	s, _ := newService(t, 300*time.Millisecond, time.Hour)
	expectEnd(t, attach(t, s), "idle")
}

func TestTerminalThatNobodyReturnsToEnds(t *testing.T) {
	s, _ := newService(t, time.Hour, 300*time.Millisecond)
	client := attach(t, s)
	if client.shell.detached.Stop() {
		t.Error("it would end with a client attached")
	}
	client.Leave()
	<-client.shell.gone
	if open := s.List(); len(open) > 0 {
		t.Errorf("still open: %v", open)
	}
}

func TestSilentJobCountsAsStirring(t *testing.T) {
	s, _ := newService(t, time.Hour, time.Hour)
	client := attach(t, s)
	await := func(what string, done func() bool) {
		for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("gave up waiting for %s", what)
			}
		}
	}
	await("the first prompt", client.shell.resting)
	check(t, client.Type([]byte("sleep 600 &\r")))
	await("the job", func() bool { return sandbox.Programs(client.shell.cmd.Process.Pid) > ownPrograms })
	for range 3 {
		if !s.Stirred(workspace.Default) || s.Stirred("other") {
			t.Fatal("a job in the background must count, in its own workspace")
		}
	}
	check(t, client.Type([]byte("kill %1\r")))
	await("rest", func() bool { return !s.Stirred(workspace.Default) })
}
