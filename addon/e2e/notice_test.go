package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/task"
)

func addChannel(t *testing.T, b *rig.Bridge, secrets string, args ...string) *rig.Command {
	t.Helper()
	return rig.Spawn(t, nil, strings.NewReader(secrets), append([]string{b.Bridge, "--data", b.Data, "notice", "add"}, args...)...)
}

func TestNoticesFromTheCommandLine(t *testing.T) {
	b := prepared(t).Start()
	ntfy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer tk_right" {
			http.Error(w, `{"error":"forbidden"}`, http.StatusForbidden)
			return
		}
		io.WriteString(w, `{"id":"1"}`)
	}))
	defer ntfy.Close()
	refused := func(c *rig.Command, cause string) {
		t.Helper()
		equal(t, "the exit code", c.Wait(), 1)
		contains(t, "the error", c.Stderr.String(), cause)
	}

	equal(t, "the id", addChannel(t, b, ntfy.URL+"/hidden\ntk_wrong", "ntfy", "--name", "My phone").Result(), "my-phone\n")
	refused(b.CLI("notice", "test", "my-phone"), "403: forbidden")
	addChannel(t, b, "\ufeff"+ntfy.URL+"/hidden \r\n\r\ntk_right\r\n", "ntfy", "--name", "my-phone", "--replace").Result()
	b.CLI("notice", "test", "My phone").Result()
	refused(b.CLI("notice", "settings", "--waiting", "list"), `no destination named "list"`)
	b.CLI("notice", "settings", "--waiting", "my phone, ", "--delay", "2m").Result()
	refused(b.CLI("notice", "settings", "--delay", "1500ms"), "whole seconds")

	b.Stop()
	b.Start()
	shown := b.CLI("notice", "settings").Result() + b.CLI("notice", "status").Result() + b.CLI("notice", "list").Result()
	contains(t, "what is shown", shown, "go to: my-phone\n", "After: 2m0s", "failed", "sent", "my-phone  ntfy  127.0.0.1")
	lacks(t, "what is shown", shown+b.Get("api/notices").Text+b.Get("api/notices/destinations").Text, "hidden", "tk_")
	b.CLI("notice", "remove", "My phone").Result()
	contains(t, "the settings", b.CLI("notice", "settings").Result(), "go to: nobody")
}

func TestTaskNoticeSurvivesKill(t *testing.T) {
	b := prepared(t).Start()
	var available atomic.Bool
	var published atomic.Value
	ntfy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !available.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		body, _ := io.ReadAll(r.Body)
		published.Store(string(body))
		io.WriteString(w, `{"id":"1"}`)
	}))
	defer ntfy.Close()
	equal(t, "the id", addChannel(t, b, ntfy.URL+"/topic", "ntfy", "--name", "Anna's phone").Result(), "annas-phone\n")
	saved := saveTask(t, b, "check the ferns", "--notify", "always", "--send-to", "Anna's phone", "--send-text")
	saved.start().await(task.Failed) // nobody is signed in

	b.Kill()
	available.Store(true)
	b.Start()
	rig.Eventually(t, "the delivery", func() bool { return strings.Contains(b.Get("api/notices").Text, `"status":"sent"`) })
	contains(t, "the message", published.Load().(string), "A scheduled task failed.", "Not signed in")

	b.CLI("notice", "remove", "Anna's phone").Result()
	contains(t, "the task list", b.CLI("task", "list").Result(), "channel annas-phone was removed")
	contains(t, "the task", b.CLI("task", "show", saved.id).Result(), "Problem:", "channel annas-phone was removed")
}

func TestAHomeURLNeedsAToken(t *testing.T) {
	server := prepared(t, "--home-url", "127.0.0.1:1").Serve()
	equal(t, "the exit code", server.Wait(), 1)
	contains(t, "the error", server.Stderr.String(), "CODEX_BRIDGE_HOME_TOKEN", "long-lived access token")
}
