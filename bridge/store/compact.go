package store

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	bolt "go.etcd.io/bbolt"
	"golang.org/x/sys/unix"
)

// MarkWasted records that something which a person deleted still lies in the
// file's free pages: bbolt neither wipes them nor gives them back.
func MarkWasted(tx Tx) error { return meta.Put(tx, "wasted", 1) }

// Wasted reports whether Compact has anything to do.
func (db *DB) Wasted() (wasted bool, err error) {
	err = db.View(func(tx Tx) error {
		_, wasted, err = meta.Get(tx, "wasted")
		return err
	})
	return wasted, err
}

// Compact replaces the file by a copy of what is live in it. All else waits
// meanwhile. If it fails, or the power does, the old file stays whole.
func (db *DB) Compact() error {
	defer db.allocateHeadroom() // after the unlock
	db.mu.Lock()
	defer db.mu.Unlock()
	draft := db.path + ".new"
	os.Remove(draft)
	fresh, err := openBolt(draft, false) // locked before it has the name, so the folder stays ours
	if err != nil {
		return fmt.Errorf("compact the store: %w", err)
	}
	fresh.NoSync = true
	err = contain(func() error { return bolt.Compact(fresh, db.bolt, 4<<20) })
	if fresh.NoSync = false; err == nil {
		err = fresh.Update(func(tx Tx) error { return meta.Delete(tx, "wasted") }) // syncs all of it
	}
	if err == nil {
		err = os.Rename(draft, db.path)
	}
	if err != nil {
		fresh.Close()
		os.Remove(draft)
		return fmt.Errorf("compact the store: %w", err)
	}
	old := db.bolt
	db.bolt = fresh
	db.allocatedSize.Store(0)
	return cmp.Or(SyncFolder(filepath.Dir(db.path)), old.Close())
}

// Release gives back the memory that reading much of the file has mapped in.
// The transaction keeps the mapping in place meanwhile.
func Release(tx Tx) {
	unix.Syscall(unix.SYS_MADVISE, tx.DB().Info().Data, uintptr(tx.Size()), unix.MADV_DONTNEED)
}
