package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/spf13/cobra"

	"codexbridge/bridge/chat"
	"codexbridge/bridge/prose"
	"codexbridge/bridge/transcript"
)

func sendCommand(c *client) *cobra.Command {
	return turnCommand(c, "send ID TEXT", "Send a message and stream the answer; - reads it from stdin", "")
}

// turnCommand returns a command that sends a message with this intent, and follows its turn.
func turnCommand(c *client, use, short string, intent transcript.Intent) *cobra.Command {
	var (
		message         = chat.NewMessage{Intent: intent}
		images          []string
		asJSON, detach  bool
		keep, overwrite bool
	)
	cmd := action(use, short, func(cmd *cobra.Command, args []string) (err error) {
		if len(args) > 1 {
			if message.Text, err = textOf(cmd, args[1]); err != nil {
				return err
			}
		}
		for _, path := range images {
			id, err := c.upload(cmd.Context(), path)
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			message.Images = append(message.Images, id)
		}
		message.Conflicts = getConflictChoice(keep, overwrite)
		if !detach {
			return newExchange(c, cmd, args[0], message, asJSON).run(cmd.Context())
		}
		receipt, err := fetch[chat.Receipt](cmd.Context(), c, http.MethodPost, chatPath(args[0], "messages"), message)
		if err != nil {
			return err
		} else if asJSON {
			return printJSON(cmd.OutOrStdout(), receipt)
		}
		fmt.Fprintln(cmd.OutOrStdout(), receipt.ID)
		return nil
	})
	cmd.Long = short + ".\nThe answer goes to stdout and all else to stderr. The exit status is 0 only if the turn completed."
	flags := cmd.Flags()
	flags.BoolVar(&asJSON, "json", false, "print each finished item as a line of JSON")
	flags.BoolVar(&detach, "no-wait", false, "print the message's id and exit, once it is on disk")
	switch intent {
	case "":
		flags.BoolVar(&message.Steer, "steer", false, "join the running turn rather than wait for it")
		flags.IntVar(&message.Replaces, "replace", 0, "rerun from the message with this `seq`, dropping it and all after it; the chat as it was is archived")
		flags.BoolVar(&message.UndoFiles, "undo-files", false, "with --replace, first undo the file changes of the dropped turns")
		flags.BoolVar(&keep, "keep", false, "with --undo-files, leave the files that conflict")
		flags.BoolVar(&overwrite, "overwrite", false, "with --undo-files, restore the files that conflict too")
		cmd.MarkFlagsMutuallyExclusive("keep", "overwrite")
		flags.StringArrayVar(&images, "image", nil, "attach this image `file`; may be repeated")
	case transcript.SetGoal, transcript.ResumeGoal:
		flags.IntVar(&message.TokenBudget, "budget", 0, fmt.Sprintf("how many `tokens` the goal may use in all (%d for a new one)", chat.DefaultBudget))
	}
	return cmd
}

func (c *client) upload(ctx context.Context, path string) (id string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer file.Close()
	upload, err := fetch[transcript.Upload](ctx, c, http.MethodPost, "images", io.LimitReader(file, transcript.MaxImage+1))
	return upload.ID, err
}

func goalCommand(c *client) *cobra.Command {
	return group("goal", "Give a chat an objective that Codex pursues by itself",
		turnCommand(c, "set ID OBJECTIVE", "Set the goal and follow the work", transcript.SetGoal),
		turnCommand(c, "resume ID", "Continue with a paused goal", transcript.ResumeGoal),
		c.order("clear ID", "Remove the goal, once Codex confirms it", http.MethodDelete, "goal"),
	)
}

func queueCommand(c *client) *cobra.Command {
	return group("queue", "See and change the messages that wait in a chat",
		query("list ID", "List the waiting messages",
			func(cmd *cobra.Command, args []string) ([]transcript.Message, error) {
				return fetch[[]transcript.Message](cmd.Context(), c, http.MethodGet, chatPath(args[0], "queue"), nil)
			},
			func(w io.Writer, queue []transcript.Message) {
				for _, m := range queue {
					fmt.Fprintf(w, "%s  %.100s\n", m.ID, prose.OneLine(m.Text))
				}
			}),
		action("edit ID MESSAGE TEXT", "Change a waiting message", func(cmd *cobra.Command, args []string) error {
			text, err := textOf(cmd, args[2])
			if err != nil {
				return err
			}
			return c.do(cmd.Context(), http.MethodPatch, chatPath(args[0], "queue", args[1]), chat.Revision{Text: &text}, nil)
		}),
		action("steer ID MESSAGE", "Steer the running turn with a waiting message", func(cmd *cobra.Command, args []string) error {
			return c.do(cmd.Context(), http.MethodPatch, chatPath(args[0], "queue", args[1]), chat.Revision{Steer: true}, nil)
		}),
		c.order("remove ID MESSAGE", "Remove a waiting message", http.MethodDelete, "queue"),
	)
}

func draftCommand(c *client) *cobra.Command {
	return group("draft", "Read and write what waits in a chat's composer",
		query("show ID", "Print the draft",
			func(cmd *cobra.Command, args []string) (transcript.Draft, error) {
				return fetch[transcript.Draft](cmd.Context(), c, http.MethodGet, "drafts/"+segment(args[0]), nil)
			},
			func(w io.Writer, draft transcript.Draft) { fmt.Fprintln(w, draft.Text) }),
		action("set ID TEXT", "Replace the draft; empty text removes it", func(cmd *cobra.Command, args []string) error {
			text, err := textOf(cmd, args[1])
			if err != nil {
				return err
			}
			return c.do(cmd.Context(), http.MethodPut, "drafts/"+segment(args[0]), transcript.Draft{Text: text}, nil)
		}),
	)
}
