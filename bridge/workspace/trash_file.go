package workspace

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/store"
	"codexbridge/bridge/system"
)

// fallbackRestoreDirectory receives an entry whose parent directory has become a file or a symlink.
const fallbackRestoreDirectory = "restored"

// Trash moves a file, a symlink or a directory tree to the trash.
func (r *Root) Trash(name string) error {
	if name == "." {
		return badPath("Name what is to be deleted.")
	}
	info, err := r.Lstat(name)
	if err != nil {
		return err
	}
	resolvedPath, err := r.resolveParent(name)
	if err != nil {
		return err
	}
	parent, err := r.Strict(path.Dir(resolvedPath), false)
	if err != nil {
		return err
	}
	defer parent.Close()
	entry := TrashEntry{Path: resolvedPath, Kind: kindOf(name, info.Mode())}
	if entry.Bytes, err = r.measureTree(name); err != nil {
		return err
	}
	return r.folders.withTrashLock(func() error {
		if entry.Workspace, err = r.getCurrentName(); err != nil {
			return err
		}
		if entry.HomeData, err = r.folders.holdsHomeData(entry.Workspace); err != nil {
			return err
		}
		return r.folders.addToTrashLocked(entry, func(trash folder, id string) error {
			return r.WithoutEdits(func() error {
				r.edited(nil, resolvedPath)
				defer r.edited(nil, resolvedPath) // also after a partial removal
				return explain(name, r.folders.moveIntoTrash(parent.dir, entry, trash, id))
			})
		})
	})
}

func (f *Folders) holdsHomeData(name string) (bool, error) {
	for _, dependent := range f.dependents {
		if dependent.HoldsHomeData != nil {
			return dependent.HoldsHomeData(name)
		}
	}
	return false, nil
}

func (f *Folders) markHomeData(name string) error {
	for _, dependent := range f.dependents {
		if dependent.MarkHomeData != nil {
			return dependent.MarkHomeData(name)
		}
	}
	return nil
}

// resolveParent returns name with the symlinks in its parent directories resolved, since Restore follows none.
func (r *Root) resolveParent(name string) (string, error) {
	top, err := filepath.EvalSymlinks(r.Dir())
	if err != nil {
		return "", explain(name, err)
	}
	parent, err := filepath.EvalSymlinks(filepath.Join(top, path.Dir(name)))
	if err != nil {
		return "", explain(name, err)
	}
	relativePath, err := filepath.Rel(top, filepath.Join(parent, path.Base(name)))
	if err != nil || !filepath.IsLocal(relativePath) {
		return "", explain(name, syscall.ELOOP)
	}
	return relativePath, nil
}

// measureTree sums the sizes of the regular files at and below name. Holes count, since a copy fills them.
func (r *Root) measureTree(name string) (int64, error) {
	info, err := r.Lstat(name)
	if err != nil {
		return 0, err
	}
	if !info.IsDir() {
		return entryOf(name, info.Mode(), info.Size(), info.ModTime()).Size, nil
	}
	var byteCount int64
	err = r.Walk(name, func(node Node) error {
		byteCount += min(node.entry().Size, maxTrashBytes+1) // the clamp prevents overflow
		return nil
	})
	return byteCount, err
}

// moveIntoTrash renames the entry's content from parent to id in trash. Across
// file systems it copies, and removes the source only once the copy is durable.
func (f *Folders) moveIntoTrash(parent folder, entry TrashEntry, trash folder, id string) error {
	baseName := path.Base(entry.Path)
	err := system.Rename(parent.fd, baseName, trash.fd, id, system.NoReplace)
	if !errors.Is(err, unix.EXDEV) {
		return err
	}
	if sandbox.DiskRoom(f.Dir) < entry.Bytes {
		return newTrashRefusal("%q was not deleted: the trash is on another disk, which has too little free space for a copy.", entry.Path)
	}
	workspaces, err := folder{fd: unix.AT_FDCWD}.child(f.Dir)
	if err != nil {
		return err
	}
	defer workspaces.Close()
	draftName := ownDrafts + rand.Text()[:12] // Sweep removes it after a crash
	defer removeTree(filepath.Join(f.Dir, draftName))
	copied, err := copyTree(parent, baseName, workspaces, draftName, entry.Bytes)
	if err != nil {
		return newTrashRefusal("%q was not deleted: it could not be copied to the trash, which is on another disk (%v).", entry.Path, err)
	}
	if err := system.Rename(workspaces.fd, draftName, trash.fd, id, system.NoReplace); err != nil {
		return err
	}
	if err := system.Flush(trash.fd); err != nil {
		return fmt.Errorf("flush the trash: %w", err)
	}
	return copied.removeSource(parent)
}

// restoreFileLocked returns the restored path.
func (f *Folders) restoreFileLocked(entry TrashEntry) (restoredPath string, err error) {
	if IsTrashKey(entry.Workspace) {
		return "", problem.New(problem.Conflict, "workspace_trashed", "The workspace of %q is in the trash too. Restore the workspace first.", entry.Path)
	}
	root, err := f.Open(entry.Workspace)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if entry.HomeData {
		if err := f.markHomeData(entry.Workspace); err != nil {
			return "", err
		}
	}
	trash, err := f.openTrashDirectory()
	if err != nil {
		return "", err
	}
	defer trash.Close()
	err = root.WithoutEdits(func() error {
		restoredPath, err = root.moveOutOfTrash(trash, entry)
		return root.edited(explain(entry.Path, err), restoredPath)
	})
	if err != nil {
		return "", err
	}
	if err := f.removeTrashContent(entry.ID); err != nil { // the original of a copy
		return "", err
	}
	return restoredPath, f.DB.Update(func(tx store.Tx) error { return trashEntries.Delete(tx, entry.ID) })
}

// moveOutOfTrash follows no symlink, so a command cannot redirect the content into a protected directory.
func (r *Root) moveOutOfTrash(trash folder, entry TrashEntry) (string, error) {
	parentPath := path.Dir(entry.Path)
	parent, err := r.Strict(parentPath, true)
	if errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP) {
		parentPath = fallbackRestoreDirectory
		parent, err = r.Strict(parentPath, true)
	}
	if err != nil {
		return "", err
	}
	defer parent.Close()
	baseName, err := renameToFreeName(trash, entry.ID, parent.dir, entry)
	if errors.Is(err, unix.EXDEV) {
		baseName, err = r.copyOutOfTrash(trash, entry, parent.dir, parentPath)
	}
	if err != nil {
		return "", err
	}
	return path.Join(parentPath, baseName), parent.dir.Sync()
}

func (r *Root) copyOutOfTrash(trash folder, entry TrashEntry, parent folder, parentPath string) (string, error) {
	if sandbox.DiskRoom(r.Dir()) < entry.Bytes {
		return "", errReserve
	}
	draftName := ownDrafts + rand.Text()[:12]
	defer r.root.RemoveAll(path.Join(parentPath, draftName))
	if _, err := copyTree(trash, entry.ID, parent, draftName, maxTrashBytes); err != nil {
		return "", err
	}
	if err := system.Flush(parent.fd); err != nil {
		return "", fmt.Errorf("flush the restored copy: %w", err)
	}
	return renameToFreeName(parent, draftName, parent, entry)
}

// renameToFreeName moves sourceName into target under the entry's base name, numbered if that is taken.
func renameToFreeName(source folder, sourceName string, target folder, entry TrashEntry) (string, error) {
	baseName := path.Base(entry.Path)
	candidate := baseName
	for number := 2; ; number++ {
		err := system.Rename(source.fd, sourceName, target.fd, candidate, system.NoReplace)
		if !errors.Is(err, fs.ErrExist) {
			return candidate, err
		}
		if entry.Kind == Folder {
			candidate = fmt.Sprintf("%s (%d)", baseName, number)
		} else {
			candidate = numbered(baseName, number)
		}
	}
}
