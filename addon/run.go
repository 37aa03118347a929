package addon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"codexbridge/bridge/api"
	"codexbridge/bridge/backup"
	"codexbridge/bridge/cli"
	"codexbridge/bridge/direct"
	"codexbridge/bridge/store"
)

// run serves until ctx ends.
func run(ctx context.Context, settings *Settings, site site) (err error) {
	if err := settings.check(); err != nil {
		return err
	}
	if err := settings.supportedOn(runtime.GOOS); err != nil {
		return err
	}
	slog.SetLogLoggerLevel(logLevels[settings.LogLevel])
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1) // the work is light, and with more, each delta wakes a second thread
	}

	var keeper *backup.Keeper
	if site.supervisor != nil {
		if keeper, err = site.restore(); err != nil {
			return err
		}
	}
	// The store comes first, because its lock is the lock on the data folder.
	state, err := folder(0o700, site.data, "bridge")
	if err != nil {
		return err
	}
	db, err := store.Open(filepath.Join(state, "bridge.db"))
	if errors.Is(err, store.ErrInUse) {
		return fmt.Errorf("another server is already running on the data folder %s", site.data)
	} else if err != nil {
		return err
	}
	defer db.Close()
	db.SpendReserve() // on a full disk, Codex and the sandbox's checks need space to start
	box, places, err := site.prepare(state)
	if err != nil {
		return err
	}
	defer os.RemoveAll(places.Run)
	if err := followMove(db, places.CodexHome); err != nil {
		return err
	}
	public, err := settings.listen()
	if err != nil {
		return err
	}
	defer public.Close()
	app := &app{public: public, settings: settings, site: site, db: db, box: box, places: places}
	if err := app.wire(); err != nil {
		return err
	}
	server := app.Server
	if keeper != nil {
		if err := keeper.End(); err != nil { // again, for a store that has only now been made
			return err
		}
		defer func() { err = errors.Join(err, keeper.Close()) }()
		server.Backup = api.Hooks{Begin: func() error { return keeper.Begin(db, server.Codex.Paused) }, End: keeper.End}
		server.Chats.Compacted = keeper.Refresh
		server.Codex.Purged = keeper.Refresh
	}
	server.Codex.ListDeletedThreads = server.Transcripts.Orphans

	private, err := cli.Listen(site.data)
	if err != nil {
		return fmt.Errorf("open the control socket: %w", err)
	}
	defer private.Close()

	var wg sync.WaitGroup
	defer wg.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if err := server.Chats.Start(ctx); err != nil {
		return err
	}
	wg.Go(func() { server.Account.Run(ctx) })
	wg.Go(server.Chats.Wait)
	for _, job := range app.jobs {
		wg.Go(func() { job(ctx) })
	}
	failed := make(chan error, 2)
	wg.Go(func() { failed <- serveHTTP(ctx, public, server.Public()) })
	wg.Go(func() { failed <- serveHTTP(ctx, direct.Listener{Listener: private}, server.Private()) })
	if err := site.greet(app); err != nil {
		return err
	}
	return <-failed
}

// serveHTTP returns nil when ctx ends, which also ends every request and stream.
func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler: handler, BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}
