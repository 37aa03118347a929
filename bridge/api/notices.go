package api

import (
	"github.com/labstack/echo/v5"

	"codexbridge/bridge/notify"
)

func (s *Server) noticeRoutes() []route {
	return []route{
		get("GET /api/notices", "The connection to Home Assistant, the settings for notices, and their deliveries", func(*echo.Context) (notify.NoticeOverview, error) {
			return s.Notices.Overview(), nil
		}),
		call("PUT /api/notices/settings", "Replace the settings for notices", func(_ *echo.Context, in notify.NoticeSettings) (notify.NoticeSettings, error) {
			return s.Notices.Configure(in)
		}),
		get("GET /api/notices/destinations", "List where notices can go", func(c *echo.Context) ([]notify.NoticeDestination, error) {
			return s.Notices.Destinations(c.Request().Context()), nil
		}),
		act("POST /api/notices/destinations/:id/test", "Send a test notice, and wait for the result", func(c *echo.Context) error {
			return s.Notices.Test(c.Request().Context(), c.Param("id"))
		}),
		call("POST /api/notices/channels", "Add or replace an ntfy, Pushover or Discord channel", func(_ *echo.Context, in notify.NewChannel) (notify.NoticeDestination, error) {
			return s.Notices.AddChannel(in)
		}),
		act("DELETE /api/notices/channels/:id", "Remove a channel and its secrets", func(c *echo.Context) error {
			return s.Notices.RemoveChannel(c.Param("id"))
		}),
	}
}
