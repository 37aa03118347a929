package addon

import (
	"context"
	"log/slog"
	"time"

	"codexbridge/bridge/hass"
	"codexbridge/bridge/store"
)

// firstStart lists the steps that are taken once in the life of an installation.
const firstStart = store.Bucket[bool]("first-start")

// showInSidebarOnce tries, across restarts, until it has succeeded. From then on the switch is the user's.
func showInSidebarOnce(ctx context.Context, supervisor *hass.Supervisor, db *store.DB) error {
	const step = "sidebar"
	var done bool
	if err := db.View(func(tx store.Tx) (err error) {
		done, _, err = firstStart.Get(tx, step)
		return err
	}); err != nil || done {
		return err
	}
	for wait := time.Second; ; wait = min(2*wait, 10*time.Minute) {
		err := supervisor.ShowInSidebar(ctx)
		if err == nil {
			return db.Update(func(tx store.Tx) error { return firstStart.Put(tx, step, true) })
		} else if wait == time.Second && ctx.Err() == nil {
			slog.Warn("could not add Codex to the sidebar; will keep trying", "cause", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait):
		}
	}
}
