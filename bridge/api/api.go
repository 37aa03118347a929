// Package api serves the HTTP routes and the stream. It is the only package
// that knows Echo, and it holds no rules: a handler decodes, calls one thing
// and answers. docs/openapi.json is generated from its table of routes.
package api

import (
	"net/http"

	"github.com/labstack/echo/v5"

	"codexbridge/bridge/access"
	"codexbridge/bridge/account"
	"codexbridge/bridge/ask"
	"codexbridge/bridge/attach"
	"codexbridge/bridge/browser"
	"codexbridge/bridge/chat"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/feed"
	"codexbridge/bridge/history"
	"codexbridge/bridge/home"
	"codexbridge/bridge/mcp"
	"codexbridge/bridge/notify"
	"codexbridge/bridge/skills"
	"codexbridge/bridge/task"
	"codexbridge/bridge/terminal"
	"codexbridge/bridge/transcript"
	"codexbridge/bridge/undo"
	"codexbridge/bridge/workspace"
)

// Server holds what the routes call.
type Server struct {
	About       About
	Address     string   // on a desktop, where people open the panel, with a final slash
	Desktop     *Desktop // nil in Home Assistant
	Panel       http.Handler
	Gate        *access.Gate
	Ingress     *access.Ingress // nil outside Home Assistant
	Codex       *codex.Host
	Account     *account.Service
	Workspaces  *workspace.Folders
	Transcripts *transcript.Store
	Chats       *chat.Service
	Requests    *ask.Board
	Changes     *feed.Changes
	Tasks       *task.Service
	Notices     *notify.Service
	Undo        *undo.History
	Terminals   *terminal.Service
	Skills      *skills.Service
	MCP         *mcp.Service
	Browser     *browser.Service // nil while it is off
	Home        *home.Service
	History     *history.Service // nil in Home Assistant
	Attached    *attach.Service  // nil unless in attach mode
	Backup      Hooks
}

// About names the running program.
type About struct {
	Version      string `json:"version"`
	CodexVersion string `json:"codexVersion" jsonschema:"as the app-server reports it; empty until that has first answered"`
	Demo         bool   `json:"demo" jsonschema:"a stand-in answers in place of OpenAI"`
	Addon        bool   `json:"addon" jsonschema:"it runs as Home Assistant's add-on"`
	Attached     string `json:"attached,omitempty" jsonschema:"the address of the app-server that runs the turns, under its own sandbox and sign-in"`
	HomeTools    bool   `json:"homeTools" jsonschema:"the home tools are switched on"`
	Claude       bool   `json:"claude,omitempty" jsonschema:"chats can use Claude Code"`
}

// Status is the state of the bridge at a glance.
type Status struct {
	About
	codex.Health
	SignedIn bool `json:"signedIn"`
}

// Public returns the handler for the network: the panel, and the API for paired browsers.
func (s *Server) Public() http.Handler {
	e := newEcho()
	if s.Ingress != nil {
		e.Pre(requireIngress)
	}
	for _, r := range s.routes() {
		switch r.audience {
		case anyone:
			e.Add(r.method, r.path, r.handle)
		case paired:
			e.Add(r.method, r.path, r.handle, s.requirePairing)
		}
	}
	e.RouteNotFound("/api/*", func(*echo.Context) error { return echo.ErrNotFound })
	e.Match([]string{http.MethodGet, http.MethodHead}, "/*", echo.WrapHandler(s.Panel))
	return e
}

// Private returns the handler for the control socket, whose file mode decides who may call.
func (s *Server) Private() http.Handler {
	e := newEcho()
	for _, r := range s.routes() {
		e.Add(r.method, r.path, r.handle)
	}
	return e
}

func newEcho() *echo.Echo {
	e := echo.New()
	e.IPExtractor = echo.ExtractIPDirect()
	e.HTTPErrorHandler = reportError
	e.Pre(boundWait)
	e.Use(func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c *echo.Context) error {
			c.Response().Header().Set("X-Content-Type-Options", "nosniff")
			return next(c)
		}
	})
	return e
}
