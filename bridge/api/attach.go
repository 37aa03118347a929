package api

import (
	"github.com/labstack/echo/v5"

	"codexbridge/bridge/attach"
	"codexbridge/bridge/history"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/transcript"
)

func (s *Server) attachRoutes() []route {
	var noHistory, notAttached error
	if s.History == nil {
		noHistory = problem.New(problem.NotFound, "desktop_only", "Only a desktop has a Codex home of its user's to read.")
	}
	if s.Attached == nil {
		notAttached = problem.New(problem.NotFound, "not_attached", "The bridge runs its own Codex. `serve --attach` uses one that is running already.")
	}
	return append(refusing(noHistory,
		get("GET /api/history?archived", "On a desktop: list the projects and threads of the user's Codex home", func(c *echo.Context) (history.CodexHistory, error) {
			return s.History.List(c.Request().Context(), c.QueryParam("archived") == "true")
		}),
		get("GET /api/history/:id?before", "Read the latest turns of such a thread, or earlier ones", func(c *echo.Context) (history.ThreadPage, error) {
			return s.History.Read(c.Request().Context(), c.Param("id"), c.QueryParam("before"))
		}),
		call("POST /api/history/:id/continue", "Get the chat in which it goes on: itself in attach mode, or else a copy", func(c *echo.Context, in history.Continuation) (transcript.Chat, error) {
			return s.History.Continue(c.Request().Context(), c.Param("id"), in)
		}),
	), refusing(notAttached,
		get("GET /api/server", "In attach mode: the server's plugins and configuration, with secrets hidden", func(c *echo.Context) (attach.AttachedServer, error) {
			return s.Attached.Describe(c.Request().Context())
		}),
	)...)
}

// unattached returns why what rests on the bridge's own Codex and sandbox cannot be had, or nil.
func (s *Server) unattached() error {
	if s.Attached == nil {
		return nil
	}
	return problem.New(problem.Conflict, "attached", "The bridge is attached to another app-server, so it has no sandbox, and with that no tasks, terminals, skills, plugins or MCP servers, of its own.")
}
