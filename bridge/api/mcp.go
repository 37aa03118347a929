package api

import (
	"net/http"

	"github.com/labstack/echo/v5"

	"codexbridge/bridge/mcp"
)

// McpRedirect says where a sign-in is to end.
type McpRedirect struct {
	Redirect string `json:"redirect,omitempty" jsonschema:"api/mcp/callback as the browser reaches it; without it, the final address is pasted"`
}

// McpArrival is the address that a sign-in ended on.
type McpArrival struct {
	Address string `json:"address"`
}

func (s *Server) mcpRoutes() []route {
	return []route{
		get("GET /api/mcp", "The MCP options, the saved servers and the catalogue", func(*echo.Context) (mcp.McpOverview, error) {
			return s.MCP.List()
		}),
		call("POST /api/mcp/servers", "Save a server, with every tool denied, and check it", func(c *echo.Context, in mcp.NewMcpServer) (mcp.McpServer, error) {
			return s.MCP.Add(c.Request().Context(), in)
		}),
		get("GET /api/mcp/servers/:name", "Read a server with its stored tools", func(c *echo.Context) (mcp.McpServer, error) {
			return s.MCP.Get(c.Param("name"))
		}),
		call("PATCH /api/mcp/servers/:name", "Pause, resume or change a server, ending its calls", func(c *echo.Context, in mcp.McpChange) (mcp.McpServer, error) {
			return s.MCP.Change(c.Request().Context(), c.Param("name"), in)
		}),
		act("DELETE /api/mcp/servers/:name", "Stop a server and forget it, its credential and its policies", func(c *echo.Context) error {
			return s.MCP.Remove(c.Param("name"))
		}),
		call("PATCH /api/mcp/servers/:name/tools", "Allow, ask for or deny tools", func(c *echo.Context, in mcp.McpPolicies) (mcp.McpServer, error) {
			return s.MCP.Permit(c.Param("name"), in)
		}),
		get("POST /api/mcp/servers/:name/check", "Connect afresh and list the tools; a failure shows in the state", func(c *echo.Context) (mcp.McpServer, error) {
			return s.MCP.Check(c.Request().Context(), c.Param("name"))
		}),
		call("POST /api/mcp/servers/:name/sign-in", "Begin an OAuth sign-in", func(c *echo.Context, in McpRedirect) (mcp.McpSignIn, error) {
			return s.MCP.SignIn(c.Request().Context(), c.Param("name"), in.Redirect)
		}),
		call("POST /api/mcp/callback", "Finish a sign-in with the address that it ended on", func(c *echo.Context, in McpArrival) (mcp.McpServer, error) {
			return s.MCP.FinishSignIn(c.Request().Context(), in.Address)
		}),
		// A browser that comes from another site sends no cookie. The state is the proof.
		download("GET /api/mcp/callback?code&state&iss&error", "Finish a sign-in by its redirect", "text/plain", s.mcpCallback).openTo(anyone),
	}
}

func (s *Server) mcpCallback(c *echo.Context) error {
	server, err := s.MCP.FinishSignIn(c.Request().Context(), "?"+c.QueryString())
	if err != nil {
		status, p := explain(err)
		return c.String(status, p.Message)
	}
	return c.String(http.StatusOK, "You are signed in to "+server.Name+". You can close this tab.")
}
