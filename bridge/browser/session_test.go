//go:build system

package browser_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/browser"
	"codexbridge/bridge/tools"
)

func TestOneSessionAtATimeEachWithAnEmptyProfile(t *testing.T) {
	t.Parallel()
	s := newSite(t).run(t)
	s.page("/", `<script>document.title = "had " + (document.cookie + (localStorage.mark ?? "") || "nothing"); document.cookie = "a=1;max-age=99"; localStorage.mark = "!"</script>`)
	one, other := s.turn(t), s.turn(t)
	one.fails("inspect", with{}, "call open first")
	one.open("/", "had nothing")
	one.visit("/again", "had a=1!")
	other.fails("inspect", with{}, "call open first")
	other.do("close", with{})
	other.fails("open", with{"url": "http://site.test/", "timeout": 0.1}, "another chat is using the browser")
	one.read("had a=1!")

	one.stop()
	other.open("/", "had nothing")
	for range 99 {
		other.read()
	}
	other.fails("inspect", with{}, "limit of 100 actions")
	other.fails("wait", with{"seconds": 1}, "limit of 100 actions")
}

func TestABadPageFailsOnlyItsCall(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Shorten(time.Minute, 400<<20, 16<<20)
	s.page("/{$}", "<title>Fine</title>")
	s.page("/spin", `<button onclick="for (const end = Date.now() + 6e4; Date.now() < end;) { const r = new XMLHttpRequest; r.open('GET', '/never', false); r.send() }">`)
	s.page("/dialogs", `<script>for (let i = 0; i < 500; i++) alert(i)</script>`)
	s.page("/hoard", `<script>held = Array.from({length: 8}, () => new Uint8Array(64 << 20).fill(1))</script><script src=/never></script>`)
	s.page("/stream", `<script src=/large></script>`)
	s.page("/stalled", `<p>Early words</p><script src=/never></script>`)
	s.HandleFunc("/never", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	s.HandleFunc("/large", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, strings.Repeat(" ", 20<<20)) })
	s.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	m := s.run(t).turn(t)

	m.open("/")
	m.fails("navigate", with{"url": "http://site.test/never", "timeout": 0.3}, "did not load within 300ms")
	m.read("Title: Fine")
	m.fails("navigate", with{"url": "http://site.test/stalled", "timeout": 1}, "what has arrived can be inspected")
	m.do("wait", with{"text": "Early words"})
	m.fails("navigate", with{"url": "http://site.test/loop"}, "ERR_TOO_MANY_REDIRECTS")
	m.visit("/spin")
	m.fails("click", with{"element": "button", "timeout": 1}, "the page stopped responding")
	for path, why := range map[string]string{"/dialogs": "flooded", "/hoard": "more memory", "/stream": "more than 16 MiB"} {
		m.fails("open", with{"url": "http://site.test" + path, "timeout": 30}, "session has ended", why)
		m.fails("inspect", with{}, why)
	}
	m.open("/", "Title: Fine")
}

func TestASessionEndsWhenItsTimeIsUp(t *testing.T) {
	t.Parallel()
	s := newSite(t).run(t)
	s.HandleFunc("/", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	m := s.turn(t)
	s.Shorten(2*time.Second, 1<<30, 1<<30)
	m.fails("open", with{"url": "http://site.test/", "timeout": 30}, "reached its limit of")
}

func TestBadArgumentsAreRefusedBeforeTheBrowserStarts(t *testing.T) {
	t.Parallel()
	m := newSite(t).run(t).turn(t)
	long := func(n int) string { return strings.Repeat("é", n) }
	for _, c := range []struct {
		tool      string
		arguments with
		want      string
	}{
		{"open", with{"url": "file://" + t.TempDir()}, "file: addresses are refused"},
		{"open", with{"url": "site.test", "timeout": 31}, "timeout must be from 0 to 30"},
		{"click", with{"element": long(513)}, "512 characters at most"},
		{"click", with{"element": long(512)}, "call open first"},
		{"click", with{"element": " "}, "element is empty"},
		{"click", with{"selector": "a"}, "do not fit"},
		{"type", with{"element": "a", "text": long(8193)}, "8192 characters at most"},
		{"type", with{"element": "a", "text": long(8192)}, "call open first"},
		{"inspect", with{"limit": 32_769}, "limit must be from 0 to 32768"},
		{"inspect", with{"offset": -1}, "offset must be"},
		{"wait", with{"seconds": 10.5}, "from 0 to 10"},
		{"wait", with{}, "give an element"},
		{"screenshot", with{"format": "gif"}, "png or jpeg"},
		{"pdf", with{"paper": "A3"}, "A4 or Letter"},
	} {
		m.fails(c.tool, c.arguments, c.want)
	}
	var outside []string
	for _, tool := range m.site.Servers(m.Turn)[0].Tools {
		if tool.Outside {
			outside = append(outside, tool.Name)
		}
	}
	if want := []string{"open", "navigate", "click", "type", "select"}; !slices.Equal(outside, want) {
		t.Errorf("the tools that reach outside are %s", outside)
	}
}

// Each case puts another Chromium first on the PATH.
func TestNothingIsOfferedUntilEveryCheckPasses(t *testing.T) {
	dir, path := rig.TempDir(t), os.Getenv("PATH")
	real, err := exec.LookPath("chromium-headless-shell")
	rig.Check(t, err)
	t.Setenv("PATH", dir)
	s := newSite(t).run(t)
	for _, c := range []struct{ script, want string }{
		{"", `"chromium" check`},
		{"echo a library is missing >&2", `"start" check, so chats go without it: a library is missing`},
		{`exec ` + real + ` --no-sandbox "$@"`, `"chromium-sandbox" check`},
	} {
		if c.script != "" {
			rig.Check(t, os.WriteFile(filepath.Join(dir, "chromium-headless-shell"), []byte("#!/bin/sh\n"+c.script), 0o755))
			s.Recheck()
		}
		contains(t, s.verdict(t).Message, c.want)
		if servers := s.Servers(&tools.Turn{Life: t.Context()}); len(servers) > 0 || s.Status().State != browser.Failed {
			t.Errorf("the browser is offered, though: %s", s.Status().Message)
		}
	}
	t.Setenv("PATH", path)
	s.Recheck()
	m := s.turn(t)

	t.Setenv("PATH", dir) // each session is checked too
	m.fails("open", with{"url": "site.test"}, `"chromium-sandbox" check`)
	m.fails("open", with{"url": "site.test"}, "not offered")
}
