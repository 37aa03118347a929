package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"codexbridge/bridge/account"
	"codexbridge/bridge/api"
	"codexbridge/bridge/transcript"
)

func statusCommand(c *client) *cobra.Command {
	return query("status", "Say whether the server is ready and signed in",
		func(cmd *cobra.Command, _ []string) (api.Status, error) {
			return fetch[api.Status](cmd.Context(), c, http.MethodGet, "status", nil)
		},
		func(w io.Writer, status api.Status) {
			signedIn := "no; run `codex-bridge login`"
			if status.SignedIn {
				signedIn = "yes"
			}
			ready := "yes"
			if !status.Ready {
				ready = fmt.Sprintf("no (%s). %s", status.Reason, status.Message)
			}
			codexVersion := cmp.Or(status.CodexVersion, "version unknown")
			if status.Attached != "" {
				fmt.Fprintf(w, "Ready:     %s\nSigned in: %s\nCodex:     %s, attached to %s, whose own sandbox and sign-in apply\nVersion:   %s\n",
					ready, signedIn, codexVersion, status.Attached, status.Version)
				return
			}
			fmt.Fprintf(w, "Ready:     %s\nSigned in: %s\nCodex:     %s, %s\nAppArmor:  %s\nVersion:   %s\n",
				ready, signedIn, codexVersion, status.Codex, status.AppArmor, status.Version)
		})
}

func loginCommand(c *client) *cobra.Command {
	return query("login", "Sign in with ChatGPT: print a link and a code, and wait",
		func(cmd *cobra.Command, _ []string) (account.Account, error) {
			prompt := cmd.OutOrStdout()
			if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
				prompt = cmd.ErrOrStderr()
			}
			return login(cmd.Context(), c, prompt)
		},
		func(w io.Writer, now account.Account) {
			fmt.Fprintf(w, "Signed in as %s.\n", cmp.Or(now.Email, "a ChatGPT user"))
		})
}

func login(ctx context.Context, c *client, prompt io.Writer) (account.Account, error) {
	now, err := fetch[account.Account](ctx, c, http.MethodPost, "account/login", nil)
	if err != nil || now.Login == nil {
		return now, err
	}
	fmt.Fprintf(prompt, "Open %s\nand enter the code %s\n", now.Login.URL, now.Login.Code)
	err = c.follow(ctx, "", func(e api.Event) error {
		if e.Account == nil || e.Account.State == account.SigningIn {
			return nil
		}
		now = *e.Account
		return errDone
	})
	switch {
	case ctx.Err() != nil:
		return now, cmp.Or(c.do(context.WithoutCancel(ctx), http.MethodDelete, "account/login", nil, nil), errCancelled)
	case err != nil || now.State == account.SignedIn:
		return now, err
	case now.Problem != nil:
		return now, now.Problem
	}
	return now, errCancelled
}

var errCancelled = errors.New("the sign-in was cancelled")

func logoutCommand(c *client) *cobra.Command {
	cmd := action("logout", "Sign out of ChatGPT; chats and files stay. It asks first in attach mode, and on a terminal if turns are running", func(cmd *cobra.Command, _ []string) error {
		const warning = "This signs out every client of the attached app-server, the terminal and editors included."
		status, err := fetch[api.Status](cmd.Context(), c, http.MethodGet, "status", nil)
		if err != nil {
			return err
		} else if status.Attached != "" && !confirm(cmd, warning+" Sign out?") {
			return errors.New("still signed in, since this would sign out every client of the attached app-server; confirm with --yes")
		}
		if status.Attached == "" {
			if err := confirmEndingTurns(cmd, c); err != nil {
				return err
			}
		}
		return c.do(cmd.Context(), http.MethodPost, "account/logout", nil, nil)
	})
	return asking(cmd)
}

// confirmEndingTurns names the chats whose turns a sign-out would end. On a terminal it asks, and returns an error for no.
func confirmEndingTurns(cmd *cobra.Command, c *client) error {
	page, err := fetch[transcript.ChatPage](cmd.Context(), c, http.MethodGet, "chats", nil)
	if err != nil {
		return err
	}
	var titles []string
	for _, chat := range page.Chats {
		if chat.State == transcript.Busy && chat.Provider == transcript.Codex {
			titles = append(titles, strconv.Quote(chat.Title))
		}
	}
	if len(titles) == 0 {
		return nil
	}
	fmt.Fprintf(inert(cmd.ErrOrStderr()), "Signing out ends the running turn in %s.\n", strings.Join(titles, ", "))
	if isTerminal(cmd.InOrStdin()) && !confirm(cmd, "Sign out?") {
		return errors.New("still signed in")
	}
	return nil
}
