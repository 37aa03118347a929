package workspace

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
)

// removalPrefix begins the name of a directory that is being removed permanently.
const removalPrefix = ".deleted-"

// A Dependent keeps something under a workspace's name. Any function may be nil.
type Dependent struct {
	// Busy returns why the workspace cannot be renamed or deleted now. By the
	// time it is asked, Open and Prepare refuse the workspace.
	Busy func(name string) error
	// Moved is told once the folder has its new name, or with an empty to, is
	// deleted. After an error or a crash it is told again.
	//
	// A move to the trash is reported as a rename to a trash key (see IsTrashKey),
	// a restore as a rename from it, and expiry as its deletion.
	Moved func(from, to string) error
	// HoldsHomeData is asked when a file is trashed. If it reports true, MarkHomeData is called
	// before that file is restored, since the user may have cleared the workspace's mark meanwhile.
	HoldsHomeData func(name string) (bool, error)
	MarkHomeData  func(name string) error
}

// Depend adds a dependent. Call it before Recover.
func (f *Folders) Depend(d Dependent) { f.dependents = append(f.dependents, d) }

// A move is recorded before its folder is renamed, which is the step that decides it.
type move struct {
	From   string `json:"from"`
	To     string `json:"to"`
	Folder string `json:"folder"` // To, or a name with removalPrefix
}

const (
	moves   = store.Bucket[move]("workspace-moves")
	pending = "pending"
)

// still refuses a workspace that is being renamed or deleted. It never waits, so
// that a dependent can call here while it holds the lock that its Busy takes.
func (f *Folders) still(name string) error {
	if m := f.moving.Load(); m != nil && m.From == name {
		return problem.New(problem.Conflict, "workspace_moving", "Workspace %q is being changed or deleted. Try again in a moment.", name)
	}
	return nil
}

// Rename renames the folder, and returns the new name.
func (f *Folders) Rename(from, typed string) (string, error) {
	f.changing.Lock()
	defer f.changing.Unlock()
	if strings.TrimSpace(typed) == from {
		return from, nil
	}
	to, err := f.vacant(typed)
	if err != nil {
		return "", err
	}
	return to, f.move(move{from, to, to})
}

// Delete permanently removes the folder and all in it. Of a project, it removes only the link.
func (f *Folders) Delete(name string) error {
	f.changing.Lock()
	defer f.changing.Unlock()
	removalName := removalPrefix + rand.Text()
	if err := f.move(move{From: name, Folder: removalName}); err != nil {
		return err
	}
	return explain(name, removeTree(filepath.Join(f.Dir, removalName)))
}

func (f *Folders) move(m move) error {
	if err := f.Recover(); err != nil {
		return err
	}
	if f.project(m.From) == "" { // whose folder may well be gone
		root, err := f.Open(m.From)
		if err != nil {
			return err
		}
		root.Close()
	}
	defer f.moving.Store(nil)
	if err := f.hold(&m); err != nil {
		return err
	}
	return f.commitMove(m)
}

// commitMove records m, renames the directory and notifies the dependents.
func (f *Folders) commitMove(m move) error {
	if err := f.DB.Update(func(tx store.Tx) error { return moves.Put(tx, pending, m) }); err != nil {
		return err
	}
	if err := f.renameDirectory(m); err != nil {
		return cmp.Or(f.forget(), explain(m.From, err))
	}
	f.handed.Delete(m.From)
	return cmp.Or(store.SyncFolder(f.Dir), f.Recover())
}

// renameDirectory excludes edits, so that each is reported under the workspace's name at that time.
func (f *Folders) renameDirectory(m move) error {
	f.placing.Lock()
	defer f.placing.Unlock()
	if err := os.Rename(f.getDirectoryPath(m.From), f.getDirectoryPath(m.Folder)); err != nil {
		return err
	}
	f.handles.renameHandle(m.From, m.To)
	return nil
}

// hold closes a workspace until f.moving is cleared, and returns why it is busy, if it is.
func (f *Folders) hold(m *move) error {
	f.moving.Store(m)
	for _, d := range f.dependents {
		if d.Busy != nil {
			if err := d.Busy(m.From); err != nil {
				return err
			}
		}
	}
	return nil
}

// Recover finishes a rename or deletion that was cut short, or forgets it if
// its folder had not yet moved. Call it once before anything runs.
func (f *Folders) Recover() error {
	var m move
	var found bool
	err := f.DB.View(func(tx store.Tx) (err error) {
		m, found, err = moves.Get(tx, pending)
		return err
	})
	if err != nil || !found {
		return err
	}
	_, before := os.Lstat(f.getDirectoryPath(m.From))
	if _, after := os.Lstat(f.getDirectoryPath(m.Folder)); before == nil && errors.Is(after, fs.ErrNotExist) {
		return f.forget()
	}
	if err := f.notifyDependents(m.From, m.To); err != nil {
		return err
	}
	return f.forget()
}

func (f *Folders) notifyDependents(from, to string) error {
	builtIn := []Dependent{{Moved: f.moveExtension}, {Moved: f.moveEncoding}, {Moved: f.moveTrashEntries}}
	for _, dependent := range append(builtIn, f.dependents...) {
		if dependent.Moved == nil {
			continue
		}
		if err := dependent.Moved(from, to); err != nil {
			return fmt.Errorf("follow workspace %q: %w", from, err)
		}
	}
	return nil
}

func (f *Folders) forget() error {
	return f.DB.Update(func(tx store.Tx) error { return moves.Delete(tx, pending) })
}
