package backup

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"codexbridge/bridge/store"
)

const notes = store.Bucket[string]("notes")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// restored copies all that is not excluded, and returns what the copy holds once adopted.
func restored(t *testing.T, from string) []string {
	to := t.TempDir()
	must(t, os.CopyFS(to, os.DirFS(from)))
	for _, pattern := range Excluded {
		matches, _ := fs.Glob(os.DirFS(to), pattern)
		for _, name := range matches {
			must(t, os.RemoveAll(path.Join(to, name)))
		}
	}
	must(t, (&Keeper{Data: to}).Adopt())
	db, err := store.Open(filepath.Join(to, storeFile))
	must(t, err)
	defer db.Close()
	var note string
	must(t, db.View(func(tx store.Tx) error { note, _, err = notes.Get(tx, "note"); return err }))
	database, _ := os.ReadFile(to + "/codex/state.sqlite")
	journal, _ := os.ReadFile(to + "/codex/state.sqlite-wal")
	return []string{note, string(database), string(journal)}
}

func TestBackupIsWholeWhetherRunningStoppedOrCrashed(t *testing.T) {
	k := &Keeper{Data: t.TempDir(), Config: t.TempDir()}
	must(t, os.Mkdir(k.Data+"/bridge", 0o700))
	must(t, os.Mkdir(k.Data+"/codex", 0o700))
	db, err := store.Open(filepath.Join(k.Data, storeFile))
	must(t, err)
	defer db.Close()
	write := func(value string) {
		must(t, db.Update(func(tx store.Tx) error { return notes.Put(tx, "note", value) }))
		must(t, os.WriteFile(k.Data+"/codex/state.sqlite", []byte(value), 0o600))
		must(t, os.WriteFile(k.Data+"/codex/state.sqlite-wal", []byte(value), 0o600))
	}
	expect := func(when string, want ...string) {
		if got := restored(t, k.Data); !slices.Equal(got, want) {
			t.Errorf("%s, the backup holds %q, want %q", when, got, want)
		}
	}
	write("one")
	must(t, k.Begin(db, func(do func() error) error { return do() }))
	write("two")
	must(t, k.Adopt()) // with a live store, it changes nothing
	expect("while running", "one", "one", "one")
	must(t, k.End())
	write("three")
	expect("after a crash", "three", "three", "")
	must(t, k.Close())
	expect("after a stop", "three", "three", "three")
}
