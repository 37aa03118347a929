package cli

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"codexbridge/bridge/chat"
	"codexbridge/bridge/transcript"
)

func chatCommand(c *client) *cobra.Command {
	change := func(use, short string, options chat.Options) *cobra.Command {
		return action(use, short, func(cmd *cobra.Command, args []string) error {
			return c.do(cmd.Context(), http.MethodPatch, chatPath(args[0]), options, nil)
		})
	}
	return group("chat", "Make, continue and find chats", append(undoCommands(c),
		newCommand(c), setCommand(c), showCommand(c), forkCommand(c), deleteCommand(c),
		sendCommand(c), queueCommand(c), goalCommand(c), draftCommand(c),
		listCommand(c), inboxCommand(c), searchCommand(c), exportCommand(c), imageCommand(c),
		turnCommand(c, "compact ID", "Have Codex shorten what it remembers of the chat", transcript.Compact),
		turnCommand(c, "implement ID", "Leave Plan mode and carry out the plan", transcript.Implement),
		c.order("stop ID", "Stop the chat's turn and pause its queue", http.MethodPost, "stop"),
		c.order("resume ID", "Let the chat's paused queue move", http.MethodPost, "resume"),
		change("pin ID", "Keep the chat at the top of the list", chat.Options{Pinned: new(true)}),
		change("unpin ID", "Let the chat move down the list", chat.Options{Pinned: new(false)}),
		change("archive ID", "Move the chat to the archive", chat.Options{Archived: new(true)}),
		change("restore ID", "Bring the chat back from the archive", chat.Options{Archived: new(false)}),
		change("read ID", "Take the chat out of the inbox", chat.Options{Unread: new(false)}),
		action("rename ID TITLE", "Change the chat's title", func(cmd *cobra.Command, args []string) error {
			return c.do(cmd.Context(), http.MethodPatch, chatPath(args[0]), chat.Options{Title: &args[1]}, nil)
		}),
	)...)
}

// order returns a command that calls one route under a chat, with no body.
// Further arguments are added to the path.
func (c *client) order(use, short, method, route string) *cobra.Command {
	return action(use, short, func(cmd *cobra.Command, args []string) error {
		return c.do(cmd.Context(), method, chatPath(args[0], append([]string{route}, args[1:]...)...), nil, nil)
	})
}

// choiceFlag adds a flag that completes to the values, and returns a reader of it: nil unless it was given.
func choiceFlag(cmd *cobra.Command, name, usage string, tidy func(string) string, values ...string) func() *string {
	typed := cmd.Flags().String(name, "", usage)
	cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
	return func() *string {
		if cmd.Flags().Changed(name) {
			return new(tidy(strings.TrimSpace(*typed)))
		}
		return nil
	}
}

// modelFlags adds the flags that a chat shares with its workspace's defaults, and returns a reader of those that were given.
func modelFlags(cmd *cobra.Command) func() chat.Options {
	mode := choiceFlag(cmd, "mode", "the `mode`: observe only reads, edit asks before each change, auto never asks", strings.ToLower, "observe", "edit", "auto")
	model := choiceFlag(cmd, "model", "the model's `id`, or \"\" for the default", strings.Clone)
	effort := choiceFlag(cmd, "effort", "the reasoning `level`, or \"\" for the model's default", strings.ToLower)
	return func() chat.Options {
		return chat.Options{Mode: (*transcript.Mode)(mode()), Model: model(), Effort: effort()}
	}
}

// optionFlags is modelFlags with all the other options of a chat.
func optionFlags(cmd *cobra.Command) func() chat.Options {
	common := modelFlags(cmd)
	tier := choiceFlag(cmd, "tier", "the `speed`: default, fast or ultrafast", strings.ToLower, "default", "fast", "ultrafast")
	daybreak := choiceFlag(cmd, "daybreak", "the Daybreak program, where the account has it: `on|off`", strings.ToLower, "on", "off")
	plan := cmd.Flags().Bool("plan", false, "only read, and propose a plan; --plan=false ends that")
	home := cmd.Flags().Bool("home-tools", true, "offer the home tools, where they are on; --home-tools=false goes without")
	liveSearch := cmd.Flags().Bool("live-search", false, "let web search fetch live pages, unless the chat has the home tools or has read the home; --live-search=false uses OpenAI's cache")
	return func() chat.Options {
		options := common()
		options.Tier, options.Daybreak = tier(), (*transcript.Switch)(daybreak())
		if cmd.Flag("plan").Changed {
			options.Plan = plan
		}
		if cmd.Flag("live-search").Changed {
			options.LiveSearch = liveSearch
		}
		if cmd.Flag("home-tools").Changed {
			options.NoHome = new(!*home)
		}
		return options
	}
}

func printID(w io.Writer, made transcript.Chat) { fmt.Fprintln(w, made.ID) }

func newCommand(c *client) *cobra.Command {
	var workspace, provider string
	var options func() chat.Options
	cmd := query("new", "Make a chat and print its id", func(cmd *cobra.Command, _ []string) (transcript.Chat, error) {
		return fetch[transcript.Chat](cmd.Context(), c, http.MethodPost, "chats", chat.NewChat{Workspace: workspace, Provider: provider, Options: options()})
	}, printID)
	cmd.Flags().StringVar(&workspace, "workspace", "", "the workspace's `name`; it is made if needed (default \"default\")")
	cmd.Flags().StringVar(&provider, "provider", "", "the `program` that answers: codex, or claude for Claude Code, which runs outside the sandbox (default \"codex\")")
	options = optionFlags(cmd)
	return cmd
}

func setCommand(c *client) *cobra.Command {
	var options func() chat.Options
	cmd := query("set ID", "Change the chat's options, from its next turn", func(cmd *cobra.Command, args []string) (transcript.Chat, error) {
		return fetch[transcript.Chat](cmd.Context(), c, http.MethodPatch, chatPath(args[0]), options())
	}, printChat)
	options = optionFlags(cmd)
	return cmd
}

func showCommand(c *client) *cobra.Command {
	return query("show ID", "Show the chat's options, context use and goal", func(cmd *cobra.Command, args []string) (transcript.Chat, error) {
		return fetch[transcript.Chat](cmd.Context(), c, http.MethodGet, chatPath(args[0]), nil)
	}, printChat)
}

func printChat(w io.Writer, shown transcript.Chat) {
	line := func(when bool, name, format string, args ...any) {
		if when {
			fmt.Fprintf(w, "%-10s %s\n", name+":", fmt.Sprintf(format, args...))
		}
	}
	line(shown.Title != "", "Title", "%s", shown.Title)
	line(true, "Workspace", "%s", shown.Workspace)
	codex := shown.Provider == transcript.Codex
	line(!codex, "Provider", "Claude Code (%s model), under its own permissions and outside the sandbox", cmp.Or(shown.Model, "default"))
	line(codex, "Mode", "%s", shown.Mode)
	line(shown.Plan, "Plan", "on")
	line(shown.LiveSearch, "Search", "live")
	line(codex, "Model", "%s, %s reasoning, %s tier", cmp.Or(shown.Model, "default"), cmp.Or(shown.Effort, "default"), cmp.Or(shown.Tier, "default"))
	line(shown.Daybreak != "", "Daybreak", "%s", shown.Daybreak)
	line(true, "State", "%s", shown.State)
	line(shown.Paused != "", "Paused", "%s", shown.Paused)
	line(shown.ContextSize > 0, "Context", "%d of %d tokens", shown.ContextUsed, shown.ContextSize)
	if goal := shown.Goal; goal != nil {
		line(true, "Goal", "%s (%s, %d of %d tokens)", goal.Objective, goal.Status, goal.TokensUsed, goal.TokenBudget)
	}
}

func forkCommand(c *client) *cobra.Command {
	var in chat.NewFork
	cmd := query("fork ID", "Copy the chat and print the copy's id", func(cmd *cobra.Command, args []string) (transcript.Chat, error) {
		return fetch[transcript.Chat](cmd.Context(), c, http.MethodPost, chatPath(args[0], "fork"), in)
	}, printID)
	cmd.Flags().IntVar(&in.Through, "through", 0, "the `seq` of the last turn's end to copy (default: all)")
	return cmd
}

func deleteCommand(c *client) *cobra.Command {
	cmd := action("delete ID", "Delete the chat for good; its workspace stays", func(cmd *cobra.Command, args []string) error {
		doomed, err := fetch[transcript.Chat](cmd.Context(), c, http.MethodGet, chatPath(args[0]), nil)
		if err != nil {
			return err
		}
		if !confirm(cmd, fmt.Sprintf("Delete %q for good?", doomed.Title)) {
			return errUnconfirmed
		}
		return c.do(cmd.Context(), http.MethodDelete, chatPath(args[0]), nil, nil)
	})
	return asking(cmd)
}
