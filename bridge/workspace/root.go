package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"codexbridge/bridge/problem"
)

// maxPath is the longest path that programs can open, in bytes.
const maxPath = 4095

// A Root is an open workspace. Its paths are relative, with slashes, and "." is
// its top. Links are followed only while they stay inside. Its errors are
// problems that also match fs.ErrNotExist and the like.
type Root struct {
	folders *Folders
	name    string // when it was opened
	handle  *handle
	root    *os.Root
	owner   owner
}

// Open opens a workspace. Close it after use.
func (f *Folders) Open(name string) (*Root, error) {
	if err := cmp.Or(checkName(name), f.still(name)); err != nil {
		return nil, err
	}
	if name == Default { // it is listed before it is first used
		if err := f.make(name); err != nil {
			return nil, err
		}
	}
	dir, err := f.path(name)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("open workspace %q: %w", name, err)
	}
	r := &Root{f, name, f.handles.getHandle(name), root, owner{int(f.User), int(f.User)}}
	if f.outside(dir) {
		if r.owner = (owner{}); os.Geteuid() == 0 {
			r.owner = ownerOf(dir)
		}
	}
	return r, nil
}

// outside reports whether a workspace's path is a project's.
func (f *Folders) outside(dir string) bool { return f.Desktop != nil && path.Dir(dir) != f.Dir }

// Close releases the workspace.
func (r *Root) Close() error { return r.root.Close() }

// Dir returns the workspace's absolute path.
func (r *Root) Dir() string { return r.root.Name() }

// Clean returns a path as a Root takes it, or says why it names nothing in a workspace.
func Clean(typed string) (string, error) {
	switch {
	case len(typed) > maxPath:
		return "", badPath("A path holds up to %d bytes.", maxPath)
	case strings.HasPrefix(typed, "/") || slices.Contains(strings.Split(typed, "/"), "..") || strings.Contains(typed, "\x00"):
		return "", badPath("%q is no path inside the workspace. Write it from the workspace's top, as in notes/plan.md.", typed)
	}
	return path.Clean(typed), nil
}

func badPath(format string, args ...any) error {
	return problem.New(problem.Invalid, "bad_path", format, args...)
}

// Open opens a regular file for reading.
func (r *Root) Open(name string) (*os.File, fs.FileInfo, error) {
	// The look before the opening spares devices; the one after it is the one that counts.
	info, err := r.root.Stat(name)
	if err = cmp.Or(explain(name, err), regular(name, info)); err != nil {
		return nil, nil, err
	}
	file, err := r.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, nil, explain(name, err)
	}
	info, err = file.Stat()
	if err = cmp.Or(err, regular(name, info)); err != nil {
		file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

func regular(name string, info fs.FileInfo) error {
	if info == nil || info.Mode().IsRegular() {
		return nil
	}
	what := map[fs.FileMode]string{fs.ModeDir: "a folder", fs.ModeSymlink: "a link"}[info.Mode().Type()]
	return problem.New(problem.Conflict, "not_a_file", "%q is %s, not an ordinary file.", name, cmp.Or(what, "a pipe, socket or device"))
}

// Lstat describes what is at name, without following a link there.
func (r *Root) Lstat(name string) (fs.FileInfo, error) {
	info, err := r.root.Lstat(name)
	return info, explain(name, err)
}

// Readlink returns where a link points.
func (r *Root) Readlink(name string) (string, error) {
	target, err := r.root.Readlink(name)
	return target, explain(name, err)
}

// MkdirAll makes a folder, and those above it that are missing.
func (r *Root) MkdirAll(name string) error {
	info, err := r.root.Stat(name)
	switch {
	case err == nil && !info.IsDir():
		return explain(name, syscall.ENOTDIR)
	case !errors.Is(err, fs.ErrNotExist) || path.Dir(name) == name:
		return explain(name, err)
	}
	if err := r.MkdirAll(path.Dir(name)); err != nil {
		return err
	}
	if err := r.root.Mkdir(name, 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
		return explain(name, err)
	}
	if r.owner.uid != 0 {
		return explain(name, r.root.Lchown(name, r.owner.uid, r.owner.gid))
	}
	return nil
}

// explain puts a sentence for people before an error of the file system.
func explain(name string, err error) error {
	if err == nil {
		return nil
	}
	var p error
	switch errno, system := errors.AsType[syscall.Errno](err); {
	case !system && strings.HasSuffix(err.Error(), "path escapes from parent"), errno == syscall.ELOOP: // os exports no such error
		p = problem.New(problem.Forbidden, "outside_workspace", "%q is reached through a link that does not lead to a place in this workspace.", name)
	case errno == syscall.ENOENT:
		p = problem.New(problem.NotFound, "no_file", "There is no %q in this workspace.", name)
	case errno == syscall.EEXIST:
		p = problem.New(problem.Conflict, "exists", "%q already exists.", name)
	case errno == syscall.ENOTDIR:
		p = problem.New(problem.Conflict, "not_a_folder", "%q needs a folder where there is a file.", name)
	case errno == syscall.EISDIR:
		p = problem.New(problem.Conflict, "not_a_file", "%q is a folder, not an ordinary file.", name)
	case errno == syscall.ENAMETOOLONG:
		p = badPath("A file's or folder's name holds up to 255 bytes.")
	case errno == syscall.ENOSPC, errno == syscall.EDQUOT:
		p = problem.DiskFull
	case errno == syscall.EACCES, errno == syscall.EPERM, errno == syscall.EROFS, errno == syscall.EBUSY, errno == syscall.EXDEV, errno == syscall.ENXIO:
		p = problem.New(problem.Forbidden, "refused", "The system refuses access to %q: %v.", name, errno)
	default:
		return err
	}
	return explained{p, err}
}

// explained reads as its problem, and matches its cause too.
type explained struct {
	error
	cause error
}

func (e explained) Unwrap() []error { return []error{e.error, e.cause} }
