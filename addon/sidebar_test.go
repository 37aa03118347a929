package addon

import (
	"context"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"codexbridge/bridge/hass/hasstest"
	"codexbridge/bridge/store"
)

func TestTheSidebarEntryIsSwitchedOnOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		home := hasstest.New(t)
		db, err := store.Open(filepath.Join(t.TempDir(), "bridge.db"))
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		runForAnHour := func(when string, want bool) {
			t.Helper()
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()
			if err := showInSidebarOnce(ctx, home.Supervisor(), db); err != nil || home.Sidebar() != want {
				t.Fatalf("%s: the entry is on: %t, error: %v", when, home.Sidebar(), err)
			}
		}

		home.Stop()
		runForAnHour("with no Supervisor", false)
		time.AfterFunc(30*time.Minute, home.Start)
		runForAnHour("once the Supervisor answers", true)
		home.SetSidebar(false)
		runForAnHour("after the user switched it off", false)
	})
}
