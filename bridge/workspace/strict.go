package workspace

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"codexbridge/bridge/system"
)

// A Strict is an open folder that was reached through no link at all, and whose
// methods follow none. Each takes the name of one entry. It is for work on
// paths that were recorded earlier, which a link must not turn into others.
type Strict struct {
	root *Root
	dir  folder
}

// Strict opens the folder at a clean path. With create, it makes those that are missing.
func (r *Root) Strict(name string, create bool) (Strict, error) {
	top, err := r.folder(".")
	at := Strict{r, top}
	for part := range strings.SplitSeq(name, "/") {
		if err != nil || part == "." {
			break
		}
		parent := at
		if at, err = parent.Child(part); create && errors.Is(err, fs.ErrNotExist) {
			if err = parent.Mkdir(part); err == nil {
				at, err = parent.Child(part)
			}
		}
		parent.Close()
	}
	return at, err
}

// Child opens a folder in this one.
func (s Strict) Child(name string) (Strict, error) {
	if name == ".." || strings.Contains(name, "/") {
		return Strict{}, badPath("%q is no name in a folder.", name)
	}
	dir, err := s.dir.child(name)
	return Strict{s.root, dir}, err
}

// Close releases the folder.
func (s Strict) Close() { s.dir.Close() }

// Names lists the entries in order.
func (s Strict) Names() ([]string, error) {
	names, err := s.dir.Readdirnames(-1)
	slices.Sort(names)
	return slices.DeleteFunc(names, isDraft), err
}

// Stat describes an entry.
func (s Strict) Stat(name string) (unix.Stat_t, error) { return s.dir.stat(name) }

// Read appends up to limit bytes of a regular file to buffer.
func (s Strict) Read(name string, limit int64, buffer *bytes.Buffer) error {
	fd, err := unix.Openat(s.dir.fd, name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return explain(name, err)
	}
	file := os.NewFile(uintptr(fd), name)
	defer file.Close()
	info, err := file.Stat()
	if err = cmp.Or(err, regular(name, info)); err != nil {
		return err
	}
	buffer.Grow(int(min(info.Size(), limit)) + bytes.MinRead)
	_, err = buffer.ReadFrom(io.LimitReader(file, limit))
	return err
}

// Readlink appends where a link points to buffer.
func (s Strict) Readlink(name string, buffer *bytes.Buffer) error {
	var target [unix.PathMax]byte
	n, err := unix.Readlinkat(s.dir.fd, name, target[:])
	buffer.Write(target[:max(n, 0)])
	return explain(name, err)
}

// Write puts a file at name in one step, in place of anything but a folder.
// Without sync, its content is sure to be on disk only after Flush.
func (s Strict) Write(name string, content []byte, perm fs.FileMode, sync bool) error {
	old, _ := s.Stat(name)
	d := s.root.newDraft(perm, sync, old.Size)
	return s.put(name, d, d.fill(bytes.NewReader(content)))
}

// Symlink is Write for a link.
func (s Strict) Symlink(name, target string) error {
	d := s.root.newDraft(0, false, 0)
	return s.put(name, d, d.point(target))
}

// put places a draft, unless making it has failed, and closes it.
func (s Strict) put(name string, d *draft, err error) error {
	defer d.close()
	if err == nil {
		err = d.place(s.dir, name, 0)
	}
	return explain(name, err)
}

// Mkdir makes a folder.
func (s Strict) Mkdir(name string) error {
	err := unix.Mkdirat(s.dir.fd, name, 0o755)
	if err == nil && s.root.owner.uid != 0 {
		_, err = s.dir.own(name, s.root.owner)
	}
	return explain(name, err)
}

// Chmod sets the permissions of a folder in this one.
func (s Strict) Chmod(name string, perm fs.FileMode) error {
	return explain(name, system.ChmodFolder(s.dir.fd, name, perm.Perm()))
}

// Remove deletes a file, a link or an empty folder.
func (s Strict) Remove(name string) error {
	err := unix.Unlinkat(s.dir.fd, name, 0)
	if err == system.UnlinkedFolder {
		err = unix.Unlinkat(s.dir.fd, name, unix.AT_REMOVEDIR)
	}
	return explain(name, err)
}

// Flush puts all that has been written to the workspace's file system on disk.
func (s Strict) Flush() error { return system.Flush(s.dir.fd) }
