package api

import (
	"github.com/labstack/echo/v5"

	"codexbridge/bridge/browser"
)

func (s *Server) browserRoutes() []route {
	return []route{
		get("GET /api/browser", "Whether the model has a browser, and if not, which check failed", func(*echo.Context) (browser.BrowserStatus, error) {
			return s.Browser.Status(), nil
		}),
		act("POST /api/browser/check", "Repeat the browser's checks, if one has failed", func(*echo.Context) error {
			s.Browser.Recheck()
			return nil
		}),
	}
}
