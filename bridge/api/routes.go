package api

import (
	"net/http"
	"slices"

	"github.com/labstack/echo/v5"

	"codexbridge/bridge/account"
	"codexbridge/bridge/ask"
)

func (s *Server) routes() []route {
	return slices.Concat(
		s.coreRoutes(), s.deviceRoutes(), s.chatRoutes(), s.noticeRoutes(), s.workspaceRoutes(), s.undoRoutes(),
		s.browserRoutes(), s.homeRoutes(), s.claudeRoutes(),
		s.attachRoutes(), refusing(s.unattached(), slices.Concat(s.taskRoutes(), s.terminalRoutes(), s.skillRoutes(), s.mcpRoutes())...),
	)
}

func (s *Server) coreRoutes() []route {
	return []route{
		act("GET /healthz", "Answers while the bridge serves", func(c *echo.Context) error {
			return c.NoContent(http.StatusOK)
		}).openTo(anyone),
		get("GET /api/status", "Readiness, sign-in and versions", func(*echo.Context) (Status, error) {
			return s.status(), nil
		}),
		get("GET /api/diagnostics", "Download what a bug report needs, with nothing private in it", s.diagnostics),
		act("POST /api/wake", "Start Codex, or repeat checks that failed", func(*echo.Context) error {
			s.Codex.Wake()
			return nil
		}),
		act("GET /api/stream", "A WebSocket: send Watch, receive arrays of Event", s.stream),
		act("POST /api/backup", "Take a snapshot for the Supervisor's backup", hook(s.Backup.Begin)).openTo(socketOnly),
		act("DELETE /api/backup", "Release the snapshot", hook(s.Backup.End)).openTo(socketOnly),

		get("POST /api/challenge", "In Home Assistant: begin to prove the administrator's role", s.challenge).openTo(anyone),
		call("POST /api/proof", "In Home Assistant: exchange a challenge's secret for the session cookie", s.prove).openTo(anyone),
		act("POST /api/codes", "In Home Assistant: have a one-time code printed in the add-on's log", s.printCode).openTo(anyone),
		call("POST /api/redeem", "In Home Assistant: exchange a code for the session cookie and the next code", s.redeem).openTo(anyone),

		get("GET /api/account", "The sign-in, its models and its usage", func(*echo.Context) (account.Account, error) {
			return s.Account.Get(), nil
		}),
		get("POST /api/account/login", "Begin a device login", func(c *echo.Context) (account.Account, error) {
			return s.Account.Login(c.Request().Context())
		}),
		act("DELETE /api/account/login", "Abandon the device login", func(c *echo.Context) error {
			return s.Account.CancelLogin(c.Request().Context())
		}),
		act("POST /api/account/logout", "Sign out, ending the running turns", func(c *echo.Context) error {
			return s.Account.Logout(c.Request().Context())
		}),

		get("GET /api/requests", "List what waits for a person", func(*echo.Context) ([]ask.Request, error) {
			return s.Requests.List(), nil
		}),
		call("POST /api/requests/:id/answer", "Answer a request; the first answer wins", func(c *echo.Context, in ask.Answer) (none, error) {
			in.User = userOf(c)
			return none{}, s.Requests.Answer(c.Param("id"), in)
		}),
	}
}
