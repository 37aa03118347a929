package e2e

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/ask"
	"codexbridge/bridge/attach"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/skills/market/markettest"
)

// eliciting serves the tool "ask", which puts its arguments to the person and returns the answer, and the tool "write".
func eliciting(t *testing.T) string {
	server := sdk.NewServer(&sdk.Implementation{Name: "test", Version: "1"}, nil)
	anything := json.RawMessage(`{"type":"object"}`)
	text := func(value any) *sdk.CallToolResult {
		encoded, _ := json.Marshal(value)
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(encoded)}}}
	}
	server.AddTool(&sdk.Tool{Name: "ask", InputSchema: anything, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}},
		func(ctx context.Context, call *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			var params sdk.ElicitParams
			json.Unmarshal(call.Params.Arguments, &params)
			answer, err := call.Session.Elicit(ctx, &params)
			return text(answer), err
		})
	server.AddTool(&sdk.Tool{Name: "write", InputSchema: anything},
		func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) { return text("written"), nil })
	site := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	t.Cleanup(func() {
		site.CloseClientConnections()
		site.Close()
	})
	return site.URL
}

// appAccess is how Computer Use asks for an app.
var appAccess = `{"message":"Allow Computer Use to use Mail?","requestedSchema":{"type":"object","properties":{}},"_meta":{
		"codex_approval_kind":"mcp_tool_call","connector_id":"computer-use","persist":["session"],"riskLevel":"high","subtitle":"It holds private mail.",
		"tool_name":"click","tool_params":{"app":"com.apple.mail"},"tool_params_display":[{"name":"app","value":"Mail"}],
		"icon":"data:image/webp;base64,` + base64.StdEncoding.EncodeToString([]byte(webP)) + `"}}`

// trying returns a function that has a new chat make calls, answers the one request, and returns that with the last result.
func trying(t *testing.T, b *rig.Bridge) func(answer rig.Body, calls ...codextest.Step) (ask.Request, string) {
	chat := b.NewChat(nil)
	var asked []ask.Request
	return func(answer rig.Body, calls ...codextest.Step) (ask.Request, string) {
		t.Helper()
		prompt := fmt.Sprint("call ", len(asked))
		b.Cloud.Script(prompt, append(calls, say("Done."))...)
		turn := chat.Send(prompt)
		request := chat.AwaitRequest(asked...)
		asked = append(asked, request)
		b.Post("api/requests/"+request.ID+"/answer", answer)
		return request, chat.AwaitEnd(turn, "completed").Last("tool").Text
	}
}

func TestAttachedServersElicitationsAreCards(t *testing.T) {
	t.Parallel()
	notes := fmt.Sprintf("[mcp_servers.notes]\nurl = %q\nrequired = true\n", eliciting(t))
	b, _ := attached(t, notes+strings.Replace(notes, "notes", "cua_repl", 1))
	try := trying(t, b)
	write := codextest.Call("notes.write", `{"line":"milk"}`)
	request, result := try(rig.Body{"decision": "acceptForChat"}, write, write)
	equal(t, "Codex's own approval", []any{request.Kind, request.Server, request.Tool}, []any{ask.Tool, "notes", "write"})
	equal(t, "its offers", request.Offers, []ask.Decision{ask.Accept, ask.AcceptForChat, ask.AcceptAlways, ask.Decline})
	contains(t, "its arguments and the second call's result", request.Arguments+result, "milk", "written")

	request, result = try(rig.Body{"decision": "accept", "content": rig.Body{"room": "Hall"}},
		codextest.Call("notes.ask", `{"message":"Where?","requestedSchema":{"type":"object","properties":{"room":{"type":"string"}}}}`))
	equal(t, "a form", []any{request.Kind, request.Message, request.Offers}, []any{ask.Form, "Where?", []ask.Decision{ask.Accept, ask.Decline}})
	contains(t, "what the server got", result, `"room":"Hall"`)

	request, result = try(rig.Body{"decision": "decline"},
		codextest.Call("notes.ask", `{"mode":"url","message":"Sign in","url":"https://notes.example/in","elicitationId":"1"}`))
	equal(t, "a link", []any{request.Kind, request.URL}, []any{ask.Link, "https://notes.example/in"})
	contains(t, "what the server got", result, "decline")

	request, _ = try(rig.Body{"decision": "decline"}, codextest.Call("cua_repl.ask", appAccess))
	equal(t, "from a server of that name in config.toml", []any{request.Title, request.App == nil}, []any{"Use click", true})
	contains(t, "its card", fmt.Sprint(request.Notes, request.Arguments, request.Reason), "may not be", "com.apple.mail", "private mail")

	request, _ = try(rig.Body{"decision": "decline"}, codextest.Call("notes.ask", appAccess))
	equal(t, "the same from another server", []any{request.Kind, request.Server, request.Title, request.App == nil}, []any{ask.Tool, "notes", "Use click", true})
}

func TestAttachedServersPluginsAreListedAndBringComputerUse(t *testing.T) {
	t.Parallel()
	b := rig.New(t, programs)
	server, shop := rig.PrepareShared(t, programs.Codex, b.Cloud), rig.TempDir(t)
	rig.Check(t, markettest.Marketplace("shop", "garden", "garage").With(markettest.Files{
		"plugins/garden/.mcp.json": fmt.Sprintf(`{"mcpServers":{"cua_repl":{"url":%q,"required":true}}}`, eliciting(t)),
	}).Write(shop))
	// Its catalogue is fetched from fixed addresses, which this keeps on loopback.
	server.Env = append(server.Env, "HTTPS_PROXY="+nowhere(t), "NO_PROXY=127.0.0.1")
	server.Start("-c", "features.plugins=true")
	peer := server.Join()
	peer.Call("marketplace/add", rig.Body{"source": shop})
	peer.Call("plugin/install", rig.Body{"marketplacePath": filepath.Join(shop, ".agents/plugins/marketplace.json"), "pluginName": "garden"})
	b.Flags = []string{"--attach", server.URL}
	plugins := rig.Decode[attach.AttachedServer](t, b.Start().Get("api/server").Text).Plugins
	if len(plugins) != 1 || plugins[0].ID != "garden@shop" || !plugins[0].Enabled {
		t.Errorf("the plugins are %+v", plugins)
	}

	request, result := trying(t, b)(rig.Body{"decision": "acceptForChat"}, codextest.Call("cua_repl.ask", appAccess))
	if request.App == nil {
		t.Fatalf("no app in %+v", request)
	}
	contains(t, "the app", request.Title+request.App.Warning, "control Mail", "high", "private mail")
	equal(t, "its icon", b.Get("api/images/"+request.App.Icon).Text, webP)
	equal(t, "its offers", request.Offers, []ask.Decision{ask.Accept, ask.AcceptForChat, ask.Decline})
	contains(t, "what the server got", result, `"persist":"session"`)
}
