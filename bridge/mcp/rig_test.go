package mcp

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/feed"
	"codexbridge/bridge/store"
	"codexbridge/bridge/tools"
	"codexbridge/bridge/transcript"
	"codexbridge/bridge/worker"
)

const idleAfter = 5 * time.Minute

// A fixture is a service whose one package is an SDK server at the end of a pipe. It runs on fake time.
type fixture struct {
	*Service
	t                *testing.T
	server           *sdk.Server
	pipe             atomic.Pointer[net.Conn] // the server's end of the latest
	started, running atomic.Int32
}

func (f *fixture) Packages() ([]worker.WorkerPackage, error) {
	return []worker.WorkerPackage{{ID: "p", Revisions: []worker.WorkerRevision{{ID: "1", Digest: "d"}, {ID: "2", Digest: "d2"}}}}, nil
}

func (f *fixture) Start(context.Context, string, string, string) (io.ReadWriteCloser, error) {
	ours, theirs := net.Pipe()
	f.pipe.Store(&theirs)
	f.started.Add(1)
	f.running.Add(1)
	go func() {
		defer f.running.Add(-1)
		f.server.Run(context.Background(), &sdk.IOTransport{Reader: theirs, Writer: theirs})
	}()
	return ours, nil
}

type handler = func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error)

func text(format string, args ...any) (*sdk.CallToolResult, error) {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: fmt.Sprintf(format, args...)}}}, nil
}

func well(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) { return text("well") }

// inEachEra runs a test with a server that asks during a call, and with one that returns its questions.
func inEachEra(t *testing.T, test func(*testing.T, *fixture)) {
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		t.Run(version, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, newFixture(t, version)) }) })
	}
}

func newFixture(t *testing.T, version string) *fixture {
	f := &fixture{t: t, server: sdk.NewServer(&sdk.Implementation{Name: "test"}, &sdk.ServerOptions{SupportedProtocolVersions: []string{version}})}
	f.define("well", well)
	db := must(store.Open(filepath.Join(t.TempDir(), "db")))
	f.Service = must(Open(Options{Enabled: true, Stdio: true, DB: db, Changes: new(feed.Changes), Workers: f, IdleAfter: idleAfter}))
	t.Cleanup(func() {
		f.Run(t.Context())
		db.Close()
	})
	return f
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f *fixture) define(name string, run handler) {
	f.server.AddTool(&sdk.Tool{Name: name, InputSchema: map[string]any{"type": "object"}}, run)
}

// connect saves the server as s, with all that it defines so far allowed.
func (f *fixture) connect() {
	must(f.Add(f.t.Context(), NewMcpServer{Name: "s", Package: "p", Digest: "d"}))
	must(f.Permit("s", McpPolicies{All: Allow}))
	must(f.Change(f.t.Context(), "s", McpChange{Paused: new(false)}))
	time.Sleep(time.Second)
	f.started.Store(0)
}

func (f *fixture) offeredNames() (names []string) {
	for _, server := range f.Servers(nil) {
		for _, tool := range server.Tools {
			names = append(names, tool.Name)
		}
	}
	return names
}

// A person answers a chat's requests.
type person func(context.Context, ask.Request) (ask.Answer, error)

func (p person) Ask(ctx context.Context, r ask.Request) (ask.Answer, error) { return p(ctx, r) }
func (person) Show(string, transcript.Item, ...[]byte)                      {}
func (person) Trust(func(*transcript.Trust)) (transcript.Trust, error) {
	return transcript.Trust{}, nil
}

// call goes through a door, as Codex would, and returns what the model is told.
func (f *fixture) call(life context.Context, tool, arguments string, answer person) string {
	return f.callFrom(life, tool, arguments, answer)
}

func (f *fixture) callFrom(life context.Context, tool, arguments string, chat tools.Host) string {
	if !slices.Contains(f.offeredNames(), tool) {
		return "not offered"
	}
	door := &tools.Door{Providers: []tools.Provider{f.Service}}
	return throughDoor(door, door.Open(&tools.Turn{Life: life, Host: chat}).Token, tool, arguments)
}

func (f *fixture) expect(tool, want string) {
	f.t.Helper()
	if got := f.call(f.t.Context(), tool, "{}", nil); !strings.Contains(got, want) {
		f.t.Errorf("%s gave %q, want %q", tool, got, want)
	}
}

func throughDoor(door *tools.Door, token, tool, arguments string) string {
	body := fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": %q, "arguments": %s}}`, tool, arguments)
	request, reply := httptest.NewRequest("POST", "http://127.0.0.1/s", strings.NewReader(body)), httptest.NewRecorder()
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	door.ServeHTTP(reply, request)
	return gjson.Get(reply.Body.String(), "result.content.0.text").Str
}
