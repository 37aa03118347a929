// Package cli is the command line: a client of the API, over the control
// socket in the data folder.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// New returns the root command, with the client commands and the given ones that
// run a server. Every command shares its --data flag, which is parsed into data.
func New(version string, data *string, servers ...*cobra.Command) *cobra.Command {
	root := &cobra.Command{
		Use:   "codex-bridge",
		Short: "Chat with OpenAI's Codex, in a sandbox, from a browser or a terminal",
		Example: `  codex-bridge serve     # keep this running: the other commands talk to it
  codex-bridge login
  codex-bridge chat send "$(codex-bridge chat new)" "Hello"`,
		Version:       version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().StringVar(data, "data", defaultData(), "the data `folder`, also set by CODEX_BRIDGE_DATA")
	root.MarkPersistentFlagDirname("data")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown && strings.Contains(cmd.Use, " ") {
			err = fmt.Errorf("%w (if it is text, put -- before it)", err)
		}
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	section := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	c := newClient(data)
	section("The server", append(servers, statusCommand(c), pairCommand(c), hostCommand(c), backupCommand(c))...)
	section("Your account", loginCommand(c), logoutCommand(c), modelsCommand(c), usageCommand(c))
	section("Work", chatCommand(c), requestCommand(c), taskCommand(c), workspaceCommand(c), fileCommand(c), newTrashCommand(c), homeCommand(c))
	section("Tools and settings", settingsCommand(c), instructionsCommand(c), skillCommand(c), pluginCommand(c), marketplaceCommand(c), mcpCommand(c), noticeCommand(c))
	section("Your own Codex and Claude Code", historyCommand(c), serverCommand(c), claudeCommand(c))
	return root
}

// Run runs a command line, and returns the exit status.
func Run(ctx context.Context, root *cobra.Command, args []string) int {
	root.SetArgs(arguments(root, args))
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	} else if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	fmt.Fprintln(inert(root.ErrOrStderr()), "codex-bridge:", err) // it can quote a model or a server
	return 1
}

func defaultData() string {
	if dir := os.Getenv("CODEX_BRIDGE_DATA"); dir != "" {
		return dir
	}
	share := os.Getenv("XDG_DATA_HOME")
	if share == "" {
		home, _ := os.UserHomeDir()
		share = filepath.Join(home, ".local", "share")
	}
	return filepath.Join(share, "codex-bridge")
}

// group returns a command that only holds others, and fails on an unknown one.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.ArbitraryArgs}
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		for cmd.SuggestionsMinimumDistance = range 3 { // only the nearest
			if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
				return fmt.Errorf("unknown command %q; did you mean %s?", args[0], strings.Join(near, " or "))
			}
		}
		return fmt.Errorf("unknown command %q; see `%s --help`", args[0], cmd.CommandPath())
	}
	cmd.AddCommand(commands...)
	return cmd
}

// action returns a command that takes one argument for each further word of use. Those in brackets can be left out.
func action(use, short string, run func(cmd *cobra.Command, args []string) error) *cobra.Command {
	names := strings.Fields(use)[1:]
	needed := names[:len(names)-strings.Count(use, "[")]
	cmd := &cobra.Command{Use: use, Short: short, RunE: run, Args: func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < len(needed):
			return fmt.Errorf("missing %s; usage: %s", strings.Join(needed[len(args):], " and "), cmd.UseLine())
		case len(args) > len(names) && len(names) > 0:
			return fmt.Errorf("%.40q is one argument too many (quote text that has spaces); usage: %s", args[len(names)], cmd.UseLine())
		case len(args) > len(names):
			return fmt.Errorf("did not expect %.40q; see `%s --help`", args[0], cmd.CommandPath())
		case len(names) > 0 && names[0] == "ID" && strings.TrimSpace(args[0]) == "": // as from a script's failed step
			return errors.New("the ID is empty")
		}
		return nil
	}}
	if verb, _, _ := strings.Cut(use, " "); synonyms[verb] != "" {
		cmd.SuggestFor = strings.Fields(synonyms[verb])
	}
	return cmd
}

// synonyms are what people try in place of a command.
var synonyms = map[string]string{
	"new": "add create", "add": "new create", "delete": "remove rm", "remove": "delete rm", "set": "change edit", "change": "set edit", "list": "ls", "find": "search", "search": "find",
}

// query returns a command that prints what fetch gives, for people or with --json.
func query[T any](use, short string, fetch func(*cobra.Command, []string) (T, error), print func(io.Writer, T)) *cobra.Command {
	var asJSON bool
	cmd := action(use, short, func(cmd *cobra.Command, args []string) error {
		result, err := fetch(cmd, args)
		switch {
		case err != nil:
			return err
		case asJSON:
			return printJSON(cmd.OutOrStdout(), result)
		}
		print(inert(cmd.OutOrStdout()), result)
		return nil
	})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// newTable returns a writer that lines up the columns between tabs, once it is flushed.
func newTable(w io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) }
