package cli

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/workspace"
)

func newTrashCommand(c *client) *cobra.Command {
	return group("trash", "Restore deleted files and workspaces, or delete them for good",
		query("list", "List the trash, newest first", func(cmd *cobra.Command, _ []string) ([]workspace.TrashEntry, error) {
			return fetch[[]workspace.TrashEntry](cmd.Context(), c, http.MethodGet, "trash", nil)
		}, printTrashEntries),
		query("restore ID", "Restore an entry; a name that is taken gets a number", func(cmd *cobra.Command, args []string) (workspace.RestoredLocation, error) {
			return fetch[workspace.RestoredLocation](cmd.Context(), c, http.MethodPost, "trash/"+url.PathEscape(args[0])+"/restore", nil)
		}, func(w io.Writer, location workspace.RestoredLocation) {
			fmt.Fprintf(w, "Restored %s\n", formatTrashLocation(location.Workspace, location.Path))
		}),
		asking(action("delete ID", "Delete an entry for good", func(cmd *cobra.Command, args []string) error {
			if !confirm(cmd, formatDeleteQuestion(args[0], true)) {
				return errUnconfirmed
			}
			return c.do(cmd.Context(), http.MethodDelete, "trash/"+url.PathEscape(args[0]), nil, nil)
		})),
		asking(action("empty", "Delete all entries for good", func(cmd *cobra.Command, _ []string) error {
			if !confirm(cmd, "Delete everything in the trash for good?") {
				return errUnconfirmed
			}
			return c.do(cmd.Context(), http.MethodPost, "trash/empty", nil, nil)
		})),
	)
}

func printTrashEntries(w io.Writer, entries []workspace.TrashEntry) {
	for _, entry := range entries {
		fmt.Fprintf(w, "%s  %s  %10d  %s\n", entry.ID, entry.DeletedAt.Local().Format(time.DateTime), entry.Bytes, formatTrashLocation(entry.Workspace, entry.Path))
	}
}

func formatTrashLocation(workspaceName, path string) string {
	if path == "" {
		return fmt.Sprintf("workspace %q", workspaceName)
	}
	return fmt.Sprintf("%q in %q", path, workspaceName)
}

func formatDeleteQuestion(name string, permanent bool) string {
	if permanent {
		return fmt.Sprintf("Delete %q for good?", name)
	}
	return fmt.Sprintf("Move %q to the trash?", name)
}

// getProblemCode returns "" unless err is a problem.
func getProblemCode(err error) string {
	if refusal, ok := errors.AsType[*problem.Problem](err); ok {
		return refusal.Code
	}
	return ""
}

// newDeleteCommand returns a command with one argument and the flags --yes and --permanent.
func newDeleteCommand(use, short string, run func(cmd *cobra.Command, name string, permanent bool) error) *cobra.Command {
	var permanent bool
	cmd := action(use, short, func(cmd *cobra.Command, args []string) error {
		err := run(cmd, args[0], permanent)
		if getProblemCode(err) == "trash_full" {
			return fmt.Errorf("%w Add --permanent to delete it for good", err)
		}
		return err
	})
	cmd.Flags().BoolVar(&permanent, "permanent", false, "delete it for good, bypassing the trash")
	return asking(cmd)
}
