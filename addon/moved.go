package addon

import (
	"cmp"
	"fmt"
	"io/fs"
	"log/slog"
	"os"

	"codexbridge/bridge/store"
)

// lastPlaces holds where the folders were at the last start.
const lastPlaces = store.Bucket[string]("places")

// followMove keeps Codex's memory of the chats when the data folder has been
// moved or copied. Codex's index names each conversation's file by its whole
// path, and Codex looks nowhere else. Without an index, it makes one from the files.
func followMove(db *store.DB, codexHome string) error {
	const key = "codex"
	var was string
	if err := db.View(func(tx store.Tx) (err error) {
		was, _, err = lastPlaces.Get(tx, key)
		return err
	}); err != nil || was == codexHome {
		return err
	}
	if was != "" {
		slog.Info("the data folder has moved, so Codex will index its conversations anew")
		home, err := os.OpenRoot(codexHome)
		if err != nil {
			return err
		}
		defer home.Close()
		index, _ := fs.Glob(home.FS(), "state_*.sqlite*")
		for _, name := range index {
			err = cmp.Or(err, home.Remove(name))
		}
		if err = cmp.Or(err, store.SyncFolder(codexHome)); err != nil {
			return fmt.Errorf("remove Codex's outdated index: %w", err)
		}
	}
	if err := db.Update(func(tx store.Tx) error { return lastPlaces.Put(tx, key, codexHome) }); err != nil {
		// The next start tries again. This one must go on, or nobody could get in to make room.
		slog.Warn("could not note where the data folder is", "cause", err)
	}
	return nil
}
