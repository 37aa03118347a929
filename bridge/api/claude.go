package api

import (
	"github.com/labstack/echo/v5"

	"codexbridge/bridge/chat"
	"codexbridge/bridge/claude"
	"codexbridge/bridge/transcript"
)

func (s *Server) claudeRoutes() []route {
	return []route{
		call("POST /api/claude/sessions", "List the sessions that Claude Code has saved in a workspace", func(_ *echo.Context, in chat.ClaudePlace) ([]claude.ClaudeSession, error) {
			return s.Chats.ClaudeSessions(in)
		}),
		call("POST /api/claude/read", "Read one of those sessions", func(_ *echo.Context, in chat.ClaudePlace) (chat.ClaudeReading, error) {
			return s.Chats.ReadClaudeSession(in)
		}),
		call("POST /api/claude/continue", "Make the chat that continues one of those sessions, or return it", func(_ *echo.Context, in chat.ClaudePlace) (transcript.Chat, error) {
			return s.Chats.ContinueClaudeSession(in)
		}),
	}
}
