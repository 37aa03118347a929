package cli

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"codexbridge/bridge/api"
)

func pairCommand(c *client) *cobra.Command {
	var pair *cobra.Command
	pair = query("pair", "Print a link that pairs one browser; on a terminal, for each address and as a QR code",
		func(cmd *cobra.Command, _ []string) (api.Link, error) {
			return fetch[api.Link](cmd.Context(), c, http.MethodPost, "links", nil)
		},
		func(w io.Writer, link api.Link) {
			if isTerminal(pair.OutOrStdout()) {
				PrintLink(pair.OutOrStdout(), link)
			} else {
				fmt.Fprintln(w, link.URL)
			}
		})
	session := func(id string) string { return "sessions/" + segment(id) }
	pair.AddCommand(
		query("list", "List the paired browsers",
			func(cmd *cobra.Command, _ []string) ([]api.Device, error) {
				return fetch[[]api.Device](cmd.Context(), c, http.MethodGet, "sessions", nil)
			},
			func(w io.Writer, devices []api.Device) {
				for _, d := range devices {
					fmt.Fprintln(w, strings.TrimSpace(fmt.Sprintf("%s  %s  %s  %s", d.ID, d.PairedAt.Local().Format(time.DateTime), d.Host, d.Name)))
				}
			}),
		action("name ID NAME", "Name a paired browser", func(cmd *cobra.Command, args []string) error {
			return c.do(cmd.Context(), http.MethodPatch, session(args[0]), api.DeviceName{Name: args[1]}, nil)
		}),
		action("revoke ID", "Unpair a browser", func(cmd *cobra.Command, args []string) error {
			return c.do(cmd.Context(), http.MethodDelete, session(args[0]), nil, nil)
		}),
	)
	return pair
}

func hostCommand(c *client) *cobra.Command {
	return query("host", "Show this computer's fingerprint, public key and tunnel",
		func(cmd *cobra.Command, _ []string) (api.HostStatus, error) {
			return fetch[api.HostStatus](cmd.Context(), c, http.MethodGet, "host", nil)
		},
		func(w io.Writer, host api.HostStatus) {
			fmt.Fprintf(w, "Fingerprint: %s\nPublic key:  %s\n", host.Fingerprint, host.PublicKey)
			if host.Tunnel {
				fmt.Fprintln(w, "Tunnel:     ", cmp.Or(host.TunnelFault, "up"))
			}
		})
}

// PrintLink shows a link at each address and, if a phone could open the first, as a QR code.
func PrintLink(w io.Writer, link api.Link) {
	var text strings.Builder // written at once, so that a reader of the output never sees half
	for _, address := range link.Addresses {
		fmt.Fprintln(&text, "   ", address.URL)
	}
	if first, _ := url.Parse(link.URL); !strings.HasPrefix(first.Hostname(), "127.") && first.Hostname() != "::1" {
		text.WriteString("\n" + blocks(link.Addresses[0].QR, isTerminal(w)))
	}
	fmt.Fprintf(w, "%s\nThis computer's fingerprint is %s\n", &text, link.Fingerprint)
}

// blocks draws a QR code two rows to a line, light on dark. With colour it does not depend on the terminal's theme.
func blocks(rows []string, colour bool) string {
	const margin = 3
	dark := func(x, y int) int {
		if x < 0 || y < 0 || x >= len(rows) || y >= len(rows) || rows[y][x] != '#' {
			return 0
		}
		return 1
	}
	var text strings.Builder
	for y := -margin; y < len(rows)+margin; y += 2 {
		line := ""
		for x := -margin; x < len(rows)+margin; x++ {
			line += []string{"█", "▀", "▄", " "}[2*dark(x, y)+dark(x, y+1)]
		}
		if colour {
			line = "\x1b[97;40m" + line + "\x1b[0m"
		}
		fmt.Fprintln(&text, "   ", line)
	}
	return text.String()
}
