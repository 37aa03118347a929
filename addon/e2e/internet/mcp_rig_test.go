//go:build system

package internet_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/mcp"
	"codexbridge/bridge/transcript"
)

// A hub is a bridge that has MCP switched on.
type hub struct {
	*rig.Bridge
	t *testing.T
}

func startHub(t *testing.T, flags ...string) hub {
	t.Helper()
	t.Parallel()
	return hub{rig.New(t, programs, append(flags, "--enable-mcp")...).Start().SignIn(), t}
}

func serverPath(name string) string { return "api/mcp/servers/" + name }

// expect reads a reply as a server, which must be in the state.
func (h hub) expect(reply rig.Reply, state mcp.McpState) mcp.McpServer {
	h.t.Helper()
	server := rig.Decode[mcp.McpServer](h.t, reply.Text)
	if server.State != state {
		h.t.Fatalf("%s is %s, want %s: %s %s", server.Name, server.State, state, server.Status, server.Error)
	}
	return server
}

// connect adds a server and allows its tools.
func (h hub) connect(server rig.Body) {
	h.t.Helper()
	added := h.expect(h.Post("api/mcp/servers", server), mcp.Ready)
	h.Patch(serverPath(added.Name)+"/tools", rig.Body{"all": "allow"})
}

// script has the model make calls, each written as "server.tool ARGUMENTS", and returns the prompt for that.
func (h hub) script(calls ...string) string {
	var steps []codextest.Step
	for _, call := range calls {
		tool, arguments, found := strings.Cut(call, " ")
		if !found {
			arguments = "{}"
		}
		steps = append(steps, codextest.Call(tool, arguments))
	}
	prompt := rand.Text()
	h.Cloud.Script(prompt, append(steps, codextest.Say("Done."))...)
	return prompt
}

// told returns what the model was given back for its calls.
func (h hub) told(prompt string) string {
	request, _ := h.Cloud.LastRequest(prompt)
	return strings.Join(request.Outputs, "\n")
}

// call makes one call in a turn, and expects its status and what the chat and the model are told.
func (h hub) call(chat *rig.Chat, call string, status transcript.ItemStatus, parts ...string) transcript.Item {
	h.t.Helper()
	prompt := h.script(call)
	return h.ended(chat.Ask(prompt).Last(transcript.Tool), call, prompt, status, parts...)
}

// ended expects the status of a call that has been made, and what the chat and the model were told.
func (h hub) ended(item transcript.Item, call, prompt string, status transcript.ItemStatus, parts ...string) transcript.Item {
	h.t.Helper()
	if item.Status != status {
		h.t.Errorf("%s ended as %q, want %s: %s\n%s", call, item.Status, status, item.Text, h.told(prompt))
	}
	contains(h.t, call+" in the chat", item.Text, parts...)
	contains(h.t, call+" to the model", h.told(prompt), parts...)
	return item
}

// withheld checks that the model is not offered a server's tool, and cannot call it.
func (h hub) withheld(chat *rig.Chat, call string) {
	h.t.Helper()
	prompt := h.script(call)
	if turn := chat.Ask(prompt); len(turn.Of(transcript.Tool)) > 0 {
		h.t.Errorf("%s was called:\n%s", call, turn)
	}
	contains(h.t, call+" to the model", h.told(prompt), "unsupported")
}

// everything starts the protocol's reference server, and returns a handler that leads to it.
func everything(t *testing.T) http.Handler {
	script := filepath.Join(rig.Checkout(t), "addon/e2e/internet/counterpart/node_modules/@modelcontextprotocol/server-everything/dist/index.js")
	if _, err := os.Stat(script); err != nil {
		t.Fatalf("the reference server is missing: run `npm ci` in addon/e2e/internet/counterpart, as `make test-internet` does")
	}
	address := rig.FreeAddress(t)
	rig.Spawn(t, []string{"PORT=" + address[strings.LastIndex(address, ":")+1:]}, nil, "node", script, "streamableHttp")
	rig.AwaitListener(t, address)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	return proxy
}

func says(format string, args ...any) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: fmt.Sprintf(format, args...)}}}
}

// toolServer has the tool hello, which tells what the server knows of its caller.
func toolServer(about string) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "test"}, &sdk.ServerOptions{Instructions: about})
	server.AddTool(&sdk.Tool{Name: "hello", Description: about, InputSchema: rig.Body{"type": "object"}},
		func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return says("Hello, %s%s. %s", r.Extra.Header.Get("Authorization"), r.Extra.Header.Get("X-Api-Key"), about), nil
		})
	return server
}

// overHTTP speaks the protocol of 2026-07-28 if it is stateless, and the earlier ones if not.
func overHTTP(server *sdk.Server, stateless bool) http.Handler {
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: stateless})
}
