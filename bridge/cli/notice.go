package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"codexbridge/bridge/notify"
)

func noticeCommand(c *client) *cobra.Command {
	return group("notice", "Choose where notices go, and see what became of them",
		query("list", "List the destinations",
			func(cmd *cobra.Command, _ []string) ([]notify.NoticeDestination, error) {
				return fetch[[]notify.NoticeDestination](cmd.Context(), c, http.MethodGet, "notices/destinations", nil)
			},
			func(w io.Writer, all []notify.NoticeDestination) {
				table := newTable(w)
				for _, d := range all {
					fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", d.ID, d.Kind, cmp.Or(d.Host, "-"), d.Name)
				}
				table.Flush()
			}),
		addChannelCommand(c),
		action("remove NAME", "Remove a channel and its secrets", func(cmd *cobra.Command, args []string) error {
			ids, err := resolveDestinationIDs(cmd.Context(), c, args)
			if err != nil {
				return err
			}
			return c.do(cmd.Context(), http.MethodDelete, "notices/channels/"+segment(ids[0]), nil, nil)
		}),
		action("test DESTINATION", "Send a test notice; fails if it is not taken", func(cmd *cobra.Command, args []string) error {
			ids, err := resolveDestinationIDs(cmd.Context(), c, args)
			if err != nil {
				return err
			}
			return c.do(cmd.Context(), http.MethodPost, "notices/destinations/"+segment(ids[0])+"/test", nil, nil)
		}),
		noticeSettingsCommand(c),
		query("status", "Show the connection to Home Assistant and the last deliveries",
			func(cmd *cobra.Command, _ []string) (notify.NoticeOverview, error) {
				return fetch[notify.NoticeOverview](cmd.Context(), c, http.MethodGet, "notices", nil)
			}, printDeliveries),
	)
}

// resolveDestinationIDs replaces each destination name by its ID. It keeps an unknown value, for the server to reject.
func resolveDestinationIDs(ctx context.Context, c *client, namesOrIDs []string) ([]string, error) {
	if len(namesOrIDs) == 0 {
		return nil, nil
	}
	destinations, err := fetch[[]notify.NoticeDestination](ctx, c, http.MethodGet, "notices/destinations", nil)
	if err != nil {
		return nil, err
	}
	ids := slices.Clone(namesOrIDs)
	for index, nameOrID := range namesOrIDs {
		if destination, found := notify.FindDestination(destinations, nameOrID); found {
			ids[index] = destination.ID
		}
	}
	return ids, nil
}

func addChannelCommand(c *client) *cobra.Command {
	var in notify.NewChannel
	cmd := query("add KIND", "Add an ntfy, pushover or discord channel, with its secrets on standard input",
		func(cmd *cobra.Command, args []string) (added notify.NoticeDestination, err error) {
			in.Kind = notify.DestinationKind(strings.ToLower(args[0]))
			fields := map[notify.DestinationKind][]*string{
				notify.Ntfy: {&in.URL, &in.Token}, notify.Pushover: {&in.Token, &in.User}, notify.Discord: {&in.URL},
			}[in.Kind]
			if fields == nil {
				return added, fmt.Errorf("the kind must be ntfy, pushover or discord, not %.20q", args[0])
			}
			if isTerminal(cmd.InOrStdin()) {
				fmt.Fprintln(cmd.ErrOrStderr(), cmd.Long)
			}
			text, err := textOf(cmd, "-")
			if err != nil {
				return added, err
			}
			lines := strings.FieldsFunc(strings.TrimSpace(text), func(r rune) bool { return r == '\r' || r == '\n' })
			if len(lines) > len(fields) {
				return added, fmt.Errorf("%s takes at most %d lines and got %d; see --help", in.Kind, len(fields), len(lines))
			}
			for i, line := range lines {
				*fields[i] = line
			}
			return fetch[notify.NoticeDestination](cmd.Context(), c, http.MethodPost, "notices/channels", in)
		},
		func(w io.Writer, added notify.NoticeDestination) { fmt.Fprintln(w, added.ID) })
	cmd.Long = `The secrets are read from standard input, one a line, since any user can read a command line:
  ntfy      the topic's address; then, if it is protected, an access token or user:password
  pushover  the application's token; then the user key
  discord   the webhook's address`
	cmd.ValidArgs = []string{"ntfy", "pushover", "discord"}
	cmd.Flags().StringVar(&in.Name, "name", "", "the channel's `name` (default: its kind)")
	cmd.Flags().BoolVar(&in.Replace, "replace", false, "replace the channel of that name")
	return cmd
}

func noticeSettingsCommand(c *client) *cobra.Command {
	var in notify.NoticeSettings
	var delay time.Duration
	cmd := query("settings", "Show or change who hears of a waiting request, the links and the sensors",
		func(cmd *cobra.Command, _ []string) (notify.NoticeSettings, error) {
			if delay%time.Second != 0 {
				return notify.NoticeSettings{}, errors.New("--delay: it takes whole seconds")
			}
			waitingIDs, err := resolveDestinationIDs(cmd.Context(), c, commaList(strings.Join(in.Waiting.To, ",")))
			if err != nil {
				return notify.NoticeSettings{}, err
			}
			overview, err := fetch[notify.NoticeOverview](cmd.Context(), c, http.MethodGet, "notices", nil)
			now, changed := overview.Settings, false
			changes := map[string]func(){
				"waiting": func() { now.Waiting.To = waitingIDs },
				"text":    func() { now.Waiting.Text = in.Waiting.Text },
				"delay":   func() { now.Delay = int(delay.Seconds()) },
				"always":  func() { now.Always = in.Always },
				"address": func() { now.Address = in.Address },
				"sensors": func() { now.Sensors = in.Sensors },
			}
			cmd.Flags().Visit(func(flag *pflag.Flag) {
				if change := changes[flag.Name]; change != nil {
					change()
					changed = true
				}
			})
			if err != nil || !changed {
				return now, err
			}
			return fetch[notify.NoticeSettings](cmd.Context(), c, http.MethodPut, "notices/settings", now)
		},
		func(w io.Writer, now notify.NoticeSettings) {
			fmt.Fprintf(w, "Waiting requests go to: %s\nWith their text: %t\nAfter: %s\nEven while a panel is open: %t\nAddress for links: %s\nSensors: %t\n",
				cmp.Or(strings.Join(now.Waiting.To, ", "), "nobody"), now.Waiting.Text, time.Duration(now.Delay)*time.Second, now.Always,
				cmp.Or(now.Address, "automatic"), now.Sensors)
		})
	flags := cmd.Flags()
	flags.StringSliceVar(&in.Waiting.To, "waiting", nil, "the `destinations` that hear of a waiting request; '' for none")
	flags.BoolVar(&in.Waiting.Text, "text", false, "include the request, which also lets a phone approve it")
	flags.DurationVar(&delay, "delay", 0, "how long a request waits before its notice, such as 30s")
	flags.BoolVar(&in.Always, "always", false, "send it even while a panel is open")
	flags.StringVar(&in.Address, "address", "", "the `URL` that links lead to; '' for automatic")
	flags.BoolVar(&in.Sensors, "sensors", true, "keep the status sensors in Home Assistant; --sensors=false removes them")
	return cmd
}

func printDeliveries(w io.Writer, overview notify.NoticeOverview) {
	if home := overview.Home; home == nil {
		fmt.Fprintln(w, "Home Assistant: none; `serve --home-url` connects to one")
	} else {
		fmt.Fprintf(w, "%s: %s\n", strings.TrimSuffix("Home Assistant at "+home.Address, " at "), strings.TrimSuffix(string(home.State)+": "+home.Cause, ": "))
	}
	table := newTable(w)
	for _, d := range slices.Backward(overview.Deliveries) {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", d.At.Local().Format(time.DateTime), d.To, d.Status, cmp.Or(d.Reason, d.Title, d.Summary))
	}
	table.Flush()
}
