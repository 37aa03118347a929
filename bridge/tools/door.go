package tools

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"codexbridge/bridge/codex"
)

// Door serves the tools of its providers. Set its fields before the first turn.
type Door struct {
	URL       string // where it is served
	Providers []Provider
	Secrets   func() Redactor // optional: what must reach neither the model nor a transcript

	once    sync.Once
	key     string
	handler http.Handler

	mu    sync.Mutex
	turns map[string]*Turn // by token
}

func (d *Door) init() {
	d.key, d.turns = rand.Text(), map[string]*Turn{}
	d.handler = mcp.NewStreamableHTTPHandler(d.server, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true})
}

// Open lets the turn's chat in until the turn ends, and returns what Codex needs to come in.
func (d *Door) Open(turn *Turn) codex.Tools {
	d.once.Do(d.init)
	servers := d.servers(turn)
	if len(servers) == 0 {
		return codex.Tools{}
	}
	// The same for all of a chat's turns, since Codex reads it only when it loads the thread.
	token := fmt.Sprintf("%x", sha256.Sum256([]byte(d.key+turn.Chat)))
	d.mu.Lock()
	d.turns[token] = turn
	d.mu.Unlock()
	context.AfterFunc(turn.Life, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.turns[token] == turn {
			delete(d.turns, token)
		}
	})
	var names []string
	edition := sha256.New()
	for _, server := range servers {
		names = append(names, server.Name)
		json.NewEncoder(edition).Encode([]any{server.Instructions, server.list()})
	}
	return codex.Tools{URL: d.URL, Token: token, Servers: strings.Join(names, " "), Edition: string(edition.Sum(nil))}
}

// OffersHome reports whether the turn has a tool that reads the home.
func (d *Door) OffersHome(turn *Turn) bool {
	return slices.ContainsFunc(d.servers(turn), func(s Server) bool {
		return slices.ContainsFunc(s.Tools, func(t Tool) bool { return t.ReadsHome })
	})
}

func (d *Door) servers(turn *Turn) (servers []Server) {
	for _, provider := range d.Providers {
		servers = append(servers, provider.Servers(turn)...)
	}
	return slices.DeleteFunc(servers, func(s Server) bool { return len(s.Tools) == 0 })
}

func (d *Door) turnOf(r *http.Request) *Turn {
	d.mu.Lock()
	defer d.mu.Unlock()
	if turn := d.turns[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]; turn != nil && turn.Life.Err() == nil {
		return turn
	}
	return nil
}

// ServeHTTP serves each server at /NAME.
func (d *Door) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d.once.Do(d.init)
	turn := d.turnOf(r)
	if turn == nil {
		http.Error(w, "No turn is running for this token.", http.StatusForbidden)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 8*maxArguments))
	if err != nil {
		http.Error(w, tooLarge, http.StatusRequestEntityTooLarge)
		return
	}
	var in struct {
		ID     json.RawMessage
		Method string
		Params struct {
			Name      string
			Arguments json.RawMessage
		}
	}
	if r.Method != http.MethodPost || json.Unmarshal(body, &in) != nil || in.Method != "tools/call" || in.ID == nil {
		r.Body = io.NopCloser(bytes.NewReader(body))
		d.handler.ServeHTTP(w, r)
		return
	}
	// The SDK sets up a server and a session for each request, which costs several times what
	// a call does, so it gets all but the calls. Codex gives one up by closing its request.
	result := d.call(r.Context(), turn, d.offered(turn, r), in.Params.Name, in.Params.Arguments)
	w.Header().Set("Content-Type", "application/json")
	json.NewEncoder(w).Encode(map[string]any{"jsonrpc": "2.0", "id": in.ID, "result": result})
}

// offered returns the server that a request is for, as it stands at this moment. One that is gone has no tools.
func (d *Door) offered(turn *Turn, r *http.Request) Server {
	name := strings.TrimPrefix(r.URL.Path, "/")
	for _, server := range d.servers(turn) {
		if server.Name == name {
			return server
		}
	}
	return Server{Name: name}
}

// server answers one request, such as the handshake or the list of tools.
func (d *Door) server(r *http.Request) *mcp.Server {
	turn := d.turnOf(r)
	if turn == nil {
		return nil
	}
	offered := d.offered(turn, r)
	server := mcp.NewServer(&mcp.Implementation{Name: offered.Name, Version: "1"}, &mcp.ServerOptions{
		Instructions: d.Redact(offered.Instructions), Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if method != "tools/list" {
				return next(ctx, method, request)
			}
			list, err := redacted(d, offered.list())
			return &mcp.ListToolsResult{Tools: list, CacheScope: "private"}, err
		}
	})
	return server
}

func (s Server) list() []*mcp.Tool {
	list := []*mcp.Tool{}
	for _, t := range s.Tools {
		list = append(list, &mcp.Tool{Name: t.Name, Title: t.Title, Description: cmp.Or(t.Description, t.Title), InputSchema: t.Schema})
	}
	return list
}
