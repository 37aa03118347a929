package cli

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"codexbridge/bridge/chat"
	"codexbridge/bridge/claude"
	"codexbridge/bridge/transcript"
)

func claudeCommand(c *client) *cobra.Command {
	var workspace string
	cmd := group("claude", "Find and continue Claude Code's earlier sessions (experimental)",
		query("sessions", "List the workspace's sessions, the latest first", func(cmd *cobra.Command, _ []string) ([]claude.ClaudeSession, error) {
			return fetch[[]claude.ClaudeSession](cmd.Context(), c, http.MethodPost, "claude/sessions", chat.ClaudePlace{Workspace: workspace})
		}, func(w io.Writer, sessions []claude.ClaudeSession) {
			for _, session := range sessions {
				fmt.Fprintf(w, "%s  %s  %s\n", session.ID, session.UpdatedAt.Local().Format(time.DateTime), session.Title)
			}
		}),
		query("read SESSION", "Show a session's messages and steps", func(cmd *cobra.Command, args []string) (chat.ClaudeReading, error) {
			return fetch[chat.ClaudeReading](cmd.Context(), c, http.MethodPost, "claude/read", chat.ClaudePlace{Workspace: workspace, Session: args[0]})
		}, printReading),
		query("continue SESSION", "Make a chat that continues the session, and print its id", func(cmd *cobra.Command, args []string) (transcript.Chat, error) {
			return fetch[transcript.Chat](cmd.Context(), c, http.MethodPost, "claude/continue", chat.ClaudePlace{Workspace: workspace, Session: args[0]})
		}, printID),
	)
	cmd.PersistentFlags().StringVar(&workspace, "workspace", "", "the workspace's `name` (default \"default\")")
	return cmd
}

func printReading(w io.Writer, reading chat.ClaudeReading) {
	fmt.Fprintln(w, reading.Title)
	for _, item := range reading.Items {
		switch item.Kind {
		case transcript.User:
			fmt.Fprintf(w, "\nYou: %s\n", cmp.Or(item.Text, "(an image)"))
		case transcript.Answer, transcript.Question:
			fmt.Fprintf(w, "\nClaude: %s\n", item.Text)
		case transcript.End:
			if item.Status != transcript.Completed {
				fmt.Fprintf(w, "\n%s\n", item.Ending())
			}
		case transcript.Reasoning:
		default:
			fmt.Fprintf(w, "  %s: %s (%s)\n", item.Kind, item.Title, item.Result())
		}
	}
}
