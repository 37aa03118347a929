package addon

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"codexbridge/bridge/adapter"
)

// Options are the settings that a user of the add-on chooses. Under serve,
// each is a flag of the same name.
type Options struct {
	MaxParallelTurns int    `json:"max_parallel_turns"`
	LogLevel         string `json:"log_level"`
	EnableMCP        bool   `json:"enable_mcp"`
	EnableLocalMCP   bool   `json:"enable_local_mcp"`
	EnableStdioMCP   bool   `json:"enable_stdio_mcp"`
	EnableBrowser    bool   `json:"enable_browser"`
	EnableHomeTools  bool   `json:"enable_home_tools"`
}

// Settings are everything that start-up is told.
type Settings struct {
	Options
	Reach
	ClaudeCode
	Sharing
	Starting   Starting
	envFile    string
	Data       string
	Codex      string
	CloudURL   string
	CloudCA    string
	SleepAfter time.Duration
	Workers    string
	HomeURL    string
	HomeToken  string
}

func defaults() Settings {
	return Settings{
		Options:    Options{MaxParallelTurns: 4, LogLevel: "info"},
		Reach:      Reach{Listen: "127.0.0.1:8099"},
		SleepAfter: 5 * time.Minute,
	}
}

var logLevels = map[string]slog.Level{"debug": slog.LevelDebug, "info": slog.LevelInfo, "warning": slog.LevelWarn, "error": slog.LevelError}

func (s *Settings) check() error {
	if s.MaxParallelTurns < 1 || s.MaxParallelTurns > 16 {
		return fmt.Errorf("the number of parallel turns must be from 1 to 16, not %d", s.MaxParallelTurns)
	}
	s.LogLevel = strings.ToLower(s.LogLevel)
	if _, known := logLevels[s.LogLevel]; !known {
		return fmt.Errorf("the log level must be debug, info, warning or error, not %q", s.LogLevel)
	}
	if s.SleepAfter <= 0 {
		return errors.New("--sleep-after must be longer than zero")
	}
	if cloud, err := url.Parse(s.CloudURL); s.CloudURL != "" && (err != nil || cloud.Scheme != "https" || cloud.Host == "") {
		return fmt.Errorf("--cloud-url must begin with https://, since Codex signs in over TLS only; got %q", s.CloudURL)
	}
	return s.Reach.check()
}

// supportedOn refuses to serve where the bridge would have to run Codex unconfined.
func (s *Settings) supportedOn(system string) error {
	if system != "linux" && s.Attach == "" {
		return errors.New("the bridge's sandbox needs Linux; on this system, start `codex app-server --listen unix://` yourself and use `codex-bridge serve --attach unix://`")
	}
	return nil
}

// Starting is what chats start with in a workspace that has no defaults of its own.
type Starting struct {
	Mode, Model, Effort string
	Search              bool
}

func (s *Starting) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&s.Mode, "default-mode", "edit", "the `mode` of new workspaces: observe, edit or auto")
	flags.StringVar(&s.Model, "default-model", "", "the `id` of their model (default: the account's)")
	flags.StringVar(&s.Effort, "default-effort", "", "their reasoning `level` (default: the model's)")
	flags.BoolVar(&s.Search, "default-search", true, "whether their chats may search the web")
}

// ClaudeCode are the settings of that provider. Only serve has them.
type ClaudeCode struct {
	EnableClaude  bool
	ClaudeCommand string
}

func (c *ClaudeCode) addFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&c.EnableClaude, "enable-claude", false, "experimental: let chats use your Claude Code, which runs outside the sandbox")
	flags.StringVar(&c.ClaudeCommand, "claude", "", "with --enable-claude, the Claude Code `program` (default: claude, on the PATH)")
}

// Sharing is what a desktop's bridge has to do with its user's own Codex.
type Sharing struct {
	Attach    string
	CodexHome string
}

func (s *Sharing) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&s.Attach, "attach", "", "use the app-server that runs at this `address`: unix:// for Codex's usual socket, unix://PATH or ws://127.0.0.1:PORT")
	flags.StringVar(&s.CodexHome, "codex-home", "", "the `folder` of your own Codex, for its history and its usual socket (default: $CODEX_HOME, or ~/.codex)")
}

// check also spells out the home and the socket's path.
func (s *Sharing) check(options Options, unpaired bool) (err error) {
	expand := func(path string) (string, error) { return filepath.Abs(fromHome(path)) }
	if s.CodexHome, err = expand(cmp.Or(s.CodexHome, os.Getenv("CODEX_HOME"), "~/.codex")); err != nil {
		return err
	}
	switch s.Attach = strings.TrimSpace(s.Attach); {
	case s.Attach == "":
		return nil
	case unpaired:
		return errors.New("--attach needs pairing: without it, anyone who can connect could run commands outside the sandbox")
	case options.EnableMCP || options.EnableBrowser || options.EnableHomeTools:
		return errors.New("--attach cannot be used with --enable-mcp, --enable-browser or --enable-home-tools: an attached server has its own tools")
	case strings.HasPrefix(s.Attach, "unix://") || filepath.IsAbs(s.Attach):
		path, err := expand(cmp.Or(strings.TrimPrefix(s.Attach, "unix://"), filepath.Join(s.CodexHome, "app-server-control/app-server-control.sock")))
		s.Attach = "unix://" + path
		return err
	}
	if err := adapter.CheckAddress(s.Attach); err != nil {
		return fmt.Errorf("--attach takes unix:// or unix://PATH, or else %w", err)
	}
	return nil
}
