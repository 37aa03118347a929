package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"

	"codexbridge/addon/e2e/internet"
	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/transcript"
)

// browser runs this group again in a network of its own, since the browser loads only public addresses.
func (b bench) browser() {
	const inside = "BENCH_BROWSER"
	if os.Getenv(inside) != "" {
		internet.Main(func(t rig.T, web *internet.Internet) int {
			bench{T: t, programs: b.programs}.browse(web)
			return 0
		})
	}
	self, err := os.Executable()
	rig.Check(b, err)
	cmd := exec.Command(self, "browser")
	cmd.Env, cmd.Stderr = append(os.Environ(), inside+"=1"), os.Stderr
	table, err := cmd.Output()
	rig.Check(b, err)
	fmt.Print(string(table[strings.LastIndex(string(table), "---|\n")+5:])) // less its heading
}

func (b bench) browse(web *internet.Internet) {
	web.Serve(b, internet.Public, "shop.example", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, `<!doctype html><title>Shop</title><input><select><option>a<option>b</select><button>Press</button>`)
		for n := range map[string]int{"/": 20, "/large": 20_000}[r.URL.Path] {
			fmt.Fprintf(w, `<p>Article %d, with <a href="/%[1]d">a link</a>`, n)
		}
	}))
	actions := []struct {
		name, tool, arguments string
		target                float64
	}{
		{"first page, isolation proved", "open", `{"url":"http://shop.example"}`, 1000},
		{"next page", "navigate", `{"url":"http://shop.example"}`, 200},
		{"inspect", "inspect", `{}`, 50},
		{"type", "type", `{"element":"input","text":"some words"}`, 100},
		{"select", "select", `{"element":"select","options":["b"]}`, 100},
		{"click", "click", `{"element":"button"}`, 100},
		{"screenshot", "screenshot", `{}`, 300},
		{"PDF", "pdf", `{}`, 300},
		{"load 20,000 links", "navigate", `{"url":"http://shop.example/large"}`, 3000},
		{"inspect 20,000 links", "inspect", `{}`, 100},
		{"screenshot 10,000 pixels high", "screenshot", `{"fullPage":true}`, 3000},
		{"close", "close", `{}`, 200},
	}
	bridge := b.signedIn("--enable-browser")
	pid, chat := bridge.Server.PID(), bridge.NewChat(rig.Body{"mode": "auto"})
	chat.Ask("hello")
	heap := func() float64 { return b.sum(pid, "status", "RssAnon:") / 1024 }
	before := heap()
	var steps []codextest.Step
	for _, action := range actions {
		steps = append(steps, codextest.Call("browser."+action.tool, action.arguments))
	}
	bridge.Cloud.Script("browse", steps...)
	times := make([][]float64, len(actions))
	for range 5 {
		turn := chat.Send("browse")
		calls := func(v rig.View) rig.Items { return v.Items.Turn(turn).Of(transcript.Tool) }
		for i := range actions {
			chat.Await("a call", func(v rig.View) bool { return len(calls(v)) > i })
			began := time.Now()
			call := calls(chat.Await("its end", func(v rig.View) bool { return calls(v)[i].Status != transcript.Running }))[i]
			if times[i] = append(times[i], ms(time.Since(began))); call.Status != transcript.Completed {
				b.Fatalf("%s: %s", actions[i].name, call.Text)
			}
		}
		chat.AwaitEnd(turn, transcript.Completed)
	}
	for i, action := range actions {
		atMost("Browser: "+action.name, "%.0f ms", median(times[i]), action.target)
	}
	time.Sleep(time.Second)
	atMost("Browser: bridge RSS after five sessions", "%.1f MiB", b.rss(pid), 22)
	atMost("Browser: growth of its own memory over them", "%.1f MiB", heap()-before, 2)
	left := 0.0
	for _, p := range bridge.Processes() {
		if strings.Contains(p.Args[0], "chromium") {
			left += b.rss(p.PID)
		}
	}
	atMost("Browser: Chromium's RSS between sessions", "%.0f MiB", left, 0)
}
