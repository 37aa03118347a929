package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sys/unix"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
	"codexbridge/bridge/system"
)

const (
	// trashDirectoryName is a sibling of the workspaces, so no sandbox mounts it.
	trashDirectoryName = ".trash"
	// trashKeyPrefix plus an entry's ID is the name under which dependents store a trashed workspace's state.
	trashKeyPrefix = ".trash-"

	maxTrashBytes   = 2 << 30
	maxTrashEntries = 5000
	maxTrashAge     = 30 * 24 * time.Hour
	// minTrashAge is the age below which an entry is never evicted for a newer one.
	minTrashAge = 24 * time.Hour
)

// TrashEntry describes a deleted file, directory or workspace that can be restored.
type TrashEntry struct {
	ID        string    `json:"id"`
	Workspace string    `json:"workspace"`
	Path      string    `json:"path,omitempty" jsonschema:"absent for a whole workspace"`
	Kind      FileKind  `json:"kind" jsonschema:"link for a removed project"`
	Bytes     int64     `json:"bytes"`
	HomeData  bool      `json:"homeData,omitempty" jsonschema:"restoring this file marks its workspace as holding home data"`
	DeletedAt time.Time `json:"deletedAt"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// RestoredLocation is where a trash entry was restored.
type RestoredLocation struct {
	Workspace string `json:"workspace"`
	Path      string `json:"path,omitempty" jsonschema:"absent for a whole workspace"`
}

// trashEntries is keyed by ID, which sorts by deletion time. An entry is written before its content
// is moved in and deleted after its content is gone, so a crash leaves at worst an entry without content.
const trashEntries = store.Bucket[TrashEntry]("trash")

// IsTrashKey reports whether a name passed to Dependent.Moved identifies a trashed workspace.
func IsTrashKey(name string) bool { return strings.HasPrefix(name, trashKeyPrefix) }

func newTrashRefusal(format string, args ...any) error {
	return problem.New(problem.Conflict, "trash_full", format, args...)
}

func (f *Folders) getTrashPath(id string) string {
	return filepath.Join(f.Dir, trashDirectoryName, id)
}

// getDirectoryPath returns the absolute path for a workspace name or a trash key.
func (f *Folders) getDirectoryPath(name string) string {
	if id, isKey := strings.CutPrefix(name, trashKeyPrefix); isKey {
		return f.getTrashPath(id)
	}
	return filepath.Join(f.Dir, name)
}

// openTrashDirectory creates the trash directory if needed, and opens it without following a symlink.
func (f *Folders) openTrashDirectory() (folder, error) {
	path := f.getTrashPath("")
	if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return folder{}, explain(trashDirectoryName, err)
	}
	return folder{fd: unix.AT_FDCWD}.child(path)
}

func (f *Folders) hasTrashContent(entry TrashEntry) bool {
	_, err := os.Lstat(f.getTrashPath(entry.ID))
	return !errors.Is(err, fs.ErrNotExist)
}

// loadTrashEntries returns all stored entries, oldest first.
func (f *Folders) loadTrashEntries() (entries []TrashEntry, err error) {
	err = f.DB.View(func(tx store.Tx) error {
		entries, err = trashEntries.All(tx, "")
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("load trash entries: %w", err)
	}
	return entries, nil
}

// ListTrash returns the restorable entries, newest first.
func (f *Folders) ListTrash() ([]TrashEntry, error) {
	entries, err := f.loadTrashEntries()
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(entry TrashEntry) bool { return !f.hasTrashContent(entry) })
	slices.Reverse(entries)
	namesByKey := map[string]string{}
	for index, entry := range entries {
		if entry.Path == "" {
			namesByKey[trashKeyPrefix+entry.ID] = entry.Workspace
		} else if name, found := namesByKey[entry.Workspace]; found {
			entries[index].Workspace = name
		}
	}
	return entries, nil
}

func (f *Folders) getTrashEntry(id string) (entry TrashEntry, err error) {
	var found bool
	err = f.DB.View(func(tx store.Tx) error {
		entry, found, err = trashEntries.Get(tx, id)
		return err
	})
	if err != nil {
		return entry, fmt.Errorf("load trash entry: %w", err)
	}
	if !found || !f.hasTrashContent(entry) {
		return entry, problem.New(problem.NotFound, "no_trash_entry", "The trash has no entry %.40q. It was restored or deleted, or has expired.", id)
	}
	return entry, nil
}

// addToTrashLocked stores entry, calls moveContent with its new ID, and then evicts the oldest entries
// beyond the limits. It returns a trash_full problem, and moves nothing, if entry does not fit.
func (f *Folders) addToTrashLocked(entry TrashEntry, moveContent func(trash folder, id string) error) error {
	evictions, err := f.selectEvictions(entry)
	if err != nil {
		return err
	}
	trash, err := f.openTrashDirectory()
	if err != nil {
		return err
	}
	defer trash.Close()
	entry.ID = uuid.Must(uuid.NewV7()).String()
	entry.DeletedAt = time.Now().UTC()
	entry.ExpiresAt = entry.DeletedAt.Add(maxTrashAge)
	if err := f.DB.Update(func(tx store.Tx) error { return trashEntries.Put(tx, entry.ID, entry) }); err != nil {
		return fmt.Errorf("store trash entry: %w", err)
	}
	if err := moveContent(trash, entry.ID); err != nil {
		return err
	}
	if err := f.purgeEntriesLocked(evictions); err != nil {
		slog.Warn("could not evict trash entries", "cause", err)
	}
	return trash.Sync()
}

// selectEvictions returns the oldest entries that must be purged for added to fit.
func (f *Folders) selectEvictions(added TrashEntry) ([]TrashEntry, error) {
	name := added.Path
	if name == "" {
		name = added.Workspace
	}
	if added.Bytes > maxTrashBytes {
		return nil, newTrashRefusal("%q was not deleted: it is larger than the trash, which holds %d GiB.", name, maxTrashBytes>>30)
	}
	entries, err := f.loadTrashEntries()
	if err != nil {
		return nil, err
	}
	var evictions, kept []TrashEntry
	totalBytes := added.Bytes
	for _, entry := range entries {
		if f.hasTrashContent(entry) {
			kept = append(kept, entry)
			totalBytes += entry.Bytes
		} else {
			evictions = append(evictions, entry)
		}
	}
	for totalBytes > maxTrashBytes || len(kept) >= maxTrashEntries {
		oldest := kept[0]
		if time.Since(oldest.DeletedAt) < minTrashAge {
			return nil, newTrashRefusal("%q was not deleted: the trash holds %d GiB and %d entries, and is full of what was deleted in the last 24 hours.",
				name, maxTrashBytes>>30, maxTrashEntries)
		}
		evictions = append(evictions, oldest)
		totalBytes -= oldest.Bytes
		kept = kept[1:]
	}
	return evictions, nil
}

// withTrashLock runs operation with f.changing held and no workspace move pending,
// since the entry of a half-restored workspace is indistinguishable from one without content.
func (f *Folders) withTrashLock(operation func() error) error {
	f.changing.Lock()
	defer f.changing.Unlock()
	if err := f.Recover(); err != nil {
		return err
	}
	return operation()
}

// RestoreFromTrash moves an entry back. It never overwrites: a name that is taken gets a number.
func (f *Folders) RestoreFromTrash(id string) (location RestoredLocation, err error) {
	err = f.withTrashLock(func() error {
		entry, err := f.getTrashEntry(id)
		if err != nil {
			return err
		}
		if entry.Path == "" {
			location.Workspace, err = f.restoreWorkspaceLocked(entry)
			return err
		}
		location.Workspace = entry.Workspace
		location.Path, err = f.restoreFileLocked(entry)
		return err
	})
	return location, err
}

// DeleteFromTrash deletes one entry permanently.
func (f *Folders) DeleteFromTrash(id string) error {
	return f.withTrashLock(func() error {
		entry, err := f.getTrashEntry(id)
		if err != nil {
			return err
		}
		return f.purgeEntriesLocked([]TrashEntry{entry})
	})
}

// EmptyTrash deletes all entries permanently.
func (f *Folders) EmptyTrash() error {
	return f.withTrashLock(func() error {
		if err := f.purgeMatchingLocked(func(TrashEntry) bool { return true }); err != nil {
			return err
		}
		return removeTree(f.getTrashPath(""))
	})
}

// RunTrashExpiry purges expired entries now and then hourly, until ctx ends. Call it after all dependents are added.
func (f *Folders) RunTrashExpiry(ctx context.Context) {
	ticker := time.NewTicker(time.Hour)
	defer ticker.Stop()
	for {
		if err := f.expireTrash(time.Now()); err != nil {
			slog.Warn("could not purge expired trash entries", "cause", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// expireTrash purges entries that have expired at now or have no content. Content without
// an entry, as after the store was replaced, expires by its ctime.
func (f *Folders) expireTrash(now time.Time) error {
	return f.withTrashLock(func() error {
		storedIDs := map[string]bool{}
		err := f.purgeMatchingLocked(func(entry TrashEntry) bool {
			storedIDs[entry.ID] = true
			return now.After(entry.ExpiresAt) || !f.hasTrashContent(entry)
		})
		contents, _ := os.ReadDir(f.getTrashPath("")) // the directory is absent before the first deletion
		for _, content := range contents {
			path := f.getTrashPath(content.Name())
			var stat unix.Stat_t
			if !storedIDs[content.Name()] && unix.Lstat(path, &stat) == nil && now.Sub(time.Unix(stat.Ctim.Unix())) > maxTrashAge {
				err = errors.Join(err, removeTree(path))
			}
		}
		return err
	})
}

func (f *Folders) purgeMatchingLocked(matches func(TrashEntry) bool) error {
	entries, err := f.loadTrashEntries()
	if err != nil {
		return err
	}
	return f.purgeEntriesLocked(slices.DeleteFunc(entries, func(entry TrashEntry) bool { return !matches(entry) }))
}

// purgeEntriesLocked removes all contents before it writes to the store, so that it frees space on a full disk.
func (f *Folders) purgeEntriesLocked(entries []TrashEntry) error {
	if len(entries) == 0 {
		return nil
	}
	for _, entry := range entries {
		if err := f.removeTrashContent(entry.ID); err != nil {
			return err
		}
	}
	for _, entry := range entries {
		if entry.Path == "" {
			if err := f.notifyDependents(trashKeyPrefix+entry.ID, ""); err != nil {
				return err
			}
		}
	}
	return f.DB.Update(func(tx store.Tx) error {
		for _, entry := range entries {
			if err := trashEntries.Delete(tx, entry.ID); err != nil {
				return fmt.Errorf("delete trash entry %s: %w", entry.ID, err)
			}
		}
		return nil
	})
}

// removeTrashContent renames the content first, so that a crash cannot leave a partial tree that looks restorable.
func (f *Folders) removeTrashContent(id string) error {
	removalPath := filepath.Join(f.Dir, removalPrefix+id)
	err := system.Rename(unix.AT_FDCWD, f.getTrashPath(id), unix.AT_FDCWD, removalPath, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil { // a full disk can refuse the new directory entry
		removalPath = f.getTrashPath(id)
	}
	if err := removeTree(removalPath); err != nil {
		return fmt.Errorf("remove trash content %s: %w", id, err)
	}
	return nil
}

// moveTrashEntries is a Dependent's Moved: the entries of a workspace's files follow it, or are purged with it.
func (f *Folders) moveTrashEntries(from, to string) error {
	isAffected := func(entry TrashEntry) bool { return entry.Path != "" && entry.Workspace == from }
	if to == "" {
		return f.purgeMatchingLocked(isAffected)
	}
	return f.DB.Update(func(tx store.Tx) error {
		entries, err := trashEntries.All(tx, "")
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if trashKeyPrefix+entry.ID == from {
				err = trashEntries.Delete(tx, entry.ID)
			} else if isAffected(entry) {
				entry.Workspace = to
				err = trashEntries.Put(tx, entry.ID, entry)
			}
			if err != nil {
				return fmt.Errorf("update trash entry %s: %w", entry.ID, err)
			}
		}
		return nil
	})
}
