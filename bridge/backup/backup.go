// Package backup keeps the databases where the Supervisor's backups take them whole.
//
// The live files are excluded, and the snapshot folder is taken instead.
// Between Begin and End it holds consistent copies. At other times it holds
// hard links to the live files, because the Supervisor backs up a stopped
// add-on with the same exclusions and without running the hooks.
package backup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/store"
)

// Excluded are the paths, under the add-on's two folders, that backups leave out.
var Excluded = []string{
	storeFile, storeFile + ".*", databases, journals, "codex/*.sqlite-shm",
	"bridge/control.sock", "codex/models_cache.json", "codex/tmp", "codex/.tmp", "codex/thread-writer-locks", "codex/skills/.system",
	"bridge/marketplaces", "bridge/undo", "bridge/.sandbox-check", "codex/.sandbox-check", "workspaces/.sandbox-check", "workspaces/.trash",
}

const (
	snapshot  = "snapshot"
	storeFile = "bridge/bridge.db"
	databases = "codex/*.sqlite"
	journals  = "codex/*.sqlite-wal"
)

// Keeper looks after the snapshot in a data folder.
type Keeper struct {
	Data   string
	Config string // the add-on's other directory, which holds the workspaces
	User   sandbox.User

	mu     sync.Mutex
	copied atomic.Bool // a backup is under way
}

// Adopt makes the snapshot live if the store is missing, as it is after a restore.
func (k *Keeper) Adopt() error {
	return k.with("adopt the backup's snapshot", func(root *os.Root) error {
		if _, err := root.Lstat(storeFile); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		// The store moves last, so that a start which is cut short carries on here.
		for _, name := range find(root, snapshot, databases, journals, storeFile) {
			if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
				return err
			}
			if err := root.Rename(path.Join(snapshot, name), name); err != nil {
				return err
			}
		}
		return nil
	})
}

// Begin fills the snapshot with copies. paused runs its argument while Codex stands still.
func (k *Keeper) Begin(db *store.DB, paused func(func() error) error) error {
	if err := k.removeUnrestorableFiles(); err != nil {
		return err
	}
	k.copied.Store(true)
	err := k.with("take a snapshot", func(root *os.Root) error {
		if err := empty(root); err != nil {
			return err
		}
		// The store goes first: Codex may know more than the bridge, but not less.
		if err := db.CopyTo(filepath.Join(k.Data, snapshot, storeFile)); err != nil {
			return err
		}
		return paused(func() error {
			for _, name := range find(root, ".", databases, journals) {
				if err := k.copy(root, name); err != nil {
					return err
				}
			}
			return nil
		})
	})
	if err != nil {
		return errors.Join(err, k.End())
	}
	return nil
}

func (k *Keeper) copy(root *os.Root, name string) error {
	file, err := root.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return store.WriteFile(filepath.Join(k.Data, snapshot, name), file)
}

// End links the snapshot to the live databases. It leaves out Codex's
// journals, which Codex replaces as it runs: a database alone is older, but whole.
func (k *Keeper) End() error {
	k.copied.Store(false)
	return k.Refresh()
}

// Refresh follows a live file that has been replaced, unless a backup is under way.
func (k *Keeper) Refresh() error {
	return k.link(false, storeFile, databases)
}

// Close prepares for a backup of the stopped add-on. It links the journals too, so Codex must have stopped.
func (k *Keeper) Close() error {
	if err := k.link(true, storeFile, databases, journals); err != nil {
		return err
	}
	return k.removeUnrestorableFiles()
}

func (k *Keeper) removeUnrestorableFiles() error {
	if err := removeNamedPipes(k.Data); err != nil {
		return err
	}
	return removeNamedPipes(k.Config)
}

func (k *Keeper) link(closing bool, patterns ...string) error {
	return k.with("link the snapshot", func(root *os.Root) error {
		if k.copied.Load() && !closing { // asked under the lock, or a backup could begin in between
			return nil
		}
		if err := empty(root); err != nil {
			return err
		}
		for _, name := range find(root, ".", patterns...) {
			if name != storeFile && k.User != 0 { // once it has two names, the general repair passes over it
				if err := root.Lchown(name, int(k.User), int(k.User)); err != nil {
					return err
				}
			}
			if err := root.Link(name, path.Join(snapshot, name)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (k *Keeper) with(action string, do func(*os.Root) error) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	root, err := os.OpenRoot(k.Data)
	if err == nil {
		defer root.Close()
		err = do(root)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", action, err)
	}
	return nil
}

func empty(root *os.Root) error {
	return errors.Join(root.RemoveAll(snapshot), root.MkdirAll(snapshot+"/bridge", 0o700), root.MkdirAll(snapshot+"/codex", 0o700))
}

// find returns the regular files under dir that match the patterns, relative to dir.
func find(root *os.Root, dir string, patterns ...string) (names []string) {
	files, _ := fs.Sub(root.FS(), dir)
	for _, pattern := range patterns {
		matches, _ := fs.Glob(files, pattern)
		names = append(names, matches...)
	}
	return slices.DeleteFunc(names, func(name string) bool {
		info, err := fs.Lstat(files, name)
		return err != nil || !info.Mode().IsRegular()
	})
}
