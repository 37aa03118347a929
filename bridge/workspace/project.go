package workspace

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/store"
)

// WorkspaceAccess is what a person has allowed a workspace's commands and terminals beyond the usual.
type WorkspaceAccess struct {
	Network bool     `json:"network,omitempty" jsonschema:"all that this computer can reach, its own ports included; never in Observe or Plan mode"`
	Git     bool     `json:"git,omitempty" jsonschema:"a project's .git is writable, hooks and configuration included"`
	Read    []string `json:"read,omitempty" jsonschema:"more folders to read; the bin folder of each is on the PATH"`
}

// An Extension is what only a desktop's workspace can have.
//
// A project is a folder of the user's, anywhere. In the workspaces folder a
// link holds its name, so renaming or deleting it touches that link alone. The
// record here says where it is: a link with no record is no workspace.
type Extension struct {
	Path   string          `json:"path,omitempty"` // of a project, with no link in it
	Access WorkspaceAccess `json:"access"`
}

const extensions = store.Bucket[Extension]("workspace-extensions")

// ErrNoDesktop refuses what the add-on does not have.
var ErrNoDesktop = problem.New(problem.Forbidden, "desktop_only", "Project folders, and a workspace's own access and search settings, exist only under `codex-bridge serve`.")

// Extension returns the zero value for an ordinary workspace, and always in the add-on.
func (f *Folders) Extension(name string) (e Extension, err error) {
	if f.Desktop == nil {
		return e, nil
	}
	err = f.DB.View(func(tx store.Tx) error {
		e, _, err = extensions.Get(tx, name)
		return err
	})
	if e.Path != "" {
		if target, _ := os.Readlink(filepath.Join(f.Dir, name)); target != e.Path {
			e = Extension{} // the link was removed or changed by other means
		}
	}
	return e, err
}

// project returns a project's folder, or nothing for any other name.
func (f *Folders) project(name string) string {
	e, _ := f.Extension(name) // after an error, its link is refused like any other
	return e.Path
}

// projects returns the names of all, by folder.
func (f *Folders) projects() (map[string]string, error) {
	list, err := f.List()
	names := map[string]string{}
	for _, each := range list {
		if path := f.project(each.Name); path != "" {
			names[path] = each.Name
		}
	}
	return names, err
}

// Link makes a workspace of a folder, and returns its name. With none typed, that comes from the folder's.
func (f *Folders) Link(typed, folder string) (string, error) {
	name, made, err := f.link(typed, folder)
	if err == nil && !made {
		err = problem.New(problem.Conflict, "exists", "That folder is already the workspace %q.", name)
	}
	return name, err
}

// Adopt returns the workspace that is this folder, and makes it a project if there is none.
func (f *Folders) Adopt(folder string) (string, error) {
	if name := filepath.Base(folder); folder == filepath.Join(f.Dir, name) {
		return f.Existing(name)
	}
	name, _, err := f.link("", folder)
	if err != nil && f.Desktop != nil && f.Desktop.Attached { // a thread there keeps its own folder, so the project around it will do
		known, _ := f.projects()
		for path, outer := range known {
			if holds(path, folder) {
				return outer, nil
			}
		}
	}
	return name, err
}

func (f *Folders) link(typed, folder string) (name string, made bool, err error) {
	if f.Desktop == nil {
		return "", false, ErrNoDesktop
	}
	if folder, err = f.Desktop.locate(folder); err != nil {
		return "", false, err
	}
	f.changing.Lock()
	defer f.changing.Unlock()
	known, err := f.projects()
	if name, found := known[folder]; found || err != nil {
		return name, false, err
	}
	if err := cmp.Or(f.Recover(), f.vetProject(folder, known)); err != nil {
		return "", false, err
	}
	if strings.TrimSpace(typed) == "" {
		typed = f.nameFor(folder)
	}
	if name, err = f.vacant(typed); err != nil {
		return "", false, err
	}
	if err := f.extend(name, Extension{Path: folder}); err != nil {
		return "", false, err
	}
	if err := os.Symlink(folder, filepath.Join(f.Dir, name)); err != nil {
		return "", false, explain(name, err)
	}
	return name, true, store.SyncFolder(f.Dir)
}

// nameFor returns a free name that is like the folder's.
func (f *Folders) nameFor(folder string) string {
	letters := []rune(strings.TrimLeft(filepath.Base(folder), ". "))
	letters = letters[:min(len(letters), maxName-8)]
	for i, r := range letters {
		if isForbiddenInName(r) {
			letters[i] = '-'
		}
	}
	return f.findFreeName(cmp.Or(strings.TrimSpace(string(letters)), "project"))
}

func (f *Folders) extend(name string, e Extension) error {
	return f.DB.Update(func(tx store.Tx) error { return extensions.Put(tx, name, e) })
}

// moveExtension is a Dependent's Moved.
func (f *Folders) moveExtension(from, to string) error {
	if f.Desktop == nil {
		return nil
	}
	return f.DB.Update(func(tx store.Tx) error {
		e, found, err := extensions.Get(tx, from)
		if found && to != "" {
			err = cmp.Or(err, extensions.Put(tx, to, e))
		}
		return cmp.Or(err, extensions.Delete(tx, from))
	})
}

// intact refuses a project's folder that has gone, or that a link now stands in for.
func intact(name, folder string) error {
	real, err := filepath.EvalSymlinks(folder)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return problem.New(problem.Conflict, "workspace_missing", "The folder of workspace %q, %s, is gone. Put it back, or remove the workspace.", name, folder)
	case err == nil && real != folder:
		return problem.New(problem.Conflict, "workspace_not_folder", "The folder of workspace %q, %s, now leads through a link to %s. If that is right, remove the workspace and add it again.", name, folder, real)
	}
	return explain(folder, err)
}

// CheckAccess returns access with its folders as they will be stored, or why the workspace at dir cannot have it.
func (f *Folders) CheckAccess(dir string, access WorkspaceAccess) (WorkspaceAccess, error) {
	const most = 32
	switch {
	case f.Desktop == nil:
		return access, ErrNoDesktop
	case f.Desktop.Attached:
		return access, problem.New(problem.Conflict, "attached", "The attached server's own configuration decides what its commands can reach.")
	case access.Network && f.Desktop.Unpaired:
		return access, problem.New(problem.Conflict, "no_pairing", "With --no-pairing, a command that has the network could take over the bridge. Turn the workspace's network access off, or pairing on.")
	case len(access.Read) > most:
		return access, badFolder("A workspace can have up to %d more folders to read.", most)
	}
	known, err := f.projects()
	if err != nil {
		return access, err
	}
	var folders []string
	for _, typed := range access.Read {
		if strings.TrimSpace(typed) == "" {
			continue
		}
		folder, err := f.Desktop.locate(typed)
		if err == nil {
			err = f.vetReadable(folder, dir, known)
		}
		if err != nil {
			return access, err
		}
		if !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	access.Read = folders
	return access, nil
}

// Allow changes a workspace's access. It refuses while anything runs there, which would keep what it has.
func (f *Folders) Allow(name string, change func(*WorkspaceAccess)) error {
	f.changing.Lock()
	defer f.changing.Unlock()
	e, err := f.Extension(name)
	if err != nil {
		return err
	}
	change(&e.Access)
	if e.Access, err = f.CheckAccess(e.Path, e.Access); err != nil {
		return err
	}
	if err := f.make(name); err != nil {
		return err
	}
	defer f.moving.Store(nil)
	if err := f.hold(&move{From: name}); err != nil {
		return err
	}
	return f.extend(name, e)
}

// Grants returns what a workspace's sandboxes get. It checks it all again,
// since folders and the bridge's settings may have changed.
func (f *Folders) Grants(name string) (sandbox.Grants, error) {
	e, err := f.Extension(name)
	if err != nil || f.Desktop == nil || f.Desktop.Attached {
		return sandbox.Grants{}, err
	}
	if e.Path != "" {
		known, err := f.projects()
		delete(known, e.Path)
		if err = cmp.Or(err, f.vetProject(e.Path, known)); err != nil {
			return sandbox.Grants{}, err
		}
	}
	for _, folder := range e.Access.Read {
		if real, _ := filepath.EvalSymlinks(folder); real != folder {
			return sandbox.Grants{}, badFolder("Workspace %q may read %s, which is gone or has become a link. Change the workspace's access.", name, folder)
		}
	}
	if e.Access.Network || len(e.Access.Read) > 0 {
		if _, err := f.CheckAccess(e.Path, e.Access); err != nil {
			return sandbox.Grants{}, err
		}
	}
	return sandbox.Grants{Network: e.Access.Network, LockGit: e.Path != "" && !e.Access.Git, Folders: strings.Join(e.Access.Read, ":")}, f.still(name)
}
