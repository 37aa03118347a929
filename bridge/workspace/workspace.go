// Package workspace keeps the folders that chats work in. A workspace is a
// real folder, never a link, directly inside the workspaces folder; or, on a
// desktop, a project: a folder of the user's, anywhere.
//
// The bridge is root in folders that the model writes, so every access goes
// through a Root: it never leaves its workspace, whatever links are made or
// swapped meanwhile, opens only regular files and folders, and writes a file
// whole or not at all.
package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/text/unicode/norm"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/prose"
	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/store"
)

// Default is the workspace of a chat that names none.
const Default = "default"

// Workspace is one folder.
type Workspace struct {
	Name string `json:"name"`
}

// Folders is the set of workspaces.
type Folders struct {
	Dir  string // absolute, with no link in it
	User sandbox.User
	DB   *store.DB // records a rename or deletion until all dependents know of it

	Desktop *Desktop // nil in the add-on, which has no projects and grants nothing

	// Both are filled before anything runs.
	dependents []Dependent
	observers  []func(workspace, path string)

	changing sync.Mutex           // held through a rename, a deletion or a trash operation; taken before placing
	moving   atomic.Pointer[move] // the one under way
	placing  sync.Mutex           // held from a change's last check until it is made and the observers know
	storage  storage
	handles  handleTable
	handed   sync.Map // of *handover, by workspace
}

// List returns the workspaces: the default, then the others by name.
func (f *Folders) List() ([]Workspace, error) {
	entries, err := os.ReadDir(f.Dir)
	if err != nil {
		return nil, fmt.Errorf("list workspaces: %w", err)
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(prose.Fold(a.Name()), prose.Fold(b.Name())) })
	list := []Workspace{{Default}}
	for _, entry := range entries {
		if name := entry.Name(); name != Default && checkName(name) == nil && (entry.IsDir() || f.project(name) != "") {
			list = append(list, Workspace{name})
		}
	}
	return list, nil
}

// Find returns the name of the workspace that a person means by typed, and
// whether there is one.
func (f *Folders) Find(typed string) (name string, found bool, err error) {
	name = cmp.Or(strings.TrimSpace(typed), Default)
	if err := checkName(name); err != nil {
		return "", false, err
	}
	list, err := f.List()
	if slices.Contains(list, Workspace{name}) {
		return name, true, nil
	}
	for _, known := range list {
		// An accent can be typed as one character or as two.
		if norm.NFC.String(known.Name) == norm.NFC.String(name) {
			return known.Name, true, nil
		}
	}
	return name, false, err
}

// Existing is Find for a workspace that must be there.
func (f *Folders) Existing(typed string) (string, error) {
	name, found, err := f.Find(typed)
	if err == nil && !found {
		err = problem.New(problem.NotFound, "no_workspace", "There is no workspace %q.", name)
	}
	return name, err
}

// vacant is Find for a name that must be free.
func (f *Folders) vacant(typed string) (string, error) {
	if strings.TrimSpace(typed) == "" {
		return "", problem.New(problem.Invalid, "bad_workspace", "A workspace needs a name.")
	}
	name, found, err := f.Find(typed)
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(filepath.Join(f.Dir, name)); found || err == nil {
		return "", problem.New(problem.Conflict, "exists", "The name %q is taken. Choose another.", name)
	}
	return name, checkNewNameLength(name)
}

// Create makes a workspace under a name that is not taken, and returns that name.
func (f *Folders) Create(typed string) (string, error) {
	name, err := f.vacant(typed)
	if err != nil {
		return "", err
	}
	return name, f.make(name)
}

// Ensure returns the name of the workspace that a person means by typed, and
// makes its folder if there is none.
func (f *Folders) Ensure(typed string) (string, error) {
	name, found, err := f.Find(typed)
	if err == nil && !found {
		err = checkNewNameLength(name)
	}
	if err != nil {
		return "", err
	}
	return name, f.make(name)
}

func (f *Folders) make(name string) error {
	if err := f.still(name); err != nil {
		return err
	}
	if _, err := os.Lstat(filepath.Join(f.Dir, name)); errors.Is(err, fs.ErrNotExist) {
		if err := f.moveExtension(name, ""); err != nil { // of a folder that was removed by other means
			return err
		}
	}
	if err := os.Mkdir(filepath.Join(f.Dir, name), 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("make workspace %q: %w", name, err)
	}
	_, err := f.path(name)
	return err
}

// Prepare returns the workspace's path, once all in it belongs to the user
// that commands run as: people add files by other means too. A project stays as it is.
func (f *Folders) Prepare(name string) (string, error) {
	root, err := f.Open(name)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if err := root.handOver(); err != nil {
		return "", fmt.Errorf("hand workspace %q to Codex: %w", name, err)
	}
	return root.Dir(), nil
}

func (f *Folders) path(name string) (string, error) {
	path := filepath.Join(f.Dir, name)
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", problem.New(problem.Conflict, "workspace_missing", "The folder of workspace %q is gone. Put it back, or start a chat in another workspace.", name)
	case err != nil:
		return "", err
	case !info.IsDir():
		if folder := f.project(name); folder != "" {
			return folder, intact(name, folder)
		}
		return "", problem.New(problem.Conflict, "workspace_not_folder", "%q is a link or a file, and a workspace must be a real folder.", name)
	}
	return path, nil
}
