package imagetest

import (
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/browser"
	"codexbridge/bridge/codex/codextest"
)

// Two hosts that exist only in a device's network: one looks public, the other private.
const (
	shopAddress   = "93.184.216.2"
	routerAddress = "192.168.77.2"
	webHosts      = shopAddress + " shop.example\n" + routerAddress + " router.example\n"
)

// WithTools switches the browser and the workers on, and makes room for them.
func (d *Device) WithTools() *Device {
	d.MemoryCap = 1 << 30
	for _, option := range []string{"enable_browser", "enable_mcp", "enable_stdio_mcp"} {
		d.Options[option] = true
	}
	return d
}

func (d *Device) serve(address string, handler http.HandlerFunc) {
	server := &http.Server{Handler: handler}
	d.t.Cleanup(func() { server.Close() })
	rig.Check(d.t, d.inNetwork(func() error {
		listener, err := net.Listen("tcp", address+":80")
		if err == nil {
			go server.Serve(listener)
		}
		return err
	}))
}

func awaitBrowser(t rig.T, data string) (status browser.BrowserStatus) {
	Await(t, "the browser's checks", func() bool {
		status = rig.Decode[browser.BrowserStatus](t, call(t, socket(data), http.MethodGet, "browser", nil))
		return status.State != browser.Checking
	})
	return status
}

// CheckBrowser has the model fill in a form and take pictures, and looks at Chromium from outside meanwhile.
func (c *Container) CheckBrowser() {
	t := c.t
	t.Helper()
	status := awaitBrowser(t, c.Data)
	if status.State != browser.On || strings.Contains(fmt.Sprint(status.Checks), "apparmor-browser") != (c.profile != "") {
		t.Fatalf("the browser's status is %+v", status)
	}

	var reached atomic.Bool
	c.serve(routerAddress, func(http.ResponseWriter, *http.Request) { reached.Store(true) })
	c.serve(shopAddress, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<!doctype html><title>Thanks, %s</title><img src="http://router.example/"><form method=post><input name=who><button>Send</button></form>`, r.PostFormValue("who"))
	})
	const prompt = "order something"
	chat := c.NewChat("web", "auto")
	client := chat.Send(prompt,
		codextest.Call("browser.open", `{"url":"http://shop.example","timeout":30}`),
		codextest.Call("browser.type", `{"element":"input","text":"Ada","timeout":30}`),
		codextest.Call("browser.click", `{"element":"button","timeout":30}`),
		codextest.Call("browser.screenshot", `{}`),
		codextest.Call("browser.pdf", `{}`),
		codextest.Wait("seen"))
	var request codextest.Request
	Await(t, "the browser's actions", func() bool {
		request, _ = c.Cloud.LastRequest(prompt)
		return len(request.Outputs) == 5 || !client.Running()
	})
	Contains(t, strings.Join(request.Outputs, "\n"), "Refused to connect to router.example:80", "Title: Thanks, Ada", "Took a screenshot", "Made a PDF")
	Contains(t, string(request.Body), "data:image/png;base64,")
	chromium := slices.DeleteFunc(rig.Descendants(c.main.PID()), func(p rig.Process) bool { return !strings.HasPrefix(p.Args[0], "/usr/lib/chromium/") })
	if len(chromium) == 0 {
		t.Fatalf("Chromium is not running")
	}
	c.checkConfined(chromium[0], 1002, "browser", "/tmp/profile")
	if c.Cloud.Release("seen"); !chat.Finish(client) || reached.Load() {
		t.Fatalf("the turn failed, or the private host was reached (%t): %s", reached.Load(), &client.Stderr)
	}
	rig.AwaitExit(t, chromium...)
}
