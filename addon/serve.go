package addon

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sys/unix"

	"codexbridge/bridge/cli"
	"codexbridge/bridge/notify"
	"codexbridge/bridge/sandbox"
)

// desktopUser runs Codex when serve is started by root. Neither Debian nor
// systemd gives this id to anyone, whereas 1000 would be a person.
const desktopUser = 60999

func serveCommand(s *Settings) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server on this computer",
		Long:  "Run the server on this computer.\nEach flag can also be set by a variable, in the environment or the --env-file:\n--max-parallel-turns by CODEX_BRIDGE_MAX_PARALLEL_TURNS.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := s.fill(cmd.LocalNonPersistentFlags(), s.envFile); err != nil {
				return err
			}
			if err := s.Sharing.check(s.Options, s.NoPairing); err != nil {
				return err
			}
			place := desktop(s.Data)
			if s.Attach != "" {
				place.user = 0 // the workspaces stay their owner's, since no Codex of ours works there
			}
			return run(cmd.Context(), s, place)
		},
	}
	flags := cmd.Flags()
	s.Reach.addFlags(flags)
	s.ClaudeCode.addFlags(flags)
	s.Starting.addFlags(flags)
	s.Sharing.addFlags(flags)
	flags.StringVar(&s.envFile, "env-file", "", "the `file` of variables (default: .env in the data folder)")
	flags.IntVar(&s.MaxParallelTurns, "max-parallel-turns", s.MaxParallelTurns, "how many turns run at once, 1 to 16")
	flags.StringVar(&s.LogLevel, "log-level", s.LogLevel, "debug, info, warning or error")
	flags.DurationVar(&s.SleepAfter, "sleep-after", s.SleepAfter, "how long Codex stays in memory with nothing to do")
	flags.StringVar(&s.HomeURL, "home-url", "", "connect to the Home Assistant at this `URL`, with the token in CODEX_BRIDGE_HOME_TOKEN")
	flags.BoolVar(&s.EnableMCP, "enable-mcp", false, "offer the tools of MCP servers")
	flags.BoolVar(&s.EnableLocalMCP, "enable-local-mcp", false, "with --enable-mcp, allow servers on the local network")
	flags.BoolVar(&s.EnableStdioMCP, "enable-stdio-mcp", false, "with --enable-mcp, allow the catalogue's isolated servers")
	flags.BoolVar(&s.EnableBrowser, "enable-browser", false, "offer a confined browser")
	flags.BoolVar(&s.EnableHomeTools, "enable-home-tools", false, "with --home-url, offer the home tools")
	flags.StringVar(&s.Workers, "workers", "", "the `folder` of the isolated servers (default: lib/codex-bridge/workers, beside this program's folder)")
	addCodexFlags(flags, s)
	return cmd
}

func addCodexFlags(flags *pflag.FlagSet, s *Settings) {
	flags.StringVar(&s.Codex, "codex", "", "the Codex `binary` (default: the pinned one, beside this program)")
	flags.StringVar(&s.CloudURL, "cloud-url", "", "send all OpenAI traffic to the stand-in at this `URL`")
	flags.StringVar(&s.CloudCA, "cloud-ca", "", "the PEM `file` of the stand-in's certificate authority")
}

// desktop keeps everything in one folder.
func desktop(data string) site {
	s := site{
		data: data, workspaces: filepath.Join(data, "workspaces"), shim: filepath.Join(data, "shim"),
		memory: cmp.Or(firstFolder(os.Getenv("XDG_RUNTIME_DIR"), "/dev/shm"), os.TempDir()),
		greet:  greetDesktop, projects: true,
	}
	if os.Geteuid() == 0 {
		s.user = sandbox.User(desktopUser)
	}
	return s
}

func greetDesktop(a *app) error {
	link, err := a.NewLink("")
	if err != nil {
		return err
	}
	if a.settings.NoPairing {
		fmt.Print("Codex Bridge is running with pairing OFF. Anyone who can connect has full use of it:\n\n")
	} else {
		fmt.Print("Codex Bridge is running. This link pairs one browser, once:\n\n")
	}
	cli.PrintLink(os.Stdout, link)
	if len(a.settings.Announce) == 0 || a.settings.NoPairing {
		return nil
	}
	to := notify.Destinations{Text: true}
	for _, name := range a.settings.Announce {
		to.To = append(to.To, strings.TrimSpace(name))
	}
	link, err = a.NewLink("") // one of its own, so that using either does not spend the other
	if err == nil {
		a.Notices.Send(notify.Notice{
			Key: "started", Summary: "Codex Bridge has started. This link pairs one browser, once.", To: to, Link: link.URL,
			Text: link.URL + "\n\nFingerprint: " + link.Fingerprint,
		})
	}
	return err
}

func firstFolder(candidates ...string) string {
	for _, dir := range candidates {
		if unix.Access(dir, unix.W_OK) == nil {
			return dir
		}
	}
	return ""
}
