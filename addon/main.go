// Package addon holds the settings, and is the one place where everything is wired.
package addon

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"codexbridge/bridge/cli"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/codex/purge"
)

// Version is the release. It is the add-on manifest's version too.
const Version = "0.1.0"

// Main runs the command line and returns the exit status.
func Main() int {
	if len(os.Args) == 2 && os.Args[1] == codex.PurgeCommand {
		return purge.Main(os.Stdin, os.Stderr)
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the program at once

	settings := defaults()
	root := cli.New(Version, &settings.Data, serveCommand(&settings), addonCommand(&settings), healthcheckCommand(), adapterCommand())
	return cli.Run(ctx, root, os.Args[1:])
}
