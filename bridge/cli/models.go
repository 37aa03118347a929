package cli

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"codexbridge/bridge/account"
	"codexbridge/bridge/chat"
)

func (c *client) signedIn(cmd *cobra.Command) (account.Account, error) {
	now, err := fetch[account.Account](cmd.Context(), c, http.MethodGet, "account", nil)
	if err == nil && now.State != account.SignedIn {
		err = fmt.Errorf("not signed in; run `%s login`", cmd.Root().Name())
	}
	return now, err
}

func modelsCommand(c *client) *cobra.Command {
	return query("models", "List the models, with their reasoning levels and tiers",
		func(cmd *cobra.Command, _ []string) ([]account.Model, error) {
			now, err := c.signedIn(cmd)
			return now.Models, err
		},
		func(w io.Writer, models []account.Model) {
			table := newTable(w)
			defer table.Flush()
			fmt.Fprintln(table, "MODEL\tREASONING\tTIERS\tPROGRAMS")
			for _, m := range models {
				efforts, tiers := []string{}, []string{"default"}
				for _, effort := range m.Efforts {
					efforts = append(efforts, effort.ID)
				}
				for _, tier := range m.Tiers {
					tiers = append(tiers, tier.ID)
				}
				if m.Default {
					m.ID += " (default)"
				}
				if !m.Alias {
					fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", m.ID, strings.Join(efforts, ", "), strings.Join(tiers, ", "), strings.Join(m.Programs, ", "))
				}
			}
		})
}

func usageCommand(c *client) *cobra.Command {
	return query("usage", "Show how much of the account's allowance is used",
		func(cmd *cobra.Command, _ []string) (account.Usage, error) {
			now, err := c.signedIn(cmd)
			return now.Usage, err
		},
		func(w io.Writer, usage account.Usage) {
			if len(usage.Windows) == 0 {
				fmt.Fprintln(w, "Usage is unknown.")
			}
			for _, window := range usage.Windows {
				if !window.ResetsAt.IsZero() && window.ResetsAt.Before(time.Now()) {
					fmt.Fprintf(w, "The %g-hour window reset at %s; its use since then is unknown\n", float64(window.Minutes)/60, window.ResetsAt.Local().Format(time.DateTime))
					continue
				}
				fmt.Fprintf(w, "%g%% of the %g-hour window", window.UsedPercent, float64(window.Minutes)/60)
				if !window.ResetsAt.IsZero() {
					fmt.Fprint(w, ", which resets at ", window.ResetsAt.Local().Format(time.DateTime))
				}
				fmt.Fprintln(w)
			}
		})
}

func settingsCommand(c *client) *cobra.Command {
	var in chat.Settings
	cmd := query("settings", "Show or change what applies to every chat",
		func(cmd *cobra.Command, _ []string) (chat.Settings, error) {
			if cmd.Flag("web-search").Changed {
				return fetch[chat.Settings](cmd.Context(), c, http.MethodPut, "settings", in)
			}
			return fetch[chat.Settings](cmd.Context(), c, http.MethodGet, "settings", nil)
		},
		func(w io.Writer, now chat.Settings) { fmt.Fprintln(w, "Web search:", *now.WebSearch) })
	in.WebSearch = cmd.Flags().Bool("web-search", true, "let Codex search the web; --web-search=false stops that")
	return cmd
}
