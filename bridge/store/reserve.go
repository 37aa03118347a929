package store

import (
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"codexbridge/bridge/system"
)

const (
	reserveSize = 16 << 20
	// reserveStep is how much of the reserve is released at a time. Any process
	// can allocate released space, so one release must not be the last.
	reserveStep = 4 << 20
	// headroomSize is how much is preallocated after the database's last page.
	// No other process can take it, so transactions succeed on a full disk.
	headroomSize = 4 << 20
)

// Retry is how long a write that must not be given up waits, after it has failed, to be tried again.
const Retry = 2 * time.Second

func (db *DB) reservePath() string { return db.path + ".reserve" }

// getFreeBytes returns the space that is available on the database's file system, and whether that is known.
func (db *DB) getFreeBytes() (freeBytes int64, known bool) {
	var disk unix.Statfs_t
	if unix.Statfs(filepath.Dir(db.path), &disk) != nil {
		return 0, false
	}
	return int64(disk.Bavail) * int64(disk.Bsize), true
}

// Reserve refills the reserve file and the database's headroom, if the disk has
// space to spare. It allocates blocks without writing to them.
func (db *DB) Reserve() {
	db.reserving.Lock()
	defer db.reserving.Unlock()
	db.allocateHeadroom()
	if info, err := os.Stat(db.reservePath()); err == nil && info.Size() >= reserveSize {
		return
	}
	if freeBytes, _ := db.getFreeBytes(); freeBytes < 4*reserveSize {
		return
	}
	if file, err := os.OpenFile(db.reservePath(), os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		defer file.Close()
		system.Allocate(file, reserveSize)
	}
}

// allocateHeadroom preallocates headroomSize bytes once half of the previous
// allocation is used. bbolt grows its file sparsely, which allocates nothing.
func (db *DB) allocateHeadroom() {
	// A database that cannot be read or opened gets no headroom; its next transaction reports the error.
	_ = db.View(func(tx Tx) error {
		if db.allocatedSize.Load()-tx.Size() >= headroomSize/2 {
			return nil
		}
		if freeBytes, _ := db.getFreeBytes(); freeBytes < 2*headroomSize {
			return nil
		}
		file, err := os.OpenFile(db.path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		defer file.Close()
		system.AllocateKeepingSize(file, tx.Size()+headroomSize)
		db.allocatedSize.Store(tx.Size() + headroomSize)
		return nil
	})
}

// SpendReserve releases reserveStep bytes of the reserve if less than that is
// free, so that Codex can still run a turn that deletes files. It reports whether it did.
func (db *DB) SpendReserve() bool {
	db.reserving.Lock()
	defer db.reserving.Unlock()
	if freeBytes, known := db.getFreeBytes(); !known || freeBytes >= reserveStep {
		return false
	}
	info, err := os.Stat(db.reservePath())
	if err != nil || info.Size() == 0 {
		return false
	}
	return os.Truncate(db.reservePath(), max(info.Size()-reserveStep, 0)) == nil
}
