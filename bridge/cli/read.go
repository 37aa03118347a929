package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/spf13/cobra"

	"codexbridge/bridge/transcript"
)

func printChats(w io.Writer, chats []transcript.Chat) {
	for _, listed := range chats {
		state := string(listed.State)
		if listed.State == transcript.Idle && listed.Unread {
			state = string(listed.Outcome)
		}
		fmt.Fprintf(w, "%s  %-11s  %s\n", listed.ID, state, cmp.Or(listed.Title, "(empty)"))
	}
}

func listCommand(c *client) *cobra.Command {
	var archived bool
	cmd := query("list", "List the chats: pinned, then most recently active", func(cmd *cobra.Command, _ []string) ([]transcript.Chat, error) {
		all := []transcript.Chat{}
		for before := ""; ; {
			page, err := fetch[transcript.ChatPage](cmd.Context(), c, http.MethodGet, fmt.Sprintf("chats?archived=%t&before=%s", archived, url.QueryEscape(before)), nil)
			if all, before = append(all, page.Chats...), page.Next; err != nil || before == "" {
				return all, err
			}
		}
	}, printChats)
	cmd.Flags().BoolVar(&archived, "archived", false, "list the archive instead")
	return cmd
}

func inboxCommand(c *client) *cobra.Command {
	return query("inbox", "List the chats that wait for an answer or are unread", func(cmd *cobra.Command, _ []string) ([]transcript.Chat, error) {
		return fetch[[]transcript.Chat](cmd.Context(), c, http.MethodGet, "inbox", nil)
	}, func(w io.Writer, chats []transcript.Chat) {
		for i, listed := range chats {
			if !listed.Unread { // then it is here for a request
				chats[i].State = "asks you"
			}
		}
		printChats(w, chats)
	})
}

func searchCommand(c *client) *cobra.Command {
	var in transcript.Query
	cmd := query("search WORDS", "Find titles and messages that hold all the words",
		func(cmd *cobra.Command, args []string) ([]transcript.Match, error) {
			all := []transcript.Match{}
			for in.Query = args[0]; ; {
				page, err := fetch[transcript.Results](cmd.Context(), c, http.MethodPost, "search", in)
				if all, in.Before = append(all, page.Matches...), page.Next; err != nil || in.Before == "" {
					return all, err
				}
			}
		},
		func(w io.Writer, matches []transcript.Match) {
			for _, match := range matches {
				fmt.Fprintf(w, "%s  %4d  %s\n", match.Chat.ID, match.Seq, match.Snippet)
			}
		})
	cmd.Flags().BoolVar(&in.Archived, "archived", false, "look in the archive too")
	return cmd
}

func exportCommand(c *client) *cobra.Command {
	var asJSON bool
	cmd := action("export ID", "Print the chat as Markdown", func(cmd *cobra.Command, args []string) error {
		if !asJSON {
			return c.do(cmd.Context(), http.MethodGet, chatPath(args[0], "export"), nil, inert(cmd.OutOrStdout()))
		}
		all := []transcript.Item{}
		for from := 0; ; from = all[len(all)-1].Seq + 1 {
			page, err := fetch[transcript.ItemPage](cmd.Context(), c, http.MethodGet, fmt.Sprint(chatPath(args[0], "items"), "?from=", from), nil)
			if err != nil {
				return err
			}
			if all = append(all, page.Items...); !page.More {
				return printJSON(cmd.OutOrStdout(), all)
			}
		}
	})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print its items as JSON")
	return cmd
}

func imageCommand(c *client) *cobra.Command {
	return action("image ID IMAGE", "Write one of the chat's images to stdout", func(cmd *cobra.Command, args []string) error {
		if isTerminal(cmd.OutOrStdout()) {
			return errors.New("redirect the image to a file")
		}
		return c.do(cmd.Context(), http.MethodGet, chatPath(args[0], "images", args[1]), nil, cmd.OutOrStdout())
	})
}
