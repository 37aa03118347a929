//go:build system

package browser_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/browser"
	"codexbridge/bridge/egress"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/tools"
)

var box sandbox.Sandbox

func TestMain(m *testing.M) {
	sandbox.Dispatch()
	if err := rig.Run(func(t rig.T) {
		if box.ShimDir = rig.TempDir(t); os.Geteuid() == 0 {
			box.User = 60998
		}
		rig.Check(t, box.Install(rig.PinnedCodex(t)))
		m.Run()
	}); err != nil {
		panic(err)
	}
}

// A site is a service whose whole web is one server, under every name that ends in .test.
type site struct {
	*browser.Service
	*http.ServeMux
}

func newSite(t *testing.T) site {
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	options := browser.Options{
		Sandbox: &box, Bwrap: box.Bubblewrap(), Changed: func() {},
		Places: sandbox.Places{State: rig.TempDir(t), CodexHome: rig.TempDir(t), Run: rig.TempDir(t), Workspaces: rig.TempDir(t)},
		Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			if !strings.HasSuffix(address, ".test:80") {
				return nil, problem.New(problem.Forbidden, egress.Refused, "not a test's")
			}
			return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
		},
	}
	return site{browser.New(options), mux}
}

// verdict waits for the checks under way.
func (s site) verdict(t *testing.T) browser.BrowserStatus {
	rig.Eventually(t, "the browser's checks", func() bool { return s.Status().State != browser.Checking })
	return s.Status()
}

func (s site) run(t *testing.T) site {
	done := make(chan struct{})
	go func() { s.Run(t.Context()); close(done) }()
	t.Cleanup(func() { <-done })
	return s
}

func (s site) page(path, html string) {
	s.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, "<!doctype html>", html)
	})
}

// A model calls the tools of one turn.
type model struct {
	*tools.Turn
	t    *testing.T
	site site
	stop context.CancelFunc
}

func (s site) turn(t *testing.T) model {
	t.Helper()
	if status := s.verdict(t); status.State != browser.On {
		t.Fatal(status.Message)
	}
	life, stop := context.WithCancel(t.Context())
	return model{&tools.Turn{Life: life, FullAuto: true}, t, s, stop}
}

type with = map[string]any

func (m model) call(name string, arguments with) (tools.Result, error) {
	encoded, _ := json.Marshal(arguments)
	for _, server := range m.site.Servers(m.Turn) {
		for _, tool := range server.Tools {
			if tool.Name == name {
				return tool.Run(m.Life, &tools.Call{Turn: m.Turn, Arguments: encoded})
			}
		}
	}
	return tools.Result{}, fmt.Errorf("%s is not offered", name)
}

// do makes a call that must succeed, and say all of these things.
func (m model) do(name string, arguments with, says ...string) tools.Result {
	m.t.Helper()
	result, err := m.call(name, arguments)
	if err != nil {
		m.t.Fatalf("%s %.200v: %v", name, arguments, err)
	}
	contains(m.t, result.Text, says...)
	return result
}

func (m model) fails(name string, arguments with, says ...string) {
	m.t.Helper()
	result, err := m.call(name, arguments)
	if err == nil {
		m.t.Fatalf("%s %.200v succeeded: %s", name, arguments, result.Text)
	}
	contains(m.t, err.Error(), says...)
}

func (m model) open(path string, says ...string) {
	m.t.Helper()
	m.do("open", with{"url": "http://site.test" + path, "timeout": 30}, says...)
}

func (m model) visit(path string, says ...string) {
	m.t.Helper()
	m.do("navigate", with{"url": "http://site.test" + path, "timeout": 30}, says...)
}

func (m model) read(says ...string) string {
	m.t.Helper()
	return m.do("inspect", with{}, says...).Text
}

// reference finds the control with this name in what inspect has said.
func (m model) reference(page, name string) string {
	m.t.Helper()
	match := regexp.MustCompile(`\[(e\d+) [^:]+: ` + regexp.QuoteMeta(name)).FindStringSubmatch(page)
	if match == nil {
		m.t.Fatalf("no control is named %q in:\n%s", name, page)
	}
	return match[1]
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.3000s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q should not be in:\n%.3000s", part, text)
		}
	}
}
