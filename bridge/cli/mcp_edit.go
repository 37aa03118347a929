package cli

import (
	"errors"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"codexbridge/bridge/mcp"
)

// mcpSecrets are the flags that give a credential. The secret itself comes on
// standard input, since any user can read a command line.
type mcpSecrets struct {
	auth, clientID string
	clientSecret   bool
}

func (f *mcpSecrets) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.auth, "auth", "", "the `kind` of credential: none, oauth, bearer (reads a token from stdin) or headers (reads lines of Name: value)")
	cmd.Flags().StringVar(&f.clientID, "client-id", "", "with --auth oauth, the `id` of a client that you registered with the provider")
	cmd.Flags().BoolVar(&f.clientSecret, "client-secret", false, "with --client-id, read its secret from stdin")
	cmd.RegisterFlagCompletionFunc("auth", cobra.FixedCompletions([]string{"none", "oauth", "bearer", "headers"}, cobra.ShellCompDirectiveNoFileComp))
}

func (f *mcpSecrets) read(cmd *cobra.Command) (_ *mcp.McpCredential, err error) {
	if *f == (mcpSecrets{}) {
		return nil, nil
	}
	credential := &mcp.McpCredential{Kind: mcp.McpAuth(strings.ToLower(strings.TrimSpace(f.auth))), ClientID: f.clientID}
	switch {
	case f.clientSecret:
		credential.ClientSecret, err = textOf(cmd, "-")
	case credential.Kind == mcp.Bearer:
		credential.Token, err = textOf(cmd, "-")
	case credential.Kind == mcp.Headers:
		var lines string
		lines, err = textOf(cmd, "-")
		for line := range strings.Lines(lines) {
			if name, value, found := strings.Cut(line, ":"); found {
				credential.Headers = append(credential.Headers, mcp.McpHeader{Name: name, Value: value})
			} else if strings.TrimSpace(line) != "" {
				return nil, errors.New("write each header on a line of its own, as Name: value")
			}
		}
	}
	return credential, err
}

const (
	mcpLocalUsage  = "acknowledge that the server is on the local network, and pin its present addresses"
	mcpDigestUsage = "the `digest` of the revision, as mcp packages shows it"
)

func mcpAddCommand(c *client) *cobra.Command {
	var in mcp.NewMcpServer
	var secrets mcpSecrets
	cmd := query("add NAME URL|PACKAGE", "Save a server, with every tool denied", func(cmd *cobra.Command, args []string) (server mcp.McpServer, err error) {
		if in.Name = args[0]; in.Digest != "" {
			in.Package = args[1]
		} else if !strings.ContainsAny(args[1], ":/.") {
			return server, errors.New("give a URL, or review a package with `mcp packages` and name its revision with --digest")
		} else {
			in.URL = args[1]
		}
		if in.Credential, err = secrets.read(cmd); err != nil {
			return server, err
		}
		return c.mcpServer(cmd, http.MethodPost, "mcp/servers", in)
	}, printMcpServer)
	secrets.addTo(cmd)
	cmd.Flags().BoolVar(&in.Local, "local", false, mcpLocalUsage)
	cmd.Flags().StringVar(&in.Digest, "digest", "", "for a package, "+mcpDigestUsage)
	cmd.Example = `  codex-bridge mcp add docs https://example.com/mcp --auth bearer <token.txt
  codex-bridge mcp add ha-mcp http://192.168.1.10:8086/mcp --local`
	return cmd
}

func mcpChangeCommand(c *client) *cobra.Command {
	var in mcp.McpChange
	var secrets mcpSecrets
	cmd := c.mcpServerCommand("change NAME", "Change a server's URL, credential, addresses or revision", http.MethodPatch, "",
		func(cmd *cobra.Command, _ []string) (_ any, err error) {
			in.Credential, err = secrets.read(cmd)
			return in, err
		})
	secrets.addTo(cmd)
	flags := cmd.Flags()
	flags.StringVar(&in.URL, "url", "", "the new `URL`; a credential then needs --auth, --keep-credential or --remove-credential")
	flags.BoolVar(&in.Local, "local", false, mcpLocalUsage)
	flags.BoolVar(&in.KeepCredential, "keep-credential", false, "send the saved credential to the new URL")
	flags.BoolVar(&in.RemoveCredential, "remove-credential", false, "forget the credential or sign out, which blocks the server")
	flags.StringVar(&in.Digest, "digest", "", "update or go back: "+mcpDigestUsage)
	cmd.MarkFlagsOneRequired("url", "local", "auth", "remove-credential", "digest")
	return cmd
}
