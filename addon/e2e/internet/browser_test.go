//go:build system

package internet_test

import (
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"codexbridge/addon/e2e/internet"
	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/browser"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/transcript"
)

// browsing is a bridge whose browser has come to a verdict.
type browsing struct {
	*rig.Bridge
	status browser.BrowserStatus
}

func startBrowsing(t *testing.T, path string, flags ...string) browsing {
	b := browsing{Bridge: rig.New(t, programs, flags...)}
	b.Env = []string{"PATH=" + path}
	b.Start().SignIn()
	rig.Eventually(t, "the browser's checks", func() bool {
		b.status = rig.Decode[browser.BrowserStatus](t, b.Get("api/browser").Text)
		return b.status.State != browser.Checking
	})
	return b
}

// trustingPath leads to a Chromium that accepts this network's certificates. It reads no SSL_CERT_FILE.
func trustingPath(t *testing.T) string {
	real, err := exec.LookPath("chromium-headless-shell")
	rig.Check(t, err)
	text, err := os.ReadFile(web.CAFile)
	rig.Check(t, err)
	block, _ := pem.Decode(text)
	authority, err := x509.ParseCertificate(block.Bytes)
	rig.Check(t, err)
	key, dir := sha256.Sum256(authority.RawSubjectPublicKeyInfo), rig.TempDir(t)
	script := fmt.Sprintf("#!/bin/sh\nexec %s --ignore-certificate-errors-spki-list=%s \"$@\"", real, base64.StdEncoding.EncodeToString(key[:]))
	rig.Check(t, os.WriteFile(dir+"/chromium-headless-shell", []byte(script), 0o755))
	return dir + ":" + os.Getenv("PATH")
}

func (b browsing) chromium() []rig.Process {
	return slices.DeleteFunc(b.Processes(), func(p rig.Process) bool { return !strings.Contains(strings.Join(p.Args, " "), "headless-shell") })
}

// How two tools' descriptions begin.
const opening, typing = "Start a browser session", "Type into a field"

func (b browsing) offered(prompt, tool string) bool {
	request, _ := b.Cloud.LastRequest(prompt)
	return strings.Contains(string(request.Body), tool)
}

// A move is a call of a browser tool, and what the model must be told. A failure's text begins with "!".
type move struct{ tool, arguments, want string }

func goTo(address, want string) move {
	return move{"navigate", fmt.Sprintf(`{"url":%q,"timeout":30}`, address), want}
}

func openAt(address, want string) move { return move{"open", goTo(address, "").arguments, want} }

func movesOf(moves ...move) (steps []codextest.Step) {
	for _, m := range moves {
		steps = append(steps, codextest.Call("browser."+m.tool, m.arguments))
	}
	return steps
}

func (b browsing) play(t *testing.T, chat *rig.Chat, moves ...move) rig.Items {
	t.Helper()
	b.Cloud.Script(t.Name(), append(movesOf(moves...), codextest.Say("Done."))...)
	return b.judge(t, chat.Ask(t.Name()), moves...)
}

func (b browsing) judge(t *testing.T, turn rig.Items, moves ...move) rig.Items {
	t.Helper()
	calls := turn.Of(transcript.Tool)
	request, _ := b.Cloud.LastRequest(t.Name())
	if len(calls) != len(moves) || len(request.Outputs) != len(moves) {
		t.Fatalf("%d calls gave %q, and:\n%s", len(moves), request.Outputs, turn)
	}
	for i, m := range moves {
		want, fails := strings.CutPrefix(m.want, "!")
		if !strings.Contains(request.Outputs[i], want) || fails != (calls[i].Status == transcript.Failed) {
			t.Errorf("%s %s is %s, and said %q; want %q", m.tool, m.arguments, calls[i].Status, request.Outputs[i], m.want)
		}
	}
	return calls
}

func markup(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Connection", "close") // so that each page needs its name looked up
		fmt.Fprint(w, "<!doctype html>", strings.ReplaceAll(text, "WHO", r.PostFormValue("who")))
	}
}

func TestBrowser(t *testing.T) {
	t.Parallel()
	b := startBrowsing(t, trustingPath(t), "--enable-browser")
	if b.status.State != browser.On || len(b.chromium()) > 0 {
		t.Fatalf("the status is %+v, and these run: %v", b.status, b.chromium())
	}
	shop := web.Serve(t, internet.Public, "shop.pages.example", markup(`<title>Hello WHO</title><form method=post><input name=who><button>Send</button></form>`))

	fullAuto := rig.Body{"mode": "auto"} // TestBrowserApprovals covers the other modes

	t.Run("fills in a form and shows pictures", func(t *testing.T) {
		chat := b.NewChat(fullAuto)
		calls := b.play(t, chat,
			openAt("shop.pages.example", "Address: https://shop.pages.example/"),
			move{"inspect", `{}`, "[e1 text field: who] [e2 button: Send]"},
			move{"type", `{"element":"e1","text":"Ada"}`, "Typed into"},
			move{"click", `{"element":"e2"}`, "Title: Hello Ada"},
			move{"screenshot", `{}`, "Took a screenshot"},
			move{"pdf", `{}`, "Made a PDF"})
		for i, media := range map[int]string{4: "image/png", 5: "application/pdf"} {
			if len(calls[i].Images) != 1 || http.DetectContentType([]byte(b.Get(chat.Path+"/images/"+calls[i].Images[0]).Text)) != media {
				t.Errorf("the chat has no %s: %+v", media, calls[i])
			}
		}
		if request, _ := b.Cloud.LastRequest(t.Name()); !strings.Contains(string(request.Body), "data:image/png;base64,") || !b.offered(t.Name(), typing) {
			t.Error("the model was not shown the screenshot, or the tools")
		}
		rig.AwaitExit(t, b.chromium()...)
	})

	t.Run("reaches nothing private", func(t *testing.T) {
		hub := web.Serve(t, internet.Private, "hub.pages.example", markup("private"))
		web.Serve(t, internet.Public, "bounce.pages.example", http.RedirectHandler("https://hub.pages.example/", http.StatusFound))
		web.Serve(t, internet.Public, "nosy.pages.example", markup(`<img src="http://hub.pages.example/"><iframe src="https://hub.pages.example/"></iframe><script>
			const socket = new Promise(done => new WebSocket("ws://hub.pages.example/").onerror = done)
			Promise.allSettled([socket, fetch("http://`+hub.Address.String()+`/")]).then(() => document.body.append("all tried"))</script>`))
		var moved atomic.Bool
		first := web.Serve(t, internet.Public, "moving.pages.example", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			moved.Store(true)
			markup("<title>Still public</title>")(w, r)
		}))
		web.Answer("moving.pages.example", func() []netip.Addr {
			return []netip.Addr{map[bool]netip.Addr{false: first.Address, true: hub.Address}[moved.Load()]}
		})
		const refused = " is refused: only public"
		b.play(t, b.NewChat(fullAuto),
			openAt("http://hub.pages.example/", "!http://hub.pages.example/"+refused),
			goTo("https://"+hub.Address.String(), "!"+refused),
			goTo(b.URL, "!"+refused),
			goTo("http://shop.pages.example:8080/", "!"+refused),
			goTo("http://bounce.pages.example/", "!https://hub.pages.example/"+refused),
			goTo("http://moving.pages.example/", "Still public"),
			goTo("http://moving.pages.example/again", "!"+refused),
			goTo("http://nosy.pages.example/", "Refused to connect to hub.pages.example:80"),
			move{"wait", `{"text":"all tried"}`, "Waited"},
			goTo("http://unknown.pages.example/", "!No address was found for unknown.pages.example"))
		if hub.Connections() > 0 {
			t.Errorf("the private host had %d connections", hub.Connections())
		}
	})

	t.Run("only reads in Plan", func(t *testing.T) {
		moves := []move{openAt("shop.pages.example", "Hello"), {"click", `{"element":"button"}`, "!Plan can read pages"}}
		b.Cloud.Script(t.Name(), append(movesOf(moves...), codextest.Say("Done."))...)
		chat := b.NewChat(rig.Body{"plan": true, "mode": "auto"})
		turn, requests := chat.AcceptAll(chat.Send(t.Name()))
		b.judge(t, turn, moves...)
		if len(requests) != 1 || requests[0].Title != "Open shop.pages.example" {
			t.Errorf("requests = %+v, expected one for the unnamed site", requests)
		}
		if b.offered(t.Name(), typing) || !b.offered(t.Name(), opening) {
			t.Error("Plan is offered the tool that types")
		}
	})

	// hold leaves a turn waiting with a page open.
	hold := func(t *testing.T, then ...move) (chat *rig.Chat, turn string, chromium []rig.Process) {
		b.Cloud.Script(t.Name(), slices.Concat(movesOf(openAt("shop.pages.example", "")), []codextest.Step{codextest.Wait(t.Name())}, movesOf(then...))...)
		chat = b.NewChat(fullAuto)
		turn = chat.Send(t.Name())
		chat.AwaitText(turn, transcript.Tool, "Hello")
		if chromium = b.chromium(); len(chromium) == 0 {
			t.Fatal("Chromium is not running")
		}
		return chat, turn, chromium
	}

	t.Run("survives a crash", func(t *testing.T) {
		moves := []move{openAt("", "Hello"), {"inspect", `{}`, "!the page crashed"}, openAt("shop.pages.example", "Hello")}
		chat, turn, chromium := hold(t, moves[1:]...)
		for _, p := range chromium {
			if strings.Contains(strings.Join(p.Args, " "), "--type=renderer") {
				syscall.Kill(p.PID, syscall.SIGKILL)
			}
		}
		rig.AwaitExit(t, chromium...)
		b.Cloud.Release(t.Name())
		b.judge(t, chat.AwaitEnd(turn, transcript.Completed), moves...)
	})

	t.Run("ends with a stopped turn", func(t *testing.T) {
		chat, _, chromium := hold(t)
		chat.Stop()
		rig.AwaitExit(t, chromium...)
	})

	t.Run("ends with a killed bridge", func(t *testing.T) {
		_, _, chromium := hold(t)
		b.Kill()
		rig.AwaitExit(t, chromium...)
		b.Env = nil
		b.Start()
	})

	t.Run("checks certificates", func(t *testing.T) {
		before := shop.Connections()
		rig.Eventually(t, "the browser's checks", func() bool { return strings.Contains(b.Get("api/browser").Text, `"state":"on"`) })
		b.play(t, b.NewChat(fullAuto), openAt("https://shop.pages.example/", "!its certificate cannot be trusted"))
		if shop.Connections() == before {
			t.Error("the host was never asked for its certificate")
		}
	})
}

func TestChatsWorkWithoutTheBrowser(t *testing.T) {
	t.Parallel()
	for state, flags := range map[browser.BrowserState][]string{browser.Off: nil, browser.Failed: {"--enable-browser"}} {
		b := startBrowsing(t, "/nowhere", flags...)
		b.NewChat(nil).Ask("hello")
		if b.status.State != state || b.offered("hello", opening) {
			t.Errorf("the status is %+v, want %s and no browser for the model", b.status, state)
		}
	}
}
