package workspace

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// A folder is an open directory. It stays the same one whatever is renamed meanwhile.
type folder struct {
	*os.File
	fd int
}

func (r *Root) folder(name string) (folder, error) {
	file, err := r.root.OpenFile(name, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return folder{}, explain(name, err)
	}
	defer file.Close()
	// A file from an os.Root looks up every entry that it lists, which a plain one spares.
	return folder{fd: int(file.Fd())}.child(".")
}

// child opens a folder in this one, and never a link.
func (d folder) child(name string) (folder, error) {
	fd, err := unix.Openat(d.fd, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return folder{}, explain(name, err)
	}
	return folder{os.NewFile(uintptr(fd), name), fd}, nil
}

// entries are in no order. Only their names and types may be used.
func (d folder) entries() ([]fs.DirEntry, error) {
	entries, err := d.ReadDir(-1)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return isDraft(e.Name()) }), err
}

func (d folder) stat(name string) (stat unix.Stat_t, err error) {
	err = unix.Fstatat(d.fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW)
	return stat, err
}

// ReadDir lists a folder, by name. Only the entries' names and types may be used.
func (r *Root) ReadDir(name string) ([]fs.DirEntry, error) {
	dir, err := r.folder(name)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	entries, err := dir.entries()
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, explain(name, err)
}

// A Node is one thing that Walk has met. It is good only during the visit.
type Node struct {
	Path string
	Type fs.FileMode // zero for a regular file
	in   folder
}

// Stat costs one system call, and follows no link.
func (n Node) Stat() (unix.Stat_t, error) { return n.in.stat(path.Base(n.Path)) }

// open opens a regular file without going down its path again. One that has become anything else counts as gone.
func (n Node) open() (*os.File, fs.FileInfo, error) {
	// The look before the opening spares devices; the one after it is the one that counts.
	if stat, err := n.Stat(); err != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return nil, nil, cmp.Or(explain(n.Path, err), fs.ErrNotExist)
	}
	fd, err := unix.Openat(n.in.fd, path.Base(n.Path), unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, nil, explain(n.Path, err)
	}
	file := os.NewFile(uintptr(fd), n.Path)
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, nil, cmp.Or(err, fs.ErrNotExist)
	}
	return file, info, nil
}

// Walk visits all below a folder, in no order but each folder before its
// content, which fs.SkipDir leaves out. It follows no link, and passes over a
// folder that has gone, is closed to the bridge, or lies too deep to be named.
func (r *Root) Walk(name string, visit func(Node) error) error {
	dir, err := r.folder(name)
	if err != nil {
		return err
	}
	return dir.walk(strings.TrimPrefix(name+"/", "./"), visit)
}

// walk closes the folder.
func (d folder) walk(prefix string, visit func(Node) error) error {
	defer d.Close()
	entries, err := d.entries()
	if err != nil && !gone(err) {
		return err
	}
	for _, entry := range entries {
		node := Node{prefix + entry.Name(), entry.Type(), d}
		err := visit(node)
		if err == nil && entry.IsDir() && len(node.Path) < maxPath {
			var child folder
			if child, err = d.child(entry.Name()); err == nil {
				err = child.walk(node.Path+"/", visit)
			} else if gone(err) || errors.Is(err, fs.ErrPermission) {
				continue
			}
		}
		if err != nil && err != fs.SkipDir {
			return err
		}
	}
	return nil
}

// gone reports whether err means that something was removed or replaced since it was listed.
func gone(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP)
}
