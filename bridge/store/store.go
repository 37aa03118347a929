// Package store owns the bbolt file. A file that is newer than this program,
// or damaged, is refused and left untouched; an older one is copied and then
// migrated. Each subject declares its own buckets.
package store

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// Tx is a transaction. Values read in it are copies and outlive it.
type Tx = *bolt.Tx

// migrations[n] turns format n into format n+1. Only ever append to it.
var migrations = []func(Tx) error{
	func(Tx) error { return nil }, // buckets appear with their first value
}

const meta = Bucket[int]("meta")

// fullCheckSize is the largest file whose every page is read at start. Damage
// deep in a larger file fails the transaction that meets it.
const fullCheckSize = 32 << 20

// ErrInUse means that another process has the file open.
var ErrInUse = errors.New("another server is using this data folder")

// DB is the open file.
type DB struct {
	path string

	mu   sync.RWMutex // written only to replace the file
	bolt *bolt.DB

	reserving     sync.Mutex   // held while the reserve file is resized
	allocatedSize atomic.Int64 // the offset up to which the file is preallocated
}

// Open opens or creates the file at path and holds its lock until Close.
func Open(path string) (*DB, error) { return open(path, migrations) }

func open(path string, migrations []func(Tx) error) (*DB, error) {
	if err := create(path); err != nil {
		return nil, err
	}
	format, err := inspect(path)
	if err != nil {
		return nil, err
	}
	if format > len(migrations) {
		return nil, fmt.Errorf("%s has format %d, and this version reads up to %d: update Codex Bridge, or restore a backup made by this version", path, format, len(migrations))
	}
	file, err := openBolt(path, false)
	if err != nil {
		return nil, err
	}
	db := &DB{path: path, bolt: file}
	if err := db.migrate(format, migrations); err != nil {
		file.Close()
		return nil, fmt.Errorf("upgrade %s from format %d: %w", path, format, err)
	}
	return db, nil
}

func openBolt(path string, readOnly bool) (*bolt.DB, error) {
	file, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: 300 * time.Millisecond, ReadOnly: readOnly, PreLoadFreelist: true})
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, ErrInUse
	}
	return file, err
}

// create makes a missing file in one step, so that an empty one can only be a damaged one.
func create(path string) error {
	if _, err := os.Lstat(path); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	draft := fmt.Sprintf("%s.%d", path, os.Getpid())
	defer os.Remove(draft)
	file, err := openBolt(draft, false)
	if err == nil {
		err = cmp.Or(file.Close(), os.Link(draft, path), SyncFolder(filepath.Dir(path)))
	}
	if errors.Is(err, os.ErrExist) {
		return nil // another server was quicker, and the lock decides
	}
	return err
}

// inspect returns the file's format, or 0 for a new file. It writes nothing.
func inspect(path string) (format int, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	err = contain(func() error {
		if info.Size() == 0 {
			return errors.New("it is empty")
		}
		file, err := openBolt(path, true)
		if err != nil {
			return err
		}
		defer file.Close()
		return file.View(func(tx Tx) error {
			if tx.Size() > info.Size() {
				return errors.New("it is cut short")
			}
			if format, _, err = meta.Get(tx, "format"); err != nil || tx.Size() > fullCheckSize {
				return err
			}
			return tx.ForEach(func(_ []byte, b *bolt.Bucket) error {
				return b.ForEach(func(_, _ []byte) error { return nil })
			})
		})
	})
	if err == nil || errors.Is(err, ErrInUse) || errors.Is(err, os.ErrPermission) {
		return format, err
	}
	return 0, fmt.Errorf("%s is damaged (%w) and was left as it is: restore it from a backup, or see docs/storage.md to start with no chats", path, err)
}

func (db *DB) migrate(format int, migrations []func(Tx) error) error {
	if format == len(migrations) {
		return nil
	}
	if format > 0 {
		if err := db.CopyTo(fmt.Sprintf("%s.format-%d", db.path, format)); err != nil {
			return err
		}
	}
	return db.Update(func(tx Tx) error {
		for _, migration := range migrations[format:] {
			if err := migration(tx); err != nil {
				return err
			}
		}
		return meta.Put(tx, "format", len(migrations))
	})
}

// CopyTo writes a consistent copy of the file to path, durably.
func (db *DB) CopyTo(path string) error {
	return db.View(func(tx Tx) error { return WriteFile(path, tx) })
}

// View runs read in a read-only transaction.
func (db *DB) View(read func(Tx) error) error {
	db.mu.RLock()
	defer db.mu.RUnlock()
	return contain(func() error { return db.bolt.View(read) })
}

// Update runs write in a transaction, which is on disk when it returns nil.
func (db *DB) Update(write func(Tx) error) error {
	db.mu.RLock()
	defer db.mu.RUnlock()
	return contain(func() error { return db.bolt.Update(write) })
}

// Close waits for open transactions and releases the file.
func (db *DB) Close() error {
	db.mu.Lock()
	defer db.mu.Unlock()
	return db.bolt.Close()
}

// contain turns the panic or fault with which bbolt meets a bad page into an error.
func contain(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("unreadable page: %v", cause)
		}
	}()
	return use()
}
