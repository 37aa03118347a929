package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"codexbridge/bridge/attach"
	"codexbridge/bridge/history"
	"codexbridge/bridge/transcript"
)

func historyCommand(c *client) *cobra.Command {
	var archived bool
	list := query("list", "List the projects and their threads", func(cmd *cobra.Command, _ []string) (history.CodexHistory, error) {
		return fetch[history.CodexHistory](cmd.Context(), c, http.MethodGet, fmt.Sprint("history?archived=", archived), nil)
	}, printHistory)
	list.Flags().BoolVar(&archived, "archived", false, "list the archived threads instead")

	path := func(id string) string { return "history/" + segment(id) }
	show := query("show THREAD", "Print a thread", func(cmd *cobra.Command, args []string) ([]transcript.Item, error) {
		var pages [][]transcript.Item
		for before := ""; ; {
			page, err := fetch[history.ThreadPage](cmd.Context(), c, http.MethodGet, path(args[0])+"?before="+url.QueryEscape(before), nil)
			if pages, before = append(pages, page.Items), page.Before; err != nil || before == "" {
				slices.Reverse(pages)
				items := append([]transcript.Item{}, slices.Concat(pages...)...)
				for i := range items {
					items[i].Seq = i + 1
				}
				return items, err
			}
		}
	}, printThread)

	carryOn := query("continue THREAD", "Print the id of the chat in which a thread goes on; unless attached, it asks to import a copy", func(cmd *cobra.Command, args []string) (transcript.Chat, error) {
		page, err := fetch[history.ThreadPage](cmd.Context(), c, http.MethodGet, path(args[0]), nil)
		if err == nil && page.Confirm != "" && !confirm(cmd, page.Confirm+" Import it?") {
			err = errors.New("nothing was imported; confirm with --yes. " + page.Confirm)
		}
		if err != nil {
			return transcript.Chat{}, err
		}
		return fetch[transcript.Chat](cmd.Context(), c, http.MethodPost, path(args[0])+"/continue", history.Continuation{Copy: true})
	}, printID)
	return group("history", "Read and continue the threads of your own Codex home", list, show, asking(carryOn))
}

func printHistory(w io.Writer, all history.CodexHistory) {
	for _, project := range all.Projects {
		fmt.Fprintf(w, "%s  (%s)\n", project.Name, strings.Join(project.Folders, ", "))
		for _, thread := range project.Threads {
			fmt.Fprintf(w, "  %s  %s  %s\n", thread.ID, thread.UpdatedAt.Local().Format(time.DateOnly), thread.Title)
		}
	}
	if len(all.Projects) == 0 {
		fmt.Fprintf(w, "%s has no such threads.\n", all.Home)
	} else if all.More {
		fmt.Fprintf(w, "These are the latest %d threads.\n", history.MaxThreads)
	}
}

func printThread(w io.Writer, items []transcript.Item) {
	for _, item := range items {
		switch item.Kind {
		case transcript.User:
			printLines(w, "> ", item.Text)
		case transcript.Answer, transcript.Plan, transcript.Question:
			printLines(w, "", item.Text)
		case transcript.End:
			if item.Status != transcript.Completed {
				fmt.Fprintln(w, strings.TrimSpace(fmt.Sprintf("[%s] %s", item.Status, item.Text)))
			}
			fmt.Fprintln(w)
		default:
			fmt.Fprintln(w, strings.TrimSpace(fmt.Sprintf("[%s] %s", item.Kind, item.Title)))
		}
	}
}

func serverCommand(c *client) *cobra.Command {
	return query("server", "Show the attached app-server's plugins and configuration, with secrets hidden",
		func(cmd *cobra.Command, _ []string) (attach.AttachedServer, error) {
			return fetch[attach.AttachedServer](cmd.Context(), c, http.MethodGet, "server", nil)
		},
		func(w io.Writer, server attach.AttachedServer) {
			fmt.Fprintf(w, "Codex home: %s\n\nPlugins: %d\n", server.Home, len(server.Plugins))
			for _, p := range server.Plugins {
				fmt.Fprintf(w, "  %-3s  %s %s  %s\n", onOff(p.Enabled), p.ID, p.Version, p.Description)
			}
			fmt.Fprintln(w, "\nConfiguration:")
			for _, setting := range server.Settings {
				fmt.Fprintf(w, "  %s = %s\n", setting.Key, cmp.Or(setting.Value, "(hidden)"))
			}
		})
}
