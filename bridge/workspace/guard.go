package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// protected are the folders at a workspace's top that steer Codex or hold
// credentials. The sandbox keeps commands from writing there.
var protected = []string{".codex", ".agents", ".aws"}

// Writable reports whether a patch may write path: it lies inside the
// workspace at dir and outside its protected folders, as written and with
// every link followed.
func Writable(dir, path string) bool {
	if !filepath.IsAbs(path) {
		path = dir + "/" + path
	}
	resolved, err := resolve(path)
	return err == nil && open(dir, path) && open(dir, resolved)
}

// Protected returns the folders at a workspace's top that commands cannot write.
func Protected() []string { return slices.Clone(protected) }

// Landings returns where, from the top of the workspace at dir, a write to path
// can land: there, or at the end of its links.
func Landings(dir, path string) (inside []string) {
	if !filepath.IsAbs(path) {
		path = dir + "/" + path
	}
	resolved, _ := resolve(path)
	for _, place := range []string{path, resolved} {
		if relative, err := filepath.Rel(dir, place); err == nil && filepath.IsLocal(relative) {
			inside = append(inside, relative)
		}
	}
	return slices.Compact(inside)
}

// InGit reports whether a write to path can land in the .git of the workspace at dir.
func InGit(dir, path string) bool {
	return slices.ContainsFunc(Landings(dir, path), func(place string) bool { return strings.HasPrefix(strings.ToLower(place)+"/", ".git/") })
}

// Holds reports whether path, as written or with its links followed, lies in
// some workspace, and so is the model's to write. In doubt, it does.
func (f *Folders) Holds(path string) bool {
	list, err := f.List()
	folders := []string{f.Dir}
	for _, w := range list {
		if folder := f.project(w.Name); folder != "" {
			folders = append(folders, folder)
		}
	}
	resolved, _ := resolve(path)
	return err != nil || slices.ContainsFunc(folders, func(folder string) bool {
		written, _ := filepath.Rel(folder, path)
		followed, _ := filepath.Rel(folder, resolved)
		return filepath.IsLocal(written) || filepath.IsLocal(followed)
	})
}

func open(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	top, _, _ := strings.Cut(relative, "/")
	return err == nil && relative != "." && filepath.IsLocal(relative) && !slices.Contains(protected, strings.ToLower(top))
}

// resolve follows the links in a path whose end may not exist yet. A link
// that leads nowhere is an error, since writing through it would create its target.
func resolve(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return resolved, err
	}
	parent, last := filepath.Split(strings.TrimRight(path, "/"))
	if _, statErr := os.Lstat(parent + last); statErr == nil || last == ".." {
		return "", err
	}
	resolved, err = resolve(parent)
	return filepath.Join(resolved, last), err
}
