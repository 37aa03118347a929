package cli

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"codexbridge/bridge/api"
	"codexbridge/bridge/home"
)

func homeCommand(c *client) *cobra.Command {
	change := func(use, short, method, suffix string, print func(io.Writer, home.HomeChange)) *cobra.Command {
		return query(use, short, func(cmd *cobra.Command, args []string) (home.HomeChange, error) {
			return fetch[home.HomeChange](cmd.Context(), c, method, "home/changes/"+segment(args[0])+suffix, nil)
		}, print)
	}
	rule := func(use, short, method, suffix string, body func(args []string) any) *cobra.Command {
		return query(use, short, func(cmd *cobra.Command, args []string) (home.HomeRules, error) {
			return fetch[home.HomeRules](cmd.Context(), c, method, "home/rules"+suffix, body(args))
		}, printHomeRules)
	}
	hiding := func(hidden bool) func([]string) any {
		return func(args []string) any {
			return home.HomeHiding{Kind: home.HomeKind(strings.ToLower(args[0])), ID: args[1], Hidden: hidden}
		}
	}
	unasked := func(on bool) func([]string) any {
		return func(args []string) any { return api.HomeAsking{ID: args[0], Unasked: on} }
	}
	return group("home", "Review and undo changes to the home, and set what Codex may see and do",
		homeChangesCommand(c),
		change("show ID", "Show a change with its diff", http.MethodGet, "", printHomeChange),
		change("approve ID", "Apply a proposal", http.MethodPost, "/approve", printHomeOutcome),
		change("decline ID", "Decline a proposal", http.MethodPost, "/decline", printHomeOutcome),
		change("undo ID", "Undo a change; fails if it has been changed again since", http.MethodPost, "/undo", printHomeOutcome),
		rule("rules", "Show what is hidden, what runs unasked, and whether coordinates are exact", http.MethodGet, "", func([]string) any { return nil }),
		rule("hide KIND NAME", "Hide an entity, area or domain from Codex, by its id or name", http.MethodPost, "/hidden", hiding(true)),
		rule("unhide KIND NAME", "Show an entity, area or domain to Codex again", http.MethodPost, "/hidden", hiding(false)),
		rule("allow DOMAIN", "Let a domain's actions, or packages, snapshots or templates, run without approval", http.MethodPost, "/unasked", unasked(true)),
		rule("ask DOMAIN", "Have a domain's actions, or packages, snapshots or templates, ask for approval again", http.MethodPost, "/unasked", unasked(false)),
		newHomeLocationCommand(c),
	)
}

func newHomeLocationCommand(c *client) *cobra.Command {
	return query("location PRECISION", "Give Codex exact coordinates, or rounded ones (about 10 km)", func(cmd *cobra.Command, args []string) (home.HomeRules, error) {
		precision := strings.ToLower(args[0])
		if precision != "exact" && precision != "rounded" {
			return home.HomeRules{}, fmt.Errorf("PRECISION is exact or rounded, not %q", args[0])
		}
		return fetch[home.HomeRules](cmd.Context(), c, http.MethodPost, "home/rules/location", home.HomeLocationRule{Exact: precision == "exact"})
	}, printHomeRules)
}

func homeChangesCommand(c *client) *cobra.Command {
	return query("changes", "List the proposals that wait, then the changes, newest first",
		func(cmd *cobra.Command, _ []string) ([]home.HomeChange, error) {
			all := []home.HomeChange{}
			for before := ""; ; {
				page, err := fetch[home.HomeChangePage](cmd.Context(), c, http.MethodGet, "home/changes?before="+url.QueryEscape(before), nil)
				if all, before = append(append(all, page.Proposals...), page.Changes...), page.Next; err != nil || before == "" {
					return all, err
				}
			}
		},
		func(w io.Writer, changes []home.HomeChange) {
			table := newTable(w)
			defer table.Flush()
			fmt.Fprintln(table, "ID\tWHEN\tSTATE\tBY\tCHANGE")
			for _, change := range changes {
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", change.ID, change.At.Local().Format(time.DateTime), change.State, cmp.Or(change.By, "-"), change.Title)
			}
		})
}

func printHomeOutcome(w io.Writer, change home.HomeChange) {
	fmt.Fprintln(w, strings.TrimSpace(fmt.Sprintf("%s: %s. %s", change.Title, change.State, change.Trouble)))
}

func printHomeChange(w io.Writer, change home.HomeChange) {
	printHomeOutcome(w, change)
	fmt.Fprintf(w, "When: %s\nBy: %s\nChat: %s %s\n", change.At.Local().Format(time.DateTime), cmp.Or(change.By, "-"), change.Chat, change.ChatTitle)
	for _, note := range slices.Concat(change.Warnings, change.Notes) {
		fmt.Fprintln(w, "-", note)
	}
	fmt.Fprint(w, change.Diff)
}

func printHomeRules(w io.Writer, rules home.HomeRules) {
	fmt.Fprintln(w, "Runs unasked:", cmp.Or(strings.Join(rules.Unasked, ", "), "nothing"))
	if rules.ExactLocation {
		fmt.Fprintln(w, "Coordinates: exact")
	} else {
		fmt.Fprintln(w, "Coordinates: rounded to about 10 km")
	}
	if len(rules.Hidden) == 0 {
		fmt.Fprintln(w, "Hidden: nothing")
	}
	for _, thing := range rules.Hidden {
		fmt.Fprintf(w, "Hidden: %s %s (%s)\n", thing.Kind, thing.ID, thing.Name)
	}
}
