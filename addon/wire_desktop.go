// The steps of wire that only serve takes, in their order.

package addon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"

	"codexbridge/bridge/access"
	"codexbridge/bridge/api"
	"codexbridge/bridge/chat"
	"codexbridge/bridge/claude"
	"codexbridge/bridge/hass"
	"codexbridge/bridge/tunnel"
	"codexbridge/bridge/workspace"
)

// wireReach gives a desktop its identity, and its tunnel if it has one.
func (a *app) wireReach() error {
	if a.site.supervisor != nil {
		return nil
	}
	reach, at := &a.settings.Reach, a.public.Addr().(*net.TCPAddr)
	identity, err := access.LoadIdentity(filepath.Join(a.places.State, "host.key"))
	if err != nil {
		return err
	}
	a.Desktop = &api.Desktop{
		Fingerprint: ssh.FingerprintSHA256(identity.PublicKey()), PublicKey: strings.TrimSpace(string(ssh.MarshalAuthorizedKey(identity.PublicKey()))),
		NoPairing: reach.NoPairing, Addresses: func() []string { return reach.addresses(at) },
	}
	a.Address = a.Desktop.Addresses()[0]
	if reach.Tunnel == "" {
		return nil
	}
	way, err := tunnel.New(reach.Tunnel, reach.TunnelHostKey, reach.TunnelListen, identity)
	if err != nil {
		return err
	}
	way.Changed, a.Desktop.TunnelFault = func() { a.Changes.Note("devices") }, way.Fault
	a.background(func(ctx context.Context) { way.Run(ctx, at.String()) }) // an unspecified address dials this computer
	return nil
}

func (a *app) wireHomeURL() (err error) {
	if a.settings.HomeURL == "" {
		if a.settings.HomeToken != "" {
			slog.Warn(homeTokenVariable + " is set, but without --home-url there is no connection to Home Assistant")
		}
		return nil
	}
	if a.core, err = hass.At(a.settings.HomeURL, a.settings.HomeToken); err != nil {
		return fmt.Errorf("--home-url and %s: %w", homeTokenVariable, err)
	}
	a.background(a.core.Run)
	return nil
}

// wireProjects lets any folder be a workspace, except in the add-on.
func (a *app) wireProjects() (err error) {
	if !a.site.projects {
		return nil
	}
	s := a.settings
	if a.Chats.Defaults, err = chat.NewDefaults(s.Starting.Mode, s.Starting.Model, s.Starting.Effort, s.Starting.Search); err != nil {
		return fmt.Errorf("--default-mode, --default-model or --default-effort: %w", err)
	}
	home, _ := os.UserHomeDir()
	self, _ := os.Executable()
	private := []string{a.site.data, a.places.Run, s.TLSKey, s.envFile, s.CodexHome, os.Getenv("CODEX_HOME"), os.Getenv("CLAUDE_CONFIG_DIR")}
	for _, name := range []string{".codex", ".claude", ".ssh", ".gnupg", ".aws"} {
		private = append(private, filepath.Join(home, name))
	}
	a.Workspaces.Desktop = &workspace.Desktop{
		Home: home, Private: absolute(private...), Programs: absolute(self, a.Codex.Installation(), s.Workers),
		Attached: s.Attach != "", Unpaired: s.NoPairing,
	}
	return nil
}

// absolute leaves out the paths that are not set.
func absolute(paths ...string) (all []string) {
	for _, path := range paths {
		if full, err := filepath.Abs(path); path != "" && err == nil {
			all = append(all, full)
		}
	}
	return all
}

func (a *app) wireClaude() (err error) {
	if !a.settings.EnableClaude {
		return nil
	}
	if a.settings.NoPairing {
		return errors.New("--enable-claude needs pairing: without it, anyone who can connect could run commands outside the sandbox")
	}
	if os.Geteuid() == 0 && a.site.user == 0 {
		return errors.New("--enable-claude would run Claude Code as root here; start the bridge as your own user")
	}
	program := &claude.Program{Command: cmp.Or(a.settings.ClaudeCommand, "claude"), User: a.site.user, Owner: a.places.State, Exposed: a.Workspaces.Holds}
	if strings.Contains(program.Command, "/") { // it is started in a workspace
		if program.Command, err = filepath.Abs(program.Command); err != nil {
			return err
		}
	}
	if user := int(program.User); user != 0 {
		if program.Home, err = folder(0o700, a.site.data, "claude"); err != nil {
			return err
		}
		if err := os.Chown(program.Home, user, user); err != nil {
			return err
		}
	}
	if _, err := program.Locate(); err != nil {
		return err
	}
	program.Sweep()
	a.Chats.UseClaude(program)
	a.About.Claude = true
	return nil
}
