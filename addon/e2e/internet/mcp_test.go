//go:build system

package internet_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"codexbridge/addon/e2e/internet"
	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/ask"
	"codexbridge/bridge/mcp"
	"codexbridge/bridge/transcript"
)

func TestTheReferenceServer(t *testing.T) {
	h := startHub(t)
	host := web.Serve(t, internet.Public, "everything.example", everything(t))
	contains(t, "mcp add", h.CLI("mcp", "add", "every-thing", "https://everything.example/mcp").Result(), "Ready.", "deny  get-sum")
	chat := h.NewChat(rig.Body{"mode": "observe"})
	const sum = `every-thing.get-sum {"a": 2, "b": 3}`
	// answered makes a call that asks once, and returns the request and what the model was told.
	answered := func(call string, answer rig.Body) (ask.Request, string) {
		prompt := h.script(call)
		turn := chat.Send(prompt)
		request := chat.AwaitRequest()
		h.Post("api/requests/"+request.ID+"/answer", answer)
		chat.AwaitEnd(turn, transcript.Completed)
		return request, h.told(prompt)
	}

	// Tools start denied, and an existing chat gains one.
	h.withheld(chat, sum)
	h.CLI("mcp", "ask", "every-thing", "get-sum").Result()
	request, told := answered(sum, rig.Body{"decision": "acceptAlways"})
	contains(t, "the request", fmt.Sprint(request.Server, " ", request.Tool, request.Arguments), "every-thing get-sum", `"a": 2`)
	contains(t, "the result", told, "is 5")
	contains(t, "mcp list", h.CLI("mcp", "list").Result(), "https://everything.example ", "1 of ", "Connected.")
	h.call(chat, sum, transcript.Completed, "is 5")

	// Results of each kind.
	h.CLI("mcp", "allow", "every-thing", "--all").Result()
	before := host.Connections()
	kinds := h.script("every-thing.get-tiny-image", `every-thing.get-structured-content {"location": "Chicago"}`, `every-thing.get-sum {"a": "two"}`)
	results := chat.Ask(kinds).Of(transcript.Tool)
	if len(results) != 3 || len(results[0].Images) != 1 {
		t.Fatalf("the chat shows %+v, want three calls and an image in the first", results)
	}
	h.ended(results[0], "an image", kinds, transcript.Completed, "the image")
	h.ended(results[1], "structured content", kinds, transcript.Completed, "humidity")
	h.ended(results[2], "wrong arguments", kinds, transcript.Failed, "validation")
	if opened := host.Connections() - before; opened > 0 {
		t.Errorf("three calls in one session opened %d connections", opened)
	}

	// Forms and links.
	form, told := answered("every-thing.trigger-elicitation-request", rig.Body{"decision": "accept", "content": rig.Body{"name": "Ada"}})
	if form.Kind != ask.Form || len(form.Fields) != 13 || form.Fields[0].Name != "name" {
		t.Errorf("the form is %+v", form)
	}
	contains(t, "the form's result", told, "Name: Ada", "Favorite Integer: 42")
	// The server first fails the call with one link, and asks for another when it is called again.
	const pay = `every-thing.trigger-url-elicitation {"url": "https://pay.example/", "errorPath": true}`
	paid, links := chat.AcceptAll(chat.Send(h.script(pay)))
	if len(links) != 2 || links[0].Kind != ask.Link || links[1].URL != "https://pay.example/" {
		t.Errorf("the links are %+v", links)
	}
	contains(t, "with both opened", paid.Last(transcript.Tool).Text, "completed the URL")
	_, told = answered(pay, rig.Body{"decision": "decline"})
	contains(t, "with the first declined", told, "needs the user to open a page")
	turn := chat.Send(h.script("every-thing.trigger-elicitation-request"))
	chat.AwaitRequest()
	chat.Stop()
	chat.AwaitEnd(turn, transcript.Stopped)
	chat.Await("the form to be withdrawn", func(v rig.View) bool { return len(v.Requests) == 0 })

	// In an unattended run, only what is allowed happens.
	h.CLI("mcp", "ask", "every-thing", "echo").Result()
	prompt := h.script(sum, `every-thing.echo {"message": "unasked"}`, "every-thing.trigger-elicitation-request")
	task := rig.Decode[struct{ ID string }](t, h.Post("api/tasks", rig.Body{"title": "Sum", "workspace": "sums", "instructions": prompt}).Text)
	h.Post("api/tasks/"+task.ID+"/runs", rig.Body{})
	rig.Eventually(t, "the run's calls", func() bool {
		request, _ := h.Cloud.LastRequest(prompt)
		return len(request.Outputs) == 3
	})
	contains(t, "the results", h.told(prompt), "is 5", "not allowed in an unattended run", "declined to provide")
	lacks(t, "the results", h.told(prompt), "unasked", "cancel")

	// Pausing and switching off keep the settings.
	h.CLI("mcp", "pause", "every-thing").Result()
	h.withheld(chat, sum)
	h.CLI("mcp", "resume", "every-thing").Result()
	h.Stop()
	flags := h.Flags
	before = host.Connections()
	h.Flags = nil
	h.withheld(h.Start().Open(chat.ID), sum)
	if kept := h.expect(h.Get(serverPath("every-thing")), mcp.Off); kept.Permitted != kept.ToolCount {
		t.Errorf("%d of %d tools are still on", kept.Permitted, kept.ToolCount)
	}
	contains(t, "the refusal", h.Do(http.MethodPost, serverPath("every-thing")+"/check", nil).Refused(http.StatusConflict).Message, "enable_mcp")
	h.Stop()
	h.Flags = flags
	again := h.Start().Open(chat.ID)
	if again.Ask("hello"); host.Connections() > before {
		t.Error("the server was dialled with no call to make")
	}
	h.call(again, sum, transcript.Completed, "is 5")
}

func TestOnlyApprovedAddressesAreReached(t *testing.T) {
	h := startHub(t)
	// With no connection kept, each request needs a new one.
	tools := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return toolServer("") }, &sdk.StreamableHTTPOptions{Stateless: true, JSONResponse: true})
	serve := func(within internet.Range, name string) *internet.Host {
		return web.Serve(t, within, name, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Connection", "close")
			tools.ServeHTTP(w, r)
		}))
	}
	shop, nas, other := serve(internet.Public, "shop.example"), serve(internet.Private, "nas.example"), serve(internet.Private, "other.example")
	next := serve(internet.OnLink, "next-door.example")
	web.Serve(t, internet.Public, "bounce.example", http.RedirectHandler("http://nas.example/mcp", http.StatusTemporaryRedirect))
	refused := func(url string, local bool, status int, parts ...string) {
		t.Helper()
		contains(t, url, h.Do(http.MethodPost, "api/mcp/servers", rig.Body{"name": "x", "url": url, "local": local}).Refused(status).Message, parts...)
	}
	chat := h.NewChat(nil)

	refused("https://nas.example/mcp", true, http.StatusForbidden, "local network", "enable_local_mcp")
	refused("https://next-door.example/mcp", true, http.StatusForbidden, "never allowed")
	refused("http://shop.example/mcp", true, http.StatusBadRequest, "needs https://")
	refused("https://"+shop.Address.String(), false, http.StatusBadRequest, "host name")
	refused("https://misspelt.example/mcp", false, http.StatusBadRequest, "No address")
	bounced := h.expect(h.Post("api/mcp/servers", rig.Body{"name": "bounce", "url": "https://bounce.example/mcp"}), mcp.Failed)
	contains(t, "the redirect", bounced.Error, "never followed")
	h.connect(rig.Body{"name": "shop", "url": "https://shop.example/mcp"})
	h.call(chat, "shop.hello", transcript.Completed, "Hello")
	web.Point("shop.example", nas.Address)
	h.call(chat, "shop.hello", transcript.Failed, "not a public web address")
	if reached := nas.Connections() + next.Connections(); reached > 0 {
		t.Fatalf("refused hosts had %d connections", reached)
	}

	h.Stop()
	h.Flags = append(h.Flags, "--enable-local-mcp")
	chat = h.Start().Open(chat.ID)
	h.call(chat, "shop.hello", transcript.Failed, "not a public web address")
	refused("http://nas.example/mcp", false, http.StatusConflict, nas.Address.String(), "plain HTTP")
	refused(h.URL+"/mcp", true, http.StatusForbidden, "never allowed")
	unacknowledged := h.CLI("mcp", "add", "nas", "http://nas.example/mcp")
	unacknowledged.Wait()
	contains(t, "mcp add", unacknowledged.Stderr.String(), "with --local")
	h.connect(rig.Body{"name": "nas", "url": "http://nas.example/mcp", "local": true})
	h.call(chat, "nas.hello", transcript.Completed, "Hello")
	web.Point("nas.example", other.Address)
	h.call(chat, "nas.hello", transcript.Failed, "now at "+other.Address.String())
	if h.expect(h.Get(serverPath("nas")), mcp.Moved); other.Connections() > 0 {
		t.Error("the new address was dialled before its approval")
	}
	contains(t, "mcp change", h.CLI("mcp", "change", "nas", "--local").Result(), "Pinned to "+other.Address.String(), "plain HTTP")
	h.call(chat, "nas.hello", transcript.Completed, "Hello")

	h.Stop()
	h.Flags, h.Env = []string{"--enable-mcp"}, []string{"SSL_CERT_FILE=" + h.Cloud.CAFile}
	h.withheld(h.Start().Open(chat.ID), "nas.hello")
	web.Point("shop.example", shop.Address)
	untrusted := h.CLI("mcp", "check", "shop")
	if untrusted.Wait() == 0 || !strings.Contains(untrusted.Stderr.String(), "certificate of shop.example is not trusted") {
		t.Errorf("with another authority: %s%s", &untrusted.Stdout, &untrusted.Stderr)
	}
}
