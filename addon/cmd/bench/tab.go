package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"

	"codexbridge/addon/e2e/rig"
)

// A tab is the panel in Chromium, which panel/bench drives.
type tab struct {
	bench
	orders  *json.Encoder
	replies *json.Decoder
}

func (b bench) openTab(bridge *rig.Bridge) tab {
	url, code := rig.ParseLink(b, bridge.CLI("pair").Result())
	cmd := exec.Command("npm", "run", "--silent", "bench", url+"/#pair="+code)
	cmd.Dir, cmd.Stderr = filepath.Join(rig.Checkout(b), "panel"), os.Stderr
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	rig.Check(b, cmd.Start())
	b.Cleanup(func() {
		in.Close()
		cmd.Wait()
	})
	return tab{b, json.NewEncoder(in), json.NewDecoder(out)}
}

// measure runs one of the measures of panel/bench/main.ts, and returns its figures by name.
func (t tab) measure(name string, input any) (figures map[string]float64) {
	rig.Check(t, t.orders.Encode([]any{name, input}))
	if err := t.replies.Decode(&figures); err != nil {
		t.Fatalf("the browser could not measure %s %.300v: %v", name, input, err)
	}
	return figures
}

// A step is a verb of panel/bench/steps.ts, a Playwright selector or an address, and perhaps a text.
type step []string

func visit(hash string) step          { return step{"visit", hash} }
func see(selector string) step        { return step{"see", selector} }
func click(selector string) step      { return step{"click", selector} }
func fill(selector, text string) step { return step{"fill", selector, text} }

func labelled(label string) string { return `[aria-label^="` + label + `"]` }
func menuItem(text string) string  { return `[role=menuitem]:has-text("` + text + `")` }
