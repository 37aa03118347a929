package cli

import (
	"net/http"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"codexbridge/bridge/chat"
)

func addProjectCommand(c *client) *cobra.Command {
	var name string
	cmd := defaultsCommand("add FOLDER", "Work in a project's folder, where it is; not in the add-on",
		func(cmd *cobra.Command, folder string, in chat.WorkspaceOptions) (chat.Workspace, error) {
			in.Name, in.Path = &name, new(fromHere(folder))
			return fetch[chat.Workspace](cmd.Context(), c, http.MethodPost, "workspaces", in)
		})
	cmd.Flags().StringVar(&name, "name", "", "the workspace's `name` (default: the folder's)")
	return cmd
}

// fromHere completes a relative path, since the server has another working folder.
func fromHere(path string) string {
	if full, err := filepath.Abs(path); err == nil && path != "" && !strings.HasPrefix(path, "~") {
		return full
	}
	return path
}

func addDesktopFlags(flags *pflag.FlagSet) {
	flags.Bool("search", false, "desktop: let its chats search the web, or with =false do not")
	flags.Bool("network", false, "desktop: let commands and terminals use the network, or with =false do not")
	flags.Bool("git", false, "desktop: let them write a project's .git, whose hooks your own git runs, or with =false do not")
	flags.StringArray("read", nil, "desktop: let them read this `folder` too; repeat it for each, or give \"\" for none")
}

func readDesktopFlags(flags *pflag.FlagSet, in *chat.WorkspaceOptions) {
	given := func(name string) *bool {
		if on, _ := flags.GetBool(name); flags.Changed(name) {
			return &on
		}
		return nil
	}
	in.Network, in.Git = given("network"), given("git")
	if search := given("search"); search != nil {
		in.NoSearch = new(!*search)
	}
	if flags.Changed("read") {
		folders := flags.Lookup("read").Value.(pflag.SliceValue).GetSlice()
		for i := range folders {
			folders[i] = fromHere(folders[i])
		}
		in.Read = &folders
	}
}

// desktopFacts is one more column, or nothing for a workspace that has none.
func desktopFacts(w chat.Workspace) string {
	var facts []string
	note := func(holds bool, fact string) {
		if holds {
			facts = append(facts, fact)
		}
	}
	note(w.Path != "", w.Path)
	note(w.HomeData, "home data")
	note(w.NoSearch, "no web search")
	if access := w.Access; access != nil {
		note(access.Network, "network")
		note(access.Git, "writes .git")
		note(len(access.Read) > 0, "reads "+strings.Join(access.Read, " and "))
	}
	if len(facts) == 0 {
		return ""
	}
	return "\t" + strings.Join(facts, ", ")
}
