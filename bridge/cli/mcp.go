package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"codexbridge/bridge/api"
	"codexbridge/bridge/mcp"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/prose"
)

func mcpCommand(c *client) *cobra.Command {
	pause := func(paused bool) mcpBody {
		return func(*cobra.Command, []string) (any, error) { return mcp.McpChange{Paused: &paused}, nil }
	}
	return group("mcp", "Connect MCP servers and choose what their tools may do",
		query("list", "List the servers", c.mcpOverview, printMcpServers),
		c.mcpServerCommand("show NAME", "Show a server and its tools", http.MethodGet, "", nil),
		mcpAddCommand(c), mcpChangeCommand(c),
		query("packages", "Show the catalogue of isolated servers", c.mcpOverview, printMcpPackages),
		c.mcpServerCommand("check NAME", "Connect afresh and list the tools", http.MethodPost, "/check", nil),
		c.mcpServerCommand("pause NAME", "Block a server in every chat and task", http.MethodPatch, "", pause(true)),
		c.mcpServerCommand("resume NAME", "Let a paused server be used", http.MethodPatch, "", pause(false)),
		mcpPolicyCommand(c, mcp.Allow, "Let tools run without asking"),
		mcpPolicyCommand(c, mcp.Ask, "Have each call of these tools approved"),
		mcpPolicyCommand(c, mcp.Deny, "Hide tools from Codex"),
		query("login NAME", "Sign in to a server that uses OAuth", c.mcpLogin, printMcpServer),
		action("remove NAME", "Forget a server, its credential and its policies", func(cmd *cobra.Command, args []string) error {
			return c.do(cmd.Context(), http.MethodDelete, mcpPath(args[0]), nil, nil)
		}))
}

type mcpBody func(*cobra.Command, []string) (any, error)

func mcpPath(name string) string { return "mcp/servers/" + segment(name) }

func (c *client) mcpOverview(cmd *cobra.Command, _ []string) (mcp.McpOverview, error) {
	return fetch[mcp.McpOverview](cmd.Context(), c, http.MethodGet, "mcp", nil)
}

// mcpServer names the flags that answer a refusal.
func (c *client) mcpServer(cmd *cobra.Command, method, path string, in any) (mcp.McpServer, error) {
	server, err := fetch[mcp.McpServer](cmd.Context(), c, method, path, in)
	flags := map[string]string{"acknowledge_local": "--local", "choose_credential": "--keep-credential, --auth or --remove-credential"}
	if p, ok := errors.AsType[*problem.Problem](err); ok && flags[p.Code] != "" {
		err = fmt.Errorf("%w Repeat the command with %s", err, flags[p.Code])
	}
	return server, err
}

// mcpServerCommand calls a route of the server that its first argument names, and prints the server.
func (c *client) mcpServerCommand(use, short, method, below string, body mcpBody) *cobra.Command {
	return query(use, short, func(cmd *cobra.Command, args []string) (server mcp.McpServer, err error) {
		var in any
		if body != nil {
			if in, err = body(cmd, args); err != nil {
				return server, err
			}
		}
		server, err = c.mcpServer(cmd, method, mcpPath(args[0])+below, in)
		if err == nil && below == "/check" && server.Error != "" {
			err = fmt.Errorf("%s: %s", server.Name, server.Error)
		}
		return server, err
	}, printMcpServer)
}

func mcpPolicyCommand(c *client, policy mcp.McpPolicy, short string) *cobra.Command {
	var all bool
	var toolsVersion string
	cmd := c.mcpServerCommand(string(policy)+" NAME [TOOL...]", short, http.MethodPatch, "/tools", func(_ *cobra.Command, args []string) (any, error) {
		if all {
			return mcp.McpPolicies{All: policy, ToolsVersion: toolsVersion}, nil
		}
		in := mcp.McpPolicies{Tools: map[string]mcp.McpPolicy{}, ToolsVersion: toolsVersion}
		for _, tool := range args[1:] {
			in.Tools[tool] = policy
		}
		return in, nil
	})
	cmd.Flags().BoolVar(&all, "all", false, "every tool that the server lists now")
	if policy != mcp.Deny {
		cmd.Flags().StringVar(&toolsVersion, "tools-version", "", "fail if the tools have changed since mcp show printed this version")
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 || all != (len(args) == 1) {
			return fmt.Errorf("name a server, and either its tools or --all; usage: %s", cmd.UseLine())
		}
		return nil
	}
	return cmd
}

func (c *client) mcpLogin(cmd *cobra.Command, args []string) (mcp.McpServer, error) {
	begun, err := fetch[mcp.McpSignIn](cmd.Context(), c, http.MethodPost, mcpPath(args[0])+"/sign-in", api.McpRedirect{})
	if err != nil {
		return mcp.McpServer{}, err
	}
	fmt.Fprintf(inert(cmd.ErrOrStderr()), "Open this page and sign in:\n\n    %s\n\nYou will end on a page at %s that does not load. Paste its whole address here:\n",
		begun.URL, begun.Redirect)
	address, err := readLine(cmd) // the server says if it is no address
	if err != nil {
		return mcp.McpServer{}, err
	}
	return fetch[mcp.McpServer](cmd.Context(), c, http.MethodPost, "mcp/callback", api.McpArrival{Address: address})
}

func mcpPlace(server mcp.McpServer) string {
	return cmp.Or(server.Origin, server.Package+", revision "+server.Revision)
}

func printMcpServers(w io.Writer, all mcp.McpOverview) {
	if !all.Enabled {
		fmt.Fprintln(w, "MCP servers are switched off. Start serve with --enable-mcp.")
	}
	table := newTable(w)
	defer table.Flush()
	fmt.Fprintln(table, "NAME\tSERVER\tTOOLS\tSTATUS")
	for _, s := range all.Servers {
		toolSummary := fmt.Sprintf("%d of %d", s.Permitted, s.ToolCount)
		if s.ChangedCount > 0 {
			toolSummary += fmt.Sprintf(", %d changed", s.ChangedCount)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", s.Name, mcpPlace(s), toolSummary, s.Status)
	}
}

func printMcpServer(w io.Writer, server mcp.McpServer) {
	fmt.Fprintf(w, "%s: %s\n%s\n", server.Name, mcpPlace(server), strings.TrimSpace(server.Status+" "+server.Error))
	if len(server.Addresses) > 0 {
		fmt.Fprintln(w, "Pinned to", strings.Join(server.Addresses, ", "))
	}
	if strings.HasPrefix(server.Origin, "http://") {
		fmt.Fprintln(w, "Over plain HTTP, others on the network can read its secrets and all that is sent.")
	}
	table := newTable(w)
	for _, tool := range server.Tools {
		fmt.Fprintf(table, "  %s\t%s\t%.100s\n", tool.Policy, tool.Name, prose.OneLine(tool.Description))
	}
	table.Flush()
	for _, tool := range server.Tools {
		if !tool.Changed {
			continue
		}
		fmt.Fprintf(w, "\n%s has changed, and asks until you set its policy again with mcp allow, ask or deny.\n", tool.Name)
		fmt.Fprintln(w, "  Description:", prose.OneLine(tool.Title+" "+tool.Description))
		fmt.Fprintln(w, "  Schema:     ", prose.OneLine(tool.Schema))
	}
	if server.ChangedCount > 0 {
		fmt.Fprintf(w, "\nAdd --tools-version %s to accept only these definitions.\n", server.ToolsVersion)
	}
}

func printMcpPackages(w io.Writer, all mcp.McpOverview) {
	for _, p := range all.Packages {
		fmt.Fprintf(w, "%s: %s. %s\n", p.ID, p.Name, p.Description)
		for _, r := range p.Revisions {
			fmt.Fprintf(w, "  Revision %s\n    Source:  %s\n    Command: %s\n    Digest:  %s\n", r.ID, r.Source, r.Command, r.Digest)
		}
	}
	if len(all.Packages) == 0 {
		fmt.Fprintln(w, "The catalogue is empty.")
	} else {
		fmt.Fprintln(w, "Access:", all.Limits)
	}
}
