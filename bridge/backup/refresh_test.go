package backup

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"codexbridge/bridge/store"
)

// A purge removes one database and rewrites another in place.
func TestSnapshotKeepsNothingThatAPurgeRemoved(t *testing.T) {
	for _, duringBackup := range []bool{false, true} {
		keeper := &Keeper{Data: t.TempDir(), Config: t.TempDir()}
		must(t, os.Mkdir(keeper.Data+"/bridge", 0o700))
		must(t, os.Mkdir(keeper.Data+"/codex", 0o700))
		db, err := store.Open(filepath.Join(keeper.Data, storeFile))
		must(t, err)
		defer db.Close()
		removedNames := []string{"thread_history_1.sqlite", "thread_history_1.sqlite-wal", "state_5.sqlite-wal"}
		for _, name := range append(removedNames, "state_5.sqlite") {
			must(t, os.WriteFile(filepath.Join(keeper.Data, "codex", name), []byte("deleted text"), 0o600))
		}
		must(t, keeper.Close())
		if duringBackup {
			must(t, keeper.Begin(db, func(do func() error) error { return do() }))
		}

		for _, name := range removedNames {
			must(t, os.Remove(filepath.Join(keeper.Data, "codex", name)))
		}
		must(t, os.WriteFile(keeper.Data+"/codex/state_5.sqlite", []byte("vacuumed"), 0o600))
		must(t, keeper.Refresh())
		if duringBackup {
			must(t, keeper.End())
		}

		paths, err := filepath.Glob(keeper.Data + "/snapshot/codex/*")
		must(t, err)
		var actual []string
		for _, path := range paths {
			content, err := os.ReadFile(path)
			must(t, err)
			actual = append(actual, filepath.Base(path)+": "+string(content))
		}
		if expected := []string{"state_5.sqlite: vacuumed"}; !slices.Equal(actual, expected) {
			t.Errorf("duringBackup = %t: the snapshot has %q, expected %q", duringBackup, actual, expected)
		}
	}
}
