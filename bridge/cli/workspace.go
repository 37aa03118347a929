package cli

import (
	"cmp"
	"fmt"
	"io"
	"net/http"

	"github.com/spf13/cobra"

	"codexbridge/bridge/chat"
	"codexbridge/bridge/workspace"
)

func workspaceCommand(c *client) *cobra.Command {
	return group("workspace", "Manage the folders that chats work in",
		query("list", "List the workspaces, with what their new chats start with", func(cmd *cobra.Command, _ []string) ([]chat.Workspace, error) {
			if err := c.warnOfUnusableDirectories(cmd); err != nil {
				return nil, err
			}
			return fetch[[]chat.Workspace](cmd.Context(), c, http.MethodGet, "workspaces", nil)
		}, func(w io.Writer, list []chat.Workspace) { printWorkspaces(w, list...) }),
		query("show NAME", "Show a workspace's defaults and size", c.describeWorkspace, func(w io.Writer, shown chat.WorkspaceDetails) {
			printWorkspaces(w, shown.Workspace)
			if shown.Path == "" {
				fmt.Fprintf(w, "Files: %d, in %d bytes\n", shown.Files, shown.Bytes)
			}
			fmt.Fprintf(w, "Chats: %d\n", shown.Chats)
			if shown.Encoding != "" {
				fmt.Fprintf(w, "Encoding of files that are not UTF-8: %s\n", shown.Encoding)
			}
		}),
		defaultsCommand("new NAME", "Make a workspace", func(cmd *cobra.Command, name string, in chat.WorkspaceOptions) (chat.Workspace, error) {
			in.Name = &name
			return fetch[chat.Workspace](cmd.Context(), c, http.MethodPost, "workspaces", in)
		}),
		addProjectCommand(c),
		defaultsCommand("set NAME", "Change what the workspace's new chats start with, and what its commands can reach", c.changeWorkspace),
		query("rename NAME NEW", "Rename the folder, though never a project's; its chats follow", func(cmd *cobra.Command, args []string) (chat.Workspace, error) {
			return c.changeWorkspace(cmd, args[0], chat.WorkspaceOptions{Name: &args[1]})
		}, printWorkspace),
		deleteWorkspaceCommand(c),
	)
}

// workspacePath sends an empty name as a space, so that it reaches the route and is refused there.
func workspacePath(name string) string { return "workspaces/" + workspace.Token(cmp.Or(name, " ")) }

func (c *client) describeWorkspace(cmd *cobra.Command, args []string) (chat.WorkspaceDetails, error) {
	return fetch[chat.WorkspaceDetails](cmd.Context(), c, http.MethodGet, workspacePath(args[0]), nil)
}

func (c *client) changeWorkspace(cmd *cobra.Command, name string, in chat.WorkspaceOptions) (chat.Workspace, error) {
	return fetch[chat.Workspace](cmd.Context(), c, http.MethodPatch, workspacePath(name), in)
}

func printWorkspace(w io.Writer, shown chat.Workspace) { printWorkspaces(w, shown) }

func printWorkspaces(w io.Writer, list ...chat.Workspace) {
	table := newTable(w)
	defer table.Flush()
	for _, each := range list {
		fmt.Fprintf(table, "%s\t%s\t%s model\t%s reasoning%s\n", each.Name, each.Mode, cmp.Or(each.Model, "default"), cmp.Or(each.Effort, "default"), desktopFacts(each))
	}
}

func defaultsCommand(use, short string, send func(*cobra.Command, string, chat.WorkspaceOptions) (chat.Workspace, error)) *cobra.Command {
	var options func() chat.Options
	var encoding string
	var homeData bool
	cmd := query(use, short, func(cmd *cobra.Command, args []string) (chat.Workspace, error) {
		given := options()
		in := chat.WorkspaceOptions{Mode: given.Mode, Model: given.Model, Effort: given.Effort}
		if cmd.Flags().Changed("home-data") {
			in.HomeData = &homeData
		}
		readDesktopFlags(cmd.Flags(), &in)
		if cmd.Flags().Changed("encoding") {
			in.Encoding = &encoding
		}
		return send(cmd, args[0], in)
	}, printWorkspace)
	options = modelFlags(cmd)
	cmd.Flags().BoolVar(&homeData, "home-data", false, "mark it as holding data from the home, which restricts its chats, or with =false clear that mark")
	addDesktopFlags(cmd.Flags())
	cmd.Flags().StringVar(&encoding, "encoding", "", "the `name` of the encoding of its files that are not UTF-8, such as Windows-1250; empty for none")
	return cmd
}

func deleteWorkspaceCommand(c *client) *cobra.Command {
	return newDeleteCommand("delete NAME", "Move a workspace to the trash and archive its chats; a project's files stay", func(cmd *cobra.Command, name string, permanent bool) error {
		details, err := c.describeWorkspace(cmd, []string{name})
		if err != nil {
			return err
		}
		question := fmt.Sprintf("%s Files: %d.", formatDeleteQuestion(details.Name, permanent), details.Files)
		if details.Path != "" {
			question = fmt.Sprintf("Remove %q, and leave %s as it is?", details.Name, details.Path)
		}
		if !confirm(cmd, fmt.Sprintf("%s Its chats (%d) go to the archive.", question, details.Chats)) {
			return errUnconfirmed
		}
		return c.do(cmd.Context(), http.MethodDelete, fmt.Sprint(workspacePath(details.Name), "?permanent=", permanent), nil, nil)
	})
}

// warnOfUnusableDirectories writes to stderr, so that the list on stdout keeps its format.
func (c *client) warnOfUnusableDirectories(cmd *cobra.Command) error {
	directories, err := fetch[[]workspace.UnusableDirectory](cmd.Context(), c, http.MethodGet, "unusable-directories", nil)
	for _, directory := range directories {
		fmt.Fprintf(cmd.ErrOrStderr(), "%q is not a workspace. %s\n", directory.Name, directory.Cause)
	}
	return err
}
