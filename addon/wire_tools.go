// The steps of wire that put the providers of tools behind the door, in their order.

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

	"codexbridge/bridge/browser"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/egress"
	"codexbridge/bridge/hass"
	"codexbridge/bridge/home"
	"codexbridge/bridge/mcp"
	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/worker"
)

// wireMCP reads the saved servers even while MCP is off, so that the page can list them.
func (a *app) wireMCP() (err error) {
	s := a.settings
	a.MCP, err = mcp.Open(mcp.Options{
		Enabled: s.EnableMCP, Local: s.EnableMCP && s.EnableLocalMCP, Stdio: s.EnableMCP && s.EnableStdioMCP,
		DB: a.db, Changes: a.Changes, Workers: a.workers(), IdleAfter: s.SleepAfter, Version: Version,
	})
	if err == nil && s.EnableMCP {
		a.door.Providers, a.door.Secrets = append(a.door.Providers, a.MCP), a.MCP.Secrets
		a.background(a.MCP.Run)
	}
	return err
}

// workers returns the catalogue that --workers names, or else the one installed beside this program.
func (a *app) workers() *worker.Catalogue {
	dir, _ := filepath.Abs(a.settings.Workers)
	if a.settings.Workers == "" {
		program, _ := os.Executable()
		dir = filepath.Join(program, "../../lib/codex-bridge/workers")
	}
	return &worker.Catalogue{Dir: dir, Sandbox: a.box, Prove: func(ctx context.Context, cell sandbox.Cell) error {
		if failed := sandbox.Failed(a.box.ProveCell(ctx, a.places, cell)); failed != nil {
			return errors.New(failed.Name + ": " + failed.Detail)
		}
		return nil
	}}
}

// The browser's user, where the bridge is root. It owns no file.
const (
	addonBrowserUser   = 1002
	desktopBrowserUser = 60998
)

// addonBrowserBwrap is a second name for bubblewrap, since AppArmor chooses a profile by the path.
const addonBrowserBwrap = "/usr/lib/codex-bridge/bwrap-browser"

func (a *app) wireBrowser() error {
	if !a.settings.EnableBrowser {
		return nil
	}
	binary, err := codex.Locate(a.settings.Codex)
	if err != nil {
		return err
	}
	box, bwrap := *a.box, a.box.Bubblewrap()
	if a.site.supervisor != nil {
		box.User, bwrap = addonBrowserUser, addonBrowserBwrap
	} else if box.User != 0 {
		box.User = desktopBrowserUser
	}
	a.Browser = browser.New(browser.Options{
		Sandbox: &box, Places: a.places, Bwrap: bwrap, Dial: egress.Public(80, 443), Changed: func() { a.Changes.Note("browser") },
	})
	a.door.Providers = append(a.door.Providers, a.Browser)
	a.background(func(ctx context.Context) {
		if err := box.Install(binary); err != nil { // the checks then fail too
			slog.Error("prepare the browser's sandbox", "cause", err)
		}
		a.Browser.Run(ctx)
	})
	if a.core != nil {
		a.Browser.Avoid(a.settings.HomeURL)
		a.background(func(ctx context.Context) {
			a.core.Follow(ctx, func(home hass.Config) { a.Browser.Avoid(a.settings.HomeURL, home.InternalURL, home.ExternalURL) })
		})
	}
	return nil
}

func (a *app) wireHome() error {
	switch {
	case !a.settings.EnableHomeTools:
		return nil
	case a.core == nil && a.site.supervisor == nil:
		return errors.New("--enable-home-tools needs --home-url, and a long-lived access token in " + homeTokenVariable)
	case a.core == nil:
		slog.Warn("the home tools stay off, since Home Assistant is out of reach")
		a.About.HomeTools = false
		return nil
	}
	a.Home = &home.Service{DB: a.db, Core: a.core, Workspaces: a.Workspaces, Changes: a.Changes, ChatTitle: func(id string) string {
		chat, err := a.Transcripts.Get(id)
		if err != nil {
			return ""
		}
		return cmp.Or(chat.Title, "New chat")
	}}
	a.Home.ListChartFiles = a.Transcripts.ListChartFiles
	a.door.Providers = append(a.door.Providers, a.Home)
	a.background(a.Home.Run)
	return a.Home.Open()
}

// wireDoor listens only if some provider is switched on.
func (a *app) wireDoor() error {
	if len(a.door.Providers) == 0 {
		return nil
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("open the door for tools: %w", err)
	}
	a.door.URL = "http://" + listener.Addr().String()
	a.background(func(ctx context.Context) {
		if err := serveHTTP(ctx, listener, &a.door); err != nil {
			slog.Error("the door for tools has closed", "cause", err)
		}
	})
	return nil
}
