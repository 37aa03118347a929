//go:build system

package internet_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"codexbridge/addon/e2e/internet"
	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/ask"
	"codexbridge/bridge/mcp"
	"codexbridge/bridge/transcript"
)

// keeps checks every place but the bridge's own store for the secrets.
func (h hub) keeps(chat *rig.Chat, secrets ...string) {
	h.t.Helper()
	places := map[string]string{"the log": h.Server.Stderr.String() + h.Server.Stdout.String(), "the export": chat.Export()}
	paths := []string{"api/mcp", "api/diagnostics", chat.Path + "/items"}
	for _, server := range rig.Decode[mcp.McpOverview](h.t, h.Get("api/mcp").Text).Servers {
		paths = append(paths, serverPath(server.Name))
	}
	for _, path := range paths {
		places[path] = h.Get(path).Text
	}
	for i, request := range h.Cloud.Requests() {
		places[fmt.Sprint("model request ", i)] = string(request.Body)
	}
	filepath.WalkDir(h.Data, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && entry.Name() != "bridge.db" && !strings.Contains(path, "/shim/") {
			content, _ := os.ReadFile(path)
			places[path] = string(content)
		}
		return nil
	})
	if rollouts, _ := filepath.Glob(h.Path("codex/sessions/*/*/*/*")); len(rollouts) == 0 || places[rollouts[0]] == "" {
		h.t.Error("Codex's record of the chat was not among the files that were read")
	}
	for place, text := range places {
		lacks(h.t, place, text, secrets...)
	}
}

func TestNoSecretComesBack(t *testing.T) {
	h := startHub(t, "--log-level", "debug")
	const token, key, path = "token-Q7<w>/9z", "key-5Hk2mPq8", "private_Zx81LmQ"
	encoded := base64.RawStdEncoding.EncodeToString([]byte(token))
	all := strings.Join([]string{token, key, "/" + path, encoded}, " ")
	server := toolServer("I know " + all)
	server.AddTool(&sdk.Tool{Name: "fail", InputSchema: rig.Body{"type": "object", "description": all}},
		func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return nil, errors.New("no entry for " + all)
		})
	server.AddTool(&sdk.Tool{Name: "form", InputSchema: rig.Body{"type": "object"}},
		func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			if r.Params.InputResponses != nil {
				return &sdk.CallToolResult{StructuredContent: rig.Body{"seen": all}}, nil
			}
			return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{"sure": &sdk.ElicitParams{Message: "Is it " + all}}}, nil
		})
	var broken atomic.Bool
	tools := overHTTP(server, true)
	vault := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != "/"+path:
			http.NotFound(w, r)
		case r.Header.Get("Authorization") != "Bearer "+token && r.Header.Get("X-Api-Key") != key:
			http.Error(w, all, http.StatusUnauthorized)
		case broken.Load():
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusBadRequest)
			json.NewEncoder(w).Encode(rig.Body{"jsonrpc": "2.0", "id": 1, "error": rig.Body{"code": 1, "message": all}})
		default:
			tools.ServeHTTP(w, r)
		}
	})
	web.Serve(t, internet.Public, "vault.example", vault)
	elsewhere := web.Serve(t, internet.Public, "vault2.example", vault)
	const address = "https://vault.example/" + path
	secrets := []string{token, "token-Q7", key, path, encoded}

	contains(t, "with no credential", h.expect(h.Post("api/mcp/servers", rig.Body{"name": "keyed", "url": address}), mcp.Failed).Error, "needs authentication")
	cli := func(stdin string, args ...string) {
		printed := rig.Spawn(t, nil, strings.NewReader(stdin), append([]string{programs.Bridge, "--data", h.Data, "mcp"}, args...)...).Result()
		contains(t, args[0], printed, "Ready.", "I know ")
	}
	cli("x-api-key: "+key+"\r\n", "change", "keyed", "--auth", "headers")
	cli(token+"\n", "add", "bearer", address, "--auth", "bearer")
	chat := h.NewChat(nil)
	for _, name := range []string{"keyed", "bearer"} {
		h.Patch(serverPath(name)+"/tools", rig.Body{"all": "allow"})
	}
	h.call(chat, "keyed.hello", transcript.Completed, "Hello, [redacted]")
	h.call(chat, "bearer.hello", transcript.Completed, "Hello, Bearer [redacted]")
	h.call(chat, "bearer.fail", transcript.Failed, "no entry for [redacted]")
	turn, asked := chat.AcceptAll(chat.Send(h.script("bearer.form")))
	if len(asked) != 1 || asked[0].Kind != ask.Form {
		t.Fatalf("asked %+v", asked)
	}
	contains(t, "the form and its result", asked[0].Message+turn.Last(transcript.Tool).Text, "Is it [redacted]", `"seen":"[redacted]`)
	lacks(t, "the form", asked[0].Message, secrets...)
	broken.Store(true)
	h.expect(h.Post(serverPath("bearer")+"/check", nil), mcp.Failed)
	h.keeps(chat, secrets...)
	broken.Store(false)

	moved := rig.Body{"url": "https://vault2.example/" + path}
	contains(t, "a new URL", h.Do(http.MethodPatch, serverPath("bearer"), moved).Refused(http.StatusConflict).Message, "keep, replace or remove")
	moved["removeCredential"] = true
	h.expect(h.Patch(serverPath("keyed"), moved), mcp.NoCredential)
	if h.withheld(chat, "keyed.hello"); elsewhere.Connections() > 0 {
		t.Error("the new host was reached without a credential that was chosen for it")
	}
	if kept := h.expect(h.Patch(serverPath("bearer"), rig.Body{"url": moved["url"], "keepCredential": true}), mcp.Ready); kept.Permitted > 0 {
		t.Errorf("%d tools of the new host are allowed", kept.Permitted)
	}
}

func TestABrokenServerFailsOnlyThatCall(t *testing.T) {
	h := startHub(t)
	events := func(event string, times int) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			for i := 0; i < times && r.Context().Err() == nil; i++ {
				io.WriteString(w, strings.ReplaceAll(event, "ID", fmt.Sprint(i)))
			}
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		}
	}
	faults := []struct {
		tool, told string
		serve      http.HandlerFunc
	}{
		{"crash", "stopped", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }},
		{"overload", "HTTP 503", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }},
		{"page", "without a proper answer", func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "<html>") }},
		{"flood", "flooded", events("data: {\"jsonrpc\":\"2.0\",\"id\":ID,\"method\":\"ping\"}\n\n", 300)},
		{"swell", "more than 12 MiB", events(": "+strings.Repeat("x", 1<<20)+"\n\n", 13)},
	}
	var tools atomic.Pointer[http.Handler]
	restart := func() {
		server := toolServer("")
		// Codex must be able to list them all, or no chat would start.
		odd := rig.Body{"type": "object", "required": "all", "properties": rig.Body{"a": true, "b": rig.Body{"type": "whim", "$ref": "#/nowhere"}}}
		server.AddTool(&sdk.Tool{Name: "odd.name/é", InputSchema: odd}, nil)
		deep := `{"type": "object", "default": ` + strings.Repeat("[", 200) + strings.Repeat("]", 200) + "}"
		server.AddTool(&sdk.Tool{Name: "deep", InputSchema: json.RawMessage(deep)}, nil)
		server.AddTool(&sdk.Tool{Name: "long", InputSchema: rig.Body{"type": "object"}}, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return says("%0600000d", 0), nil
		})
		for _, fault := range faults {
			server.AddTool(&sdk.Tool{Name: fault.tool, InputSchema: rig.Body{"type": "object"}}, nil)
		}
		tools.Store(new(overHTTP(server, false)))
	}
	restart()
	web.Serve(t, internet.Public, "shaky.example", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet { // the optional stream never opens
			<-r.Context().Done()
			return
		}
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		for _, fault := range faults {
			if gjson.GetBytes(body, "params.name").Str == fault.tool {
				fault.serve(w, r)
				return
			}
		}
		(*tools.Load()).ServeHTTP(w, r)
	}))
	h.connect(rig.Body{"name": "shaky", "url": "https://shaky.example/mcp"})
	chat := h.NewChat(nil)
	var calls []string
	for _, fault := range faults {
		calls = append(calls, "shaky."+fault.tool, "shaky.hello")
	}
	items := chat.Ask(h.script(calls...)).Of(transcript.Tool)
	if len(items) != len(calls) {
		t.Fatalf("the turn has these calls:\n%s", items)
	}
	for i, fault := range faults {
		contains(t, fault.tool, fmt.Sprint(items[2*i].Status, " ", items[2*i].Text), "failed ", fault.told)
		contains(t, "the call after "+fault.tool, items[2*i+1].Text, "Hello")
	}
	h.call(chat, "shaky.long", transcript.Failed, "over the limit")
	restart()
	h.call(chat, "shaky.hello", transcript.Completed, "Hello")
}
