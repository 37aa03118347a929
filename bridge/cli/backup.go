package cli

import (
	"net/http"

	"github.com/spf13/cobra"
)

// backupCommand is for the Supervisor, which runs it around each backup.
func backupCommand(c *client) *cobra.Command {
	cmd := group("backup", "The add-on's backup hooks",
		action("begin", "Copy the databases to the snapshot folder", func(cmd *cobra.Command, _ []string) error {
			return c.do(cmd.Context(), http.MethodPost, "backup", nil, nil)
		}),
		action("end", "Release the copies", func(cmd *cobra.Command, _ []string) error {
			return c.do(cmd.Context(), http.MethodDelete, "backup", nil, nil)
		}),
	)
	cmd.Hidden = true
	return cmd
}
