package workspace

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
)

// Trash moves a workspace to the trash. Of a project it moves only the symlink.
func (f *Folders) Trash(name string) error {
	return f.withTrashLock(func() error {
		entry := TrashEntry{Workspace: name, Kind: Link}
		if f.project(name) == "" {
			root, err := f.Open(name)
			if err != nil {
				return err
			}
			defer root.Close()
			entry.Kind = Folder
			if entry.Bytes, err = root.measureTree("."); err != nil {
				return err
			}
		}
		return f.addToTrashLocked(entry, func(_ folder, id string) error {
			key := trashKeyPrefix + id
			return f.move(move{From: name, To: key, Folder: key})
		})
	})
}

// restoreWorkspaceLocked returns the restored workspace's name.
func (f *Folders) restoreWorkspaceLocked(entry TrashEntry) (string, error) {
	key := trashKeyPrefix + entry.ID
	if err := f.checkRestoredProject(key); err != nil {
		return "", err
	}
	defer f.moving.Store(nil)
	name := entry.Workspace
	if name != Default || !f.removeEmptyDefault() {
		name = f.findFreeName(name)
	}
	f.moving.Store(&move{From: name}) // keeps Open and Ensure from creating the directory meanwhile
	return name, f.commitMove(move{From: key, To: name, Folder: name})
}

// removeEmptyDefault reports whether the default workspace's directory is absent, after removing it if it is
// empty and idle. It is recreated on first use, which must not force a restored one to take another name.
func (f *Folders) removeEmptyDefault() bool {
	if f.hold(&move{From: Default}) != nil {
		return false
	}
	err := unix.Rmdir(f.getDirectoryPath(Default))
	return err == nil || os.IsNotExist(err)
}

// checkRestoredProject applies the rules for a new project, if the trashed workspace at key is one.
func (f *Folders) checkRestoredProject(key string) error {
	var extension Extension
	err := f.DB.View(func(tx store.Tx) (err error) {
		extension, _, err = extensions.Get(tx, key)
		return err
	})
	if err != nil {
		return fmt.Errorf("load extension of %s: %w", key, err)
	}
	if extension.Path == "" {
		return nil
	}
	if f.Desktop == nil {
		return ErrNoDesktop
	}
	projects, err := f.projects()
	if err != nil {
		return err
	}
	if name, found := projects[extension.Path]; found {
		return problem.New(problem.Conflict, "exists", "%s is already the workspace %q. Remove that one first.", extension.Path, name)
	}
	return f.vetProject(extension.Path, projects)
}
