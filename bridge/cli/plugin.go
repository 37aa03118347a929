package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"codexbridge/bridge/api"
	"codexbridge/bridge/skills"
)

// choose reads PLUGIN@MARKETPLACE, and takes a bare name if only one marketplace has it.
func (c *client) choose(cmd *cobra.Command, typed string) (skills.PluginChoice, error) {
	name, marketplace, _ := strings.Cut(strings.TrimSpace(typed), "@")
	if marketplace != "" {
		return skills.PluginChoice{Marketplace: marketplace, Name: name}, nil
	}
	found, err := c.findPlugins(cmd, skills.PluginQuery{Query: name}, 0)
	var holders []string
	for _, p := range found.Plugins {
		if strings.EqualFold(p.Name, name) {
			holders = append(holders, p.Marketplace)
		}
	}
	switch {
	case err != nil || len(holders) == 0:
		return skills.PluginChoice{}, cmp.Or(err, fmt.Errorf("no marketplace has a plugin named %q: try `plugin search`", name))
	case len(holders) > 1:
		return skills.PluginChoice{}, fmt.Errorf("several marketplaces have it: write %s@%s", name, strings.Join(holders, " or "+name+"@"))
	}
	return skills.PluginChoice{Marketplace: holders[0], Name: name}, nil
}

// findPlugins joins pages up to a limit, where 0 is none.
func (c *client) findPlugins(cmd *cobra.Command, q skills.PluginQuery, limit int) (skills.PluginPage, error) {
	all := skills.PluginPage{Plugins: []skills.PluginListing{}}
	for {
		page, err := fetch[skills.PluginPage](cmd.Context(), c, http.MethodPost, "catalogue/search", q)
		all.Plugins, all.Total = append(all.Plugins, page.Plugins...), page.Total
		if q.Offset = len(all.Plugins); limit > 0 && q.Offset >= limit {
			all.Plugins = all.Plugins[:limit]
			return all, err
		} else if err != nil || q.Offset >= page.Total || len(page.Plugins) == 0 {
			return all, err
		}
	}
}

func (c *client) plugins(cmd *cobra.Command) (skills.Plugins, error) {
	return fetch[skills.Plugins](cmd.Context(), c, http.MethodGet, "plugins", nil)
}

func installedPath(typed string) string {
	name, _, _ := strings.Cut(typed, "@")
	return "plugins/" + segment(name)
}

func pluginCommand(c *client) *cobra.Command {
	var q skills.PluginQuery
	var limit int
	var revision string
	search := query("search WORDS", `Find plugins in the marketplaces; "" lists all`, func(cmd *cobra.Command, args []string) (skills.PluginPage, error) {
		q.Query = args[0]
		return c.findPlugins(cmd, q, limit)
	}, func(w io.Writer, page skills.PluginPage) {
		table := newTable(w)
		defer table.Flush()
		for _, p := range page.Plugins {
			fmt.Fprintf(table, "%s@%s\t%s\n", p.Name, p.Marketplace, cmp.Or(p.Problem, p.Description))
		}
		if more := page.Total - len(page.Plugins); more > 0 {
			fmt.Fprintf(table, "and %d more\n", more)
		}
	})
	search.Flags().StringVar(&q.Marketplace, "marketplace", "", "search only the one with this `name`")
	search.Flags().IntVar(&limit, "limit", 50, "how many to list; 0 for all")
	install := query("install PLUGIN", "Install or update NAME or NAME@MARKETPLACE", func(cmd *cobra.Command, args []string) (skills.InstalledPlugin, error) {
		choice, err := c.choose(cmd, args[0])
		if err != nil {
			return skills.InstalledPlugin{}, err
		}
		return fetch[skills.InstalledPlugin](cmd.Context(), c, http.MethodPost, "plugins", api.PluginInstall{PluginChoice: choice, Revision: revision})
	}, func(w io.Writer, p skills.InstalledPlugin) { printPlugin(w, p.PluginSummary) })
	install.Flags().StringVar(&revision, "revision", "", "fail unless the plugin still has this `revision`, from review")
	cmd := group("plugin", "Manage plugins, which bring skills to every workspace",
		query("list", "List the installed plugins", func(cmd *cobra.Command, _ []string) ([]skills.InstalledPlugin, error) {
			list, err := c.plugins(cmd)
			return list.Installed, err
		}, func(w io.Writer, list []skills.InstalledPlugin) {
			table := newTable(w)
			defer table.Flush()
			for _, p := range list {
				fmt.Fprintf(table, "%s@%s\t%s\t%s\t%s\n", p.Name, p.Marketplace, onOff(p.Enabled), p.Version, map[bool]string{true: "has an update"}[p.Outdated])
			}
		}),
		search, install,
		query("review PLUGIN", "Show what a plugin holds, and what of that never runs", func(cmd *cobra.Command, args []string) (skills.PluginReview, error) {
			choice, err := c.choose(cmd, args[0])
			if err != nil {
				return skills.PluginReview{}, err
			}
			return fetch[skills.PluginReview](cmd.Context(), c, http.MethodPost, "catalogue/review", choice)
		}, printReview),
		query("read PLUGIN PATH", "Print one of a plugin's files", func(cmd *cobra.Command, args []string) (skills.PluginText, error) {
			choice, err := c.choose(cmd, args[0])
			if err != nil {
				return skills.PluginText{}, err
			}
			return fetch[skills.PluginText](cmd.Context(), c, http.MethodPost, "catalogue/text", api.PluginPath{PluginChoice: choice, Path: args[1]})
		}, func(w io.Writer, file skills.PluginText) { fmt.Fprint(w, file.Text) }),
		action("remove NAME", "Remove a plugin", func(cmd *cobra.Command, args []string) error {
			return c.do(cmd.Context(), http.MethodDelete, installedPath(args[0]), nil, nil)
		}),
	)
	cmd.AddCommand(switchCommands("plugin", func(cmd *cobra.Command, name string, in api.SkillSwitch) error {
		return c.do(cmd.Context(), http.MethodPatch, installedPath(name), in, nil)
	})...)
	return cmd
}

func printPlugin(w io.Writer, p skills.PluginSummary) {
	fmt.Fprintf(w, "%s@%s %s, revision %s\n%s\n", p.Name, p.Marketplace, cmp.Or(p.Version, "(no version)"), p.Revision, p.Description)
	for _, skill := range p.Skills {
		fmt.Fprintf(w, "Skill $%s: %s\n", skill.Name, cmp.Or(skill.Problem, skill.Description))
	}
	for _, part := range p.Unused {
		fmt.Fprintf(w, "Not used: %s %q\n", part.Kind, part.Name)
	}
}

func printReview(w io.Writer, r skills.PluginReview) {
	printPlugin(w, r.PluginSummary)
	for _, file := range r.Files {
		fmt.Fprintf(w, "File: %q, %d bytes\n", file.Path, file.Size)
	}
	if r.From != "" {
		fmt.Fprintln(w, "From:", r.From)
	}
	if r.Problem != "" {
		fmt.Fprintln(w, "It cannot be installed.", r.Problem)
	}
}

func marketplaceCommand(c *client) *cobra.Command {
	var name string
	printOne := func(w io.Writer, m skills.Marketplace) { printMarketplaces(w, []skills.Marketplace{m}) }
	add := query("add SOURCE", "Add owner/name, a repository's address or an archive; or with --workspace, a folder in it", func(cmd *cobra.Command, args []string) (skills.Marketplace, error) {
		source := skills.MarketplaceSource{Address: args[0]}
		if cmd.Flag("workspace").Changed {
			source = skills.MarketplaceSource{Workspace: name, Folder: args[0]}
		} else if strings.IndexAny(args[0], "./~") == 0 {
			return skills.Marketplace{}, errors.New("a folder must be in a workspace: name that with --workspace, and the folder from its top")
		}
		return fetch[skills.Marketplace](cmd.Context(), c, http.MethodPost, "marketplaces", source)
	}, printOne)
	add.Flags().StringVar(&name, "workspace", "", "the `name` of the workspace that holds the folder")
	return group("marketplace", "Manage the catalogues that plugins come from", add,
		query("list", "List the marketplaces", func(cmd *cobra.Command, _ []string) ([]skills.Marketplace, error) {
			list, err := c.plugins(cmd)
			return list.Marketplaces, err
		}, printMarketplaces),
		query("refresh NAME", "Copy a marketplace again; installed plugins stay as they are", func(cmd *cobra.Command, args []string) (skills.Marketplace, error) {
			return fetch[skills.Marketplace](cmd.Context(), c, http.MethodPost, "marketplaces/"+segment(args[0])+"/refresh", nil)
		}, printOne),
		action("remove NAME", "Remove a marketplace; installed plugins stay", func(cmd *cobra.Command, args []string) error {
			return c.do(cmd.Context(), http.MethodDelete, "marketplaces/"+segment(args[0]), nil, nil)
		}),
	)
}

func printMarketplaces(w io.Writer, list []skills.Marketplace) {
	table := newTable(w)
	defer table.Flush()
	for _, m := range list {
		fmt.Fprintf(table, "%s\tplugins: %d\t%s\t%s\n", m.Name, m.Plugins, cmp.Or(m.Source.Address, m.Source.Workspace+"/"+m.Source.Folder), m.Problem)
	}
}
